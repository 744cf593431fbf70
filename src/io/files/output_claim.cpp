/// Keeps a job's outputs apart from its inputs, from each other, and from other jobs' outputs.
#include <algorithm>
#include <filesystem>

#include "io/files/lock.hpp"
#include "io/files/pending_file.hpp"
#include "lockstep/error.hpp"
#include "lockstep/io/output.hpp"

namespace lockstep::io {

OutputClaim::OutputClaim(const comm::Communicator& ranks, const std::string& path, bool may_replace,
                         const Log& log) {
  const std::string target = link_target(ranks, path);
  ranks.on_root([&] {
    // A device, a pipe or a folder is left to `check_output`, which has a clearer message.
    std::error_code unreadable;
    const std::filesystem::file_status status = std::filesystem::status(path, unreadable);
    if (!path.empty() && (!exists(status) || is_regular_file(status))) {
      lock_ = std::make_shared<Lock>(target);
    }
  });
  check_output(ranks, path, may_replace);
  // The last rank tests whether other nodes see the lock: if any rank is on another node, the last
  // rank is.
  const bool tests_lock = !ranks.is_root() && ranks.rank() == ranks.size() - 1;
  if (ranks.any(lock_ && !lock_->is_held())) {
    log.warn(path + ": its file system has no locks, so nothing keeps a second job off it");
  } else if (ranks.any(tests_lock && Lock::seems_free(target))) {
    log.warn(path +
             ": its file system keeps locks to one node, so nothing keeps a job on another off it");
  }
}

bool is_same_file(const std::string& left, const std::string& right) {
  namespace fs = std::filesystem;
  std::error_code unreadable;
  const auto resolved = [&](const std::string& path) {
    return fs::weakly_canonical(fs::absolute(path, unreadable), unreadable);
  };
  return !left.empty() && (fs::equivalent(left, right, unreadable) ||
                           (resolved(left) == resolved(right) && !unreadable));
}

void check_apart(const comm::Communicator& ranks, const std::vector<std::string>& inputs,
                 std::vector<std::string> outputs) {
  std::erase(outputs, "");
  ranks.on_root([&] {
    for (const std::string& output : outputs) {
      const auto is_it = [&](const std::string& path) { return is_same_file(path, output); };
      if (std::ranges::any_of(inputs, is_it)) {
        throw InputError(output + ": is an input too; write to another file");
      }
      if (std::ranges::count_if(outputs, is_it) > 1) {
        throw InputError(output + ": is named for two outputs");
      }
      if (output.ends_with(".gz")) {
        throw InputError(output + ": the output is not gzipped, so its name can't end in .gz");
      }
    }
  });
}

}  // namespace lockstep::io
