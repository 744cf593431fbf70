/// Reads and writes matrices and graphs. Every rank makes every call, and handles its own part of
/// the file. The observer is told the progress of any step that takes more than two seconds.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "lockstep/io/observer.hpp"
#include "lockstep/sparse/graph.hpp"
#include "lockstep/sparse/traversal.hpp"

namespace lockstep::sparse {

/// What each line of a table holds: an edge, a vertex with its neighbours, a row of a dense matrix,
/// or an id with a vector's value there.
enum class Layout : std::uint8_t { edges, adjacency, matrix, vector };

/// Whether a file's vertex ids are read as whole numbers or as names.
enum class Ids : std::uint8_t { numbers, names };

/// Settles what a file's content leaves open. A file that can be read in two ways is refused unless
/// an option here chooses one, and so is an option that no file has a use for.
struct ReadOptions {
  /// The id that stands for index 0 in an edge list: 0 or 1.
  std::optional<int> first_id;
  /// The layout of a table whose column titles don't name the ends of its edges.
  std::optional<Layout> layout;
  /// The titles of the columns that hold each edge's source, its target, and optionally its value.
  std::vector<std::string> columns;
  std::optional<Ids> ids;
};

/// The name of each index. Names that are whole numbers come first, by value, and the rest follow
/// in the order of their bytes.
using VertexNames = std::shared_ptr<const std::vector<std::string>>;

/// What the reader found out about a file.
struct FileInfo {
  /// Whether the file has vertex ids and states no shape, unlike Matrix Market. Its matrix is then
  /// the smallest square that holds the ids.
  bool is_edge_list = false;
  /// The file's id for index 0.
  int first_id = 1;
  /// False if the ids may count from 0 or from 1. The indices then agree with no other file's.
  bool is_first_id_known = true;
  /// Null if the ids are numbers.
  VertexNames names;
  /// The number of lines that hold entries.
  std::uint64_t lines = 0;
  /// Messages for the user that say how the file was read.
  std::vector<std::string> notices;
  /// Whether the file is a Matrix Market array with zeros, which a product takes as entries.
  bool has_stored_zeros = false;
  /// For a matrix: whether the file gave values, and how many of a list's edges were repeats.
  bool has_values = false;
  std::uint64_t repeated_edges = 0;
  /// Whether the matrix is one column, so that only its rows have the ids or the names.
  bool is_vector = false;
  /// Whether a list of pairs of whole numbers, which was read as edges, has the form of a vector.
  bool may_be_vector = false;
  /// For a graph that was read as undirected: whether only some edges are listed both ways.
  bool may_be_directed = false;
  /// If the file has ids, `read_matrix` gives here the vertices that it lists apart from its edges.
  std::optional<Vector> other_vertices;

  /// An index's id or name, as the file writes it.
  [[nodiscard]] std::string id_of(std::uint64_t index) const;
  /// The index that an id or a name would have, if any. It may lie outside the matrix.
  [[nodiscard]] std::optional<std::uint64_t> index_of(const std::string& id) const;
};

struct MatrixFile {
  Matrix matrix;
  FileInfo info;
};

struct GraphFile {
  Graph graph;
  FileInfo info;
};

struct PartitionedFile {
  PartitionedGraph graph;
  FileInfo info;
};

/// How the values of an edge that a list has several times are combined, which should match the
/// semiring's addition. Matrix Market's duplicates are parts of one number, and are always summed.
enum class ParallelEdges : std::uint8_t { sum, min, max, nonzero };

/// Reads a Matrix Market file or a table, which may be gzipped, or an HDF5 file that `write` wrote.
/// Values are double, or int64 for an integer or pattern file. Symmetry is expanded. For the files
/// of a product, call `read_operands`, which makes their ids agree.
MatrixFile read_matrix(const comm::Context& context, const std::string& path,
                       const ReadOptions& options = {}, const io::Observer& observer = {},
                       ParallelEdges parallel_edges = ParallelEdges::sum);

/// Reads the same files, and complex ones too, as an undirected simple graph. The zeros of a dense
/// matrix are not edges.
GraphFile read_graph(const comm::Context& context, const std::string& path,
                     const ReadOptions& options = {}, const io::Observer& observer = {});

/// Reads the same files as a graph for traversals. `parallel_edges` combines the values of an edge
/// that a list repeats, if the graph is weighted.
PartitionedFile read_partitioned(const comm::Context& context, const std::string& path,
                                 EdgeKind kind = {}, const ReadOptions& options = {},
                                 const io::Observer& observer = {},
                                 ParallelEdges parallel_edges = ParallelEdges::min);

/// The paths of a product's matrices. Those of the mask and of C may be empty.
struct OperandFiles {
  std::string a;
  std::string b;
  std::string mask;
  /// The transposes tell which dimensions the matrices share, and `mask_kind` whether the mask's
  /// values are needed.
  ProductOptions product;
  ParallelEdges parallel_edges = ParallelEdges::sum;
  std::string into;
};

/// A matrix that has no path is 0 x 0.
struct Operands {
  MatrixFile a;
  MatrixFile b;
  MatrixFile mask;
  MatrixFile into;
};

/// Reads a product's files so that an id or a name has the same index in all of them. An edge list
/// takes the shape that fits the other matrices. A file that is named twice is read once.
Operands read_operands(const comm::Context& context, const OperandFiles& files,
                       const ReadOptions& options = {}, const io::Observer& observer = {});

/// The same for the two matrices of an element-wise operation.
std::pair<MatrixFile, MatrixFile> read_alike(const comm::Context& context, const std::string& a,
                                             const std::string& b, const ReadOptions& options = {},
                                             const io::Observer& observer = {},
                                             ParallelEdges parallel_edges = ParallelEdges::sum);

enum class Format : std::uint8_t { matrix_market, tsv, hdf5, csv };

/// The format that a file name's ending stands for, if any.
std::optional<Format> format_of_name(const std::string& path);

/// What a matrix that is written stands for. `Graph` describes the last three.
enum class Content : std::uint8_t { matrix, edges, edge_values, vertex_values };

struct WriteOptions {
  /// By default, the file name's ending chooses the format.
  std::optional<Format> format;
  Content content = Content::matrix;
  /// The id of index 0 in TSV, CSV and HDF5, usually from a `FileInfo`. Matrix Market always counts
  /// from 1.
  int first_id = 0;
  /// A `truss_profile`, which is written only to HDF5.
  std::vector<std::uint64_t> profile;
  /// Usually from a `FileInfo`. TSV and CSV have the names in place of ids, and the other formats
  /// have both.
  VertexNames names;

  // Only HDF5 keeps the rest, so that it reads back as the file that it was made from would.

  std::string quantity;  ///< What the values are, such as "distance".
  /// Whether a graph's vertices are just its edges' ends and `other_vertices`, as in an edge list.
  bool is_edge_list = false;
  std::optional<Vector> other_vertices;
  bool is_array = false;  ///< Whether zeros are no edges of a graph, as in a dense array.
};

/// Writes a matrix. The file appears whole or not at all, and a text file has the same bytes on any
/// rank count.
void write(const Matrix& matrix, const std::string& path, WriteOptions options = {},
           const io::Observer& observer = {});

}  // namespace lockstep::sparse
