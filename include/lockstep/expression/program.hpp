/// Expressions compiled to a short list of instructions, which kernels of both back ends run.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "lockstep/expression/graph.hpp"
#include "lockstep/expression/stored_table.hpp"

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
