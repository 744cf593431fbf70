/// The rules by which each type of parameter is read from text, and written as text.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "io/text/strings.hpp"
#include "lockstep/io/parameters.hpp"

namespace lockstep::io {
namespace {

template <class T>
std::optional<T> look_up(const Words<T>& words, std::string_view text) {
  const auto found =
      std::ranges::find(words, lower_case(trimmed(text)), &std::pair<std::string, T>::first);
  return found != words.end() ? std::optional(found->second) : std::nullopt;
}

template <class T>
auto find_name(const Words<T>& words, T value) {
  return std::ranges::find(words, value, &std::pair<std::string, T>::second);
}

/// Lists each value's name, without its synonyms.
template <class T>
std::vector<std::string> first_names(const Words<T>& words) {
  std::vector<std::string> names;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (find_name(words, word->second) == word) {
      names.push_back(word->first);
    }
  }
  return names;
}

template <class T>
std::string names_in(const Words<T>& words) {
  return fmt::format("{}", fmt::join(first_names(words), ", "));
}

/// Parses a non-negative integer. Forms such as 1e4 and 100.0 are accepted if a double holds them
/// exactly.
std::optional<std::uint64_t> parse_count(std::string_view text) {
  if (const auto count = parse_whole(text)) {
    return count;
  }
  if (const auto number = parse_whole_real(text); number && *number >= 0) {
    return static_cast<std::uint64_t>(*number);
  }
  return std::nullopt;
}

std::optional<double> parse_fraction(std::string_view text) {
  const std::size_t bar = text.find('/');
  const auto top = parse_real(text.substr(0, bar));
  const auto bottom = bar == std::string_view::npos ? 1.0 : parse_real(text.substr(bar + 1));
  return top && bottom ? std::optional(*top / *bottom) : std::nullopt;
}

struct Extents {
  exec::Coords sizes;
  int axes;
};

std::optional<Extents> parse_extents(std::string_view text, int min_axes) {
  constexpr std::uint64_t kLargest = std::numeric_limits<int>::max();
  text = trimmed(text);
  const std::string_view separators = text.find_first_of(",xX") < text.size() ? ",xX" : " \t";
  Extents found{{1, 1, 1, 1}, 0};
  for (bool is_last = false; !is_last; ++found.axes) {
    const std::size_t end = text.find_first_of(separators);
    const auto count = parse_whole(text.substr(0, end));
    if (!count || *count < 1 || *count > kLargest || found.axes == exec::kAxes) {
      return std::nullopt;
    }
    is_last = end == std::string_view::npos;
    found.sizes[is_last ? exec::kTime : found.axes] = static_cast<int>(*count);
    text = trimmed(text.substr(end + 1));
  }
  return found.axes >= min_axes ? std::optional(found) : std::nullopt;
}

std::string extents_text(const exec::Coords& sizes, int axes) {
  const auto spatial = std::span(sizes).first(std::clamp(axes - 1, 0, exec::kTime));
  return fmt::format("{},{}", fmt::join(spatial, ","), sizes[exec::kTime]);
}

Binding bind_extents(exec::Coords& variable, int min_axes, const std::string& all_zero) {
  return {.expected = fmt::format("{} positive whole numbers X,Y,Z,T{}{}",
                                  min_axes == exec::kAxes ? "four" : "two to four",
                                  all_zero.empty() ? "" : ", or ", all_zero),
          .read =
              [&variable, min_axes, all_zero](std::string_view text) {
                const bool zeros = !all_zero.empty() && lower_case(text) == all_zero;
                const auto found = zeros ? Extents{} : parse_extents(text, min_axes);
                variable = found ? found->sizes : variable;
                return found.has_value();
              },
          .value =
              [&variable, all_zero] {
                return variable == exec::Coords{} && !all_zero.empty()
                           ? all_zero
                           : extents_text(variable, exec::kAxes);
              },
          .type = "X,Y,Z,T"};
}

template <class T>
bool assign(T& variable, const std::optional<T>& value) {
  variable = value.value_or(variable);
  return value.has_value();
}

template <class T>
Binding bind_whole(T& variable, Range<T> range) {
  return {.expected = fmt::format("a whole number from {} to {}", range.min, range.max),
          .read =
              [&variable, range](std::string_view text) {
                const auto count = parse_count(text);
                return count && std::cmp_greater_equal(*count, range.min) &&
                       std::cmp_less_equal(*count, range.max) &&
                       assign<T>(variable, static_cast<T>(*count));
              },
          .value = [&variable]() -> Value {
            if (std::cmp_less(variable, 0)) {
              return std::to_string(variable);
            }
            return static_cast<std::uint64_t>(variable);
          },
          .type = "INTEGER"};
}

bool says_auto(std::string_view text) { return lower_case(trimmed(text)) == "auto"; }

/// Binds an optional number, which also takes "auto". `bind(number)` returns the binding of a plain
/// number.
template <class T, class Bind>
Binding bind_optional(std::optional<T>& variable, const Bind& bind) {
  T example{};
  return {.expected = bind(example).expected + ", or auto",
          .read =
              [&variable, bind](std::string_view text) {
                if (says_auto(text)) {
                  variable.reset();
                  return true;
                }
                T number{};
                const bool is_valid = bind(number).read(text);
                variable = is_valid ? number : variable;
                return is_valid;
              },
          .value = [&variable] { return variable ? Value(*variable) : Value("auto"); },
          .is_given = [&variable] { return variable.has_value(); },
          .type = bind(example).type};
}

}  // namespace

