/// A task's output file, from the checks before the work to the writing after it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lockstep/io/output.hpp"
#include "lockstep/sparse/tasks.hpp"

namespace lockstep::sparse {

/// Every rank makes every call.
class PendingOutput {
 public:
  /// Checks that the output is none of the inputs and has a known format, and locks it.
  PendingOutput(const comm::Context& context, Output output, const std::vector<std::string>& inputs,
                const io::Log& log, io::Observer observer);

  /// Claims the first of STEM.ENDING, STEM-2.ENDING and so on that no file has and no job has
  /// claimed. The ending is that of the output's format, by default Matrix Market.
  static PendingOutput with_free_name(const comm::Context& context, const std::string& stem,
                                      const Output& output, const io::Log& log,
                                      const io::Observer& observer);

  [[nodiscard]] bool is_wanted() const { return claim_.has_value(); }

  /// Gives the output the ids or names of the input file at `path`.
  void take_ids(const std::string& path, const FileInfo& info);

  /// These two do nothing if no output is wanted.
  void write(const Matrix& values, Content content, std::vector<std::uint64_t> profile = {});
  void write_vertices(const Vector& values, const std::string& quantity);

  /// Makes an HDF5 output the same graph as a matrix's file.
  void keep_graph_of(const FileInfo& info) {
    options_.other_vertices = info.other_vertices;
    options_.is_array = info.has_stored_zeros;
  }

  [[nodiscard]] TaskResult finish(reduce::Digest digest) const {
    return {output_.path, digest, log_.warnings()};
  }

 private:
  Output output_;
  io::Log log_;
  io::Observer observer_;
  std::optional<io::OutputClaim> claim_;
  WriteOptions options_;
};

}  // namespace lockstep::sparse
