/// Local clustering coefficients and transitivity, from the supports of the edges.
#pragma once

#include <limits>

#include "sparse/graph/edge_kernels.hpp"

namespace lockstep::sparse {

/// Counts the wedges at a vertex, which are its pairs of neighbours. A wedge is closed if the pair
/// is an edge, so that it forms a triangle.
struct Wedges {
  CscView local;
  const Index* support_sums;  ///< The prefix sums of the entries' supports.

  /// Each triangle at a vertex contains two of the vertex's edges.
  [[nodiscard]] LOCKSTEP_HD Index closed(Index slot) const {
    return (support_sums[local.starts[slot + 1]] - support_sums[local.starts[slot]]) / 2;
  }
  [[nodiscard]] LOCKSTEP_HD Index all(Index slot) const {
    const Index degree = local.length(slot);
    return degree * (degree - 1) / 2;
  }
};

/// NaN if the denominator is 0.
inline double ratio_or_nan(double numerator, Index denominator) {
  return denominator > 0 ? numerator / static_cast<double>(denominator)
                         : std::numeric_limits<double>::quiet_NaN();
}

template <class Launcher>
Clustering clustering_coefficients(Launcher launcher, const Matrix& adjacency,
                                   const ProductOptions& options) {
  const comm::Communicator& ranks = adjacency.data().ranks();
  const Matrix supports = edge_supports(launcher, adjacency, options);
  const Csc& local = supports.data().local;
  const Array support_sums =
      prefix_sums(launcher, local.size(), sizeof(Index),
                  [values = local.values.view()] LOCKSTEP_KERNEL(Index p) { return values[p]; });
  const Wedges wedges{local.view(), support_sums.data<Index>()};
  const Index closed = ranks.sum(support_sums.at(local.size())) / 2;
  const Index all = ranks.sum(launcher.fold(
      local.slots(), FoldSum{}, [wedges] LOCKSTEP_KERNEL(Index s) { return wedges.all(s); }));
  const Matrix triangles =
      vertex_values(launcher, supports, Type::int64,
                    [wedges] LOCKSTEP_KERNEL(Index s) { return wedges.closed(s); });
  const Matrix coefficients =
      vertex_values(launcher, supports, Type::fp64, [wedges] LOCKSTEP_KERNEL(Index s) {
        const auto pairs = static_cast<double>(wedges.all(s));
        return detail::to_bits(pairs > 0 ? static_cast<double>(wedges.closed(s)) / pairs : 0.0);
      });
  return {.triangles = closed / 3,
          .vertex_triangles = triangles,
          .coefficients = coefficients,
          .average = ratio_or_nan(coefficients.sum(), coefficients.entry_count()),
          .transitivity = ratio_or_nan(static_cast<double>(closed), all)};
}

template Clustering clustering_coefficients(UnitLauncher, const Matrix&, const ProductOptions&);

}  // namespace lockstep::sparse
