/// The tasks on matrices: each checks its options, claims its output, reads its files, computes,
/// and writes.
#include <fmt/format.h>

#include <algorithm>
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

/// A minimum or a maximum takes parallel edges one by one, and any other operation their sum.
template <class Operation>
ParallelEdges parallel_edges_for(Operation operation) {
  if (operation == Operation::min) {
    return ParallelEdges::min;
  }
  return operation == Operation::max ? ParallelEdges::max : ParallelEdges::sum;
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
      if (info->repeated_edges > 0) {
        log.note(fmt::format("{}: {} of its lines repeat an edge, which becomes one entry", path,
                             info->repeated_edges));
      }
    }
    if (info->has_stored_zeros && zeros_count) {
      log.warn(path + ": is a Matrix Market array, so its zeros are entries of this product");
    }
  }
}

void refuse_possible_vectors(const std::vector<Input>& inputs) {
  for (const Input& input : inputs) {
    if (input.info->may_be_vector) {
      throw InputError(input.path +
                       ": its lines may be edges, or a vector's ids and values; give --layout "
                       "edges or --layout vector, or title its columns source,target or "
                       "vertex,value");
    }
  }
}

/// Writes a result. If an operand was a vector, so is a result of one row or one column. Returns
/// the `FileInfo` that has the result's ids: that of `ids`, or an empty one for a single number.
FileInfo write_result(PendingOutput& output, const Matrix& result, const Input& ids,
                      bool is_from_vector) {
  const auto [rows, columns] = result.shape();
  if (is_from_vector && rows == 1 && columns == 1) {
    output.take_ids(ids.path, {});
    output.write(result, Content::matrix);
    return {};
  }
  if (is_from_vector && std::min(rows, columns) == 1 && output.is_wanted()) {
    output.write_vertices(Vector(result), "value");
  } else {
    output.write(result, Content::matrix);
  }
  return *ids.info;
}

/// Whether there is such a file, and it is more than a bare column of values.
bool has_ids(const Input& input) {
  const FileInfo& info = *input.info;
  return !input.path.empty() && (!info.is_vector || info.is_edge_list || info.names);
}

/// A result has the ids of an operand that is an edge list, or else of the first that has any.
Input source_of_ids(const Input& a, const Input& b) {
  return has_ids(a) && (a.info->is_edge_list || !b.info->is_edge_list) ? a : b;
}

std::vector<std::string> given(std::vector<std::string> paths) {
  std::erase(paths, "");
  return paths;
}

/// The start and the end that the tasks on one matrix share.
struct MatrixJob {
  template <class Task>
  MatrixJob(const comm::Context& context, const Task& task, const io::Observer& observer,
            ParallelEdges parallel)
      : path(task.path),
        log(observer),
        output(context, task.output, {task.path}, log, observer),
        file(read_matrix(context, task.path, task.read, observer, parallel)) {
    refuse_possible_vectors({{path, &file.info}});
    log_inputs({{path, &file.info}}, log);
    output.take_ids(path, file.info);
  }

  /// Repeated edges that have values need a rule for combining them.
  void require_parallel_edges_option(const std::optional<ParallelEdges>& rule) const {
    if (file.info.repeated_edges > 0 && file.info.has_values && !rule) {
      throw InputError(fmt::format(
          "{}: {} of its lines repeat an edge, and a matrix has one value for each; give "
          "--parallel-edges sum, min or max",
          path, file.info.repeated_edges));
    }
  }

  [[nodiscard]] MatrixResult finish(const Matrix& matrix) {
    const FileInfo info = write_result(output, matrix, {path, &file.info}, file.info.is_vector);
    return {output.finish(matrix.digest()), matrix, info, matrix.sum()};
  }

  std::string path;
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
  // Under a mask, a pair of whole numbers is an edge, as it is for the graph commands.
  if (!has_mask || task.options.complement) {
    refuse_possible_vectors({a, b, mask, into});
  }
  log_inputs({a, b, mask, into}, log);
  Input ids = has_ids(into) ? into : source_of_ids(a, b);
  ids = has_ids(mask) ? mask : ids;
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
  const FileInfo info =
      write_result(output, product.matrix, ids, a.info->is_vector || b.info->is_vector);
  return {output.finish(product.matrix.digest()),
          product,
          info,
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
  const Operator op = task.op.value_or(task.is_union ? Operator::plus : Operator::times);
  const auto [a, b] =
      read_alike(context, task.a, task.b, task.read, observer, parallel_edges_for(op));
  refuse_possible_vectors({{task.a, &a.info}, {task.b, &b.info}});
  log_inputs({{task.a, &a.info}, {task.b, &b.info}}, log);
  const Input ids = source_of_ids({task.a, &a.info}, {task.b, &b.info});
  output.take_ids(ids.path, *ids.info);
  const Matrix c = task.is_union ? ewise_add(a.matrix, b.matrix, op, task.type)
                                 : ewise_multiply(a.matrix, b.matrix, op, task.type);
  const FileInfo info = write_result(output, c, ids, a.info.is_vector || b.info.is_vector);
  return {output.finish(c.digest()), c, info, c.sum()};
}

MatrixResult run_select(const comm::Context& context, const SelectTask& task,
                        const io::Observer& observer) {
  validate_options(task);
  if (task.value.has_value() != (task.keep >= Keep::equal)) {
    throw InputError(task.value
                         ? "--value has no effect unless --keep is a comparison, such as above"
                         : "this --keep needs --value, the number to compare with");
  }
  MatrixJob job(context, task, observer, task.parallel_edges.value_or(ParallelEdges::nonzero));
  job.require_parallel_edges_option(task.parallel_edges);
  return job.finish(select(job.file.matrix, task.keep, task.value.value_or(0)));
}

ReduceResult run_reduce(const comm::Context& context, const ReduceTask& task,
                        const io::Observer& observer) {
  validate_options(task);
  MatrixJob job(context, task, observer, parallel_edges_for(task.reduction));
  if (job.file.info.is_vector && task.each == Axis::column) {
    job.file.info = {};  // A vector's one column has no id.
    job.output.take_ids(task.path, job.file.info);
  }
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
  job.require_parallel_edges_option(task.parallel_edges);
  job.output.keep_graph_of(job.file.info);
  return job.finish(job.file.matrix);
}

}  // namespace lockstep::sparse
