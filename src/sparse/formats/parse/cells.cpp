/// The rules for quotes, comments and Python literals in a table's lines.
#include "sparse/formats/parse/cells.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

#include "io/text/strings.hpp"
#include "sparse/formats/parse/number_scanner.hpp"

namespace lockstep::sparse {
namespace {

bool is_blank_letter(char letter) {
  return letter == ' ' || letter == '\t' || letter == '\f' || letter == '\v';
}

/// The position of the first of `stops` in a Python literal that is outside all quotes and
/// brackets.
std::size_t find_outside(std::string_view text, std::string_view stops) {
  int depth = 0;
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (quote != 0) {
      at += letter == '\\' ? 1 : 0;
      quote = letter == quote ? '\0' : quote;
    } else if (depth == 0 && stops.find(letter) != std::string_view::npos) {
      return at;
    } else if (letter == '\'' || letter == '"') {
      quote = letter;
    } else {
      depth += static_cast<int>(letter == '(' || letter == '[' || letter == '{') -
               static_cast<int>(letter == ')' || letter == ']' || letter == '}');
    }
  }
  return std::string_view::npos;
}

}  // namespace

bool GraphTableSplitter::is_padding(char letter) const {
  return is_blank_letter(letter) && (letter != '\t' || separator_ != '\t');
}

void GraphTableSplitter::skip_padding() {
  while (!rest_.empty() && is_padding(rest_.front())) {
    rest_.remove_prefix(1);
  }
}

/// A name may begin with a comment mark, so a comment's mark must stand alone, or follow an edge
/// that ends in a number.
bool GraphTableSplitter::is_at_comment() const {
  if (rest_.empty() || !is_comment_mark(rest_.front()) || is_error_cell(rest_)) {
    return false;
  }
  return !is_marked_word(rest_) || (cells_.size() >= 2 && is_number(cells_.back().text));
}

Cell GraphTableSplitter::take_quoted() {
  const std::size_t begin = unquoted_.size();
  for (std::size_t at = 1; at < rest_.size(); ++at) {
    const bool escapes = rest_[at] == '"' || (rest_[at] == '\\' && separator_ == ' ');
    if (escapes && rest_.substr(at + 1).starts_with('"')) {
      ++at;
    } else if (rest_[at] == '"') {
      rest_.remove_prefix(at + 1);
      const bool ends = rest_.empty() || is_blank_letter(rest_.front());
      skip_padding();
      if (separator_ == ' ' ? !ends : !rest_.empty() && rest_.front() != separator_) {
        throw BadLine("has text straight after a closing quote");
      }
      return {std::string_view(unquoted_).substr(begin), true};
    }
    unquoted_ += rest_[at];
  }
  throw BadLine("has a quote that isn't closed; a field can't hold a line break");
}

Cell GraphTableSplitter::take_bare() {
  std::size_t end = 0;
  if (is_dictionary(rest_) || (separator_ == ' ' && rest_.starts_with('('))) {
    const std::size_t closing = find_outside(rest_.substr(1), "})");
    end = closing == std::string_view::npos ? 0 : closing + 1;
  }
  while (end < rest_.size() && rest_[end] != separator_ &&
         (separator_ != ' ' || !is_blank_letter(rest_[end]))) {
    ++end;
  }
  std::string_view text = io::trimmed(rest_.substr(0, end));
  rest_.remove_prefix(end);
  if (separator_ != ' ' && !cells_.empty()) {
    const std::size_t blank = text.find(' ');
    if (blank != std::string_view::npos && is_comment_mark(io::trimmed(text.substr(blank))[0]) &&
        is_number(text.substr(0, blank))) {
      text = text.substr(0, blank);
      rest_ = {};
    }
  }
  return {text};
}

std::span<const Cell> GraphTableSplitter::split(std::string_view line) {
  cells_.clear();
  unquoted_.clear();
  unquoted_.reserve(line.size());  // Cells point into this string, so it must not move.
  for (rest_ = line;; rest_.remove_prefix(separator_ == ' ' ? 0 : 1)) {
    skip_padding();
    if (separator_ == ' ' && (rest_.empty() || is_at_comment())) {
      return cells_;
    }
    const Cell cell = rest_.starts_with('"') ? take_quoted() : take_bare();
    cells_.push_back(cell);
    if (rest_.empty()) {
      return cells_;
    }
  }
}

std::size_t filled_cells(std::span<const Cell> cells) {
  std::size_t count = cells.size();
  while (count > 0 && cells[count - 1].text.empty()) {
    --count;
  }
  return count;
}

bool is_marked_word(std::string_view text) {
  if (text.size() < 2 || !is_comment_mark(text[0]) || is_error_cell(text)) {
    return false;
  }
  const auto next = static_cast<unsigned char>(text[1]);
  return std::isalnum(next) != 0 || next >= 0x80;
}

bool is_number(std::string_view text) {
  text.remove_prefix(text.starts_with('+') ? 1 : 0);
  double number = 0;
  const char* end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, number);
  return error != std::errc::invalid_argument && stop == end;
}

bool is_id_number(std::string_view text) {
  if (is_digits(text)) {
    return true;
  }
  const std::optional<double> number = io::parse_real(text);
  return number && *number >= 0 && std::isfinite(*number) && *number == std::floor(*number);
}

bool is_missing(std::string_view text) {
  constexpr std::array<std::string_view, 11> kWords{"",     "NA",   "N/A",  "n/a",  "NaN", "nan",
                                                    "NULL", "null", "None", "<NA>", "-"};
  return std::ranges::count(kWords, text) > 0 || is_error_cell(text);
}

std::optional<bool> truth_of(std::string_view text) {
  if (text == "TRUE" || text == "True" || text == "true") {
    return true;
  }
  return text == "FALSE" || text == "False" || text == "false" ? std::optional(false)
                                                               : std::nullopt;
}

bool is_dictionary(std::string_view text) {
  return text.starts_with("{}") || text.starts_with("{'") || text.starts_with("{\"");
}

std::optional<std::string_view> weight_in(std::string_view dictionary) {
  for (std::string_view rest = dictionary.substr(1); !rest.empty();) {
    const std::size_t end = find_outside(rest, ",}");
    if (end == std::string_view::npos) {
      throw BadLine("has a dictionary that isn't closed");
    }
    const std::string_view item = io::trimmed(rest.substr(0, end));
    if (item.starts_with("'weight':") || item.starts_with("\"weight\":")) {
      const std::string_view value = io::trimmed(item.substr(item.find(':') + 1));
      // NumPy's scalars print as np.float64(2.5).
      const std::size_t inner = value.find('(') + 1;
      return inner > 0 && value.starts_with("np.") ? value.substr(inner, value.size() - inner - 1)
                                                   : value;
    }
    rest.remove_prefix(end + 1);
  }
  return std::nullopt;
}

}  // namespace lockstep::sparse
