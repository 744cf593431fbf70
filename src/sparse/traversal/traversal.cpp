/// The public traversals, which check their arguments and choose the back end.
#include "lockstep/sparse/traversal.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "lockstep/exec/launch.hpp"
#include "sparse/matrix/assemble.hpp"
#include "sparse/traversal/algorithms.hpp"

namespace lockstep::sparse {
namespace {

exec::Device& device_of(const PartitionedGraph& graph) {
  return graph.data().grid.context().device();
}

std::optional<Index> number_of(const PartitionedGraph& graph, Index index) {
  return exec::with_launcher(
      device_of(graph), [&](auto launcher) { return find_vertex(launcher, graph.data(), index); });
}

Index require_vertex(const PartitionedGraph& graph, Index index, std::string_view role) {
  const std::optional<Index> number = number_of(graph, index);
  if (!number) {
    throw InputError(fmt::format("the {}, of index {}, is no vertex of the graph", role, index));
  }
  return *number;
}

std::string describe_cycle(const std::vector<Index>& vertices, bool is_directed,
                           const std::function<std::string(Index)>& name) {
  constexpr std::size_t kMaxNamed = 20;
  std::vector<std::string> names;
  for (const Index vertex : std::span(vertices).first(std::min(vertices.size(), kMaxNamed))) {
    names.push_back(name(vertex));
  }
  if (vertices.size() > kMaxNamed) {
    names.push_back(fmt::format("{} more", vertices.size() - kMaxNamed));
  }
  return fmt::format(
      "the source reaches a negative cycle, so some paths have no shortest: {} -> {}{}",
      fmt::join(names, " -> "), names.front(),
      is_directed || vertices.size() == 1
          ? ""
          : "; an undirected edge of negative length is such a cycle, so give --directed if each "
            "edge leads one way");
}

}  // namespace

NegativeCycle::NegativeCycle(std::vector<std::uint64_t> vertices, bool is_directed,
                             const std::function<std::string(std::uint64_t)>& name)
    : InputError(describe_cycle(vertices, is_directed, name)),
      vertices_(std::make_shared<const std::vector<std::uint64_t>>(std::move(vertices))) {}

PartitionedGraph::PartitionedGraph(const Matrix& matrix, EdgeKind kind,
                                   const std::optional<Vector>& other_vertices) {
  const Shape shape = matrix.shape();
  if (shape.rows != shape.columns) {
    throw InputError(fmt::format("a graph's matrix must be square, and this one is {} x {}",
                                 shape.rows, shape.columns));
  }
  if (other_vertices && other_vertices->size() != shape.rows) {
    throw InputError(fmt::format("a graph of order {} can't take vertices from a vector of size {}",
                                 shape.rows, other_vertices->size()));
  }
  require_room(matrix.context(), 2 * static_cast<double>(matrix.entry_count()), shape,
               fmt::format("a graph of {} entries", matrix.entry_count()));
  data_ = std::make_shared<const PartitionedData>(exec::with_launcher(
      matrix.context().device(),
      [&](auto launcher) { return partition_graph(launcher, matrix, kind, other_vertices); }));
}

EdgeKind PartitionedGraph::kind() const { return data_->kind; }
std::uint64_t PartitionedGraph::vertex_count() const { return data_->grid.vertices(); }
std::uint64_t PartitionedGraph::edge_count() const {
  return data_->kind.directed ? data_->arcs : data_->arcs / 2;
}
std::uint64_t PartitionedGraph::loops() const { return data_->loops; }
Shape PartitionedGraph::grid() const { return data_->grid.shape(); }

bool PartitionedGraph::has_vertex(std::uint64_t index) const {
  return number_of(*this, index).has_value();
}

std::optional<std::uint64_t> PartitionedGraph::first_vertex() const {
  return vertex_count() > 0 ? std::optional(data_->index_of(0)) : std::nullopt;
}

BreadthFirst breadth_first_search(const PartitionedGraph& graph, std::uint64_t source,
                                  const ShowProgress& progress) {
  const Index vertex = require_vertex(graph, source, "source");
  BreadthFirst result;
  exec::with_launcher(device_of(graph), [&](auto launcher) {
    const Array levels = search_levels(launcher, graph.data(), vertex, progress, result);
    result.distances = [=] { return vector_of_levels(launcher, graph.data(), levels); };
  });
  return result;
}

ShortestPaths shortest_paths(const PartitionedGraph& graph, std::uint64_t source,
                             std::optional<std::uint64_t> target, const ShowProgress& progress) {
  const Index first = require_vertex(graph, source, "source");
  const std::optional<Index> last =
      target ? std::optional(require_vertex(graph, *target, "target")) : std::nullopt;
  return exec::with_launcher(device_of(graph), [&](auto launcher) {
    return bellman_ford(launcher, graph.data(), first, last, progress);
  });
}

Components connected_components(const PartitionedGraph& graph, const ShowProgress& progress) {
  return exec::with_launcher(device_of(graph), [&](auto launcher) {
    return find_components(launcher, graph.data(), progress);
  });
}

PageRank pagerank(const PartitionedGraph& graph, const PageRankOptions& options,
                  const ShowProgress& progress) {
  const bool is_valid = options.damping >= 0 && options.damping <= PageRankOptions::kMaxDamping &&
                        options.tolerance >= PageRankOptions::kMinTolerance;
  if (!is_valid) {
    throw InputError(fmt::format(
        "PageRank needs a damping from 0 to {} and a tolerance of at least {}, and has {} and {}",
        PageRankOptions::kMaxDamping, PageRankOptions::kMinTolerance, options.damping,
        options.tolerance));
  }
  if (const PartitionedData& data = graph.data();
      data.has_negative_lengths || data.had_infinite_lengths) {
    throw InputError(fmt::format("an edge's weight is {}, so it can't be a chance in PageRank",
                                 data.has_negative_lengths ? "negative" : "infinite"));
  }
  return exec::with_launcher(device_of(graph), [&](auto launcher) {
    return power_iteration(launcher, graph.data(), options, progress);
  });
}

}  // namespace lockstep::sparse
