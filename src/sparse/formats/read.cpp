/// The public functions that read a matrix, a graph, or the matrices of one operation.
#include <algorithm>
#include <array>
#include <utility>

#include "io/text/strings.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/trace.hpp"
#include "lockstep/sparse/files.hpp"
#include "sparse/formats/file_set.hpp"

namespace lockstep::sparse {
namespace {

void check_read_options(const ReadOptions& options) {
  if (options.first_id.value_or(0) != 0 && options.first_id != 1) {
    throw InputError("--first-id must be 0 or 1");
  }
  const std::vector<std::string>& columns = options.columns;
  if (!columns.empty() && (columns.size() < 2 || columns.size() > 3 || columns[0] == columns[1])) {
    throw InputError("--columns needs two or three different titles, as FROM,TO or FROM,TO,VALUE");
  }
}

FileSet read_one_file(const comm::Context& context, const std::string& path, Purpose purpose,
                      const ReadOptions& options, const io::Observer& observer) {
  check_read_options(options);
  std::vector<Reader> files;
  files.emplace_back(context, path, purpose, options, observer);
  return {context, std::move(files), {{0, {Dimension::rows, Dimension::columns}}}, options};
}

/// One of the matrices of an operation.
struct Wanted {
  std::string path;
  std::array<Dimension, 2> axes;
  Purpose purpose = Purpose::matrix;
};

/// Reads each file once, for the purpose of the first matrix that names it. Only a vector is read
/// again as a mask, which may leave out its zeros.
std::vector<MatrixFile> read_together(const comm::Context& context,
                                      const std::vector<Wanted>& wanted, ParallelEdges parallel,
                                      const ReadOptions& options, const io::Observer& observer) {
  const exec::TraceRange range("sparse.read");
  check_read_options(options);
  std::vector<Role> roles;
  std::vector<Reader> readers;
  for (const Wanted& matrix : wanted) {
    const auto serves = [&](const Reader& reader) {
      return reader.path() == matrix.path &&
             (reader.purpose() == matrix.purpose || !reader.header().is_vector);
    };
    const std::size_t file = std::ranges::find_if(readers, serves) - readers.begin();
    roles.push_back({file, matrix.axes});
    if (file == readers.size()) {
      readers.emplace_back(context, matrix.path, matrix.purpose, options, observer);
    }
  }
  const std::size_t count = readers.size();
  FileSet set(context, std::move(readers), roles, options);
  std::vector<MatrixFile> files;
  files.reserve(count);
  for (std::size_t index = 0; index < count; ++index) {
    files.push_back(set.take_matrix(index, parallel));
  }
  std::vector<MatrixFile> fitted;
  fitted.reserve(roles.size());
  for (const Role& role : roles) {
    fitted.push_back({set.fitted(files[role.file].matrix, role), files[role.file].info});
  }
  return fitted;
}

}  // namespace

std::string FileInfo::id_of(std::uint64_t index) const {
  return names ? names->at(index) : std::to_string(index + first_id);
}

std::optional<std::uint64_t> FileInfo::index_of(const std::string& id) const {
  if (names) {
    const auto found = std::ranges::find(*names, id);
    return found != names->end() ? std::optional<std::uint64_t>(found - names->begin())
                                 : std::nullopt;
  }
  const std::optional<std::uint64_t> number = io::parse_whole(id);
  return number && std::cmp_greater_equal(*number, first_id) ? std::optional(*number - first_id)
                                                             : std::nullopt;
}

MatrixFile read_matrix(const comm::Context& context, const std::string& path,
                       const ReadOptions& options, const io::Observer& observer,
                       ParallelEdges parallel_edges) {
  const exec::TraceRange range("sparse.read");
  FileSet set = read_one_file(context, path, Purpose::matrix, options, observer);
  MatrixFile file = set.take_matrix(0, parallel_edges);
  file.info.other_vertices = set.other_vertices();
  return file;
}

PartitionedFile read_partitioned(const comm::Context& context, const std::string& path,
                                 EdgeKind kind, const ReadOptions& options,
                                 const io::Observer& observer, ParallelEdges parallel_edges) {
  const exec::TraceRange range("sparse.read");
  FileSet set = read_one_file(context, path, kind.weighted ? Purpose::lengths : Purpose::arcs,
                              options, observer);
  set.require_square();
  MatrixFile file = set.take_matrix(0, parallel_edges);
  try {
    const PartitionedGraph graph(file.matrix, kind, set.other_vertices());
    const Index arcs = file.matrix.entry_count() - graph.loops();
    file.info.may_be_directed =
        !kind.directed && graph.edge_count() < arcs && arcs < 2 * graph.edge_count();
    return {graph, file.info};
  } catch (const InputError& error) {
    throw InputError(path + ": " + error.what());
  }
}

GraphFile read_graph(const comm::Context& context, const std::string& path,
                     const ReadOptions& options, const io::Observer& observer) {
  const exec::TraceRange range("sparse.read");
  return read_one_file(context, path, Purpose::graph, options, observer).take_graph();
}

Operands read_operands(const comm::Context& context, const OperandFiles& files,
                       const ReadOptions& options, const io::Observer& observer) {
  constexpr std::array kOfResult{Dimension::rows, Dimension::columns};
  const ProductOptions& product = files.product;
  std::vector<Wanted> wanted{{files.a, {Dimension::inner, Dimension::rows}},
                             {files.b, {Dimension::inner, Dimension::columns}}};
  if (product.plain) {
    std::ranges::reverse(wanted[0].axes);
  }
  if (product.transpose_b) {
    std::ranges::reverse(wanted[1].axes);
  }
  if (!files.into.empty()) {
    wanted.push_back({files.into, kOfResult});
  }
  if (!files.mask.empty()) {
    wanted.push_back({files.mask, kOfResult,
                      product.mask_kind == MaskKind::structural ? Purpose::mask : Purpose::matrix});
  }
  const std::vector<MatrixFile> read =
      read_together(context, wanted, files.parallel_edges, options, observer);
  const MatrixFile none{Matrix::from_entries<bool>(context, {}, {})};
  return {read[0], read[1], files.mask.empty() ? none : read.back(),
          files.into.empty() ? none : read[2]};
}

std::pair<MatrixFile, MatrixFile> read_alike(const comm::Context& context, const std::string& a,
                                             const std::string& b, const ReadOptions& options,
                                             const io::Observer& observer,
                                             ParallelEdges parallel_edges) {
  constexpr std::array kAxes{Dimension::rows, Dimension::columns};
  const std::vector<MatrixFile> read =
      read_together(context, {{a, kAxes}, {b, kAxes}}, parallel_edges, options, observer);
  return {read[0], read[1]};
}

}  // namespace lockstep::sparse
