/// Matrices and graphs in files. Each rank reads and writes its own part, and makes every call.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lockstep/sparse/graph.hpp"

namespace lockstep::sparse {

struct ReadOptions {
  /// An edge list's id for index 0. By default 1 if it has three fields a line and no id 0, as the
  /// Graph Challenge's files do, and otherwise 0.
  std::optional<int> first_id;
};

/// What a file turned out to be.
struct Source {
  /// False for Matrix Market. An edge list states no shape, and gets the smallest square one.
  bool is_edge_list = false;
  /// The file's id for index 0.
  int first_id = 1;
  /// Entries as listed.
  std::uint64_t listed = 0;
  std::vector<std::string> notices;
};

struct MatrixFile {
  Matrix matrix;
  Source source;
};

struct GraphFile {
  Graph graph;
  Source source;
};

/// Matrix Market or an edge list, gzip or not, recognised by content. Values are double, or int64
/// for an integer or pattern file. Symmetry is expanded, and duplicates are summed in file order.
MatrixFile read_matrix(const comm::Context& context, const std::string& path,
                       const ReadOptions& options = {});

/// The same files, complex ones included, as an undirected simple graph.
GraphFile read_graph(const comm::Context& context, const std::string& path,
                     const ReadOptions& options = {});

enum class Format : std::uint8_t { matrix_market, tsv, hdf5 };

/// The format that a name's ending stands for, if any.
std::optional<Format> format_of_name(const std::string& path);

/// What a matrix holds: see `Graph`.
enum class Content : std::uint8_t { matrix, edges, edge_values, vertex_values };

struct WriteOptions {
  /// By default, what the name's ending stands for.
  std::optional<Format> format;
  Content content = Content::matrix;
  /// The id for index 0 in TSV and HDF5, such as a `Source`'s. Matrix Market always counts from 1.
  int first_id = 0;
  /// A `truss_profile`, which only an HDF5 file has room for.
  std::vector<std::uint64_t> profile;
};

/// The file appears whole or not at all, and a text file has the same bytes on any rank count.
void write(const Matrix& matrix, const std::string& path, WriteOptions options = {});

}  // namespace lockstep::sparse
