/// What the suite runs on. Environment variables choose it:
///
///   LOCKSTEP_TEST_BACKEND     cpu (the default) or cuda
///   LOCKSTEP_TEST_TRANSPORT   mpi (the default) or nccl
///   LOCKSTEP_TEST_DATA        the folder of other programs' files, for the [data] tests
///   LOCKSTEP_TEST_PROGRAM     the `lockstep` program; set, the suite runs [cli] tests without MPI
///   LOCKSTEP_TEST_LAUNCHER    how those start it, with the rank count to follow
///   LOCKSTEP_TEST_INPUTS      the example inputs, if the checkout has moved
///
/// tests/CMakeLists.txt also gives the [cli] tests the paths of three helpers.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "lockstep/comm/context.hpp"
#include "lockstep/comm/layout.hpp"

namespace lockstep::test {

std::string environment(const char* name, const std::string& otherwise = "");

/// All the ranks that the suite was started on.
const comm::Context& world();
/// The same back end on some of them, or with another thread count.
comm::Context context_on(const comm::Communicator& ranks, int threads = 0);
/// This rank by itself.
comm::Context alone(int threads = 0);

/// Every process grid of all the ranks that leaves each a site.
std::vector<comm::Coords> all_grids(const comm::Coords& size);

/// Makes the suite end as skipped, unless something fails. The test should then return.
void skip(const std::string& reason);

/// A folder that all ranks share, and that goes away with all that it holds.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] std::string operator/(const std::string& name) const { return folder_ / name; }
  /// The root writes the file. Returns its path.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  std::string write(const std::string& name, const std::string& bytes) const;
  [[nodiscard]] std::string write_gzip(const std::string& name, const std::string& bytes) const;
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  std::filesystem::path folder_;
};

std::string read_file(const std::string& path);
/// The rows of a tab-separated file, by its columns' titles. None if the file is missing.
std::vector<std::map<std::string, std::string>> read_table(const std::string& path);
std::string replaced(const std::string& text, const std::string& from, const std::string& to);

}  // namespace lockstep::test
