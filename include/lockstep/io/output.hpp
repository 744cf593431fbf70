/// Output files that appear whole or not at all.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "lockstep/comm/communicator.hpp"
#include "lockstep/io/observer.hpp"

namespace lockstep::io {

/// Throws an `InputError` on all ranks if `path` can't be written, lies where some rank doesn't see
/// it, or exists and may not be replaced. Call it before the work that the file is for.
void check_output(const comm::Communicator& ranks, const std::string& path, bool may_replace);

class Lock;

/// The sole right to write a file. Take it before the work that the file is for, and hold it until
/// the file is written. Every rank makes the call.
class OutputClaim {
 public:
  /// Throws an `InputError` if another job has the file, or if `check_output` does.
  OutputClaim(const comm::Communicator& ranks, const std::string& path, bool may_replace,
              const Log& log);

 private:
  std::shared_ptr<Lock> lock_;  ///< The root holds it for all.
};

/// Throws an `InputError` on all ranks if an output is also an input or another output, or is named
/// as if it were gzipped. Empty names don't count.
void check_apart(const comm::Communicator& ranks, const std::vector<std::string>& inputs,
                 std::vector<std::string> outputs);

/// Whether two names lead to one file, which need not exist yet. An empty name leads to none.
bool is_same_file(const std::string& left, const std::string& right);

/// Whether the root sees such a file, so that all ranks have one answer.
bool exists(const comm::Communicator& ranks, const std::string& path);

/// The name of the generation before `path`.
inline std::string previous_path(const std::string& path) { return path + ".previous"; }

/// What a commit does about the generation before.
enum class Previous : std::uint8_t {
  leave,   ///< Leaves it as it is.
  rotate,  ///< Makes it the file that is being replaced.
  remove   ///< Removes it, since it belongs to another run.
};

}  // namespace lockstep::io
