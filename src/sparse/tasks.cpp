#include "lockstep/sparse/tasks.hpp"

#include <fmt/format.h>

#include <array>
#include <filesystem>
#include <set>
#include <utility>

#include "lockstep/error.hpp"
#include "lockstep/io/output.hpp"

namespace lockstep::sparse {
namespace {

/// A task's output, from the checks before the work to the written file.
class PendingOutput {
 public:
  PendingOutput(const comm::Context& context, Output output, const std::vector<std::string>& inputs,
                const io::Log& log)
      : output_(std::move(output)), log_(log) {
    if (output_.path.empty()) {
      if (output_.format || output_.overwrite) {
        throw InputError(fmt::format("--{} has no effect without --output",
                                     output_.format ? "format" : "overwrite"));
      }
      return;
    }
    io::check_apart(context.ranks(), inputs, {output_.path});
    output_.format = output_.format ? output_.format : format_of_name(output_.path);
    if (!output_.format) {
      throw InputError(output_.path +
                       ": the name doesn't tell the format; end it in .mtx, .tsv, .csv or .h5, or "
                       "give --format");
    }
    claim_.emplace(context.ranks(), output_.path, output_.overwrite, log);
  }

  [[nodiscard]] bool is_wanted() const { return claim_.has_value(); }

  /// The output is to have this file's ids.
  void take_ids(const std::string& path, const Source& source) {
    if (output_.format == Format::matrix_market && !source.is_first_id_known) {
      throw InputError(fmt::format(
          "{}: has no id 0, so its ids may count from 0 or from 1, and that decides their rows in "
          "{}; give --first-id 1 to keep them as they are, or --first-id 0 to add 1 to each",
          path, output_.path));
    }
    options_.first_id = source.first_id;
    options_.names = source.names;
  }

  [[nodiscard]] TaskResult finish(reduce::Digest digest) const {
    return {output_.path, digest, log_.warnings()};
  }

  void write(const Matrix& values, Content content, std::vector<std::uint64_t> profile = {}) {
    if (is_wanted()) {
      options_.format = output_.format;
      options_.content = content;
      options_.profile = std::move(profile);
      sparse::write(values, output_.path, options_);
    }
  }

 private:
  Output output_;
  io::Log log_;
  std::optional<io::OutputClaim> claim_;
  WriteOptions options_;
};

void check_sharing(const Sharing& sharing) {
  if (sharing.form == Sharing::Form::replicated && sharing.batch_entries > 0) {
    throw InputError("--batch has no effect with --form replicated");
  }
}

/// A task on a graph, once its output is claimed and its file is read.
struct GraphJob {
  GraphJob(const comm::Context& context, const GraphTask& task, const io::Observer& observer)
      : log(observer), output(context, task.output, {task.path}, log), file(read(context, task)) {
    for (const std::string& notice : file.source.notices) {
      log.note(notice);
    }
    output.take_ids(task.path, file.source);
  }

  static GraphFile read(const comm::Context& context, const GraphTask& task) {
    check_sharing(task.sharing);
    return read_graph(context, task.path, task.read);
  }

