/// Checks that an output can be written, and that every rank sees it.

#include "lockstep/io/output.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <thread>

#include "exec/device/machine.hpp"
#include "io/files/output_error.hpp"
#include "io/files/pending_file.hpp"

namespace lockstep::io {
namespace {

namespace fs = std::filesystem;

/// Writes a trial file of one block, since a full disk may still accept an empty file. Returns the
/// error number, or 0.
int write_trial(const std::string& path) {
  const std::string block(4096, '\0');
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0) {
    return errno;
  }
  const int failure = write(file, block.data(), block.size()) < 0 ? errno : 0;
  // A network file system may report a failed write only on closing.
  return close(file) != 0 && failure == 0 ? errno : failure;
}

/// Waits for another node's new file to appear. A network file system shows the file once the
/// folder is opened again.
bool becomes_visible(const fs::path& path) {
  constexpr int kTries = 20;
  std::error_code unreadable;
  for (int i = 0; i < kTries && !fs::exists(path, unreadable); ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    const fs::directory_iterator refreshed(folder_of(path), unreadable);
  }
  return fs::exists(path, unreadable);
}

}  // namespace

void refuse_output(const std::string& path, int error_number) {
  throw InputError(fmt::format("{}: cannot be written in folder {}: {}", path,
                               folder_of(path).string(),
                               std::generic_category().message(error_number)));
}

void check_output(const comm::Communicator& ranks, const std::string& path, bool may_replace) {
  const std::string target = link_target(ranks, path);
  // Under the output's own name, the trial would remove a running job's temporary file.
  const PendingFile trial(ranks, target + ".trial");
  ranks.on_root([&] {
    std::error_code unreadable;
    const fs::file_status status = fs::status(path, unreadable);
    if (path.empty() || (fs::exists(status) && !fs::is_regular_file(status))) {
      throw InputError(fmt::format("{}: the output must be a regular file", path));
    }
    if (fs::exists(status) && !may_replace) {
      throw InputError(fmt::format("{}: already exists; give --overwrite to replace it", path));
    }
    if (const int failure = write_trial(trial.temporary_path()); failure != 0) {
      refuse_output(target, failure);
    }
  });
  ranks.together([&] {
    if (!becomes_visible(trial.temporary_path())) {
      throw InputError(fmt::format(
          "{}: rank {} on {} doesn't see what rank 0 writes in folder {}; use a file system that "
          "all ranks share",
          path, ranks.rank(), exec::host_name(), folder_of(target).string()));
    }
  });
}

bool exists(const comm::Communicator& ranks, const std::string& path) {
  std::error_code unreadable;
  return ranks.any(ranks.is_root() && fs::exists(path, unreadable));
}

}  // namespace lockstep::io
