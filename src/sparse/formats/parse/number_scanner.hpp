/// Scans the numbers of a line of text. This is the inner loop of reading a large file.
#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lockstep/error.hpp"

namespace lockstep::sparse {

/// An error in one line. The code that catches it adds the file's name and the line's number.
class BadLine : public InputError {
 public:
  using InputError::InputError;
};

bool is_digits(std::string_view text);
/// The words between the blanks of a line, up to any comment. The line must have its line end.
std::vector<std::string> split_words(std::string_view line);
/// Whether the text begins with a spreadsheet's error value, such as #N/A.
bool is_error_cell(std::string_view text);
/// Throws a `BadLine` for such a value, which would otherwise pass for a comment and hide its line.
void refuse_error_cell(std::string_view text);

/// Parses an id or a count, also in the forms +7, "7", 7.0 and 7e3. `what` names the field in an
/// error.
std::uint64_t parse_id(std::string_view field, const char* what);
/// Parses a real value, also in Fortran's form 1.5D+03.
double parse_value(std::string_view field);

/// A cursor in text that ends with a line end. Plain numbers take a fast path, which is inline.
class NumberScanner {
 public:
  /// Blanks and tabs always separate fields, and so does `separator`.
  NumberScanner(std::string_view text, char separator);

  /// Moves to the first field of the next line that has one. Returns false at the end of the text.
  bool next_line() {
    while (at_ != end_) {
      if (reach_field(0)) {
        return true;
      }
      skip_line();
    }
    return false;
  }

  /// Moves to the line's next field, if there is one before its end or a comment.
  bool has_field() { return reach_field(1); }

  /// Moves past the line's end.
  void skip_line() {
    while (kind() != kLineEnd) {
      ++at_;
    }
    ++at_;
  }

  [[nodiscard]] const char* position() const { return at_; }

  /// This function and the next three consume the field at the cursor. A field that opens with a
  /// brace runs to the line's end.
  std::string_view text();

  std::uint64_t whole(const char* what) {
    constexpr std::ptrdiff_t kSafeDigits = 18;
    const char* stop = at_;
    std::uint64_t number = 0;
    for (unsigned digit = 0; (digit = static_cast<unsigned char>(*stop) - '0') < 10; ++stop) {
      number = 10 * number + digit;
    }
    return stop - at_ <= kSafeDigits && accept(stop) ? number : parse_id(text(), what);
  }

  std::int64_t integer() {
    std::int64_t number = 0;
    const auto [stop, error] = std::from_chars(at_, end_, number);
    return error == std::errc{} && accept(stop) ? number : unusual_integer();
  }

  double real() {
    double number = 0;
    const auto [stop, error] = std::from_chars(at_, end_, number);
    return error == std::errc{} && accept(stop) ? number : parse_value(text());
  }

 private:
  enum Kind : std::uint8_t { kOther, kComment, kBlank, kSeparator, kLineEnd };

  [[nodiscard]] Kind kind_at(const char* letter) const {
    return kinds_[static_cast<unsigned char>(*letter)];
  }
  [[nodiscard]] Kind kind() const { return kind_at(at_); }

  /// Skips blanks and up to this many separators, and returns whether a field follows.
  bool reach_field(int separators) {
    for (; kind() == kBlank || kind() == kSeparator; ++at_) {
      separators -= kind() == kSeparator ? 1 : 0;
    }
    if (separators < 0 && kind() == kOther) {
      throw BadLine("has an empty field");
    }
    if (kind() == kComment) {
      refuse_error_cell({at_, end_});
    }
    return kind() == kOther;
  }

  /// Moves the cursor to `stop` if the field ends there, and returns whether it does.
  bool accept(const char* stop) {
    const bool ends = kind_at(stop) >= kBlank;
    at_ = ends ? stop : at_;
    return ends;
  }

  std::int64_t unusual_integer();

  const char* at_;
  const char* end_;
  std::array<Kind, 256> kinds_{};
};

}  // namespace lockstep::sparse
