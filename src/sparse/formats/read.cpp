/// The public functions that read a matrix, a graph, or the three matrices of a product.
#include <algorithm>
#include <array>
#include <utility>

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

}  // namespace

MatrixFile read_matrix(const comm::Context& context, const std::string& path,
                       const ReadOptions& options, const io::Observer& observer) {
  const exec::TraceRange range("sparse.read");
  return read_one_file(context, path, Purpose::matrix, options, observer)
      .take_matrix(0, ParallelEdges::sum);
}

GraphFile read_graph(const comm::Context& context, const std::string& path,
                     const ReadOptions& options, const io::Observer& observer) {
  const exec::TraceRange range("sparse.read");
  return read_one_file(context, path, Purpose::graph, options, observer).take_graph();
}

Operands read_operands(const comm::Context& context, const OperandFiles& files,
                       const ReadOptions& options, const io::Observer& observer) {
  const exec::TraceRange range("sparse.read");
  check_read_options(options);
  std::vector<Role> roles{{0, {Dimension::inner, Dimension::rows}},
                          {0, {Dimension::inner, Dimension::columns}},
                          {0, {Dimension::rows, Dimension::columns}}};
  if (files.product.plain) {
    std::swap(roles[0].axes[0], roles[0].axes[1]);
  }
  const std::array paths{files.a, files.b, files.mask};
  std::vector<Reader> readers;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    roles[i].file = std::ranges::find(readers, paths.at(i), &Reader::path) - readers.begin();
    if (roles[i].file == readers.size()) {
      const bool is_structure = i == 2 && files.product.mask_kind == MaskKind::structural;
      readers.emplace_back(context, paths.at(i), is_structure ? Purpose::mask : Purpose::matrix,
                           options, observer);
    }
  }
  const std::size_t count = readers.size();
  FileSet set(context, std::move(readers), roles, options);
  std::vector<MatrixFile> read;
  read.reserve(count);
  for (std::size_t index = 0; index < count; ++index) {
    read.push_back(set.take_matrix(index, files.parallel_edges));
  }
  const auto fitted = [&](const Role& role) {
    return MatrixFile{set.fitted(read[role.file].matrix, role), read[role.file].info};
  };
  return {fitted(roles[0]), fitted(roles[1]), fitted(roles[2])};
}

}  // namespace lockstep::sparse
