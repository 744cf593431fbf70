/// Reads the HDF5 files that `write_hdf5` writes. Each rank reads an equal share of the entries,
/// and its device checks them, so the host only copies.
#pragma once

#include <string>
#include <vector>

#include "lockstep/io/run_file.hpp"
#include "sparse/formats/header.hpp"
#include "sparse/formats/local_part.hpp"

namespace lockstep::sparse {

/// Every rank makes every call.
class Hdf5Matrix {
 public:
  /// Throws an `InputError` for a file that no sparse command wrote.
  Hdf5Matrix(const comm::Context& context, const std::string& path);

  /// The file counts as an edge list if it was made from one, and otherwise as Matrix Market.
  [[nodiscard]] Header header() const;

  /// This rank's share of the entries, with the ids that a parser would give them.
  [[nodiscard]] LocalPart read_share(const Header& header, Purpose purpose,
                                     const io::Observer& observer) const;

 private:
  /// A dataset on its way to the device.
  struct Dataset {
    std::string name;
    Array words;          ///< This rank's share.
    Index dimension = 0;  ///< For indices, the number of rows or columns.
    Index highest = 0;    ///< The highest index so far.
    Word checksum = 0;
  };

  /// Fills the datasets a piece at a time, and checks them. Indices count from `first`.
  void read_datasets(std::vector<Dataset>& datasets, Index first,
                     const io::Observer& observer) const;
  void read_piece(Dataset& dataset, const reduce::Block& piece, Index offset, Index first,
                  std::vector<std::byte>& buffer) const;
  /// This rank's share of the vertices that may have no edge, by their ids.
  [[nodiscard]] std::vector<Index> other_vertices() const;
  [[nodiscard]] reduce::Block share_of(const std::string& dataset) const;
  [[noreturn]] void refuse_as_damaged(const std::string& cause) const;

  const comm::Context* context_;
  io::RunFileReader file_;
  Content content_ = Content::matrix;
  Shape shape_;  ///< Values on vertices make one column.
  Index first_id_;
  bool is_real_;
  bool is_array_;
};

}  // namespace lockstep::sparse
