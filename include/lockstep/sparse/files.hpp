/// Reads and writes matrices and graphs. Every rank makes every call, and handles its own part of
/// the file. The observer is told the progress of any step that takes more than two seconds.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lockstep/io/observer.hpp"
#include "lockstep/sparse/graph.hpp"

namespace lockstep::sparse {

/// What each line of a table holds: an edge, a vertex with its neighbours, or a row of a dense
/// matrix.
enum class Layout : std::uint8_t { edges, adjacency, matrix };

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
};

struct MatrixFile {
  Matrix matrix;
  FileInfo info;
};

struct GraphFile {
  Graph graph;
  FileInfo info;
};

/// Reads a Matrix Market file or a table, which may be gzipped. Values are double, or int64 for an
/// integer or pattern file. Symmetry is expanded, and duplicates are summed in file order. For the
/// files of a product, call `read_operands`, which makes their ids agree.
MatrixFile read_matrix(const comm::Context& context, const std::string& path,
                       const ReadOptions& options = {}, const io::Observer& observer = {});

/// Reads the same files, and complex ones too, as an undirected simple graph. The zeros of a dense
/// matrix are not edges.
GraphFile read_graph(const comm::Context& context, const std::string& path,
                     const ReadOptions& options = {}, const io::Observer& observer = {});

/// How the values of an edge that a list has several times are combined, which should match the
/// semiring's addition. Matrix Market's duplicates are parts of one number, and are always summed.
enum class ParallelEdges : std::uint8_t { sum, min, max, nonzero };

/// The paths of a masked product's three matrices.
struct OperandFiles {
  std::string a;
  std::string b;
  std::string mask;
  /// `plain` tells which dimensions the three matrices share, and `mask_kind` whether the mask's
  /// values are needed.
  ProductOptions product;
  ParallelEdges parallel_edges = ParallelEdges::sum;
};

struct Operands {
  MatrixFile a;
  MatrixFile b;
  MatrixFile mask;
};

/// Reads a product's files so that an id or a name has the same index in all three. An edge list
/// takes the shape that fits the other matrices. A file that is named twice is read once.
Operands read_operands(const comm::Context& context, const OperandFiles& files,
                       const ReadOptions& options = {}, const io::Observer& observer = {});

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
};

/// Writes a matrix. The file appears whole or not at all, and a text file has the same bytes on any
/// rank count.
void write(const Matrix& matrix, const std::string& path, WriteOptions options = {},
           const io::Observer& observer = {});

}  // namespace lockstep::sparse
