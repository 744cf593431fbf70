/// The tasks that traverse a graph, and the translation between a file's ids and the indices.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/text/strings.hpp"
#include "lockstep/io/data.hpp"
#include "sparse/run/options.hpp"
#include "sparse/run/pending_output.hpp"

namespace lockstep::sparse {
namespace {

/// A graph in memory may say that it is directed, which a file doesn't.
bool is_directed(const comm::Context& context, const TraversalTask& task) {
  const io::Data* data = io::in_memory(context.ranks(), task.path);
  return task.directed.is_given() || data == nullptr ? *task.directed
                                                     : data->texts.contains("directed");
}

/// The start and the end that the traversals share. Construction claims the output and reads the
/// graph.
struct TraversalJob {
  TraversalJob(const comm::Context& context, const TraversalTask& task, bool weighted,
               const io::Observer& observer, ParallelEdges parallel = ParallelEdges::min)
      : path(task.path),
        log(observer),
        output(context, task.output, {task.path}, log, observer),
        file(read_partitioned(context, task.path, {is_directed(context, task), weighted}, task.read,
                              observer, parallel)) {
    for (const std::string& notice : file.info.notices) {
      log.note(notice);
    }
    if (file.info.may_be_directed && !task.directed.is_given()) {
      log.warn(
          path +
          ": lists only some of its edges in both directions, yet all are taken to lead both ways; "
          "--directed follows them as listed, and --directed=false confirms this");
    }
    output.take_ids(task.path, file.info);
  }

  [[nodiscard]] std::string shown(std::uint64_t index) const {
    const std::string id = file.info.id_of(index);
    return file.info.names ? io::in_quotes(id) : id;
  }

  [[nodiscard]] std::uint64_t first_vertex() const {
    const std::optional<std::uint64_t> first = file.graph.first_vertex();
    if (!first) {
      throw InputError(path + ": has no vertex to start from");
    }
    return *first;
  }

  /// The index of the vertex that an option names.
  [[nodiscard]] std::uint64_t vertex(std::string_view option, const std::string& id) const {
    const std::optional<std::uint64_t> index = file.info.index_of(id);
    if (!index || !file.graph.has_vertex(*index)) {
      throw InputError(fmt::format("--{} {} is no vertex of {}, which has {}, from {} on", option,
                                   io::in_quotes(id), path, file.graph.vertex_count(),
                                   shown(first_vertex())));
    }
    return *index;
  }

  [[nodiscard]] std::uint64_t source(const std::string& id) const {
    if (!id.empty()) {
      return vertex("source", id);
    }
    log.note(fmt::format("starting from the first vertex, {}; --source chooses another",
                         shown(first_vertex())));
    return first_vertex();
  }

  /// Writes the vertices' values, which give the digest.
  template <class Measure>
  [[nodiscard]] TraversalResult<Measure> finish(const Vector& values, const std::string& quantity,
                                                Measure measure) {
    output.write_vertices(values, quantity);
    return {output.finish(values.row().digest()), file, std::move(measure)};
  }

  std::string path;
  io::Log log;
  PendingOutput output;
  PartitionedFile file;
};

/// The number of vertices at each distance, if all are whole numbers below the number of vertices.
std::optional<std::vector<std::uint64_t>> count_levels(const Vector& distances, double farthest) {
  if (farthest >= static_cast<double>(distances.entry_count())) {
    return std::nullopt;
  }
  std::vector<std::uint64_t> levels(static_cast<std::size_t>(farthest) + 1);
  bool are_whole = true;
  for (const auto& [vertex, distance] : distances.own_entries<double>()) {
    are_whole = are_whole && distance >= 0 && distance == std::floor(distance);
    ++levels[are_whole ? static_cast<std::size_t>(distance) : 0];
  }
  const comm::Communicator& ranks = distances.row().context().ranks();
  if (ranks.any(!are_whole)) {
    return std::nullopt;
  }
  ranks.sum(levels);
  return levels;
}

}  // namespace

TraversalResult<Distances> run_bfs(const comm::Context& context, const SearchTask& task,
                                   const io::Observer& observer) {
  validate_options(task);
  TraversalJob job(context, task.graph, false, observer);
  const std::uint64_t source = job.source(task.source);
  const BreadthFirst found = breadth_first_search(job.file.graph, source, observer.progress);
  const Vector distances = found.distances();
  return job.finish(
      distances, "distance",
      Distances{source, distances, static_cast<double>(found.levels.size() - 1), found.levels});
}

TraversalResult<Distances> run_shortest_paths(const comm::Context& context, const PathTask& task,
                                              const io::Observer& observer) {
  validate_options(task);
  TraversalJob job(context, task.search.graph, true, observer);
  const PartitionedGraph& graph = job.file.graph;
  const std::uint64_t source = job.source(task.search.source);
  const std::optional<std::uint64_t> target =
      task.target.empty() ? std::nullopt : std::optional(job.vertex("target", task.target));
  try {
    const ShortestPaths found = shortest_paths(graph, source, target, observer.progress);
    const double farthest = reduce_all(found.distances, Reduction::max);
    return job.finish(
        found.distances, "distance",
        Distances{source, found.distances, farthest, count_levels(found.distances, farthest),
                  target, found.path, found.path_length});
  } catch (const NegativeCycle& cycle) {
    throw NegativeCycle(cycle.vertices(), graph.kind().directed,
                        [&](std::uint64_t index) { return job.shown(index); });
  }
}

TraversalResult<LargestComponents> run_components(const comm::Context& context,
                                                  const TraversalTask& task,
                                                  const io::Observer& observer) {
  constexpr std::uint64_t kListed = 10;
  validate_options(task);
  TraversalJob job(context, task, false, observer);
  const Components found = connected_components(job.file.graph, observer.progress);
  return job.finish(found.labels, "component",
                    LargestComponents{found, top_entries(found.sizes, kListed)});
}

TraversalResult<TopRanks> run_pagerank(const comm::Context& context, const PageRankTask& task,
                                       const io::Observer& observer) {
  validate_options(task);
  TraversalJob job(context, task.graph, task.weighted, observer, ParallelEdges::sum);
  const PageRank found = pagerank(job.file.graph, task.options, observer.progress);
  return job.finish(found.values, "PageRank", TopRanks{found, top_entries(found.values, task.top)});
}

}  // namespace lockstep::sparse
