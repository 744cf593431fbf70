/// Parses the expression language, by recursive descent.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cstddef>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/text/strings.hpp"
#include "lockstep/error.hpp"
#include "lockstep/expression/graph.hpp"

namespace lockstep::expression {
namespace {

struct Primitive {
  std::string_view name;
  Operation operation;
  std::size_t arguments = 1;
};

constexpr auto kPrimitives = std::to_array<Primitive>(
    {{"pow", Operation::power, 2},   {"select", Operation::select, 3}, {"min", Operation::min, 2},
     {"max", Operation::max, 2},     {"abs", Operation::abs},          {"floor", Operation::floor},
     {"ceil", Operation::ceil},      {"step", Operation::step},        {"delta", Operation::delta},
     {"sqrt", Operation::sqrt},      {"exp", Operation::exp},          {"log", Operation::log},
     {"sin", Operation::sin},        {"cos", Operation::cos},          {"tan", Operation::tan},
     {"asin", Operation::asin},      {"acos", Operation::acos},        {"atan", Operation::atan},
     {"atan2", Operation::atan2, 2}, {"sinh", Operation::sinh},        {"cosh", Operation::cosh},
     {"tanh", Operation::tanh},      {"erf", Operation::erf},          {"erfc", Operation::erfc}});

/// The functions of x that are defined by others.
constexpr auto kShorthands =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"sec", "1/cos(x)"},
                                                                  {"csc", "1/sin(x)"},
                                                                  {"cot", "1/tan(x)"},
                                                                  {"square", "x^2"},
                                                                  {"cube", "x^3"},
                                                                  {"recip", "1/x"}});

using Bindings = std::map<std::string, NodeIndex, std::less<>>;

/// Returns two lines for the end of a message: the text around a place, and a caret under it.
std::string marked_excerpt(std::string_view text, std::size_t place) {
  constexpr std::size_t kBytesAround = 60;
  const auto continues_letter = [](unsigned char byte) { return (byte & 0xc0U) == 0x80; };
  const auto start_of_letter = [&](std::size_t at) {
    while (at > 0 && at < text.size() && continues_letter(text[at])) {
      --at;
    }
    return at;
  };
  const std::size_t first = start_of_letter(place - std::min(place, kBytesAround));
  std::string excerpt(text.substr(first, start_of_letter(place + kBytesAround) - first));
  std::ranges::replace_if(excerpt, [](unsigned char byte) { return std::iscntrl(byte); }, ' ');
  const std::string_view before = text.substr(first, place - first);
  const std::size_t column = before.size() - std::ranges::count_if(before, continues_letter);
  return fmt::format("\n  {}\n  {:>{}}", excerpt, '^', column + 1);
}

// NOLINTBEGIN(misc-no-recursion): `kMaxNesting` bounds the depth.

/// Parses one text. Its definitions are parsed when they are first used, so they may come in any
/// order.
class TextParser {
 public:
  TextParser(Graph& graph, std::string_view text, Bindings arguments = {}, int nesting = 0)
      : graph_(&graph), text_(text), bound_(std::move(arguments)), nesting_(nesting) {}

  NodeIndex parse() { return whole(main_part()); }

  std::vector<NodeIndex> parse_list() {
    rest_ = main_part();
    std::vector<NodeIndex> items{sum()};
    while (take(',')) {
      items.push_back(sum());
    }
    require_end();
    return items;
  }

  NodeIndex parse_inequality() {
    rest_ = main_part();
    const NodeIndex left = sum();
    const bool is_less = take('<');
    if (!is_less && !take('>')) {
      refuse("expected < or >");
    }
    take('=');
    const NodeIndex right = sum();
    require_end();
    return graph_->add({Operation::subtract, {is_less ? left : right, is_less ? right : left, -1}});
  }

 private:
  static constexpr int kMaxNesting = 200;

