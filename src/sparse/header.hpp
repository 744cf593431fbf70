/// What the first lines of a matrix file or a table say about the rest.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lockstep/sparse/files.hpp"
#include "sparse/source_text.hpp"

namespace lockstep::sparse {

/// A graph needs neither values nor mirror images. A structural mask needs no table's values.
enum class Purpose : std::uint8_t { matrix, mask, graph };

/// An edge list's first line, if it could also give the size of what follows.
struct SizeLine {
  Shape shape;
  std::uint64_t entries;
  std::uint64_t line;
};

inline constexpr std::string_view kSizeLineFault =
    "may be an edge, or give the size of what follows; put a Matrix Market banner above it, delete "
    "it, or give --layout edges if it is an edge";

struct Header {
  /// The first two are Matrix Market's. A grid is a table with a cell for each row and column.
  enum class Kind : std::uint8_t { coordinate, array, edge_list, adjacency_list, grid };
  enum class Field : std::uint8_t { pattern, integer, real, complex };
  enum class Symmetry : std::uint8_t { general, symmetric, skew };
  /// How ids are read: as indices; as names that must be digits or quoted; or as any names.
  enum class Spelling : std::uint8_t { numbers, digits, names };

  Kind kind = Kind::edge_list;
  Field field = Field::pattern;
  Symmetry symmetry = Symmetry::general;
  Shape shape;                            ///< Only Matrix Market states it.
  std::optional<std::uint64_t> promised;  ///< Lines of entries.

  std::uint64_t body = 0;  ///< The offset of those lines.
  int fields = 2;          ///< On each of them.
  char separator = ' ';

  /// The fields of an edge's ends, and of its value. A grid's cells begin at `value_field`.
  std::array<int, 2> id_fields{0, 1};
  int value_field = 2;
  bool has_dictionaries = false;
  /// Whether each named vertex must begin exactly one line, as in NetworkX's adjacency lists.
  bool has_line_per_vertex = false;
  /// Whether lines are likely to be numbers alone, in the order row, column, value.
  bool is_plain = true;

  Spelling spelling = Spelling::numbers;
  bool may_be_names = true;     ///< Whether ids that no index can stand for change the spelling.
  bool has_text_ids = false;    ///< In the first lines.
  bool has_hashtags = false;    ///< Whether names may begin with a comment's mark.
  bool has_row_labels = false;  ///< In a grid's first field. Otherwise rows go by their order.
  /// The names of a grid's columns, or of a Matrix Market file's indices.
  std::vector<std::string> labels;
  /// A grid without labels numbers its rows from this.
  int first_number = 0;

  std::array<std::string, 2> id_titles;
  bool uses_columns = false;  ///< Whether `ReadOptions::columns` chose them.
  bool uses_layout = false;
  /// The first line's two names, if nothing near them tells whether they are titles.
  std::vector<std::string> doubtful_titles;
  std::optional<SizeLine> doubtful_size;
  std::vector<std::string> notices;

  [[nodiscard]] bool is_market() const { return kind == Kind::coordinate || kind == Kind::array; }
  /// Whether rows and columns go by their places, and have no ids.
  [[nodiscard]] bool is_positional() const {
    return (is_market() || kind == Kind::grid) && labels.empty();
  }
};

/// Throws an `InputError` that names the file, and the line or the format that it is in.
Header read_header(SourceText& text, Purpose purpose, const ReadOptions& options);

/// Precedes each name in the comments of a Matrix Market file, and is followed by its index.
inline constexpr std::string_view kNameComment = "%Lockstep name ";

}  // namespace lockstep::sparse
