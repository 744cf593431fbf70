/// Splits a line of a table into cells, and classifies their text.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::sparse {

struct Cell {
  std::string_view text;  ///< The text without its quotes or the blanks around it.
  bool is_quoted = false;
};

/// Splits lines in the dialects in which pandas, R and NetworkX write graphs. Quotes protect
/// separators, and a quote inside quotes is doubled or, where blanks separate, follows a backslash.
/// A Python dictionary is one cell, and so is a tuple between blanks.
///
/// Unlike `io::split_cells`, it tells which cells were quoted, ends a line at a comment, and
/// allocates nothing for each line.
class GraphTableSplitter {
 public:
  /// The separator ' ' stands for any run of blanks and tabs.
  explicit GraphTableSplitter(char separator) : separator_(separator) {}

  /// Splits a line that comes without its line end. The cells are valid until the next call. Throws
  /// a `BadLine`.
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

/// The number of cells up to the last that isn't empty.
std::size_t filled_cells(std::span<const Cell> cells);

inline bool is_comment_mark(char letter) { return letter == '#' || letter == '%'; }
/// Whether the text is a comment mark with a word straight after it, as a hashtag is.
bool is_marked_word(std::string_view text);

/// Whether the text is a real number, however large.
bool is_number(std::string_view text);
/// Whether the text is a whole number that isn't negative, however it is spelt.
bool is_id_number(std::string_view text);
/// Whether the text is what a program writes for a missing value, such as NA.
bool is_missing(std::string_view text);
/// The value of one of R's or Python's words for true and false.
std::optional<bool> truth_of(std::string_view text);

/// Whether the text begins a Python dictionary, which is how NetworkX writes an edge's attributes.
bool is_dictionary(std::string_view text);
/// The text of a dictionary's value for the key 'weight', if it has one.
std::optional<std::string_view> weight_in(std::string_view dictionary);

}  // namespace lockstep::sparse