std::string to_text(const Value& value) {
  return std::visit([](const auto& v) { return fmt::format("{}", v); }, value);
}

Binding whole(std::uint64_t& variable, Range<std::uint64_t> range) {
  return bind_whole(variable, range);
}

Binding whole(int& variable, Range<int> range) { return bind_whole(variable, range); }

Binding real(double& variable, Range<double> range, const Words<double>& presets) {
  return {.expected = fmt::format("a number from {} to {}{}{}", range.min, range.max,
                                  presets.empty() ? "" : ", or one of: ", names_in(presets)),
          .read =
              [&variable, range, presets](std::string_view text) {
                auto number = look_up(presets, text);
                number = number ? number : parse_fraction(text);
                return number && *number >= range.min && *number <= range.max &&
                       assign(variable, number);
              },
          .value = [&variable] { return variable; },
          .type = "NUMBER",
          .choices = first_names(presets)};
}

Binding whole(std::optional<std::uint64_t>& variable, Range<std::uint64_t> range) {
  return bind_optional(variable, [range](std::uint64_t& number) { return whole(number, range); });
}

Binding real(std::optional<double>& variable, Range<double> range) {
  return bind_optional(variable, [range](double& number) { return real(number, range); });
}

Binding reals(std::vector<double>& variable, Range<double> range) {
  const auto read = [&variable, range](std::string_view text) {
    if (says_auto(text)) {
      variable.clear();
      return true;
    }
    constexpr std::string_view kSeparators = ", \t";
    std::vector<double> numbers;
    for (auto word = next_word(text, kSeparators); !word.empty();
         word = next_word(text, kSeparators)) {
      if (!real(numbers.emplace_back(), range).read(word)) {
        return false;
      }
    }
    return !numbers.empty() && assign(variable, std::optional(numbers));
  };
  return {.expected = fmt::format("numbers from {} to {} with commas between them, or auto",
                                  range.min, range.max),
          .read = read,
          .value =
              [&variable] {
                return variable.empty() ? "auto" : fmt::format("{}", fmt::join(variable, ","));
              },
          .is_given = [&variable] { return !variable.empty(); },
          .type = "NUMBER,..."};
}

Binding extents(exec::Coords& variable, const std::string& all_zero) {
  return bind_extents(variable, exec::kAxes, all_zero);
}

Binding extents_or_auto(exec::Coords& variable) { return bind_extents(variable, 2, "auto"); }

Binding extents(exec::Coords& variable, int& axes) {
  return {.expected = "positive whole numbers X,Y,Z,T, or X,Y,T, or X,T",
          .read =
              [&variable, &axes](std::string_view text) {
                const auto found = parse_extents(text, 2);
                if (found) {
                  variable = found->sizes;
                  axes = found->axes;
                }
                return found.has_value();
              },
          .value = [&variable, &axes] { return extents_text(variable, axes); },
          .type = "X,Y,Z,T"};
}

Binding text(std::string& variable, std::string expected) {
  return {.expected = std::move(expected),
          .read =
              [&variable](std::string_view text) {
                return !text.empty() && text.find('\0') == std::string_view::npos &&
                       assign<std::string>(variable, std::string(text));
              },
          .value = [&variable] { return variable; },
          .is_given = [&variable] { return !variable.empty(); }};
}

Binding file_name(std::string& variable, std::string expected) {
  Binding binding = text(variable, std::move(expected));
  binding.type = "FILE";
  return binding;
}

Binding holding(std::string kind, Binding binding) {
  binding.holds = std::move(kind);
  return binding;
}

Words<bool> switch_words() {
  return {{"true", true}, {"false", false}, {"yes", true}, {"no", false},
          {"on", true},   {"off", false},   {"1", true},   {"0", false}};
}

Binding on_off(bool& variable) {
  Binding binding = choice(variable, switch_words());
  binding.is_switch = true;
  return binding;
}

Binding choice(const Words<int>& words, std::function<int()> get, std::function<void(int)> set) {
  return {.expected = "one of: " + names_in(words),
          .read =
              [words, set = std::move(set)](std::string_view text) {
                const auto value = look_up(words, text);
                if (value) {
                  set(*value);
                }
                return value.has_value();
              },
          .value =
              [words, get = std::move(get)] {
                const auto word = find_name(words, get());
                return word != words.end() ? word->first : std::to_string(get());
              },
          .type = "CHOICE",
          .choices = first_names(words)};
}

}  // namespace lockstep::io
