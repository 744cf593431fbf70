/// What a stochastic model is.
///
/// Component i of its state follows dx_i = drift_i(x) dt + noise_i(x) dW_i, in Ito's sense. The
/// first `kNoises` components each have a Wiener process of their own, and the others none.
#pragma once

#include <array>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <type_traits>

#include "lockstep/exec/portable.hpp"

namespace lockstep::inflation {

inline constexpr int kMaxComponents = 8;

struct Barrier {
  enum class Kind : std::uint8_t { none, absorbing, reflecting };

  Kind kind = Kind::none;
  double at = 0;

  [[nodiscard]] LOCKSTEP_HD bool absorbs() const { return kind == Kind::absorbing; }
  [[nodiscard]] LOCKSTEP_HD bool reflects() const { return kind == Kind::reflecting; }
};

inline Barrier absorbing(double at) { return {Barrier::Kind::absorbing, at}; }
inline Barrier reflecting(double at) { return {Barrier::Kind::reflecting, at}; }

/// They bound the state's first component.
struct Barriers {
  Barrier lower;
  Barrier upper;
};

template <class M, class T = double>
using State = std::array<T, M::kComponents>;

/// `drift` and `noise` are host-and-device templates on the number type T. That is a double, or a
/// deviation from a reference value, which has + - * /, sqrt, exp, log, pow, sin, cos and tanh.
template <class M>
concept Model =
    std::is_trivially_copyable_v<M> && M::kNoises >= 1 && M::kNoises <= M::kComponents &&
    M::kComponents <= kMaxComponents && requires(const M& model, const State<M>& x) {
      { model.start() } -> std::same_as<State<M>>;
      { model.barriers() } -> std::same_as<Barriers>;
      { model.drift(x) } -> std::same_as<State<M>>;
      { model.noise(x) } -> std::same_as<State<M>>;
    };

/// A history's weight is the exponential of this rate's integral. For a volume it is 3 H.
template <class M>
concept WeightedModel = Model<M> && requires(const M& model, const State<M>& x) {
  { model.log_weight_rate(x) } -> std::same_as<double>;
};

}  // namespace lockstep::inflation
