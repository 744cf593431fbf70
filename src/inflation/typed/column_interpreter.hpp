/// Runs a typed model's tapes on a whole chunk of histories, on the CPU. Each step of a tape is one
/// loop over a block of histories, which vectorises, and pays for the step's dispatch only once.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "inflation/typed/tapes.hpp"
#include "lockstep/inflation/kernels/ensemble_cpu.hpp"

namespace lockstep::inflation {

/// A tape's slots hold deviations: one base for all histories, and a column of their differences.
template <class Real>
class ColumnInterpreter {
 public:
  /// The columns of a short tape stay in the first-level cache.
  static constexpr int kBlock = 256;

  explicit ColumnInterpreter(const expression::Tape& tape);

  /// Runs the tape on `count` histories, which is a multiple of the block. The columns of the
  /// variables, and those of the results, follow each other at that distance.
  void run(const Real* reference, const Real* variables, int count, Real* result_bases,
           Real* results);

 private:
  using Number = detail::Deviation<Real>;

  void run_step(const expression::Tape::Step& step, int slot);
  template <class Compute>
  void each_lane(const expression::Tape::Step& step, int slot, const Compute& compute);

  const expression::Tape* tape_;
  std::vector<Real> bases_;
  std::vector<std::array<Real, kBlock>> columns_;
};

/// What the tapes gave for one history, in the place of the formulas.
template <class Real>
struct EvaluatedFormulas {
  const Real* bases;
  const Real* deltas;
  int stride;
  int count;

  void coefficients(const detail::Deviation<Real>* /*x*/, detail::Deviation<Real>* y) const {
    LOCKSTEP_UNROLL
    for (int i = 0; i < count; ++i) {
      y[i] = {bases[i], deltas[std::ptrdiff_t{i} * stride]};
    }
  }
  void margins(const detail::Deviation<Real>* x, detail::Deviation<Real>* y) const {
    coefficients(x, y);
  }
};

template <int N, class Real, int kSize>
struct detail::ChunkModel<HostHistoryModel<N>, Real, kSize> {
  using Columns = std::array<std::array<Real, kSize>, N>;

  explicit ChunkModel(const HostHistoryModel<N>& model)
      : noises_(model.formulas.noises()),
        coefficients_(model.formulas.tapes->coefficients),
        margins_(model.formulas.tapes->margins) {}

  [[nodiscard]] int noises() const { return noises_; }
  auto before_step(const PathStep<Real>& step, const Columns& x) {
    return evaluate<kResults>(coefficients_, step.reference.data(), x);
  }
  auto after_step(const PathStep<Real>& step, const Columns& x) {
    return evaluate<2>(margins_, step.reference_after.data(), x);
  }

 private:
  static constexpr int kResults = 2 * N + 1;

  template <int kCount>
  auto evaluate(ColumnInterpreter<Real>& interpreter, const Real* reference, const Columns& x) {
    std::array<Real, kCount> bases{};
    interpreter.run(reference, reinterpret_cast<const Real*>(&x), kSize, bases.data(),
                    results_.data());
    return [bases, results = results_.data()](int slot) {
      return HistoryModel<EvaluatedFormulas<Real>, N, N>{
          {bases.data(), results + slot, kSize, kCount}};
    };
  }

  int noises_;
  ColumnInterpreter<Real> coefficients_;
  ColumnInterpreter<Real> margins_;
  std::vector<Real> results_ = std::vector<Real>(std::size_t{kResults} * kSize);
};

}  // namespace lockstep::inflation
