/// What the first lines of a Matrix Market file or of a table say about the rest of the file.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/text_file.hpp"
#include "lockstep/sparse/files.hpp"

namespace lockstep::sparse {

/// What a file is read for.
enum class Purpose : std::uint8_t {
  matrix,
  mask,    ///< A structural mask, which needs no values from a table.
  graph,   ///< An undirected graph, which needs neither values nor mirror images.
  arcs,    ///< A graph whose edges may have directions.
  lengths  ///< The same, with the values.
};

/// A graph's matrix is square, and the zeros of a dense one are no edges.
inline bool is_for_graph(Purpose purpose) { return purpose >= Purpose::graph; }

inline bool needs_values(Purpose purpose) {
  return purpose == Purpose::matrix || purpose == Purpose::lengths;
}

/// An edge list's first line, if it could also be Matrix Market's size line without the banner.
struct SizeLine {
  Shape shape;
  std::uint64_t entries;
  std::uint64_t line;  ///< The line's number, for the error.
};

inline constexpr std::string_view kSizeLineFault =
    "may be an edge, or give the size of what follows; put a Matrix Market banner above it, delete "
    "it, or give --layout edges if it is an edge";

/// All that the parsers need to know about a file before they read its entries.
struct Header {
  /// The first two kinds are Matrix Market's. A dense table has a cell for each row and column.
  enum class Kind : std::uint8_t { coordinate, array, edge_list, adjacency_list, dense_table };
  /// The type of the values, which Matrix Market calls the field.
  enum class Field : std::uint8_t { pattern, integer, real, complex };
  enum class Symmetry : std::uint8_t { general, symmetric, skew };
  /// How ids are read: as numbers; as names that must be digits or quoted, because another file has
  /// names; or as any names.
  enum class IdKind : std::uint8_t { numbers, digits, names };

  Kind kind = Kind::edge_list;
  Field field = Field::pattern;
  Symmetry symmetry = Symmetry::general;
  Shape shape;                                    ///< Only Matrix Market states a shape.
  std::optional<std::uint64_t> declared_entries;  ///< The lines of entries, if the file says.

  std::uint64_t body_offset = 0;  ///< The offset in the text of the first line of entries.
  int fields = 2;                 ///< The number of fields on each such line.
  char separator = ' ';

  /// The fields that hold an edge's source and target, and its value. A dense table's cells begin
  /// at `value_field`.
  std::array<int, 2> id_fields{0, 1};
  int value_field = 2;
  bool has_dictionaries = false;  ///< Whether values are in NetworkX's attribute dictionaries.
  /// Whether each named vertex must begin exactly one line, as in NetworkX's adjacency lists.
  bool has_line_per_vertex = false;
  /// Whether lines are likely to hold numbers alone, in the order row, column, value, so that the
  /// fast parser can read them.
  bool is_plain = true;

  IdKind id_kind = IdKind::numbers;
  /// Whether an id that no index can stand for turns all ids into names.
  bool may_be_names = true;
  bool has_text_ids = false;    ///< Whether the first lines have ids that aren't numbers.
  bool has_hashtags = false;    ///< Whether names may begin with # or %.
  bool has_row_labels = false;  ///< Whether a dense table's first field labels its row.
  /// The labels of a dense table's columns, or the names of a Matrix Market file's indices.
  std::vector<std::string> labels;
  /// The id of the first row of a dense table without labels.
  int first_number = 0;

  std::array<std::string, 2> id_titles;  ///< The titles of the `id_fields`, if there are any.
  bool uses_columns = false;             ///< Whether `ReadOptions::columns` chose the fields.
  bool uses_layout = false;              ///< Whether `ReadOptions::layout` applies to this file.
  /// The first line's two words, if the first lines don't show whether they are titles or an edge.
  std::vector<std::string> ambiguous_titles;
  std::optional<SizeLine> ambiguous_size_line;
  std::vector<std::string> notices;

  /// Whether the file is one column. If it has ids, a reader may give an entry any column, which
  /// `FileSet` then sets to 0.
  bool is_vector = false;
  bool may_be_vector = false;  ///< As in `FileInfo`.

  /// Only HDF5 has this: the id that it stores for index 0.
  std::optional<int> stored_first_id;

  /// Whether arrays in memory stand in for the file. They count as Matrix Market's coordinates,
  /// except that their indices begin at 0.
  bool is_in_memory = false;
  /// Whether the duplicates among those entries are a graph's edges, and not parts of one number.
  bool has_parallel_edges = false;
  VertexNames names_in_memory;  ///< Names that only an output needs.

  [[nodiscard]] bool is_matrix_market() const {
    return kind == Kind::coordinate || kind == Kind::array;
  }
  /// Whether rows and columns are known by their positions alone, and have no ids.
  [[nodiscard]] bool is_positional() const {
    return (is_matrix_market() || kind == Kind::dense_table) && labels.empty();
  }
};

/// Recognises a file's format from its first lines. Throws an `InputError` that names the file, and
/// the line at fault or the binary format that the file is in.
Header read_header(io::TextFile& file, Purpose purpose, const ReadOptions& options);

}  // namespace lockstep::sparse
