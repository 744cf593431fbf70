/// Checks and locks for output files, which are written by atomic rename and so appear whole or not
/// at all.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "lockstep/comm/communicator.hpp"
#include "lockstep/io/observer.hpp"

namespace lockstep::io {

/// Throws an `InputError` on all ranks if `path` can't be written, lies on a file system that some
/// rank doesn't see, or exists and may not be replaced. Every rank makes the call, before the work
/// whose result the file will hold.
void check_output(const comm::Communicator& ranks, const std::string& path, bool may_replace);

class Lock;

/// An exclusive lock on an output file. Take the claim before the work whose result the file will
/// hold, and keep it until the file is written. Every rank makes the call.
class OutputClaim {
 public:
  /// Throws an `InputError` if another job has claimed the file, or if `check_output` refuses it.
  OutputClaim(const comm::Communicator& ranks, const std::string& path, bool may_replace,
              const Log& log);

 private:
  std::shared_ptr<Lock> lock_;  ///< The root holds the lock for all ranks.
};

/// Throws an `InputError` on all ranks if an output is also an input or another output, or has a
/// name that ends in ".gz". Empty names are ignored. Every rank makes the call.
void check_apart(const comm::Communicator& ranks, const std::vector<std::string>& inputs,
                 std::vector<std::string> outputs);

/// Whether two names lead to one file, which need not exist yet. An empty name leads to none.
bool is_same_file(const std::string& left, const std::string& right);

/// Whether the root sees a file at `path`. Every rank makes the call, and gets the root's answer.
bool exists(const comm::Communicator& ranks, const std::string& path);

/// Returns the name under which the checkpoint before `path` is kept.
inline std::string previous_path(const std::string& path) { return path + ".previous"; }

/// What committing a file does to the previous checkpoint, at `previous_path`.
enum class Previous : std::uint8_t {
  leave,   ///< Leaves the previous checkpoint as it is.
  rotate,  ///< Keeps the file that is being replaced as the previous checkpoint.
  remove   ///< Removes the previous checkpoint, which belongs to another run.
};

}  // namespace lockstep::io
