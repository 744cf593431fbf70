/// The requirements on a stochastic model.
///
/// Component i of the state follows the Ito equation dx_i = drift_i(x) dt + noise_i(x) dW_i. Each
/// of the first `kNoises` components has an independent Wiener process, and the others have no
/// noise.
#pragma once

#include <array>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <type_traits>

#include "lockstep/exec/portable.hpp"

namespace lockstep::inflation {

/// The largest number of components that a model's state may have.
inline constexpr int kMaxComponents = 8;

/// A boundary condition on the first component of the state.
struct Barrier {
  enum class Kind : std::uint8_t { none, absorbing, reflecting };

  Kind kind = Kind::none;
  double at = 0;  ///< The value of the first component at the barrier.

  [[nodiscard]] LOCKSTEP_HD bool absorbs() const { return kind == Kind::absorbing; }
  [[nodiscard]] LOCKSTEP_HD bool reflects() const { return kind == Kind::reflecting; }
};

/// A barrier that ends a history or a run.
inline Barrier absorbing(double at) { return {Barrier::Kind::absorbing, at}; }
/// A barrier that turns a history or a run back.
inline Barrier reflecting(double at) { return {Barrier::Kind::reflecting, at}; }

/// The barriers below and above the start. Either may be left out.
struct Barriers {
  Barrier lower;
  Barrier upper;
};

/// The state of the model M, in the number type T.
template <class M, class T = double>
using State = std::array<T, M::kComponents>;

/// A stochastic differential equation with its start and barriers. `drift` and `noise` are
/// host-and-device functions. For ensembles they are templates on the number type T, which is
/// either `double` or a deviation from a reference value. A deviation has + - * /, sqrt, exp, log,
/// pow, sin, cos and tanh.
template <class M>
concept Model =
    std::is_trivially_copyable_v<M> && M::kNoises >= 1 && M::kNoises <= M::kComponents &&
    M::kComponents <= kMaxComponents && requires(const M& model, const State<M>& x) {
      { model.start() } -> std::same_as<State<M>>;
      { model.barriers() } -> std::same_as<Barriers>;
      { model.drift(x) } -> std::same_as<State<M>>;
      { model.noise(x) } -> std::same_as<State<M>>;
    };

/// A model whose histories have weights, as an ensemble needs. A history's weight is the
/// exponential of the time integral of `log_weight_rate`, which is 3 H for weighting by volume.
template <class M>
concept WeightedModel = Model<M> && requires(const M& model, const State<M>& x) {
  { model.log_weight_rate(x) } -> std::same_as<double>;
};

}  // namespace lockstep::inflation
