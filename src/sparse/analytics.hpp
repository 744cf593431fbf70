/// Graph measures, each from one masked product that counts the neighbours of two vertices.
#pragma once

#include <limits>

#include "sparse/assemble.hpp"
#include "sparse/dots.hpp"

namespace lockstep::sparse {

template <class On>
Entries below_diagonal(const On& on, const Entries& all) {
  return gather(on, all,
                where(on, all.size(),
                      [rows = all.rows.view(), columns = all.columns.view()] LOCKSTEP_KERNEL(
                          Word p) { return rows[p] > columns[p]; }));
}

/// Each edge in the column of its first end: that is its row, if `row_leads(e)`.
template <class On, class Kernel>
Entries directed(const On& on, const Entries& edges, const Kernel& row_leads) {
  exec::Device& device = on.context->device();
  Entries turned{Array(device, edges.size(), edges.rows.width()),
                 Array(device, edges.size(), edges.rows.width()), Array::constant(edges.size(), 1)};
  on.for_each(edges.size(),
              [row_leads, rows = edges.rows.view(), columns = edges.columns.view(),
               to = turned.rows.view(), from = turned.columns.view()] LOCKSTEP_KERNEL(Word e) {
                const bool turn = row_leads(e);
                from.set(e, turn ? rows[e] : columns[e]);
                to.set(e, turn ? columns[e] : rows[e]);
              });
  return turned;
}

template <class On>
Graph make_graph(const On& on, Entries edges, Word order) {
  const comm::Communicator& ranks = on.context->ranks();
  const Word listed = ranks.sum(edges.size());
  edges = directed(on, edges,
                   [rows = edges.rows.view(), columns = edges.columns.view()] LOCKSTEP_KERNEL(
                       Word e) { return rows[e] < columns[e]; });
  const MatrixData like =
      arrange(on, edges, {order, order}, Type::boolean, Given::duplicates_to_drop);
  const Word with_loops = ranks.sum(edges.size());
  edges = below_diagonal(on, edges);
  const Matrix lower = make_matrix(on, like, Type::boolean, std::move(edges));
  return Graph({lower, listed, with_loops - lower.entry_count()});
}

/// For each entry, how many rows the columns named by its two indices share.
template <class On>
Array shared_rows(const On& on, const Matrix& matrix, const Entries& entries,
                  const Sharing& sharing, Workload& workload) {
  return dots(on, matrix, matrix, {entries.rows, entries.columns}, counting_kernels(), sharing,
              workload)
      .values;
}

template <class On>
Word sum_of(const On& on, const Array& words) {
  return on.context->ranks().sum(on.fold(
      words.size(), Add{}, [words = words.view()] LOCKSTEP_KERNEL(Word i) { return words[i]; }));
}

/// Each edge is kept in the column of its end of lower degree. A triangle is then found once, and
/// no column is longer than the square root of twice the number of edges.
template <class On>
Entries oriented_by_degree(const On& on, const Matrix& lower) {
  const Entries edges = expand(on, lower.data());
  const Word order = lower.shape().rows;
  if (on.context->ranks().size() == 1 &&
      order <= edges.size()) {  // A counter for each vertex will do.
    const Array degrees = filled(on, order, kOffsetBytes, 0);
    on.for_each(edges.size(), [degrees = degrees.data(), rows = edges.rows.view()] LOCKSTEP_KERNEL(
                                  Word e) { exec::atomic_add(degrees[rows[e]], 1); });
    on.for_each(order, [degrees = degrees.data(), own = lower.data().own.view()] LOCKSTEP_KERNEL(
                           Word v) { degrees[v] += own.length(own.slot(v)); });
    return directed(on, edges,
                    [degrees = degrees.data(), rows = edges.rows.view(),
                     columns = edges.columns.view()] LOCKSTEP_KERNEL(Word e) {
                      return degrees[rows[e]] < degrees[columns[e]];
                    });
  }
  const Matrix adjacency = mirrored(on, edges, lower.shape(), Type::boolean);
  const Array of_rows = lengths_of(on, adjacency.data(), edges.rows);
  const Array of_columns = lengths_of(on, adjacency.data(), edges.columns);
  return directed(on, edges,
                  [rows = of_rows.data(), columns = of_columns.data()] LOCKSTEP_KERNEL(Word e) {
                    return rows[e] < columns[e];
                  });
}

template <class On>
Triangles triangles_of(const On& on, const Matrix& lower, const Sharing& sharing) {
  const exec::TraceRange range("sparse.triangles");
  Entries edges = oriented_by_degree(on, lower);
  const MatrixData like = arrange(on, edges, lower.shape(), Type::boolean, Given::in_order);
  const Matrix oriented = make_matrix(on, like, Type::boolean, edges);
  Triangles triangles{};
  triangles.count = sum_of(on, shared_rows(on, oriented, edges, sharing, triangles.workload));
  return triangles;
}

/// The graph with each edge's support, the number of triangles that hold it, as its int32 value.
template <class On>
Matrix supports_of(const On& on, const Matrix& adjacency, const Sharing& sharing) {
  Entries edges = below_diagonal(on, expand(on, adjacency.data()));
  Workload workload;
  edges.values = shared_rows(on, adjacency, edges, sharing, workload);
  return mirrored(on, std::move(edges), adjacency.shape(), Type::int32);
}

/// One row, with `bits_at(slot)` for each vertex that has edges.
template <class On, class Kernel>
Matrix vertex_values(const On& on, const Matrix& adjacency, Type type, const Kernel& bits_at) {
  MatrixData like = adjacency.data();
  like.shape.rows = 1;
  const ColumnsView own = like.own.view();
  const Array slots =
      where(on, own.slots, [own] LOCKSTEP_KERNEL(Word s) { return own.length(s) > 0; });
  const Offset* slot = slots.data();
  return make_matrix(on, like, type,
                     {filled(on, slots.size(), index_width(1), 0),
                      tabulate(on, slots.size(), index_width(like.shape.columns),
                               [=] LOCKSTEP_KERNEL(Word v) { return own.id(slot[v]); }),
                      tabulate(on, slots.size(), value_width(type),
                               [=] LOCKSTEP_KERNEL(Word v) { return bits_at(slot[v]); })});
}

template <class On>
Matrix degrees_of(const On& on, const Matrix& adjacency) {
  return vertex_values(
      on, adjacency, Type::int64,
      [own = adjacency.data().own.view()] LOCKSTEP_KERNEL(Word s) { return own.length(s); });
}

/// A vertex's triangles and its pairs of neighbours.
struct Corners {
  ColumnsView own;
  const Word* supports_before;

