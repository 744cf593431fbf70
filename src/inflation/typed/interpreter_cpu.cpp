/// The loops of the CPU's interpreter for histories.
#include "inflation/typed/column_interpreter.hpp"

namespace lockstep::inflation {

using expression::Operation;

template <Operation kOperation>
using OperationTag = std::integral_constant<Operation, kOperation>;

template <class Real>
ColumnInterpreter<Real>::ColumnInterpreter(const expression::Tape& tape)
    : tape_(&tape), bases_(tape.first_step_slot() + tape.steps.size()), columns_(bases_.size()) {
  std::ranges::transform(tape.constants, bases_.begin() + tape.variables,
                         [](double constant) { return static_cast<Real>(constant); });
}

/// The compiler takes the bases' part of `compute` out of the loop.
template <class Real>
template <class Compute>
void ColumnInterpreter<Real>::each_lane(const expression::Tape::Step& step, int slot,
                                        const Compute& compute) {
  const auto [a, b, c] = step.operands;
  const std::array bases{bases_[a], bases_[b], bases_[c]};
  const std::array deltas{columns_[a].data(), columns_[b].data(), columns_[c].data()};
  Real* result = columns_[slot].data();
  bases_[slot] = compute(Number{bases[0], 0}, Number{bases[1], 0}, Number{bases[2], 0}).base;
  LOCKSTEP_INDEPENDENT
  for (int i = 0; i < kBlock; ++i) {
    result[i] = compute(Number{bases[0], deltas[0][i]}, Number{bases[1], deltas[1][i]},
                        Number{bases[2], deltas[2][i]})
                    .delta;
  }
}

template <class Real>
void ColumnInterpreter<Real>::run_step(const expression::Tape::Step& step, int slot) {
  const auto run_as = [&]<Operation kOperation>(OperationTag<kOperation> /*tag*/) {
    each_lane(step, slot, [](Number a, Number b, Number c) { return apply(kOperation, a, b, c); });
  };
  // clang-format off
  switch (step.operation) {
    case Operation::add: return run_as(OperationTag<Operation::add>());
    case Operation::subtract: return run_as(OperationTag<Operation::subtract>());
    case Operation::multiply: return run_as(OperationTag<Operation::multiply>());
    case Operation::divide: return run_as(OperationTag<Operation::divide>());
    case Operation::negate: return run_as(OperationTag<Operation::negate>());
    case Operation::sqrt: return run_as(OperationTag<Operation::sqrt>());
    case Operation::exp: return run_as(OperationTag<Operation::exp>());
    case Operation::log: return run_as(OperationTag<Operation::log>());
    default: break;
  }
  // clang-format on
  if (step.operation == Operation::power && tape_->is_constant(step.operands[1])) {
    const double exponent = tape_->constants[step.operands[1] - tape_->variables];
    each_lane(step, slot, [&](Number a, Number, Number) { return raise(a, exponent); });
  } else if (step.operation == Operation::spline) {
    const double* table = &tape_->tables[step.table];
    each_lane(step, slot, [&](Number a, Number, Number) { return spline(table, step.order, a); });
  } else {
    each_lane(step, slot,
              [&](Number a, Number b, Number c) { return apply(step.operation, a, b, c); });
  }
}

template <class Real>
void ColumnInterpreter<Real>::run(const Real* reference, const Real* variables, int count,
                                  Real* result_bases, Real* results) {
  const expression::Tape& tape = *tape_;
  std::copy_n(reference, tape.variables, bases_.begin());
  exec::run_native([&] {
    for (std::ptrdiff_t first = 0; first < count; first += kBlock) {
      for (std::ptrdiff_t c = 0; c < tape.variables; ++c) {
        std::copy_n(variables + c * count + first, kBlock, columns_[c].begin());
      }
      int slot = tape.first_step_slot();
      for (const expression::Tape::Step& step : tape.steps) {
        run_step(step, slot++);
      }
      for (std::ptrdiff_t i = 0; i < std::ssize(tape.outputs); ++i) {
        result_bases[i] = bases_[tape.outputs[i]];
        std::ranges::copy(columns_[tape.outputs[i]], results + i * count + first);
      }
    }
  });
}

template class ColumnInterpreter<float>;
template class ColumnInterpreter<double>;

}  // namespace lockstep::inflation