  /// Notes the definitions, and returns the text before them.
  std::string_view main_part() {
    std::string_view parts = text_;
    const std::string_view first = io::next_word(parts, ";");
    while (!parts.empty()) {
      rest_ = io::next_word(parts, ";");
      if (!io::trimmed(rest_).empty()) {
        const std::string_view name = take_name();
        if (name.empty() || !take('=')) {
          refuse("expected a definition such as d=r-r0");
        }
        definitions_.emplace(name, rest_);  // Of two definitions of a name, the first counts.
      }
    }
    return first.empty() ? text_.substr(0, 0) : first;
  }

  [[noreturn]] void refuse(std::string_view reason) const {
    const auto place = static_cast<std::size_t>(rest_.data() - text_.data());
    throw InputError(fmt::format(
        "in the expression {}, {}: {}{}", io::in_quotes(text_),
        place < text_.size()
            ? fmt::format("at character {}, {}", place + 1, io::in_quotes(text_.substr(place, 12)))
            : "at its end",
        reason, marked_excerpt(text_, place)));
  }

  void skip_blanks() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool take(char sign) {
    skip_blanks();
    const bool is_there = rest_.starts_with(sign);
    rest_.remove_prefix(is_there ? 1 : 0);
    return is_there;
  }

  /// A name may hold any letters of Unicode, such as Greek ones.
  std::string_view take_name() {
    skip_blanks();
    const auto is_in_name = [](unsigned char letter) {
      return std::isalnum(letter) != 0 || letter == '_' || letter >= 0x80;
    };
    const std::string_view name =
        rest_.substr(0, std::ranges::find_if_not(rest_, is_in_name) - rest_.begin());
    rest_.remove_prefix(name.size());
    return name;
  }

  void require_end() {
    if (skip_blanks(); !rest_.empty()) {
      refuse("expected an operator");
    }
  }

  /// A power is written with a caret, or as in Python and Fortran.
  bool take_power() {
    skip_blanks();
    const bool has_stars = rest_.starts_with("**");
    rest_.remove_prefix(has_stars ? 2 : 0);
    return has_stars || take('^');
  }

  NodeIndex whole(std::string_view part) {
    const std::string_view outer = std::exchange(rest_, part);
    const NodeIndex result = sum();
    require_end();
    rest_ = outer;
    return result;
  }

  NodeIndex sum() {
    NodeIndex left = product();
    for (bool adds = take('+'); adds || take('-'); adds = take('+')) {
      left = graph_->add({adds ? Operation::add : Operation::subtract, {left, product(), -1}});
    }
    return left;
  }

  NodeIndex product() {
    NodeIndex left = factor();
    for (bool multiplies = take('*'); multiplies || take('/'); multiplies = take('*')) {
      left =
          graph_->add({multiplies ? Operation::multiply : Operation::divide, {left, factor(), -1}});
    }
    return left;
  }

  /// A power binds more tightly than a sign, and groups from the right.
  NodeIndex factor() {
    if (++nesting_ > kMaxNesting) {
      refuse(fmt::format("it is nested more than {} deep", kMaxNesting));
    }
    NodeIndex result = 0;
    if (take('-')) {
      result = graph_->add({Operation::negate, {factor(), -1, -1}});
    } else if (take('+')) {
      result = factor();
    } else if (result = primary(); take_power()) {
      result = graph_->add({Operation::power, {result, factor(), -1}});
    }
    --nesting_;
    return result;
  }

  void close() {
    if (!take(')')) {
      refuse("expected a closing parenthesis");
    }
  }

  NodeIndex primary() {
    if (take('(')) {
      const NodeIndex inner = sum();
      close();
      return inner;
    }
    if (rest_.find_first_of("0123456789.") == 0) {
      return number();
    }
    const std::string_view name = take_name();
    if (name.empty()) {
      refuse("expected a number, a name or a parenthesis");
    }
    if (!take('(')) {
      return named(name);
    }
    std::vector<NodeIndex> arguments{sum()};
    while (take(',')) {
      arguments.push_back(sum());
    }
    close();
    return called(name, arguments);
  }

