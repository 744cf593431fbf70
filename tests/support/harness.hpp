/// What the suite runs on. Environment variables choose it:
///
///   LOCKSTEP_TEST_BACKEND     cpu (the default) or cuda
///   LOCKSTEP_TEST_TRANSPORT   mpi (the default) or nccl
///   LOCKSTEP_TEST_DATA        the folder of other programs' files, for the [data] tests
///   LOCKSTEP_TEST_PROGRAM     the `lockstep` program; set, the suite runs [cli] tests without MPI
///   LOCKSTEP_TEST_LAUNCHER    the [cli] tests' MPI launcher, to which the rank count is appended
///   LOCKSTEP_TEST_INPUTS      the example inputs, if the checkout has moved
///
/// tests/CMakeLists.txt also gives the [cli] tests the paths of three helper programs.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "lockstep/comm/context.hpp"
#include "lockstep/comm/layout.hpp"

namespace lockstep::test {

std::string environment(const char* name, const std::string& otherwise = "");

/// Returns the context of all ranks that the suite was started on.
const comm::Context& world();
/// Returns a context with the suite's back end on a subset of the ranks, or with another thread
/// count.
comm::Context context_on(const comm::Communicator& ranks, int threads = 0);
/// Returns a context of this rank alone.
comm::Context alone(int threads = 0);

/// Returns every grid of the suite's ranks that leaves each rank at least one site.
std::vector<comm::Coords> all_grids(const comm::Coords& size);

/// Makes the suite end as skipped, unless something fails. The test should then return.
void skip(const std::string& reason);

/// A temporary folder that all ranks share. The destructor removes the folder and its contents.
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
/// Returns the rows of a tab-separated file, each keyed by the columns' titles. A missing file has
/// no rows.
std::vector<std::map<std::string, std::string>> read_table(const std::string& path);
std::string replaced(const std::string& text, const std::string& from, const std::string& to);

}  // namespace lockstep::test
