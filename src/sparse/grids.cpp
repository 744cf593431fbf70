#include "sparse/grids.hpp"

#include <algorithm>

#include "io/text/strings.hpp"
#include "sparse/cells.hpp"

namespace lockstep::sparse {
namespace {

/// No untitled edge list has so many numbers on a line.
constexpr std::size_t kWidestEdgeList = 64;
/// From here on, an edge list is too unlikely to have as many lines as fields.
constexpr std::size_t kMinSureSquare = 8;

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
    const auto is_more = [](auto cell) { return cell_value(cell) != 0 && cell_value(cell) != 1; };
    is_binary = count_cells(block, block.columns, is_more) == 0;
    // NumPy's savetxt gives every number 18 decimals, whatever the array holds.
    constexpr std::size_t kExponentPlace = 20;
    const std::string_view first = block.at(0, 0);
    is_numpy = first.find('e') == kExponentPlace + (first.starts_with('-') ? 1 : 0);
    is_symmetric = is_hollow = block.is_square();
    for (std::size_t i = 0; block.is_square() && i < block.columns; ++i) {
      is_hollow &= cell_value(block.at(i, i)) == 0;
      for (std::size_t j = 0; j < i; ++j) {
        is_symmetric &= cell_value(block.at(i, j)) == cell_value(block.at(j, i));
      }
    }
  }

  std::size_t non_ids;  ///< In the first two columns, as are the next two.
  std::size_t fractions;
  bool has_truth_values;
  bool is_binary = false;
  bool is_numpy = false;
  bool is_symmetric = false;
  bool is_hollow = false;  ///< Its diagonal is zero.
};

/// Two or three weighted edges are a square too, and a common one.
Verdict judge_small_square(const CellBlock& block, const Evidence& found) {
  if (block.columns == 3 && found.is_symmetric && found.is_hollow) {
    return Verdict::matrix;
  }
  const bool is_odd_for_edges = block.columns == 3 && (found.is_hollow || found.is_binary);
  return found.is_numpy || found.fractions > 1 || is_odd_for_edges ? Verdict::unclear
                                                                   : Verdict::edges;
}

}  // namespace

bool has_only_values(const CellBlock& block) {
  return count_cells(block, block.columns, [](std::string_view cell) {
           return !is_number(cell) && !is_missing(cell) && !truth_of(cell);
         }) == 0;
}

Verdict judge(const CellBlock& block) {
  if (block.lines.empty() || block.columns < 2 || !has_only_values(block)) {
    return Verdict::edges;
  }
  if (block.columns > kWidestEdgeList || (block.is_square() && block.columns >= kMinSureSquare)) {
    return Verdict::matrix;
  }
  const Evidence found(block);
  if (found.has_truth_values || (found.is_numpy && found.fractions > 0)) {
    return Verdict::matrix;
  }
  if (block.is_square() && block.columns <= 3) {
    return judge_small_square(block, found);
  }
  if (block.is_square()) {
    return found.is_symmetric || found.is_hollow || found.is_binary || found.non_ids > 1
               ? Verdict::matrix
               : Verdict::unclear;
  }
  const bool is_wide = block.columns > 3;
  if (found.is_binary && block.lines.size() > 1 && (is_wide || found.is_numpy)) {
    return is_wide ? Verdict::matrix : Verdict::unclear;
  }
  return found.fractions > 1 || (is_wide && found.is_numpy) ? Verdict::unclear : Verdict::edges;
}

}  // namespace lockstep::sparse
