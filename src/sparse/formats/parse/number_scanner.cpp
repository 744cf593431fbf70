/// The scanner's slow paths: unusual spellings of numbers, and the errors.
#include "sparse/formats/parse/number_scanner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <optional>

#include "io/text/strings.hpp"

namespace lockstep::sparse {
namespace {

/// The field without a spreadsheet's quotes or a leading plus.
std::string_view bare(std::string_view field) {
  if (field.size() >= 2 && field.front() == '"' && field.back() == '"') {
    field = field.substr(1, field.size() - 2);
  }
  return field.substr(field.starts_with('+') && !field.starts_with("+-") ? 1 : 0);
}

/// Spreadsheets cut numbers of twelve digits or more down to the likes of 1.23457E+11.
bool has_lost_digits(std::string_view text, std::int64_t number) {
  const std::size_t digits = std::to_string(number).size();
  return digits >= 12 && text.find_first_of("eE") <= digits;
}

}  // namespace

bool is_digits(std::string_view text) {
  return !text.empty() &&
         std::ranges::all_of(text, [](char letter) { return letter >= '0' && letter <= '9'; });
}

std::vector<std::string> split_words(std::string_view line) {
  std::vector<std::string> words;
  for (NumberScanner fields(line, ' '); fields.has_field();) {
    words.emplace_back(fields.text());
  }
  return words;
}

bool is_error_cell(std::string_view text) {
  constexpr std::array<std::string_view, 7> kErrors{"#N/A",  "#DIV/0!", "#NAME?", "#NULL!",
                                                    "#NUM!", "#REF!",   "#VALUE!"};
  return text.starts_with('#') && std::ranges::any_of(kErrors, [&](std::string_view error) {
           return text.starts_with(error);
         });
}

void refuse_error_cell(std::string_view text) {
  if (is_error_cell(text)) {
    throw BadLine(fmt::format("has a spreadsheet's error, {}, in place of a value",
                              text.substr(0, text.find_first_of(" \t\r\n,;|"))));
  }
}

NumberScanner::NumberScanner(std::string_view text, char separator)
    : at_(std::to_address(text.begin())), end_(std::to_address(text.end())) {
  kinds_[static_cast<unsigned char>(separator)] = kSeparator;
  kinds_[' '] = kinds_['\t'] = kinds_['\f'] = kinds_['\v'] = kBlank;
  kinds_['#'] = kinds_['%'] = kComment;
  kinds_['\n'] = kinds_['\r'] = kLineEnd;
}

std::string_view NumberScanner::text() {
  const char* begin = at_;
  const Kind stop = *begin == '{' ? kLineEnd : kBlank;
  while (kind() < stop) {
    ++at_;
  }
  return {begin, at_};
}

std::uint64_t parse_id(std::string_view field, const char* what) {
  constexpr std::uint64_t kMaxWhole = std::numeric_limits<std::int64_t>::max();
  if (is_digits(bare(field))) {
    if (const auto number = io::parse_whole(bare(field)); number && *number <= kMaxWhole) {
      return *number;
    }
    throw BadLine(
        fmt::format("{} {} overflows: the limit is {}", what, io::in_quotes(field), kMaxWhole));
  }
  if (const auto number = io::parse_whole_real(bare(field)); number && *number >= 0) {
    if (has_lost_digits(field, *number)) {
      throw BadLine(fmt::format("{} is {}, which may have lost digits; write it out in full", what,
                                io::in_quotes(field)));
    }
    return *number;
  }
  throw BadLine(fmt::format("{} is {}, and should be a whole number that isn't negative", what,
                            io::in_quotes(field)));
}

std::int64_t NumberScanner::unusual_integer() {
  const std::string_view field = text();
  const std::string_view digits = bare(field);
  if (is_digits(digits.substr(digits.starts_with('-') ? 1 : 0))) {
    std::int64_t number = 0;
    if (std::from_chars(std::to_address(digits.begin()), std::to_address(digits.end()), number)
            .ec != std::errc{}) {
      throw BadLine(fmt::format("the value {} overflows int64", io::in_quotes(field)));
    }
    return number;
  }
  if (const auto number = io::parse_whole_real(digits)) {
    return *number;
  }
  throw BadLine(
      fmt::format("the value is {}, and the banner promises integers", io::in_quotes(field)));
}

double parse_value(std::string_view field) {
  if (const std::optional<double> number = io::parse_real(field)) {
    return *number;
  }
  std::string digits = io::lower_case(bare(field));
  std::ranges::replace(digits, 'd', 'e');
  double number = 0;
  const auto [stop, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error == std::errc::invalid_argument || stop != digits.data() + digits.size()) {
    const bool has_comma = digits.find(',') != std::string::npos;
    throw BadLine(fmt::format("the value is {}, and should be a number{}", io::in_quotes(field),
                              has_comma ? " with a decimal point and no comma" : ""));
  }
  if (error == std::errc{}) {
    return number;
  }
  if (digits.find("e-") != std::string::npos) {  // The value underflows.
    return digits.starts_with('-') ? -0.0 : 0.0;
  }
  throw BadLine(fmt::format("the value {} is out of a double's range", io::in_quotes(field)));
}

}  // namespace lockstep::sparse
