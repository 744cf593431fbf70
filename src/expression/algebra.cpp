/// Simplifies expressions, and takes their derivatives.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>
#include <string_view>

#include "lockstep/expression/graph.hpp"

namespace lockstep::expression {
namespace {

/// A node of a graph, with operators that simplify as they build. No rule changes a finite value by
/// more than rounding.
struct Term {
  Graph* graph;
  NodeIndex index;

  [[nodiscard]] Term number(double value) const {
    return {graph, graph->add({.operation = Operation::constant, .value = value})};
  }
  [[nodiscard]] bool is_constant() const {
    return (*graph)[index].operation == Operation::constant;
  }
  [[nodiscard]] double value() const { return (*graph)[index].value; }
  [[nodiscard]] bool is(double number) const { return is_constant() && value() == number; }
};

/// Builds an operation, or its value if all operands are constants.
Term call(Operation operation, Term a, NodeIndex b = -1, NodeIndex c = -1) {
  const std::array operands{a.index, b, c};
  const auto value = [&](NodeIndex index) { return index < 0 ? 0 : Term{a.graph, index}.value(); };
  if (std::ranges::all_of(operands, [&](NodeIndex index) {
        return index < 0 || Term{a.graph, index}.is_constant();
      })) {
    return a.number(apply(operation, a.value(), value(b), value(c)));
  }
  return {a.graph, a.graph->add({operation, operands})};
}

Term operator-(Term a) { return call(Operation::negate, a); }

Term operator+(Term a, Term b) {
  if (a.is(0) || b.is(0)) {
    return a.is(0) ? b : a;
  }
  return call(Operation::add, a, b.index);
}

Term operator-(Term a, Term b) {
  if (a.is(0) || b.is(0)) {
    return b.is(0) ? a : -b;
  }
  return call(Operation::subtract, a, b.index);
}

Term operator*(Term a, Term b) {
  if (a.is(0) || b.is(1)) {
    return a;
  }
  return b.is(0) || a.is(1) ? b : call(Operation::multiply, a, b.index);
}

Term operator/(Term a, Term b) {
  return a.is(0) || b.is(1) ? a : call(Operation::divide, a, b.index);
}

Term choose(Term condition, Term then, Term otherwise) {
  if (condition.is_constant() || then.index == otherwise.index) {
    return condition.is(0) ? otherwise : then;
  }
  return call(Operation::select, condition, then.index, otherwise.index);
}

/// A small whole power is built by repeated squaring.
Term raised(Term base, Term exponent) {
  constexpr double kMaxWholePower = 64;
  const double n = exponent.value();
  if (!exponent.is_constant() || n != std::floor(n) || std::abs(n) > kMaxWholePower) {
    return exponent.is(0.5) ? call(Operation::sqrt, base)
                            : call(Operation::power, base, exponent.index);
  }
  Term product = base.number(1);
  for (auto rest = static_cast<int>(std::abs(n)); rest > 0; rest /= 2) {
    product = rest % 2 == 1 ? product * base : product;
    base = base * base;
  }
  return n < 0 ? base.number(1) / product : product;
}

using Terms = std::array<Term, 3>;

/// Rebuilds a node on simplified operands.
Term rebuilt(Graph& graph, Node node, const Terms& operands) {
  const auto [a, b, c] = operands;
  switch (node.operation) {
    case Operation::constant:
    case Operation::variable:
    case Operation::lookup:
    case Operation::spline:
      node.operands = {a.index, b.index, c.index};
      return {&graph, graph.add(node)};
    case Operation::add:
      return a + b;
    case Operation::subtract:
      return a - b;
    case Operation::multiply:
      return a * b;
    case Operation::divide:
      return a / b;
    case Operation::power:
      return raised(a, b);
    case Operation::select:
      return choose(a, b, c);
    default:
      return call(node.operation, a, b.index, c.index);
  }
}

/// Returns the derivative of f, a function of the one argument a, by that argument.
Term outer_derivative(Node node, Term f, Term a) {
  const Term one = a.number(1);
  const auto gaussian = [&] {
    return a.number(2 * std::numbers::inv_sqrtpi) * call(Operation::exp, -(a * a));
  };
  // clang-format off
  switch (node.operation) {
    case Operation::spline: ++node.value; return {a.graph, a.graph->add(node)};
    case Operation::negate: return -one;
    case Operation::abs: return choose(call(Operation::step, a), one, -one);
    case Operation::sqrt: return a.number(0.5) / f;
    case Operation::exp: return f;
    case Operation::log: return one / a;
    case Operation::sin: return call(Operation::cos, a);
    case Operation::cos: return -call(Operation::sin, a);
    case Operation::tan: return one + f * f;
    case Operation::asin: return one / call(Operation::sqrt, one - a * a);
    case Operation::acos: return -one / call(Operation::sqrt, one - a * a);
    case Operation::atan: return one / (one + a * a);
    case Operation::sinh: return call(Operation::cosh, a);
    case Operation::cosh: return call(Operation::sinh, a);
    case Operation::tanh: return one - f * f;
    case Operation::erf: return gaussian();
    case Operation::erfc: return -gaussian();
    default: return a.number(0);
  }
  // clang-format on
}

/// Returns the derivative of f, given those of its operands.
Term chain_rule(const Node& node, Term f, const Terms& operands, const Terms& slopes) {
  const auto [a, b, c] = operands;
  const auto [da, db, dc] = slopes;
  switch (node.operation) {
    case Operation::add:
      return da + db;
    case Operation::subtract:
      return da - db;
    case Operation::multiply:
      return da * b + a * db;
    case Operation::divide:
      return (da - f * db) / b;
    case Operation::power:
      return b * raised(a, b - a.number(1)) * da + f * call(Operation::log, a) * db;
    case Operation::select:
      return choose(a, db, dc);
    case Operation::min:
      return choose(call(Operation::step, a - b), db, da);
    case Operation::max:
      return choose(call(Operation::step, a - b), da, db);
    case Operation::atan2:
      return (b * da - a * db) / (a * a + b * b);
    default:
      return outer_derivative(node, f, a) * da;
  }
}

/// Looks up a node's operands in a map from nodes to their results.
Terms mapped(Graph& graph, const Node& node, const std::map<NodeIndex, NodeIndex>& results) {
  Terms terms{};
  std::ranges::transform(node.operands, terms.begin(), [&](NodeIndex operand) {
    return Term{&graph, operand < 0 ? operand : results.at(operand)};
  });
  return terms;
}

}  // namespace

NodeIndex Graph::simplified(NodeIndex root) {
  std::map<NodeIndex, NodeIndex> results;
  for (const NodeIndex index : needed_for({root})) {
    results[index] = rebuilt(*this, nodes_[index], mapped(*this, nodes_[index], results)).index;
  }
  return results.at(root);
}

NodeIndex Graph::derivative(NodeIndex root, std::string_view variable) {
  root = simplified(root);
  std::map<NodeIndex, NodeIndex> slopes;
  for (const NodeIndex index : needed_for({root})) {
    const Node node = nodes_[index];
    const Term f{this, index};
    const auto [a, b, c] = node.operands;
    slopes[index] =
        a < 0
            ? f.number(node.operation == Operation::variable && node.name == variable ? 1 : 0).index
            : chain_rule(node, f, {Term{this, a}, {this, b}, {this, c}},
                         mapped(*this, node, slopes))
                  .index;
  }
  return slopes.at(root);
}

}  // namespace lockstep::expression
