/// Tells a dense matrix from a list of edges, where no title does.
#pragma once

#include <cstddef>
#include <cstdint>

#include "sparse/sample.hpp"

namespace lockstep::sparse {

/// A sample's lines under the titles, without the field that labels or numbers them.
struct CellBlock {
  SampleLines lines;
  std::size_t first_field;
  std::size_t columns;
  bool is_whole;  ///< Whether the file has no more lines.

  [[nodiscard]] bool is_square() const { return is_whole && lines.size() == columns; }
  [[nodiscard]] std::string_view at(std::size_t row, std::size_t column) const {
    return lines[row][first_field + column];
  }
};

/// Whether every cell is a number, a truth value or missing.
bool has_only_values(const CellBlock& block);

enum class Verdict : std::uint8_t { edges, matrix, unclear };

Verdict judge(const CellBlock& block);

}  // namespace lockstep::sparse
