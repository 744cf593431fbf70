/// The formulas of a typed model, as the host evaluates them.
#pragma once

#include <vector>

#include "expression/tape.hpp"
#include "inflation/surface/surface_step.hpp"
#include "inflation/typed/typed_models.hpp"

namespace lockstep::inflation {

/// The most components of typed histories, for each number of which the CPU has a kernel.
inline constexpr int kMaxHistoryComponents = 4;

/// The two functions of a model's `Formulas`, with the outputs that the model's type asks for.
struct Tapes {
  int components;
  int noises;
  expression::Tape coefficients;
  expression::Tape margins;

  /// A digest of both tapes, by which a resumed run knows its formulas.
  [[nodiscard]] std::vector<double> digest() const;
};

/// The `Formulas` of a model on the host.
struct TapeFormulas {
  const Tapes* tapes;

  [[nodiscard]] int components() const { return tapes->components; }
  [[nodiscard]] int noises() const { return tapes->noises; }
  void coefficients(const double* x, double* y) const { tapes->coefficients.run(x, y); }
  void margins(const double* x, double* y) const { tapes->margins.run(x, y); }
};

using HostSurfaceModel = SurfaceModel<TapeFormulas, kMaxComponents>;
template <int N>
using HostBarrierModel = BarrierModel<TapeFormulas, N>;
template <int N>
using HostHistoryModel = HistoryModel<TapeFormulas, N, N>;

}  // namespace lockstep::inflation
