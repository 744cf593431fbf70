/// Tells a dense matrix from an edge list by their numbers, where no title does.
#pragma once

#include <cstddef>
#include <cstdint>

#include "sparse/formats/tables/sample.hpp"

namespace lockstep::sparse {

/// A sample's cells under the titles, without any first field that labels or numbers the lines.
struct CellBlock {
  SampleLines lines;
  std::size_t first_field;
  std::size_t columns;
  bool is_complete;  ///< Whether the file has no more lines.

  [[nodiscard]] bool is_square() const { return is_complete && lines.size() == columns; }
  [[nodiscard]] std::string_view at(std::size_t row, std::size_t column) const {
    return lines[row][first_field + column];
  }
};

/// Whether every cell is a number, a truth value or missing.
bool has_only_values(const CellBlock& block);

enum class LayoutGuess : std::uint8_t { edges, matrix, unclear };

/// Weighs the block's shape, symmetry, diagonal and number formats.
LayoutGuess guess_layout(const CellBlock& block);

}  // namespace lockstep::sparse
