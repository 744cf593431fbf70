/// Compares an expression's graph with a pattern's, node by node.
#include "md/formats/openmm/pattern.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "io/text/strings.hpp"

namespace lockstep::md {
namespace {

using expression::Node;
using expression::NodeIndex;
using expression::Operation;

/// Each word of a pattern is a variable, and each wildcard may be a table too.
expression::Scope scope_for(std::string_view pattern, const expression::Scope& own) {
  expression::Scope scope{.functions = own.functions};
  constexpr std::string_view kSigns = " +-*/^(),;=";
  for (auto word = io::next_word(pattern, kSigns); !word.empty();
       word = io::next_word(pattern, kSigns)) {
    scope.variables.emplace_back(word);
    if (word.starts_with('_')) {
      scope.tables[std::string(word)] = {.values = {0}, .extents = {1, 1}};
    }
  }
  scope.variables.insert(scope.variables.end(), own.variables.begin(), own.variables.end());
  return scope;
}

/// Numbers are equal if they agree as far as 16 printed digits allow.
bool are_alike(const Node& a, const Node& b) {
  return a.operation == b.operation && a.name == b.name &&
         std::abs(a.value - b.value) <= 1e-14 * std::abs(a.value);
}

}  // namespace

ParsedExpression::ParsedExpression(expression::Scope scope, std::string_view text)
    : graph_(std::move(scope)), root_(graph_.parse(text)) {}

bool ParsedExpression::matches(std::string_view pattern, Captures& captures) const {
  if (pattern.find("periodicdistance") != std::string_view::npos &&
      graph_.scope().functions.empty()) {
    return false;
  }
  expression::Graph wanted(scope_for(pattern, graph_.scope()));
  Captures filled = captures;
  std::vector<std::pair<NodeIndex, NodeIndex>> pending{{wanted.parse(pattern), root_}};
  while (!pending.empty()) {
    const auto [left, right] = pending.back();
    pending.pop_back();
    if (left < 0 || right < 0) {
      if (left != right) {
        return false;
      }
      continue;
    }
    const Node& part = wanted[left];
    const Node& found = graph_[right];
    const bool is_same_kind =
        part.operation == found.operation ||
        (part.operation == Operation::variable && found.operation == Operation::constant);
    if (!is_same_kind || !are_alike(part.name.starts_with('_')
                                        ? filled.emplace(part.name.substr(1), found).first->second
                                        : part,
                                    found)) {
      return false;
    }
    for (std::size_t k = 0; k < part.operands.size(); ++k) {
      pending.emplace_back(part.operands[k], found.operands[k]);
    }
  }
  captures = std::move(filled);
  return true;
}

}  // namespace lockstep::md
