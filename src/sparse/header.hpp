/// What the first lines of a matrix file or an edge list say about the rest.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/text_file.hpp"
#include "lockstep/sparse/matrix.hpp"

namespace lockstep::sparse {

struct Header {
  enum class Kind : std::uint8_t { coordinate, array, edge_list };
  enum class Field : std::uint8_t { pattern, integer, real, complex };
  enum class Symmetry : std::uint8_t { general, symmetric, skew };

  Kind kind = Kind::edge_list;
  Field field = Field::pattern;
  Symmetry symmetry = Symmetry::general;
  Shape shape;                            ///< An edge list states none.
  std::optional<std::uint64_t> promised;  ///< Lines of entries.

  std::uint64_t body = 0;  ///< The offset of those lines.
  int fields = 2;          ///< On each of them.
  char separator = ' ';
  std::vector<std::string> notices;

  [[nodiscard]] int index_fields() const { return kind == Kind::array ? 0 : 2; }
};

/// Throws an `InputError` that names the file, and the line or the format that it is in.
Header read_header(io::TextFile& file, const std::string& path);

}  // namespace lockstep::sparse
