/// Orders the nodes of expressions, and gives their values registers.
#include "lockstep/expression/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "lockstep/error.hpp"
#include "lockstep/expression/table.hpp"

namespace lockstep::expression {
namespace {

/// Constants and variables are loaded anew for each use, so only computed values hold registers.
class Assembler {
 public:
  explicit Assembler(const Graph& graph) : graph_(&graph) {}

  Program assemble(const std::vector<NodeIndex>& roots) {
    const std::vector<NodeIndex> order = graph_->needed_for(roots);
    for (const NodeIndex index : order) {
      for (const NodeIndex operand : (*graph_)[index].operands) {
        ++uses_[operand];
      }
    }
    for (const NodeIndex root : roots) {
      ++uses_[root];
    }
    for (const NodeIndex index : order) {
      if (!is_leaf(index)) {
        const std::array<std::uint8_t, 3> operands = fetch((*graph_)[index].operands);
        held_[index] = emit((*graph_)[index], operands);
      }
    }
    for (int result = 0; result < std::ssize(roots); ++result) {
      const std::array<std::uint8_t, 3> operands = fetch({roots[result], -1, -1});
      program_.instructions.push_back(
          {.operation = Operation::output, .operands = operands, .index = result});
    }
    return std::move(program_);
  }

 private:
  [[nodiscard]] bool is_leaf(NodeIndex index) const { return (*graph_)[index].operands[0] < 0; }

  /// Returns the registers of an instruction's operands, and frees those that have no later use.
  std::array<std::uint8_t, 3> fetch(const std::array<NodeIndex, 3>& operands) {
    std::array<std::uint8_t, 3> registers{};
    for (std::size_t k = 0; k < operands.size() && operands[k] >= 0; ++k) {
      registers[k] =
          is_leaf(operands[k]) ? emit((*graph_)[operands[k]], {}) : held_.at(operands[k]);
    }
    for (std::size_t k = 0; k < operands.size() && operands[k] >= 0; ++k) {
      is_taken_.at(registers[k]) = !is_leaf(operands[k]) && --uses_[operands[k]] > 0;
    }
    return registers;
  }

  /// Appends a node's instruction, and returns the register of its result.
  std::uint8_t emit(const Node& node, const std::array<std::uint8_t, 3>& operands) {
    auto* const free = std::ranges::find(is_taken_, false);
    if (free == is_taken_.end()) {
      throw InputError(fmt::format(
          "an expression and its derivatives need more than {} values at once", kMaxRegisters - 1));
    }
    *free = true;
    const auto result = static_cast<std::uint8_t>(free - is_taken_.begin());
    const auto order =
        static_cast<std::uint8_t>(node.operation == Operation::spline ? node.value : 0);
    program_.instructions.push_back({node.operation, result, operands, order, index_of(node)});
    return result;
  }

  int index_of(const Node& node) {
    const Scope& scope = graph_->scope();
    std::vector<double>& data = program_.data;
    const auto end = static_cast<int>(data.size());
    if (node.operation == Operation::constant) {
      data.push_back(node.value);
    } else if (node.operation == Operation::variable) {
      return static_cast<int>(std::ranges::find(scope.variables, node.name) -
                              scope.variables.begin());
    } else if (!node.name.empty()) {
      if (tables_.emplace(node.name, end).second) {
        append_table(scope.tables.at(node.name), data);
      }
      return tables_.at(node.name);
    }
    return end;
  }

  const Graph* graph_;
  Program program_;
  std::map<NodeIndex, int> uses_;  ///< The uses of each node that are still to come.
  std::map<NodeIndex, std::uint8_t> held_;
  std::map<std::string, int> tables_;
  std::array<bool, kMaxRegisters> is_taken_{true};  ///< The first register stays zero.
};

}  // namespace

double Program::operator()(std::span<const double> variables) const {
  const auto end = std::ranges::find(instructions, Operation::output, &Instruction::operation);
  const ProgramView view{instructions.data(), static_cast<int>(end - instructions.begin()) + 1,
                         data.data()};
  return view.run<1>([&](int i) { return variables[i]; })[0];
}

Program compile(Graph& graph, std::vector<NodeIndex> roots) {
  for (NodeIndex& root : roots) {
    root = graph.simplified(root);
  }
  return Assembler(graph).assemble(roots);
}

}  // namespace lockstep::expression
