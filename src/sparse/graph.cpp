#include "lockstep/sparse/graph.hpp"

#include <fmt/format.h>

#include <cmath>

#include "lockstep/error.hpp"
#include "sparse/engine.hpp"

namespace lockstep::sparse {
namespace {

std::unique_ptr<Engine> engine_of(const Graph& graph) {
  return engine_for(graph.edges().context());
}

void validate(const Rmat& rmat) {
  if (rmat.scale < 1 || rmat.scale > Rmat::kLargestScale) {
    throw InputError(
        fmt::format("the scale is {}, and must be from 1 to {}", rmat.scale, Rmat::kLargestScale));
  }
  constexpr double kRounding = 1e-12;
  const bool valid =
      rmat.a >= 0 && rmat.b >= 0 && rmat.c >= 0 && rmat.a + rmat.b + rmat.c <= 1 + kRounding;
  if (!valid) {
    throw InputError(
        fmt::format("a, b and c are {}, {} and {}: they are chances, and must add up to at most 1",
                    rmat.a, rmat.b, rmat.c));
  }
}

/// `with_edges` has a value for each vertex that has edges.
Word count_vertices(const Graph& graph, const Matrix& with_edges) {
  const std::optional<Matrix>& others = graph.data().other_vertices;
  if (!others || others->entry_count() == 0) {
    return others ? with_edges.entry_count() : graph.edges().shape().rows;
  }
  const auto engine = engine_of(graph);
  const Entries first = engine->expand(with_edges);
  const Entries second = engine->expand(*others);
  const Shape shape = others->shape();
  Entries both =
      engine->join({{first.rows, second.rows}, {first.columns, second.columns}}, shape, 0, 0);
  return engine->assemble(std::move(both), shape, Type::boolean, Given::duplicates_to_drop)
      .entry_count();
}

}  // namespace

Graph Graph::from_matrix(const Matrix& matrix) {
  const Shape shape = matrix.shape();
  if (shape.rows != shape.columns) {
    throw InputError(fmt::format("a graph's matrix must be square, and this one is {} x {}",
                                 shape.rows, shape.columns));
  }
  const auto engine = engine_for(matrix.context());
  return engine->graph(engine->expand(matrix), shape.rows);
}

Matrix Graph::adjacency() const { return engine_of(*this)->mirrored(edges()); }

Degrees Graph::degrees() const {
  const auto engine = engine_of(*this);
  const Matrix values = engine->degrees(adjacency());
  return {values, engine->largest(values), count_vertices(*this, values)};
}

std::uint64_t Graph::vertex_count() const {
  return data_.other_vertices ? degrees().vertices : edges().shape().rows;
}

Triangles count_triangles(const Graph& graph, const Sharing& sharing) {
  return engine_of(graph)->triangles(graph.edges(), sharing);
}

Clustering clustering(const Graph& graph, const Sharing& sharing) {
  Clustering result = engine_of(graph)->clustering(graph.adjacency(), sharing);
  const Word vertices = count_vertices(graph, result.coefficients);
  result.average_with_isolated =
      vertices > 0 ? result.coefficients.sum() / static_cast<double>(vertices) : result.average;
  return result;
}

Matrix jaccard(const Graph& graph, const Sharing& sharing) {
  return engine_of(graph)->jaccard(graph.adjacency(), sharing);
}

Truss truss(const Graph& graph, const TrussOptions& options) {
  if (options.k && *options.k < 2) {
    throw InputError(fmt::format("k is {}, and a truss needs at least 2", *options.k));
  }
  const auto engine = engine_of(graph);
  Matrix best = engine->supports(graph.adjacency(), options.sharing);
  const auto peeled = [&](Word k) {
    Matrix left = engine->peel(best, k - 2, options.sharing);
    if (options.progress) {
      options.progress(k, left.entry_count() / 2);
    }
    return left;
  };
  if (options.k) {
    return {*options.k, engine->lower_triangle(peeled(*options.k))};
  }
  // Trusses nest, so a bisection peels each from the last one that had edges. A k-truss has at
  // least the edges of a complete graph on k vertices.
  const auto bound = [&] {
    return std::min(engine->largest(best) + 2,
                    static_cast<Word>(std::sqrt(best.entry_count())) + 1);
  };
  Word low = best.entry_count() > 0 ? 2 : 0;
  for (Word high = low > 0 ? bound() : 0; low < high;) {
    const Word k = high - (high - low) / 2;
    if (Matrix left = peeled(k); left.entry_count() > 0) {
      best = std::move(left);
      low = k;
      high = std::min(high, bound());
    } else {
      high = k - 1;
    }
  }
  return {low, engine->lower_triangle(best)};
}

std::vector<std::uint64_t> truss_profile(const Graph& graph, const Sharing& sharing) {
  const auto engine = engine_of(graph);
  std::vector<std::uint64_t> edges;
  for (Matrix left = engine->supports(graph.adjacency(), sharing); left.entry_count() > 0;
       left = engine->peel(left, edges.size(), sharing)) {
    edges.push_back(left.entry_count() / 2);
  }
  return edges;
}

Graph generate(const comm::Context& context, const Rmat& rmat) {
  validate(rmat);
  const Word order = Word{1} << rmat.scale;
  require_room(
      context, 2 * std::ldexp(static_cast<double>(rmat.edge_factor), rmat.scale), {order, order},
      fmt::format("an R-MAT graph of scale {} and edge factor {}", rmat.scale, rmat.edge_factor));
  const auto engine = engine_for(context);
  return engine->graph(engine->draw(rmat), order);
}

}  // namespace lockstep::sparse
