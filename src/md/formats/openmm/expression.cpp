/// Splits expressions into tokens, expands their definitions, and compares them with patterns.
#include "md/formats/openmm/expression.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/text/strings.hpp"

namespace lockstep::md {
namespace {

using Tokens = std::vector<std::string>;

Tokens tokens_of(std::string_view text) {
  const auto is_in_name = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '$';
  };
  Tokens tokens;
  for (text = io::trimmed(text); !text.empty(); text = io::trimmed(text)) {
    const char* first = std::to_address(text.begin());
    std::ptrdiff_t length = std::ranges::find_if_not(text, is_in_name) - text.begin();
    if (std::isdigit(static_cast<unsigned char>(text[0])) != 0 || text[0] == '.') {
      double unused = 0;
      length = std::from_chars(first, std::to_address(text.end()), unused).ptr - first;
    }
    tokens.emplace_back(text.substr(0, std::max<std::ptrdiff_t>(length, 1)));
    text.remove_prefix(tokens.back().size());
  }
  return tokens;
}

/// Compares two tokens. Numbers are equal if they agree as far as 16 printed digits allow.
bool same_token(const std::string& left, const std::string& right) {
  const std::optional<double> a = io::parse_real(left);
  const std::optional<double> b = io::parse_real(right);
  return a && b ? std::abs(*a - *b) <= 1e-14 * std::abs(*a) : left == right;
}

}  // namespace

Expression::Expression(std::string_view text, const Definitions& outer) {
  constexpr std::size_t kMaxTokens = 2000;
  constexpr int kMaxDepth = 20;
  constexpr std::size_t kMaxTextBytes = 1 << 16;
  if (text.size() > kMaxTextBytes) {
    return;
  }
  Definitions definitions = outer;
  tokens_ = tokens_of(io::next_word(text, ";"));
  // Of two definitions of a name, OpenMM takes the first.
  Definitions own;
  for (std::string_view part = io::next_word(text, ";"); !part.empty();
       part = io::next_word(text, ";")) {
    if (const std::size_t sign = part.find('='); sign != std::string_view::npos) {
      own.emplace(io::trimmed(part.substr(0, sign)), part.substr(sign + 1));
    }
  }
  own.merge(definitions);
  const auto is_defined = [&](const std::string& token) { return own.contains(token); };
  for (int depth = 0; std::ranges::any_of(tokens_, is_defined); ++depth) {
    Tokens longer;
    for (const std::string& token : tokens_) {
      Tokens meaning = is_defined(token) ? tokens_of(own.at(token)) : Tokens{token};
      if (meaning.size() > 1) {
        meaning.insert(meaning.begin(), "(");
        meaning.emplace_back(")");
      }
      std::ranges::move(meaning, std::back_inserter(longer));
      if (longer.size() > kMaxTokens || depth == kMaxDepth) {
        tokens_.clear();
        return;
      }
    }
    tokens_ = std::move(longer);
  }
}

bool Expression::matches(std::string_view pattern, Captures& captures) const {
  Captures filled = captures;
  const auto fits = [&](const std::string& wanted, const std::string& found) {
    return same_token(
        wanted[0] == '$' ? filled.emplace(wanted.substr(1), found).first->second : wanted, found);
  };
  if (!std::ranges::equal(Expression(pattern).tokens_, tokens_, fits)) {
    return false;
  }
  captures = std::move(filled);
  return true;
}

}  // namespace lockstep::md
