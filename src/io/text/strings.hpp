/// Lines, words and numbers in a string, as people type them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace lockstep::io {

std::string_view trimmed(std::string_view text);
/// Removes the first word from `text` and returns it. The result is empty if no word is left.
std::string_view next_word(std::string_view& text, std::string_view separators = " \t");
/// Removes the first non-blank line from `text` and returns it. The result is empty if no such line
/// is left.
std::string_view next_line(std::string_view& text);
std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);

/// Escapes control characters as `\xNN`.
std::string printable(std::string_view text);
/// Returns the text printable, quoted and cut short, for an error message.
std::string in_quotes(std::string_view text);

/// Parses the whole text as a number, independently of the locale. A leading plus is allowed.
std::optional<double> parse_real(std::string_view text);
std::optional<std::uint64_t> parse_whole(std::string_view text, int base = 10);
/// Parses an integer that is written as a real, such as 1e4 or 100.0, if a double holds it exactly.
std::optional<std::int64_t> parse_whole_real(std::string_view text);

/// Drops a UTF-8 byte order mark.
std::string_view without_mark(std::string_view text);

}  // namespace lockstep::io
