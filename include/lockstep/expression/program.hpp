/// Expressions compiled to a short list of instructions, which kernels of both back ends run.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "lockstep/expression/graph.hpp"

namespace lockstep::expression {

/// The most values that a program may hold at once.
inline constexpr int kMaxRegisters = 128;

/// One operation on registers.
struct alignas(4) Instruction {
  Operation operation;
  std::uint8_t result;
  std::array<std::uint8_t, 3> operands;
  std::uint8_t order;  ///< The order of a spline's derivative.
  /// The number of a variable or an output, or the place of a constant or a table in the data.
  std::int32_t index;
};

/// A view of a program, in the memory of the device that runs it.
struct ProgramView {
  const Instruction* instructions;
  int length;
  const double* data;

  /// Runs the program, in double precision and in one fixed order. `variable(i)` returns the value
  /// of the scope's variable i. The results beyond the program's own are zero.
  template <std::size_t kResults, class Variable>
  [[nodiscard]] LOCKSTEP_HD std::array<double, kResults> run(const Variable& variable) const {
    std::array<double, kResults> results{};
    std::array<double, kMaxRegisters> registers;  // NOLINT(*-member-init): each is set before use.
    registers[0] = 0;  // An operand that an operation doesn't take names this register.
    LOCKSTEP_NO_UNROLL
    for (int next = 0; next < length; ++next) {
      const Instruction step = instructions[next];
      const double a = registers[step.operands[0]];
      const double b = registers[step.operands[1]];
      const double c = registers[step.operands[2]];
      double& result = registers[step.result];
      switch (step.operation) {
        case Operation::constant:
          result = data[step.index];
          break;
        case Operation::variable:
          result = variable(step.index);
          break;
        case Operation::lookup:
          result = look_up(data + step.index, {a, b, c});
          break;
        case Operation::spline:
          result = interpolate(data + step.index, step.order, a);
          break;
        case Operation::output:
          results[step.index] = a;
          break;
        default:
          result = apply(step.operation, a, b, c);
      }
    }
    return results;
  }

 private:
  /// A discrete table is stored as its three extents, followed by its values.
  static LOCKSTEP_HD double look_up(const double* table, const std::array<double, 3>& at) {
    double place = 0;
    LOCKSTEP_UNROLL
    for (int axis = 2; axis >= 0; --axis) {
      place = place * table[axis] + std::clamp(std::floor(at[axis] + 0.5), 0.0, table[axis] - 1);
    }
    return std::isnan(place) ? place : table[3 + static_cast<int>(place)];
  }

  /// A spline is stored as its first argument, its step, its count of intervals and whether it is
  /// periodic. A value and a slope for each knot follow.
  static LOCKSTEP_HD double interpolate(const double* table, int order, double x) {
    const double intervals = table[2];
    double place = (x - table[0]) / table[1];
    place -= table[3] != 0 ? intervals * std::floor(place / intervals) : 0;
    if (std::isnan(place) || (table[3] == 0 && (place < 0 || place > intervals))) {
      return std::isnan(place) ? place : 0;
    }
    const double interval = std::clamp(std::floor(place), 0.0, intervals - 1);
    const double* knots = table + 4 + 2 * static_cast<std::ptrdiff_t>(interval);
    const double rise = knots[2] - knots[0];
    std::array<double, 4> cubic{knots[0], knots[1], 3 * rise - 2 * knots[1] - knots[3],
                                knots[1] + knots[3] - 2 * rise};
    for (int taken = 0; taken < order; ++taken) {
      cubic = {cubic[1] / table[1], 2 * cubic[2] / table[1], 3 * cubic[3] / table[1], 0};
    }
    const double t = place - interval;
    return cubic[0] + t * (cubic[1] + t * (cubic[2] + t * cubic[3]));
  }
};

/// A program in the host's memory. A kernel's `ProgramView` needs copies of its two arrays.
struct Program {
  std::vector<Instruction> instructions;
  std::vector<double> data;

  /// Runs the program on the host, and returns its first result.
  [[nodiscard]] double operator()(std::span<const double> variables) const;
};

/// Compiles a program with one result for each root. Throws an `InputError` if it would need more
/// than `kMaxRegisters` registers.
Program compile(Graph& graph, std::vector<NodeIndex> roots);

}  // namespace lockstep::expression
