/// Expressions in static single assignment form, for the inner loops of a simulation. Every value
/// has a slot of its own, so the host runs a tape without loads or stores in between, and a tape
/// translates line by line into source code for a compiler.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "lockstep/expression/graph.hpp"
#include "lockstep/expression/stored_table.hpp"

namespace lockstep::expression {

/// The slots hold the variables, then the constants, and then one value for each step.
struct Tape {
  static constexpr int kMaxSlots = 2048;

  struct Step {
    Operation operation;
    std::uint8_t order;  ///< The order of a spline's derivative.
    /// An operand that the operation doesn't take names the first slot.
    std::array<std::uint16_t, 3> operands;
    std::int32_t table;  ///< The place of a spline in `tables`.
  };

  int variables = 0;
  std::vector<double> constants;
  std::vector<Step> steps;
  std::vector<int> outputs;  ///< The slots of the results.
  std::vector<double> tables;

  [[nodiscard]] int first_step_slot() const {
    return variables + static_cast<int>(constants.size());
  }
  [[nodiscard]] bool is_constant(int slot) const {
    return slot >= variables && slot < first_step_slot();
  }

  /// Computes the results from the variables, in double precision.
  void run(const double* inputs, double* results) const {
    std::array<double, kMaxSlots> slots;  // NOLINT(*-member-init): each is set before its use.
    double* next = slots.data();
    // These loops are a few items long, for which a call of `memcpy` would take longer.
    const volatile double* from = inputs;
    for (int i = 0; i < variables; ++i) {
      *next++ = from[i];
    }
    for (const volatile double& constant : constants) {
      *next++ = constant;
    }
    for (const Step& step : steps) {
      const double a = slots[step.operands[0]];
      const double b = slots[step.operands[1]];
      if (step.operation == Operation::multiply) {
        *next++ = a * b;
      } else if (step.operation == Operation::spline) {
        *next++ = interpolate(&tables[step.table], step.order, a);
      } else {
        *next++ = apply(step.operation, a, b, slots[step.operands[2]]);
      }
    }
    for (const int slot : outputs) {
      *results++ = slots[slot];
    }
  }

  /// Returns C++ statements that compute the array `y` from the array `x`, both of the type `T`.
  /// Besides the arithmetic operators they use `operate<N>(a, b, c)` for operation number N,
  /// `raise(a, exponent)` for a constant exponent, and `spline(tables + place, order, a)`.
  [[nodiscard]] std::string source() const;
};

/// Records a tape with one result for each root. The graph's scope must have a variable, and no
/// discrete table. Throws an `InputError` if the tape would have more than `kMaxSlots` values.
Tape record_tape(Graph& graph, std::vector<NodeIndex> roots);

}  // namespace lockstep::expression
