/// Splits, quotes and parses strings, independently of the locale.

#include "io/text/strings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace lockstep::io {
namespace {

template <class T, class... Options>
std::optional<T> parse(std::string_view text, Options... options) {
  text = trimmed(text);
  if (text.starts_with('+') && !text.starts_with("+-")) {
    text.remove_prefix(1);
  }
  T value{};
  const char* end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value, options...);
  return error == std::errc{} && stop == end ? std::optional(value) : std::nullopt;
}

std::string shift_letters(std::string_view text, char from, char to) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= from && letter <= from + ('z' - 'a')) {
      letter = static_cast<char>(letter - from + to);
    }
  }
  return result;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::string_view next_word(std::string_view& text, std::string_view separators) {
  const auto separates = [&](char letter) { return std::ranges::count(separators, letter) > 0; };
  text.remove_prefix(std::ranges::find_if_not(text, separates) - text.begin());
  const std::string_view word =
      text.substr(0, std::ranges::find_if(text, separates) - text.begin());
  text.remove_prefix(word.size());
  return word;
}

std::string_view next_line(std::string_view& text) {
  constexpr std::string_view kLineEnds = "\r\n";
  std::string_view line = next_word(text, kLineEnds);
  while (!line.empty() && trimmed(line).empty()) {
    line = next_word(text, kLineEnds);
  }
  return line;
}

std::string lower_case(std::string_view text) { return shift_letters(text, 'A', 'a'); }
std::string upper_case(std::string_view text) { return shift_letters(text, 'a', 'A'); }

std::string printable(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    result += byte < ' ' || byte == 0x7f ? fmt::format("\\x{:02x}", byte) : std::string(1, letter);
  }
  return result;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t kMaxQuotedBytes = 80;
  return fmt::format("'{}{}'", printable(text.substr(0, kMaxQuotedBytes)),
                     text.size() > kMaxQuotedBytes ? "..." : "");
}

std::optional<double> parse_real(std::string_view text) { return parse<double>(text); }

std::optional<std::uint64_t> parse_whole(std::string_view text, int base) {
  return parse<std::uint64_t>(text, base);
}

std::optional<std::int64_t> parse_whole_real(std::string_view text) {
  const auto number = parse_real(text);
  if (number && std::abs(*number) < 0x1p53 && *number == std::floor(*number)) {
    return static_cast<std::int64_t>(*number);
  }
  return std::nullopt;
}

std::string_view without_mark(std::string_view text) {
  constexpr std::string_view kMark = "\xef\xbb\xbf";
  return text.substr(text.starts_with(kMark) ? kMark.size() : 0);
}

}  // namespace lockstep::io
