/// Matches OpenMM's algebraic expressions against patterns, token by token. Nothing is evaluated.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::md {

/// A map from names to the texts that define them.
using Definitions = std::map<std::string, std::string>;
/// A map from a pattern's wildcards to the tokens that they matched.
using Captures = std::map<std::string, std::string>;

/// An expression's tokens, with its own definitions ("; name = ...") and those of `outer` expanded.
/// Spacing, the spelling of numbers, and the names and order of definitions therefore don't count.
class Expression {
 public:
  explicit Expression(std::string_view text, const Definitions& outer = {});

  /// Tells whether the expression matches a pattern. A name that starts with $ is a wildcard for
  /// any one token, which must be the same wherever the wildcard stands and in `captures`. A match
  /// adds the new wildcards to `captures`.
  bool matches(std::string_view pattern, Captures& captures) const;

 private:
  /// The list is empty if the text is very long, or if its definitions are circular or grow without
  /// bound.
  std::vector<std::string> tokens_;
};

}  // namespace lockstep::md
