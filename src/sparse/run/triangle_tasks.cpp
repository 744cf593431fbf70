/// The tasks that count a graph's triangles or draw a graph: each checks its options, claims its
/// output, reads its file, computes, and writes.

#include <fmt/format.h>

#include <array>
#include <utility>

#include "sparse/run/options.hpp"
#include "sparse/run/pending_output.hpp"

namespace lockstep::sparse {
namespace {

/// The start and the end that all tasks on a graph share. Construction claims the output and reads
/// the graph.
struct GraphJob {
  GraphJob(const comm::Context& context, const GraphTask& task, const io::Observer& observer)
      : log(observer),
        output(context, task.output, {task.path}, log, observer),
        file(read(context, task, observer)) {
    for (const std::string& notice : file.info.notices) {
      log.note(notice);
    }
    output.take_ids(task.path, file.info);
  }

  template <class Measure>
  [[nodiscard]] GraphResult<Measure> finish(reduce::Digest digest, const Measure& measure) const {
    return {output.finish(digest), file, measure, file.graph.degrees()};
  }

  static GraphFile read(const comm::Context& context, const GraphTask& task,
                        const io::Observer& observer) {
    validate_options(task);
    check_sharing(task.sharing);
    return read_graph(context, task.path, task.read, observer);
  }

  io::Log log;
  PendingOutput output;
  GraphFile file;
};

}  // namespace

GraphResult<Triangles> run_triangles(const comm::Context& context, const GraphTask& task,
                                     const io::Observer& observer) {
  GraphJob job(context, task, observer);
  const Graph& graph = job.file.graph;
  const Triangles triangles = count_triangles(graph, task.sharing, observer.progress);
  if (job.output.is_wanted()) {
    job.output.write(clustering(graph, task.sharing, observer.progress).vertex_triangles,
                     Content::vertex_values);
  }
  const reduce::Digest digest =
      graph.edges().digest() +
      reduce::Digest::of("triangles", std::array{static_cast<double>(triangles.count)});
  return job.finish(digest, triangles);
}

GraphResult<Clustering> run_clustering(const comm::Context& context, const GraphTask& task,
                                       const io::Observer& observer) {
  GraphJob job(context, task, observer);
  const Clustering found = clustering(job.file.graph, task.sharing, observer.progress);
  job.output.write(found.coefficients, Content::vertex_values);
  return job.finish(found.coefficients.digest(), found);
}

GraphResult<Similarities> run_jaccard(const comm::Context& context, const GraphTask& task,
                                      const io::Observer& observer) {
  GraphJob job(context, task, observer);
  const Matrix similarities = jaccard(job.file.graph, task.sharing, observer.progress);
  job.output.write(similarities, Content::edge_values);
  return job.finish(similarities.digest(), Similarities{similarities, similarities.sum()});
}

GraphResult<ProfiledTruss> run_truss(const comm::Context& context, const TrussTask& task,
                                     const io::Observer& observer) {
  validate_options(task);
  GraphJob job(context, task.graph, observer);
  TrussOptions options{.k = task.k, .sharing = task.graph.sharing, .rounds = observer.progress};
  if (!task.k) {
    options.progress = [&](std::uint64_t k, std::uint64_t edges) {
      job.log.note(fmt::format("bisecting: k = {} leaves {} edges", k, edges));
    };
  }
  ProfiledTruss found{truss(job.file.graph, options)};
  if (task.profile) {
    found.profile = truss_profile(job.file.graph, task.graph.sharing, observer.progress);
  }
  job.output.write(found.truss.supports, Content::edge_values,
                   found.profile.value_or(std::vector<std::uint64_t>()));
  return job.finish(found.truss.supports.digest(), found);
}

GenerateResult run_generate(const comm::Context& context, const GenerateTask& task,
                            const io::Observer& observer) {
  validate_options(task);
  const io::Log log(observer);
  PendingOutput output =
      task.output.path.empty() && !observer.takes_data
          ? PendingOutput::with_free_name(context, fmt::format("rmat{}", task.rmat.scale),
                                          task.output, log, observer)
          : PendingOutput(context, task.output, {}, log, observer);
  const Graph graph = generate(context, task.rmat);
  output.write(graph.edges(), Content::edges);
  return {output.finish(graph.edges().digest()), graph, graph.degrees()};
}

}  // namespace lockstep::sparse
