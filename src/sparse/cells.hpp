/// The cells of a line of a table, as text, and what each can be.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::sparse {

struct Cell {
  std::string_view text;  ///< Without its quotes and the blanks around it.
  bool is_quoted = false;
};

/// Splits lines as pandas, R and NetworkX write them. Quotes protect separators, and a quote inside
/// them is doubled or, between blanks, follows a backslash. A Python dictionary is one cell, and so
/// is a tuple between blanks.
class Cells {
 public:
  /// ' ' stands for any run of blanks and tabs.
  explicit Cells(char separator) : separator_(separator) {}

  /// Takes a line without its end. The cells last until the next call. Throws a `BadLine`.
  std::span<const Cell> split(std::string_view line);

 private:
  [[nodiscard]] bool is_padding(char letter) const;
  void skip_padding();
  [[nodiscard]] bool is_at_comment() const;
  Cell take_quoted();
  Cell take_bare();

  char separator_;
  std::string_view rest_;
  std::vector<Cell> cells_;
  std::string unquoted_;
};

/// How many cells there are up to the last that isn't empty.
std::size_t filled_cells(std::span<const Cell> cells);

inline bool is_comment_mark(char letter) { return letter == '#' || letter == '%'; }
/// Such as a hashtag: a comment's mark with a word straight after it.
bool is_marked_word(std::string_view text);

/// Any real number, however large.
bool is_number(std::string_view text);
/// A number that is whole and not negative, however it is spelt.
bool is_id_number(std::string_view text);
/// What the tools write for a missing value, such as NA.
bool is_missing(std::string_view text);
/// R's and Python's words for true and false.
std::optional<bool> truth_of(std::string_view text);

/// A Python dictionary, as NetworkX writes an edge's attributes.
bool is_dictionary(std::string_view text);
/// The text of the value that it has under 'weight', if any.
std::optional<std::string_view> weight_in(std::string_view dictionary);

}  // namespace lockstep::sparse