  [[nodiscard]] LOCKSTEP_HD Word closed(Word s) const {
    return (supports_before[own.starts[s + 1]] - supports_before[own.starts[s]]) / 2;
  }
  [[nodiscard]] LOCKSTEP_HD Word all(Word s) const {
    return Word{own.length(s)} * (Word{own.length(s)} - 1) / 2;
  }
};

template <class On>
Clustering clustering_of(const On& on, const Matrix& adjacency, const Sharing& sharing) {
  const Matrix supports = supports_of(on, adjacency, sharing);
  const Columns& own = supports.data().own;
  const Array before =
      sums_before(on, own.size(), sizeof(Word),
                  [values = own.values.view()] LOCKSTEP_KERNEL(Word p) { return values[p]; });
  const Corners corners{own.view(), before.data<Word>()};
  const Word closed = on.context->ranks().sum(before.at(own.size())) / 2;
  const Word all = on.context->ranks().sum(
      on.fold(own.slots(), Add{}, [corners] LOCKSTEP_KERNEL(Word s) { return corners.all(s); }));
  const Matrix counts = vertex_values(
      on, supports, Type::int64, [corners] LOCKSTEP_KERNEL(Word s) { return corners.closed(s); });
  const Matrix coefficients =
      vertex_values(on, supports, Type::fp64, [corners] LOCKSTEP_KERNEL(Word s) {
        const auto pairs = static_cast<double>(corners.all(s));
        return detail::to_bits(pairs > 0 ? static_cast<double>(corners.closed(s)) / pairs : 0.0);
      });
  const auto ratio = [](double top, Word bottom) {
    return bottom > 0 ? top / static_cast<double>(bottom)
                      : std::numeric_limits<double>::quiet_NaN();
  };
  return {closed / 3, counts, coefficients, ratio(coefficients.sum(), coefficients.entry_count()),
          ratio(static_cast<double>(closed), all)};
}

template <class On>
Matrix jaccard_of(const On& on, const Matrix& adjacency, const Sharing& sharing) {
  Entries edges = below_diagonal(on, expand(on, adjacency.data()));
  Workload workload;
  const Array shared = shared_rows(on, adjacency, edges, sharing, workload);
  const Array row_degrees = lengths_of(on, adjacency.data(), edges.rows);
  const Array column_degrees = lengths_in(on, adjacency.data().own, edges.columns);
  edges.values = tabulate(on, edges.size(), sizeof(double),
                          [both = shared.view(), u = row_degrees.view(),
                           v = column_degrees.view()] LOCKSTEP_KERNEL(Word e) {
                            return detail::to_bits(static_cast<double>(both[e]) /
                                                   static_cast<double>(u[e] + v[e] - both[e]));
                          });
  return make_matrix(on, adjacency.data(), Type::fp64, std::move(edges));
}

}  // namespace lockstep::sparse
