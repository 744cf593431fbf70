/// Parses a chunk of a file's lines into entries, on one thread.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "exec/arrays/array.hpp"
#include "sparse/formats/header.hpp"
#include "sparse/formats/parse/vertex_names.hpp"

namespace lockstep::sparse {

/// Entries in coordinate form on the host. An id is the file's own number, or a name's number in a
/// `NameTable`. A dense table's columns, and its rows unless they have labels, are positions
/// counted from 0. Values are the bits of an int64 or a double.
struct HostEntries {
  std::vector<exec::Index> rows;
  std::vector<exec::Index> columns;
  std::vector<exec::Word> values;
  /// Vertices that may have no edge: the first of each line of an adjacency list, the labels of
  /// rows, and the vertices of a graph's loops.
  std::vector<exec::Index> listed_vertices;
  /// Whether an entry above or below the diagonal has been mirrored.
  bool mirrored_upper = false;
  bool mirrored_lower = false;

  /// Adds an entry, and then its mirror image if the file's symmetry implies one.
  void add(const Header& header, Purpose purpose, exec::Index row, exec::Index column,
           exec::Word value);
  void clear();
};

/// Entries at the narrowest width that holds their ids, ready for upload.
struct NarrowEntries {
  exec::HostWords rows;
  exec::HostWords columns;
  exec::HostWords values;
  Shape max_ids;  ///< The highest row id and column id.
  bool has_id_zero = false;

  void assign(const HostEntries& entries);
};

/// An error in a line, which is reported once the earlier chunks are known to have none.
struct LineFault {
  std::size_t offset = 0;  ///< The offset in the chunk's text.
  std::string cause;
  bool wants_names = false;  ///< Whether the only fault is an id that no index can stand for.
};

/// A stray is a word among ids that are numbers. More strays than this are names, and not mistakes.
inline constexpr std::size_t kMaxStrays = 100;

struct ParsedChunk {
  /// A Matrix Market array gives values alone, one for each line.
  HostEntries entries;
  NarrowEntries narrow;
  NameTable names;
  /// The chunk's stray words, and the error about the first of them.
  NameTable strays;
  std::optional<LineFault> first_stray;
  std::uint64_t lines = 0;
  bool has_weights = false;        ///< Whether any dictionary has a weight.
  std::optional<LineFault> fault;  ///< The first error, at which the parsing stopped.
};

/// Whether the ids are final as they are parsed, so that `ParsedChunk::narrow` can be filled.
inline bool has_final_ids(const Header& header) {
  return header.id_kind == Header::IdKind::numbers && header.labels.empty() &&
         header.kind != Header::Kind::dense_table;
}

/// Whether entries have values: an unweighted graph's don't, nor those of a table that is a
/// structural mask.
inline bool keeps_values(const Header& header, Purpose purpose) {
  return header.field != Header::Field::pattern &&
         (needs_values(purpose) || (purpose == Purpose::mask && header.is_matrix_market()));
}

/// Returns a line's value, or throws a `BadLine` if it is for a traversal that can't use it.
double usable_value(Purpose purpose, double value);

/// Parses whole lines into `parsed`, whose memory is reused. Errors are stored there, and not
/// thrown.
void parse_lines(const Header& header, Purpose purpose, std::string_view text, ParsedChunk& parsed);

}  // namespace lockstep::sparse
