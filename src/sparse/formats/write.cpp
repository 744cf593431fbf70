/// Checks what is to be written, and chooses the writer.
#include <algorithm>
#include <utility>

#include "io/text/strings.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/trace.hpp"
#include "sparse/formats/writers.hpp"
#include "sparse/graph/algorithms.hpp"
#include "sparse/matrix/compress.hpp"

namespace lockstep::sparse {
namespace {

/// Whether the matrix has the form that the content requires.
bool can_hold(const Matrix& matrix, Content content) {
  if (content == Content::matrix || content == Content::vertex_values) {
    return content == Content::matrix || matrix.shape().rows == 1;
  }
  return matrix.shape().rows == matrix.shape().columns &&
         strictly_lower(matrix).entry_count() == matrix.entry_count();
}

}  // namespace

std::vector<IndexList> index_lists(const Coo& entries, const WriteOptions& options) {
  const bool is_matrix_market = options.format == Format::matrix_market;
  if (options.content == Content::vertex_values) {
    if (is_matrix_market) {
      return {{"row", entries.columns}, {"column", entries.rows}};
    }
    return {{"vertex", entries.columns}};
  }
  if (options.content == Content::matrix || is_matrix_market) {
    return {{"row", entries.rows}, {"column", entries.columns}};
  }
  return {{"u", entries.columns}, {"v", entries.rows}};
}

std::optional<Format> format_of_name(const std::string& path) {
  const std::string name = io::lower_case(path);
  for (const auto& [ending, format] : {std::pair{".mtx", Format::matrix_market},
                                       {".mm", Format::matrix_market},
                                       {".mmio", Format::matrix_market},
                                       {".tsv", Format::tsv},
                                       {".txt", Format::tsv},
                                       {".csv", Format::csv},
                                       {".h5", Format::hdf5},
                                       {".hdf5", Format::hdf5}}) {
    if (name.ends_with(ending)) {
      return format;
    }
  }
  return std::nullopt;
}

void write(const Matrix& matrix, const std::string& path, WriteOptions options,
           const io::Observer& observer) {
  const exec::TraceRange range("sparse.write");
  options.format = options.format ? options.format : format_of_name(path);
  if (!options.format) {
    throw InputError(path +
                     ": the name doesn't tell the format; end it in .mtx, .tsv, .csv or .h5");
  }
  if (!can_hold(matrix, options.content)) {
    throw InputError(path +
                     ": edges must be a square matrix's lower triangle, and vertex values one row");
  }
  if (options.names) {
    const Shape shape = matrix.shape();
    if (options.names->size() < std::max(shape.rows, shape.columns) ||
        std::ranges::count(*options.names, "") > 0) {
      throw InputError(path + ": each row and column needs a name that isn't empty");
    }
    options.first_id = 0;
  }
  // A rank holds all its text before it writes, or two copies of one HDF5 dataset.
  const double entry_bytes = options.format == Format::hdf5 ? 2 * sizeof(Word) : 5 * sizeof(Word);
  matrix.context().require_memory(
      {.host = entry_bytes * static_cast<double>(matrix.data().local.size())},
      path + ", with " + std::to_string(matrix.entry_count()) + " entries,");
  const Coo entries = local_entries(matrix);
  if (options.format == Format::hdf5) {
    write_hdf5(matrix, entries, path, options, observer);
  } else {
    write_text(matrix, entries, path, options, observer);
  }
}

}  // namespace lockstep::sparse
