/// Recognises OpenMM's stock expressions, which the built-in forces compute faster.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "lockstep/expression/graph.hpp"

namespace lockstep::md {

/// The number, variable or table that each of a pattern's wildcards stands for.
using Captures = std::map<std::string, expression::Node>;

/// A parsed expression. Spacing, parentheses, the spelling of numbers, and the names and order of
/// definitions don't count in a match.
class ParsedExpression {
 public:
  /// Throws an `InputError` for a mistake in the text.
  ParsedExpression(expression::Scope scope, std::string_view text);

  /// Tells whether the expression matches a pattern. A name that starts with an underscore is a
  /// wildcard for a number, a variable or a table of two indices. It must stand for the same one
  /// throughout, and in `captures`. A match adds the new wildcards to `captures`.
  bool matches(std::string_view pattern, Captures& captures) const;

 private:
  expression::Graph graph_;
  expression::NodeIndex root_;
};

}  // namespace lockstep::md