  NodeIndex number() {
    double value = 0;
    const char* first = std::to_address(rest_.begin());
    const auto [end, error] = std::from_chars(first, std::to_address(rest_.end()), value);
    if (error != std::errc()) {
      refuse("expected a finite number");
    }
    rest_.remove_prefix(end - first);
    return graph_->add({.operation = Operation::constant, .value = value});
  }

  NodeIndex named(std::string_view name) {
    if (const auto found = bound_.find(name); found != bound_.end()) {
      return found->second;
    }
    // While a definition is parsed, its own name stands for what the scope has.
    if (const auto found = definitions_.find(name);
        found != definitions_.end() && open_.insert(name).second) {
      return bound_[std::string(name)] = whole(found->second);
    }
    const Scope& scope = graph_->scope();
    if (std::ranges::count(scope.variables, name) > 0) {
      return graph_->add({.operation = Operation::variable, .name = std::string(name)});
    }
    if (const auto found = scope.constants.find(std::string(name));
        found != scope.constants.end()) {
      return graph_->add({.operation = Operation::constant, .value = found->second});
    }
    if (const auto found = graph_->defined().find(std::string(name));
        found != graph_->defined().end()) {
      return found->second;
    }
    rest_ = name;
    refuse(io::in_quotes(name) +
           (open_.contains(name) ? " is defined by itself" : " has no value"));
  }

  NodeIndex called(std::string_view name, const std::vector<NodeIndex>& arguments) {
    const auto operands = [&](std::size_t count) {
      if (arguments.size() != count) {
        rest_ = name;
        refuse(fmt::format("{} takes {} argument{}", name, count, count == 1 ? "" : "s"));
      }
      std::array<NodeIndex, 3> first{-1, -1, -1};
      std::copy_n(arguments.begin(), std::min(count, first.size()), first.begin());
      return first;
    };
    const Scope& scope = graph_->scope();
    if (const auto table = scope.tables.find(std::string(name)); table != scope.tables.end()) {
      const std::size_t indices = table->second.extents.size();
      return graph_->add({.operation = indices > 0 ? Operation::lookup : Operation::spline,
                          .operands = operands(std::max<std::size_t>(indices, 1)),
                          .name = table->first});
    }
    if (const auto own = scope.functions.find(std::string(name)); own != scope.functions.end()) {
      const Function& function = own->second;
      operands(function.parameters.size());
      Bindings bound;
      for (std::size_t i = 0; i < arguments.size(); ++i) {
        bound[function.parameters[i]] = arguments[i];
      }
      return TextParser(*graph_, function.body, bound, nesting_).parse();
    }
    if (const auto* primitive = std::ranges::find(kPrimitives, name, &Primitive::name);
        primitive != kPrimitives.end()) {
      return graph_->add({primitive->operation, operands(primitive->arguments)});
    }
    for (const auto& [shorthand, body] : kShorthands) {
      if (shorthand == name) {
        return TextParser(*graph_, body, {{"x", operands(1)[0]}}, nesting_).parse();
      }
    }
    rest_ = name;
    refuse(fmt::format("there is no function {}", io::in_quotes(name)));
  }

  Graph* graph_;
  std::string_view text_;
  std::string_view rest_;  ///< What is left of the part that is being parsed.
  std::map<std::string_view, std::string_view> definitions_;
  std::set<std::string_view> open_;  ///< The definitions whose parsing has begun.
  Bindings bound_;
  int nesting_;
};

// NOLINTEND(misc-no-recursion)

}  // namespace

NodeIndex Graph::parse(std::string_view text) { return TextParser(*this, text).parse(); }

std::vector<NodeIndex> Graph::parse_list(std::string_view text) {
  return TextParser(*this, text).parse_list();
}

NodeIndex Graph::parse_inequality(std::string_view text) {
  return TextParser(*this, text).parse_inequality();
}

}  // namespace lockstep::expression
