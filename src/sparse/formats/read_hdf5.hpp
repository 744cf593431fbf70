/// Reads the HDF5 files that `write_hdf5` writes. Each rank reads an equal share of the entries.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lockstep/io/run_file.hpp"
#include "sparse/formats/parse/entry_parser.hpp"

namespace lockstep::sparse {

/// Every rank makes every call, but for `convert`.
class Hdf5Matrix {
 public:
  /// Throws an `InputError` for a file that no sparse command wrote.
  Hdf5Matrix(const comm::Context& context, const std::string& path);

  /// The file counts as an edge list if it was made from one, and otherwise as Matrix Market.
  [[nodiscard]] Header header() const;

  /// Reads this rank's entries, and checks their checksums. Returns their number.
  exec::Index read_share(bool with_values);
  void release_share();
  /// This rank's share of the vertices that may have no edge, by their ids.
  [[nodiscard]] std::vector<exec::Index> other_vertices() const;

  /// Adds some of this rank's entries to a chunk, as a parser would. Threads may call it together.
  void convert(const Header& header, Purpose purpose, exec::Index begin, exec::Index end,
               ParsedChunk& chunk) const;

 private:
  [[nodiscard]] reduce::Block share_of(const std::string& dataset) const;
  [[noreturn]] void refuse_as_damaged(const std::string& cause) const;

  const comm::Context* context_;
  io::RunFileReader file_;
  Content content_ = Content::matrix;
  Shape shape_;  ///< Values on vertices make one column.
  exec::Index first_id_;
  bool is_real_;
  bool is_array_;

  std::vector<std::int64_t> rows_;
  std::vector<std::int64_t> columns_;
  std::vector<std::int64_t> integers_;
  std::vector<double> reals_;
};

}  // namespace lockstep::sparse
