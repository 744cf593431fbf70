#include "io/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "io/input_file.hpp"
#include "lockstep/error.hpp"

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

void append_utf8(std::string& text, unsigned code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  int tails = 1 + static_cast<int>(code >= 0x800) + static_cast<int>(code >= 0x10000);
  text += static_cast<char>(0xff80U >> tails | code >> (6 * tails));
  while (tails-- > 0) {
    text += static_cast<char>(0x80 | (code >> (6 * tails) & 0x3f));
  }
}

std::string with_unix_line_ends(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\r') {
      result += text[i];
    } else if (!text.substr(i).starts_with("\r\n")) {
      result += '\n';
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
  constexpr std::size_t kLongest = 80;
  return fmt::format("'{}{}'", printable(text.substr(0, kLongest)),
                     text.size() > kLongest ? "..." : "");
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

std::string from_utf16(std::string_view bytes) {
  const std::size_t high = bytes[0] == '\xfe' ? 0 : 1;
  const auto unit = [&](std::size_t i) -> unsigned {
    return static_cast<unsigned char>(bytes[i + high]) << 8 |
           static_cast<unsigned char>(bytes[i + 1 - high]);
  };
  std::string text;
  for (std::size_t i = 2; i + 1 < bytes.size(); i += 2) {
    unsigned code = unit(i);
    if (code >> 10 == 0xd800 >> 10 && i + 3 < bytes.size()) {  // The first of a surrogate pair.
      i += 2;
      code = 0x10000 + ((code & 0x3ff) << 10 | (unit(i) & 0x3ff));
    }
    append_utf8(text, code);
  }
  return text;
}

std::string_view without_mark(std::string_view text) {
  constexpr std::string_view kMark = "\xef\xbb\xbf";
  return text.substr(text.starts_with(kMark) ? kMark.size() : 0);
}

std::string read_text(const std::string& path, std::size_t most_bytes) {
  std::string bytes = InputFile(path).head(most_bytes + 1);
  if (bytes.size() > most_bytes) {
    throw InputError(fmt::format("{}: longer than the limit of {} bytes", path, most_bytes));
  }
  return as_text(path, std::move(bytes));
}

std::string as_text(const std::string& path, std::string bytes) {
  refuse_packed(path, bytes);
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    bytes = from_utf16(bytes);
  }
  return with_unix_line_ends(without_mark(bytes));
}

}  // namespace lockstep::io
