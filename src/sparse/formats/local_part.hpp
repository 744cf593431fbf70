/// What one rank holds of a file, between the reading and the assembly.
#pragma once

#include <optional>
#include <vector>

#include "sparse/formats/parse/entry_parser.hpp"
#include "sparse/formats/parse/vertex_names.hpp"
#include "sparse/matrix/assemble.hpp"

namespace lockstep::sparse {

struct LocalPart {
  CooChunks chunks;  ///< The entries that are on the device.
  /// Entries whose ids are not yet indices. Their names are numbered by `names`.
  std::vector<HostEntries> unnumbered;
  NameTable names;
  NameTable strays;  ///< Words among ids that were expected to be numbers.
  /// The error about the first stray word, should they be mistakes.
  std::optional<LineFault> stray_fault;
  std::vector<Word> array_values;  ///< A Matrix Market array's values, in file order.
  /// A graph's vertices that may have no edge.
  std::vector<Index> other_vertices;

  Index lines = 0;
  Index entries = 0;
  Index lines_before = 0;  ///< The lines of entries on the ranks before this one.
  Shape max_ids;           ///< The highest row id and column id.
  bool has_id_zero = false;
  bool has_weights = false;
  bool has_zeros = false;  ///< Whether a Matrix Market array has zeros.
  bool mirrored_upper = false;
  bool mirrored_lower = false;

  // Each fault's offset counts from the start of the file's text.
  std::optional<LineFault> fault;  ///< The fault at which the parsing stopped.
  std::optional<LineFault>
      cut_line;  ///< What is wrong with the file's last line, if that has no end.

  /// Copies entries whose ids are final to the device.
  void upload(exec::Device& device, const HostEntries& host, const NarrowEntries& narrow);
};

}  // namespace lockstep::sparse
