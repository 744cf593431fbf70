/// The tasks on matrices: each checks its options, claims its output, reads its files, computes,
/// and writes.
#include <fmt/format.h>

#include <set>
#include <utility>

#include "sparse/product/spgemm.hpp"
#include "sparse/run/options.hpp"
#include "sparse/run/pending_output.hpp"

namespace lockstep::sparse {
namespace {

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

/// A file that a task has read. The path is empty if the task has no such file.
struct Input {
  std::string path;
  const FileInfo* info;
  bool zeros_count = false;  ///< Whether a dense array's zeros change the result.
};

/// Says how each file was read, and warns where a dense array's zeros change the result.
void log_inputs(const std::vector<Input>& inputs, const io::Log& log) {
  std::set<std::string> logged;
  for (const auto& [path, info, zeros_count] : inputs) {
    if (logged.insert(path).second) {
      for (const std::string& notice : info->notices) {
        log.note(notice);
      }
    }
    if (info->has_stored_zeros && zeros_count) {
      log.warn(path + ": is a Matrix Market array, so its zeros are entries of this product");
    }
  }
}

/// A result has the ids of an operand that is an edge list, or else those of the first.
Input source_of_ids(const Input& a, const Input& b) {
  return b.info->is_edge_list && !a.info->is_edge_list ? b : a;
}

std::vector<std::string> given(std::vector<std::string> paths) {
  std::erase(paths, "");
  return paths;
}

/// The start and the end that the tasks on one matrix share.
struct MatrixJob {
  template <class Task>
  MatrixJob(const comm::Context& context, const Task& task, const io::Observer& observer,
            ParallelEdges parallel = ParallelEdges::sum)
      : log(observer),
        output(context, task.output, {task.path}, log, observer),
        file(read_matrix(context, task.path, task.read, observer, parallel)) {
    log_inputs({{task.path, &file.info}}, log);
    output.take_ids(task.path, file.info);
  }

  [[nodiscard]] MatrixResult finish(const Matrix& matrix) {
    output.write(matrix, Content::matrix);
    return {output.finish(matrix.digest()), matrix, file.info, matrix.sum()};
  }

  io::Log log;
  PendingOutput output;
  MatrixFile file;
};

}  // namespace

ProductResult run_multiply(const comm::Context& context, const ProductTask& task,
                           const io::Observer& observer) {
  validate_options(task);
  check_sharing(task.options.sharing);
  const bool has_mask = !task.mask.empty();
  require_usable(task.options, has_mask, !task.into.empty() || task.options.into);
  const io::Log log(observer);
  PendingOutput output(context, task.output, given({task.a, task.b, task.mask, task.into}), log,
                       observer);
  const Operands operands = read_operands(
      context, {task.a, task.b, task.mask, task.options, parallel_edges_of(task), task.into},
      task.read, observer);
  const bool zeros_count = task.semiring != BuiltIn::plus_times && task.semiring != BuiltIn::or_and;
  const Input a{task.a, &operands.a.info, zeros_count};
  const Input b{task.b, &operands.b.info, zeros_count};
  const Input mask{task.mask, &operands.mask.info, task.options.mask_kind == MaskKind::structural};
  const Input into{task.into, &operands.into.info};
  log_inputs({a, b, mask, into}, log);
  Input ids = task.into.empty() ? source_of_ids(a, b) : into;
  ids = has_mask ? mask : ids;
  output.take_ids(ids.path, *ids.info);

  ProductOptions options = task.options;
  options.progress = observer.progress;
  if (!task.into.empty()) {
    options.into = operands.into.matrix;
  }
  const Product product =
      has_mask ? multiply(operands.a.matrix, operands.b.matrix, operands.mask.matrix, task.semiring,
                          options, task.type)
               : multiply(operands.a.matrix, operands.b.matrix, task.semiring, options, task.type);
  output.write(product.matrix, Content::matrix);
  return {output.finish(product.matrix.digest()),
          product,
          *ids.info,
          product.workload.mask_entries,
          product.matrix.sum(),
          formula_of(options),
          task.semiring,
          has_mask};
}

MatrixResult run_elementwise(const comm::Context& context, const ElementwiseTask& task,
                             const io::Observer& observer) {
  validate_options(task);
  const io::Log log(observer);
  PendingOutput output(context, task.output, {task.a, task.b}, log, observer);
  const auto [a, b] = read_alike(context, task.a, task.b, task.read, observer);
  log_inputs({{task.a, &a.info}, {task.b, &b.info}}, log);
  const Input ids = source_of_ids({task.a, &a.info}, {task.b, &b.info});
  output.take_ids(ids.path, *ids.info);
  const Matrix c =
      task.is_union
          ? ewise_add(a.matrix, b.matrix, task.op.value_or(Operator::plus), task.type)
          : ewise_multiply(a.matrix, b.matrix, task.op.value_or(Operator::times), task.type);
  output.write(c, Content::matrix);
  return {output.finish(c.digest()), c, *ids.info, c.sum()};
}

MatrixResult run_select(const comm::Context& context, const SelectTask& task,
                        const io::Observer& observer) {
  validate_options(task);
  if (task.value.has_value() != (task.keep >= Keep::equal)) {
    throw InputError(task.value
                         ? "--value has no effect unless --keep is a comparison, such as above"
                         : "this --keep needs --value, the number to compare with");
  }
  MatrixJob job(context, task, observer);
  return job.finish(select(job.file.matrix, task.keep, task.value.value_or(0)));
}

ReduceResult run_reduce(const comm::Context& context, const ReduceTask& task,
                        const io::Observer& observer) {
  validate_options(task);
  MatrixJob job(context, task, observer);
  const Matrix& matrix = job.file.matrix;
  const Vector values = task.each == Axis::row ? reduce_rows(matrix, task.reduction)
                                               : reduce_columns(matrix, task.reduction);
  job.output.write_vertices(values, "value");
  const bool is_extreme = task.reduction == Reduction::min || task.reduction == Reduction::max;
  return {job.output.finish(values.row().digest()), values, job.file.info, task.reduction,
          reduce_all(is_extreme ? values.row() : matrix, task.reduction)};
}

MatrixResult run_convert(const comm::Context& context, const ConvertTask& task,
                         const io::Observer& observer) {
  validate_options(task);
  if (task.output.path.empty() && !observer.takes_data) {
    throw InputError("--output is required: it names the new file, such as matrix.h5");
  }
  MatrixJob job(context, task, observer, task.parallel_edges.value_or(ParallelEdges::nonzero));
  if (const FileInfo& info = job.file.info; info.repeated_edges > 0 && !task.parallel_edges) {
    if (info.has_values) {
      throw InputError(fmt::format(
          "{}: {} of its lines repeat an edge, and a matrix has one value for each; give "
          "--parallel-edges sum, min or max",
          task.path, info.repeated_edges));
    }
    job.log.note(
        fmt::format("{}: {} of its lines repeat an edge, which is kept once; "
                    "--parallel-edges sum would count them",
                    task.path, info.repeated_edges));
  }
  job.output.keep_graph_of(job.file.info);
  return job.finish(job.file.matrix);
}

}  // namespace lockstep::sparse
