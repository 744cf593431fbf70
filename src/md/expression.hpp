/// Recognises OpenMM's algebraic expressions. Nothing is evaluated.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::md {

/// Names, each with the text that stands for it.
using Definitions = std::map<std::string, std::string>;
/// The token that each of a pattern's blanks stands for.
using Blanks = std::map<std::string, std::string>;

/// An expression's tokens, with its definitions ("; name = ...") and `outer` written out. So
/// spacing, the spelling of numbers, and the names and order of definitions don't count.
class Expression {
 public:
  explicit Expression(std::string_view text, const Definitions& outer = {});

  /// In a pattern, a name that starts with $ is a blank for any one token, the same wherever it
  /// stands and in `blanks`. On a match, the new ones are added there.
  bool matches(std::string_view pattern, Blanks& blanks) const;

 private:
  /// Empty if the text is very long, or its definitions go round in a circle or grow without bound.
  std::vector<std::string> tokens_;
};

}  // namespace lockstep::md