  io::Log log;
  PendingOutput output;
  GraphFile file;
};

ParallelEdges addition_of(const ProductTask& task) {
  switch (task.semiring) {
    case BuiltIn::min_plus:
    case BuiltIn::min_max:
      return ParallelEdges::least;
    case BuiltIn::max_plus:
    case BuiltIn::max_min:
      return ParallelEdges::greatest;
    case BuiltIn::or_and:
    case BuiltIn::any_pair:
      return ParallelEdges::nonzero;
    default:
      return task.type == Type::boolean ? ParallelEdges::nonzero : ParallelEdges::sum;
  }
}

void announce(const ProductTask& task, const Operands& operands, const io::Log& log) {
  std::set<std::string> told;
  for (const auto& [path, file] :
       {std::pair{&task.a, &operands.a}, {&task.b, &operands.b}, {&task.mask, &operands.mask}}) {
    if (told.insert(*path).second) {
      for (const std::string& notice : file->source.notices) {
        log.note(notice);
      }
    }
    const bool zeros_count = file == &operands.mask ? task.options.mask_kind == MaskKind::structural
                                                    : task.semiring != BuiltIn::plus_times &&
                                                          task.semiring != BuiltIn::or_and;
    if (file->source.has_stored_zeros && zeros_count) {
      log.warn(*path + ": is a Matrix Market array, so its zeros are entries of this product");
    }
  }
}

/// A name that no file has and no job has claimed.
PendingOutput claim_default_name(const comm::Context& context, const GenerateTask& task,
                                 const io::Log& log) {
  if (task.output.overwrite) {
    throw InputError("--overwrite has no effect without --output");
  }
  constexpr std::array kEndings{"mtx", "tsv", "h5", "csv"};
  const char* ending =
      kEndings.at(static_cast<int>(task.output.format.value_or(Format::matrix_market)));
  const auto is_taken = [&](const std::string& name) {
    std::error_code unreadable;
    return context.ranks().any(context.ranks().is_root() &&
                               (exists(std::filesystem::symlink_status(name, unreadable)) ||
                                std::filesystem::exists(name + ".lock", unreadable)));
  };
  for (int copy = 1;; ++copy) {
    const std::string name = fmt::format("rmat{}{}.{}", task.rmat.scale,
                                         copy > 1 ? fmt::format("-{}", copy) : "", ending);
    try {
      if (!is_taken(name)) {
        return {context, {name}, {}, log};
      }
    } catch (const InputError&) {
      if (!is_taken(name)) {  // Otherwise another job has just taken it.
        throw;
      }
    }
  }
}

}  // namespace

ProductResult run_multiply(const comm::Context& context, const ProductTask& task,
                           const io::Observer& observer) {
  if (task.mask.empty()) {
    throw InputError("--mask is required: only the entries of a mask are computed");
  }
  check_sharing(task.options.sharing);
  const io::Log log(observer);
  PendingOutput output(context, task.output, {task.a, task.b, task.mask}, log);
  const Operands operands = read_operands(
      context, {task.a, task.b, task.mask, task.options, addition_of(task)}, task.read);
  announce(task, operands, log);
  output.take_ids(task.mask, operands.mask.source);
  const Product product = multiply(operands.a.matrix, operands.b.matrix, operands.mask.matrix,
                                   task.semiring, task.options, task.type);
  output.write(product.matrix, Content::matrix);
  return {output.finish(product.matrix.digest()), product, operands.mask.source};
}

GraphResult<Triangles> run_triangles(const comm::Context& context, const GraphTask& task,
                                     const io::Observer& observer) {
  GraphJob job(context, task, observer);
  const Graph& graph = job.file.graph;
  const Triangles triangles = count_triangles(graph, task.sharing);
  if (job.output.is_wanted()) {
    job.output.write(clustering(graph, task.sharing).vertex_triangles, Content::vertex_values);
  }
  const reduce::Digest digest =
      graph.edges().digest() +
      reduce::Digest::of("triangles", std::array{static_cast<double>(triangles.count)});
  return {job.output.finish(digest), job.file, triangles};
}

GraphResult<Clustering> run_clustering(const comm::Context& context, const GraphTask& task,
                                       const io::Observer& observer) {
  GraphJob job(context, task, observer);
  const Clustering found = clustering(job.file.graph, task.sharing);
  job.output.write(found.coefficients, Content::vertex_values);
  return {job.output.finish(found.coefficients.digest()), job.file, found};
}

GraphResult<Matrix> run_jaccard(const comm::Context& context, const GraphTask& task,
                                const io::Observer& observer) {
  GraphJob job(context, task, observer);
  const Matrix similarities = jaccard(job.file.graph, task.sharing);
  job.output.write(similarities, Content::edge_values);
  return {job.output.finish(similarities.digest()), job.file, similarities};
}

GraphResult<ProfiledTruss> run_truss(const comm::Context& context, const TrussTask& task,
                                     const io::Observer& observer) {
  GraphJob job(context, task.graph, observer);
  TrussOptions options{.k = task.k, .sharing = task.graph.sharing};
  if (!task.k) {
    options.progress = [&](std::uint64_t k, std::uint64_t edges) {
      job.log.note(fmt::format("bisecting: k = {} leaves {} edges", k, edges));
    };
  }
  ProfiledTruss found{truss(job.file.graph, options)};
  if (task.profile) {
    found.profile = truss_profile(job.file.graph, task.graph.sharing);
  }
  job.output.write(found.truss.supports, Content::edge_values, found.profile);
  return {job.output.finish(found.truss.supports.digest()), job.file, found};
}

GenerateResult run_generate(const comm::Context& context, const GenerateTask& task,
                            const io::Observer& observer) {
  const io::Log log(observer);
  PendingOutput output = task.output.path.empty() ? claim_default_name(context, task, log)
                                                  : PendingOutput(context, task.output, {}, log);
  const Graph graph = generate(context, task.rmat);
  output.write(graph.edges(), Content::edges);
  return {output.finish(graph.edges().digest()), graph};
}

}  // namespace lockstep::sparse
