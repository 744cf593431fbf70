/// Gives the nodes of expressions their slots, and writes a tape as source code.
#include "expression/tape.hpp"

#include <fmt/format.h>

#include <bit>
#include <map>

#include "lockstep/error.hpp"

namespace lockstep::expression {
namespace {

/// A constant is written by its bits, which also serves for infinities.
std::string slot_source(const Tape& tape, int slot) {
  if (tape.is_constant(slot)) {
    return fmt::format("__longlong_as_double({:#x}ULL)",
                       std::bit_cast<std::uint64_t>(tape.constants[slot - tape.variables]));
  }
  return slot < tape.variables ? fmt::format("x[{}]", slot) : fmt::format("v{}", slot);
}

std::string step_source(const Tape& tape, const Tape::Step& step) {
  const std::string a = slot_source(tape, step.operands[0]);
  const std::string b = slot_source(tape, step.operands[1]);
  if (step.operation >= Operation::add && step.operation <= Operation::divide) {
    const int sign = static_cast<int>(step.operation) - static_cast<int>(Operation::add);
    return fmt::format("{} {} {}", a, "+-*/"[sign], b);
  }
  if (step.operation == Operation::spline) {
    return fmt::format("spline(tables + {}, {}, T({}))", step.table, step.order, a);
  }
  if (step.operation == Operation::power && tape.is_constant(step.operands[1])) {
    return fmt::format("raise({}, {})", a, b);
  }
  return fmt::format("operate<{}>(T({}), T({}), T({}))", static_cast<int>(step.operation), a, b,
                     slot_source(tape, step.operands[2]));
}

}  // namespace

std::string Tape::source() const {
  std::string text;
  int slot = first_step_slot();
  for (const Step& step : steps) {
    text += fmt::format("const T v{} = {};\n", slot++, step_source(*this, step));
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    text += fmt::format("y[{}] = {};\n", i, slot_source(*this, outputs[i]));
  }
  return text;
}

Tape record_tape(Graph& graph, std::vector<NodeIndex> roots) {
  for (NodeIndex& root : roots) {
    root = graph.simplified(root);
  }
  const std::vector<std::string>& names = graph.scope().variables;
  const std::vector<NodeIndex> order = graph.needed_for(roots);
  if (order.size() + names.size() > Tape::kMaxSlots) {
    throw InputError(
        fmt::format("the expressions and their derivatives have {} terms, past the limit of {}",
                    order.size() + names.size(), Tape::kMaxSlots));
  }
  Tape tape{.variables = static_cast<int>(names.size())};
  std::map<NodeIndex, int> slots{{-1, 0}};
  for (const NodeIndex index : order) {
    if (const Node& node = graph[index]; node.operation == Operation::variable) {
      slots[index] = static_cast<int>(std::ranges::find(names, node.name) - names.begin());
    } else if (node.operation == Operation::constant) {
      slots[index] = tape.first_step_slot();
      tape.constants.push_back(node.value);
    }
  }
  std::map<std::string, std::int32_t> places;
  for (const NodeIndex index : order) {
    const Node& node = graph[index];
    if (!slots.emplace(index, tape.first_step_slot() + std::ssize(tape.steps)).second) {
      continue;
    }
    Tape::Step step{node.operation};
    std::ranges::transform(node.operands, step.operands.begin(), [&](NodeIndex operand) {
      return static_cast<std::uint16_t>(slots.at(operand));
    });
    if (node.operation == Operation::spline) {
      if (places.emplace(node.name, std::ssize(tape.tables)).second) {
        append_table(graph.scope().tables.at(node.name), tape.tables);
      }
      step.order = static_cast<std::uint8_t>(node.value);
      step.table = places.at(node.name);
    }
    tape.steps.push_back(step);
  }
  for (const NodeIndex root : roots) {
    tape.outputs.push_back(slots.at(root));
  }
  return tape;
}

}  // namespace lockstep::expression
