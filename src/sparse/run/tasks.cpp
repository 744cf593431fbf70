/// The tasks: each checks its options, claims its output, reads its files, computes, and writes.
#include "lockstep/sparse/tasks.hpp"

#include <fmt/format.h>

#include <array>
#include <set>
#include <utility>

#include "lockstep/error.hpp"
#include "sparse/run/pending_output.hpp"

namespace lockstep::sparse {
namespace {

/// Checks each of a task's options against its range.
template <class Task>
void validate_options(Task task) {
  io::validate(parameters_of(task));
}

void check_sharing(const Sharing& sharing) {
  if (sharing.form == Sharing::Form::replicated && sharing.batch_entries > 0) {
    throw InputError("--batch has no effect with --form replicated");
  }
  if (sharing.form == Sharing::Form::replicated &&
      sharing.partition != Sharing::Partition::automatic) {
    throw InputError("--partition has no effect with --form replicated");
  }
}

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

/// Parallel edges are combined by the semiring's addition.
ParallelEdges parallel_edges_of(const ProductTask& task) {
  switch (task.semiring) {
    case BuiltIn::min_plus:
    case BuiltIn::min_max:
      return ParallelEdges::min;
    case BuiltIn::max_plus:
    case BuiltIn::max_min:
      return ParallelEdges::max;
    case BuiltIn::or_and:
    case BuiltIn::any_pair:
      return ParallelEdges::nonzero;
    default:
      return task.type == Type::boolean ? ParallelEdges::nonzero : ParallelEdges::sum;
  }
}

/// Says how each file was read, and warns where a dense array's zeros change the result.
void log_operands(const ProductTask& task, const Operands& operands, const io::Log& log) {
  std::set<std::string> logged;
  for (const auto& [path, file] :
       {std::pair{&task.a, &operands.a}, {&task.b, &operands.b}, {&task.mask, &operands.mask}}) {
    if (logged.insert(*path).second) {
      for (const std::string& notice : file->info.notices) {
        log.note(notice);
      }
    }
    const bool zeros_count = file == &operands.mask ? task.options.mask_kind == MaskKind::structural
                                                    : task.semiring != BuiltIn::plus_times &&
                                                          task.semiring != BuiltIn::or_and;
    if (file->info.has_stored_zeros && zeros_count) {
      log.warn(*path + ": is a Matrix Market array, so its zeros are entries of this product");
    }
  }
}

}  // namespace

ProductResult run_multiply(const comm::Context& context, const ProductTask& task,
                           const io::Observer& observer) {
  if (task.mask.empty()) {
    throw InputError("--mask is required: only the entries of a mask are computed");
  }
  validate_options(task);
  check_sharing(task.options.sharing);
  const io::Log log(observer);
  PendingOutput output(context, task.output, {task.a, task.b, task.mask}, log, observer);
  const Operands operands =
      read_operands(context, {task.a, task.b, task.mask, task.options, parallel_edges_of(task)},
                    task.read, observer);
  log_operands(task, operands, log);
  output.take_ids(task.mask, operands.mask.info);
  ProductOptions options = task.options;
  options.progress = observer.progress;
  const Product product = multiply(operands.a.matrix, operands.b.matrix, operands.mask.matrix,
                                   task.semiring, options, task.type);
  output.write(product.matrix, Content::matrix);
  const Workload& work = product.workload;
  return {output.finish(product.matrix.digest()), product, operands.mask.info,
          work.empty + work.both_short + work.merged + work.looked_up, product.matrix.sum()};
}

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
