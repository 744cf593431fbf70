/// The symbolic pass of Gustavson's method, which finds the pattern of C = AB from those of A and
/// B. It runs twice: to count each column's rows, and then to list them. No other rank takes part.
#pragma once

#include "lockstep/exec/launch.hpp"
#include "lockstep/sparse/kernels/gustavson.hpp"
#include "sparse/matrix/storage.hpp"

namespace lockstep::sparse {

/// Columns go by their slots in B.
struct SymbolicPass {
  detail::OperandPatterns patterns;
  Offset columns;
  const Offset* b_starts;
  /// For each entry of B, the terms that the entries before it give.
  const Index* terms_before;

  [[nodiscard]] LOCKSTEP_HD detail::Segment b_column(Index column) const {
    return {b_starts[column], b_starts[column + 1]};
  }
  [[nodiscard]] LOCKSTEP_HD Index terms(Index column) const {
    return terms_before[b_starts[column + 1]] - terms_before[b_starts[column]];
  }
};

struct RowCounts {
  Array counts;  ///< The entries of each column of C.
  Array large;   ///< The columns for which the GPU uses a bitmap and not a hash table.
};

RowCounts count_rows(exec::OpenMp launcher, const SymbolicPass& pass);
RowCounts count_rows(exec::Cuda launcher, const SymbolicPass& pass);

/// Where the rows of each column go, in ascending order.
struct RowLists {
  const Offset* starts;
  Offset* rows;
};

void list_rows(exec::OpenMp launcher, const SymbolicPass& pass, const RowCounts& counted,
               RowLists lists);
void list_rows(exec::Cuda launcher, const SymbolicPass& pass, const RowCounts& counted,
               RowLists lists);

}  // namespace lockstep::sparse
