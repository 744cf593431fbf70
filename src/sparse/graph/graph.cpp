/// The public graph functions, which check their options and choose the back end.
#include "lockstep/sparse/graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "lockstep/error.hpp"
#include "lockstep/exec/launch.hpp"
#include "sparse/graph/algorithms.hpp"
#include "sparse/matrix/assemble.hpp"
#include "sparse/matrix/compress.hpp"
#include "sparse/matrix/values.hpp"

namespace lockstep::sparse {
namespace {

exec::Device& device_of(const Graph& graph) { return graph.edges().context().device(); }

void validate(const Rmat& rmat) {
  if (rmat.scale < 1 || rmat.scale > Rmat::kMaxScale) {
    throw InputError(
        fmt::format("the scale is {}, and must be from 1 to {}", rmat.scale, Rmat::kMaxScale));
  }
  constexpr double kRounding = 1e-12;
  const bool valid =
      rmat.a >= 0 && rmat.b >= 0 && rmat.c >= 0 && rmat.a + rmat.b + rmat.c <= 1 + kRounding;
  if (!valid) {
    throw InputError(fmt::format(
        "a, b and c are {}, {} and {}: they are probabilities, and must add up to at most 1",
        rmat.a, rmat.b, rmat.c));
  }
}

/// The graph's vertex count, given a matrix that has a value for each vertex with edges.
Index count_vertices(const Graph& graph, const Matrix& with_edges) {
  const std::optional<Matrix>& others = graph.data().other_vertices;
  if (!others || others->entry_count() == 0) {
    return others ? with_edges.entry_count() : graph.edges().shape().rows;
  }
  const Coo first = local_entries(with_edges);
  const Coo second = local_entries(*others);
  const Shape shape = others->shape();
  Coo both = join_chunks(device_of(graph),
                         {{first.rows, second.rows}, {first.columns, second.columns}}, shape);
  return assemble(others->context(), std::move(both), shape, Type::boolean,
                  Assembly::first_duplicate)
      .entry_count();
}

/// The 2-truss, which is the whole graph, as an adjacency matrix with the edges' supports.
Matrix initial_truss(const Graph& graph, const Sharing& sharing, const ShowProgress& progress) {
  return exec::with_launcher(device_of(graph), [&](auto launcher) {
    return edge_supports(launcher, graph.adjacency(), {.sharing = sharing, .progress = progress});
  });
}

/// The k-truss in the same form, peeled from a truss of smaller k of `graph`.
Matrix peel_to_truss(const Graph& graph, const Matrix& supports, Index k, const Sharing& sharing,
                     const ShowProgress& progress) {
  const auto show = [&](Index edges_left) {
    if (progress) {
      progress({graph.edge_count() - edges_left, graph.edge_count(), "edges removed",
                fmt::format("k = {}", k), true});
    }
  };
  show(supports.entry_count() / 2);
  return exec::with_launcher(device_of(graph), [&](auto launcher) {
    return peel(launcher, supports, k - 2, {sharing, show});
  });
}

/// An upper bound on the k of any truss in a graph. A k-truss has supports of at least k - 2, and
/// at least the edges of the complete graph on k vertices.
Index max_possible_k(const Matrix& supports) {
  return std::min(max_absolute_value(supports) + 2,
                  static_cast<Index>(std::sqrt(supports.entry_count())) + 1);
}

}  // namespace

Graph make_graph(const comm::Context& context, Coo edges, Index order) {
  return exec::with_launcher(context.device(), [&](auto launcher) {
    return make_graph(launcher, context, std::move(edges), order);
  });
}

Matrix strictly_lower(const Matrix& matrix) {
  return exec::with_launcher(matrix.context().device(),
                             [&](auto launcher) { return strictly_lower(launcher, matrix); });
}

Graph Graph::from_matrix(const Matrix& matrix) {
  const Shape shape = matrix.shape();
  if (shape.rows != shape.columns) {
    throw InputError(fmt::format("a graph's matrix must be square, and this one is {} x {}",
                                 shape.rows, shape.columns));
  }
  return make_graph(matrix.context(), local_entries(matrix), shape.rows);
}

Matrix Graph::adjacency() const {
  const Matrix& lower = edges();
  return exec::with_launcher(device_of(*this), [&](auto launcher) {
    return symmetrize(launcher, lower.context(), expand(launcher, lower.data()), lower.shape(),
                      lower.type());
  });
}

Degrees Graph::degrees() const {
  const Matrix values = exec::with_launcher(
      device_of(*this), [&](auto launcher) { return vertex_degrees(launcher, edges()); });
  return {values, max_absolute_value(values), count_vertices(*this, values)};
}

std::uint64_t Graph::vertex_count() const {
  return data_.other_vertices ? degrees().vertices : edges().shape().rows;
}

Triangles count_triangles(const Graph& graph, const Sharing& sharing,
                          const ShowProgress& progress) {
  return exec::with_launcher(device_of(graph), [&](auto launcher) {
    return triangle_count(launcher, graph.edges(), {.sharing = sharing, .progress = progress});
  });
}

Clustering clustering(const Graph& graph, const Sharing& sharing, const ShowProgress& progress) {
  Clustering result = exec::with_launcher(device_of(graph), [&](auto launcher) {
    return clustering_coefficients(launcher, graph.adjacency(),
                                   {.sharing = sharing, .progress = progress});
  });
  const Index vertices = count_vertices(graph, result.coefficients);
  result.average_with_isolated =
      vertices > 0 ? result.coefficients.sum() / static_cast<double>(vertices) : result.average;
  return result;
}

Matrix jaccard(const Graph& graph, const Sharing& sharing, const ShowProgress& progress) {
  return exec::with_launcher(device_of(graph), [&](auto launcher) {
    return jaccard_similarities(launcher, graph.adjacency(),
                                {.sharing = sharing, .progress = progress});
  });
}

Truss truss(const Graph& graph, const TrussOptions& options) {
  if (options.k && *options.k < 2) {
    throw InputError(fmt::format("k is {}, and a truss needs at least 2", *options.k));
  }
  Matrix best = initial_truss(graph, options.sharing, options.rounds);
  const auto try_k = [&](Index k) {
    Matrix remaining = peel_to_truss(graph, best, k, options.sharing, options.rounds);
    if (options.progress) {
      options.progress(k, remaining.entry_count() / 2);
    }
    return remaining;
  };
  if (options.k) {
    return {*options.k, strictly_lower(try_k(*options.k))};
  }
  // Trusses are nested, so the bisection on k peels each from the last one that had edges.
  Index low = best.entry_count() > 0 ? 2 : 0;
  for (Index high = low > 0 ? max_possible_k(best) : 0; low < high;) {
    const Index k = high - (high - low) / 2;
    if (Matrix remaining = try_k(k); remaining.entry_count() > 0) {
      best = std::move(remaining);
      low = k;
      high = std::min(high, max_possible_k(best));
    } else {
      high = k - 1;
    }
  }
  return {low, strictly_lower(best)};
}

std::vector<std::uint64_t> truss_profile(const Graph& graph, const Sharing& sharing,
                                         const ShowProgress& progress) {
  std::vector<std::uint64_t> edge_counts;
  Matrix remaining = initial_truss(graph, sharing, progress);
  for (Index k = 2; remaining.entry_count() > 0; ++k) {
    edge_counts.push_back(remaining.entry_count() / 2);
    remaining = peel_to_truss(graph, remaining, k + 1, sharing, progress);
  }
  return edge_counts;
}

Graph generate(const comm::Context& context, const Rmat& rmat) {
  validate(rmat);
  const Index order = Index{1} << rmat.scale;
  require_room(
      context, 2 * std::ldexp(static_cast<double>(rmat.edge_factor), rmat.scale), {order, order},
      fmt::format("an R-MAT graph of scale {} and edge factor {}", rmat.scale, rmat.edge_factor));
  return exec::with_launcher(context.device(), [&](auto launcher) {
    return make_graph(launcher, context, draw_rmat_edges(launcher, context.ranks(), rmat), order);
  });
}

}  // namespace lockstep::sparse
