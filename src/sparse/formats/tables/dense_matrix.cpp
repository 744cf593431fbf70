/// The evidence for a dense matrix, and the rules that weigh it.
#include "sparse/formats/tables/dense_matrix.hpp"

#include <algorithm>

#include "io/text/strings.hpp"
#include "sparse/formats/parse/cells.hpp"

namespace lockstep::sparse {
namespace {

/// No untitled edge list has so many numbers on a line.
constexpr std::size_t kMaxEdgeListFields = 64;
/// An edge list with this many fields is very unlikely to have just as many lines.
constexpr std::size_t kMinSureSquare = 8;

/// Counts the cells of the first `columns` columns for which `holds` is true.
template <class Test>
std::size_t count_cells(const CellBlock& block, std::size_t columns, const Test& holds) {
  std::size_t count = 0;
  for (std::size_t row = 0; row < block.lines.size(); ++row) {
    for (std::size_t column = 0; column < std::min(columns, block.columns); ++column) {
      count += holds(block.at(row, column)) ? 1 : 0;
    }
  }
  return count;
}

double cell_value(std::string_view cell) {
  return io::parse_real(cell).value_or(truth_of(cell).value_or(false) ? 1 : 0);
}

struct Evidence {
  explicit Evidence(const CellBlock& block)
      : non_ids(count_cells(block, 2, [](auto cell) { return !is_id_number(cell); })),
        fractions(count_cells(block, 2,
                              [](auto cell) {
                                return is_number(cell) && !is_id_number(cell) &&
                                       cell.find('.') != std::string_view::npos;
                              })),
        has_truth_values(
            count_cells(block, 2, [](auto cell) { return truth_of(cell).has_value(); }) > 1) {
    const auto is_not_binary = [](auto cell) {
      return cell_value(cell) != 0 && cell_value(cell) != 1;
    };
    is_binary = count_cells(block, block.columns, is_not_binary) == 0;
    // NumPy's savetxt gives every number 18 decimals, whatever the array holds.
    constexpr std::size_t kExponentPosition = 20;
    const std::string_view first = block.at(0, 0);
    is_numpy = first.find('e') == kExponentPosition + (first.starts_with('-') ? 1 : 0);
    is_symmetric = has_zero_diagonal = block.is_square();
    for (std::size_t i = 0; block.is_square() && i < block.columns; ++i) {
      has_zero_diagonal &= cell_value(block.at(i, i)) == 0;
      for (std::size_t j = 0; j < i; ++j) {
        is_symmetric &= cell_value(block.at(i, j)) == cell_value(block.at(j, i));
      }
    }
  }

  std::size_t non_ids;    ///< Cells of the first two columns that can't be ids.
  std::size_t fractions;  ///< Those of them that have a decimal point.
  bool has_truth_values;
  bool is_binary = false;  ///< Whether every cell is 0 or 1.
  bool is_numpy = false;   ///< Whether the numbers have the format of NumPy's savetxt.
  bool is_symmetric = false;
  bool has_zero_diagonal = false;
};

/// A list of two or three edges may be square too, and often is.
LayoutGuess guess_small_square(const CellBlock& block, const Evidence& found) {
  if (block.columns == 3 && found.is_symmetric && found.has_zero_diagonal) {
    return LayoutGuess::matrix;
  }
  const bool is_odd_for_edges = block.columns == 3 && (found.has_zero_diagonal || found.is_binary);
  return found.is_numpy || found.fractions > 1 || is_odd_for_edges ? LayoutGuess::unclear
                                                                   : LayoutGuess::edges;
}

}  // namespace

bool has_only_values(const CellBlock& block) {
  return count_cells(block, block.columns, [](std::string_view cell) {
           return !is_number(cell) && !is_missing(cell) && !truth_of(cell);
         }) == 0;
}

LayoutGuess guess_layout(const CellBlock& block) {
  if (block.lines.empty() || block.columns < 2 || !has_only_values(block)) {
    return LayoutGuess::edges;
  }
  if (block.columns > kMaxEdgeListFields ||
      (block.is_square() && block.columns >= kMinSureSquare)) {
    return LayoutGuess::matrix;
  }
  const Evidence found(block);
  if (found.has_truth_values || (found.is_numpy && found.fractions > 0)) {
    return LayoutGuess::matrix;
  }
  if (block.is_square() && block.columns <= 3) {
    return guess_small_square(block, found);
  }
  if (block.is_square()) {
    return found.is_symmetric || found.has_zero_diagonal || found.is_binary || found.non_ids > 1
               ? LayoutGuess::matrix
               : LayoutGuess::unclear;
  }
  const bool is_wide = block.columns > 3;
  if (found.is_binary && block.lines.size() > 1 && (is_wide || found.is_numpy)) {
    return is_wide ? LayoutGuess::matrix : LayoutGuess::unclear;
  }
  return found.fractions > 1 || (is_wide && found.is_numpy) ? LayoutGuess::unclear
                                                            : LayoutGuess::edges;
}

}  // namespace lockstep::sparse
