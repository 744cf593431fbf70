/// Formulas that users type, with their symbolic derivatives. docs/guide/expressions.md describes
/// the language, which is that of OpenMM's custom forces.
#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "lockstep/expression/operations.hpp"
#include "lockstep/expression/table.hpp"

namespace lockstep::expression {

/// A function that an application adds to the language, and writes in the language.
struct Function {
  std::vector<std::string> parameters;
  /// The body may name its parameters, and all that the scope has except for these functions.
  std::string body;
};

/// The names that an expression may use.
struct Scope {
  /// The inputs of an evaluation, in the order in which a program numbers them.
  std::vector<std::string> variables;
  std::map<std::string, double> constants;
  std::map<std::string, Table> tables;
  std::map<std::string, Function> functions;
};

/// The place of a node in its `Graph`.
using NodeIndex = int;

/// One operation. Its operands come before it in the graph.
struct Node {
  Operation operation;
  /// The operands that the operation doesn't take are -1.
  std::array<NodeIndex, 3> operands{-1, -1, -1};
  /// A constant's value, or the order of a spline's derivative.
  double value = 0;
  /// The name of a variable or a table.
  std::string name;
};

/// Expressions over one scope, in which equal parts are one node.
class Graph {
 public:
  /// Throws an `InputError` for a table whose values don't fill its shape.
  explicit Graph(Scope scope);

  /// Parses a text such as "k*d^2; d=r-r0". The nodes are as written, with nothing simplified.
  /// Throws an `InputError` that says where a mistake is.
  NodeIndex parse(std::string_view text);
  /// Parses expressions with commas between them, which share their definitions.
  std::vector<NodeIndex> parse_list(std::string_view text);
  /// Parses a condition such as "x < 1". The node is the margin by which the condition is false,
  /// here x - 1.
  NodeIndex parse_inequality(std::string_view text);

  /// Lets later texts use a node by this name, unless the scope or the text has that name.
  void define(const std::string& name, NodeIndex node) { defined_[name] = node; }
  [[nodiscard]] const std::map<std::string, NodeIndex>& defined() const { return defined_; }

  /// Returns an equal expression, with its constants folded and its whole powers multiplied out.
  NodeIndex simplified(NodeIndex root);

  /// Returns the derivative by a variable, simplified. Steps and discrete tables have no slope.
  NodeIndex derivative(NodeIndex root, std::string_view variable);

  /// Adds a node as it is, unless the graph already has an equal one.
  NodeIndex add(const Node& node);

  [[nodiscard]] const Node& operator[](NodeIndex index) const { return nodes_[index]; }
  [[nodiscard]] const Scope& scope() const { return scope_; }

  /// Returns the nodes that these roots depend on, themselves included, in rising order.
  [[nodiscard]] std::vector<NodeIndex> needed_for(const std::vector<NodeIndex>& roots) const;

 private:
  using Key = std::tuple<Operation, std::array<NodeIndex, 3>, std::uint64_t, std::string>;

  Scope scope_;
  std::vector<Node> nodes_;
  std::map<Key, NodeIndex> known_;
  std::map<std::string, NodeIndex> defined_;
};

}  // namespace lockstep::expression
