/// One or several files that are read together, so that an id has the same index in all of them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "sparse/formats/parallel_reader.hpp"

namespace lockstep::sparse {

/// The three dimensions of C<M> = A'B, each of which two of the matrices share.
enum class Dimension : std::uint8_t { inner, rows, columns };

/// One of the matrices to be read: the number of its file, and the dimensions that its rows and
/// columns span.
struct Role {
  std::size_t file;
  std::array<Dimension, 2> axes;
};

/// Every rank makes every call.
class FileSet {
 public:
  /// Parses the files, whose headers have been read.
  FileSet(const comm::Context& context, std::vector<Reader> files, std::vector<Role> roles,
          const ReadOptions& options);

  /// Assembles a file's matrix, which uses up the file's entries.
  MatrixFile take_matrix(std::size_t index, ParallelEdges parallel);
  /// The same for the first file, as a graph.
  GraphFile take_graph();
  /// Throws an `InputError` unless the first file can be a graph's.
  void require_square() const;
  /// The vertices that the first file lists apart from its edges, unless every index is a vertex.
  [[nodiscard]] std::optional<Vector> other_vertices() const;

  /// Gives an edge list's matrix the dimensions that another file states, or else the largest that
  /// any of the edge lists needs.
  [[nodiscard]] Matrix fitted(const Matrix& matrix, const Role& role) const;

 private:
  [[nodiscard]] const comm::Communicator& ranks() const { return context_->ranks(); }

  /// Finds a file's highest ids, and a dense table's shape. Refuses a first line that turns out to
  /// fit as a size line.
  void settle_extent(Reader& file);
  /// Decides whether the edge lists' ids count from 0 or from 1.
  void settle_first_id(const ReadOptions& options);
  /// The size of a dimension, if a file states it.
  [[nodiscard]] std::optional<Index> stated(Dimension dimension) const;
  /// Whether an edge list has an id that fits a stated dimension only if ids count from 1.
  [[nodiscard]] bool reaches_last_index() const;

  /// A file's own shape, which for an edge list is the smallest square that holds its ids.
  [[nodiscard]] Shape shape(std::size_t index) const;
  Coo take_entries(std::size_t index, bool has_values);
  /// Throws an `InputError` if the file's ids don't fit the wanted shape.
  [[nodiscard]] Matrix reshaped(const Matrix& matrix, Shape wanted, std::size_t index) const;
  [[nodiscard]] FileInfo info(std::size_t index) const;

  const comm::Context* context_;
  std::vector<Reader> files_;
  std::vector<Role> roles_;
  std::vector<Shape> max_ids_;  ///< Each file's highest ids.
  VertexNames names_;
  std::optional<int> given_first_id_;
  int first_id_ = 0;  ///< The id of index 0, in the files that have ids.
  bool is_first_id_known_ = true;
};

}  // namespace lockstep::sparse
