/// Matrices and graphs in files. Each rank reads and writes its own part, and makes every call.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lockstep/sparse/graph.hpp"

namespace lockstep::sparse {

/// What the lines of a table are: edges, a vertex with its neighbours, or a dense matrix's rows.
enum class Layout : std::uint8_t { edges, adjacency, matrix };

enum class Ids : std::uint8_t { numbers, names };

/// A file is read by its content, and refused if that leaves one of these open where it matters.
/// An option that no file has a use for is refused too.
struct ReadOptions {
  /// An edge list's id for index 0, which is 0 or 1.
  std::optional<int> first_id;
  /// Of a table whose titles don't name the ends of its edges.
  std::optional<Layout> layout;
  /// The titles of the columns from which and to which edges go, and perhaps that of the values.
  std::vector<std::string> columns;
  std::optional<Ids> ids;
};

/// The name for each index. Whole numbers come first, by value, and then the rest by their bytes.
using VertexNames = std::shared_ptr<const std::vector<std::string>>;

/// What a file turned out to be.
struct Source {
  /// Whether it has ids and states no shape, unlike Matrix Market. It gets the smallest square one.
  bool is_edge_list = false;
  /// The file's id for index 0.
  int first_id = 1;
  /// False if its ids may count from 0 or from 1. Indices then agree with no other file's.
  bool is_first_id_known = true;
  /// Null if its ids are numbers.
  VertexNames names;
  /// Lines of entries.
  std::uint64_t listed = 0;
  /// How it was read.
  std::vector<std::string> notices;
  /// Whether it is a Matrix Market array with zeros, which a product takes as entries.
  bool has_stored_zeros = false;
};

struct MatrixFile {
  Matrix matrix;
  Source source;
};

struct GraphFile {
  Graph graph;
  Source source;
};

/// Matrix Market or a table, gzip or not. Values are double, or int64 for an integer or pattern
/// file. Symmetry is expanded, and duplicates are summed in file order. For the files of a product,
/// call `read_operands`, which makes their ids agree.
MatrixFile read_matrix(const comm::Context& context, const std::string& path,
                       const ReadOptions& options = {});

/// The same files, complex ones included, as an undirected simple graph. A dense matrix's zeros are
/// no edges.
GraphFile read_graph(const comm::Context& context, const std::string& path,
                     const ReadOptions& options = {});

/// Which value an edge gets that a list has several times: that of a semiring's addition. Matrix
/// Market's duplicates are parts of one number, and are always summed.
enum class ParallelEdges : std::uint8_t { sum, least, greatest, nonzero };

struct OperandFiles {
  std::string a;
  std::string b;
  std::string mask;
  /// Its `plain` tells which dimensions the three share, and its `mask_kind` whether the mask's
  /// values are needed.
  ProductOptions product;
  ParallelEdges parallel_edges = ParallelEdges::sum;
};

struct Operands {
  MatrixFile a;
  MatrixFile b;
  MatrixFile mask;
};

/// An id or a name has the same index in all three, and an edge list takes the shape that fits the
/// others. A file that is named twice is read once.
Operands read_operands(const comm::Context& context, const OperandFiles& files,
                       const ReadOptions& options = {});

enum class Format : std::uint8_t { matrix_market, tsv, hdf5, csv };

/// The format that a name's ending stands for, if any.
std::optional<Format> format_of_name(const std::string& path);

/// What a matrix holds: see `Graph`.
enum class Content : std::uint8_t { matrix, edges, edge_values, vertex_values };

struct WriteOptions {
  /// By default, what the name's ending stands for.
  std::optional<Format> format;
  Content content = Content::matrix;
  /// The id for index 0 in TSV, CSV and HDF5, such as a `Source`'s. Matrix Market always counts
  /// from 1.
  int first_id = 0;
  /// A `truss_profile`, which only an HDF5 file has room for.
  std::vector<std::uint64_t> profile;
  /// A `Source`'s. TSV and CSV have them in place of ids, and the other formats beside them.
  VertexNames names;
};

/// The file appears whole or not at all, and a text file has the same bytes on any rank count.
void write(const Matrix& matrix, const std::string& path, WriteOptions options = {});

}  // namespace lockstep::sparse
