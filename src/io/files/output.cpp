/// Checks that an output can be written, and publishes a finished file by an atomic rename.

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
#include "io/files/write_behind.hpp"

namespace lockstep::io {
namespace {

namespace fs = std::filesystem;

fs::path folder_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

std::string reason(int number) { return std::generic_category().message(number); }

void sync(const fs::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int failure = file < 0 || fsync(file) != 0 ? errno : 0;
  close(file);
  if (failure != 0 && failure != EINVAL) {  // Some file systems can't sync a folder.
    throw Error(fmt::format("{}: could not be synced: {}", path.string(), reason(failure)));
  }
}

/// Allocates `bytes` more bytes at the file's end. Returns the error number, or 0.
int preallocate(const std::string& path, std::uint64_t bytes) {
  const int file = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  const bool done =
      file >= 0 && fallocate(file, 0, lseek(file, 0, SEEK_END), static_cast<off_t>(bytes)) == 0;
  const int failure = done ? 0 : errno;
  close(file);
  return failure;
}

/// Removes a temporary file, and the two files for each rank that Open MPI keeps beside an open
/// file.
void remove_temporary(const std::string& path) {
  unlink(path.c_str());
  for (const char* kind : {".data.", ".metadata."}) {
    int rank = 0;
    while (unlink((path + kind + std::to_string(rank)).c_str()) == 0) {
      ++rank;
    }
  }
}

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

/// Keeps `path` as the previous checkpoint. With a hard link, `path` itself never goes missing.
void rotate(const std::string& path) {
  fs::remove(previous_path(path));
  std::error_code no_hard_links;
  fs::create_hard_link(path, previous_path(path), no_hard_links);
  if (no_hard_links && fs::exists(path)) {
    fs::rename(path, previous_path(path));
  }
}

}  // namespace

void refuse_output(const std::string& path, int error_number) {
  throw InputError(fmt::format("{}: cannot be written in folder {}: {}", path,
                               folder_of(path).string(), reason(error_number)));
}

void check_output(const comm::Communicator& ranks, const std::string& path, bool may_replace) {
  const std::string target = link_target(ranks, path);
  // The trial avoids the output's own temporary name, which a running job may be writing.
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

std::string link_target(const comm::Communicator& ranks, const std::string& path) {
  constexpr int kMaxLinks = 40;
  return ranks.ask_root([&] {
    fs::path target = path;
    std::error_code unreadable;
    for (int i = 0; i < kMaxLinks && fs::is_symlink(target, unreadable); ++i) {
      target = target.parent_path() / fs::read_symlink(target);
    }
    return target.string();
  });
}

PendingFile::PendingFile(comm::Communicator ranks, const std::string& path)
    : ranks_(std::move(ranks)), path_(link_target(ranks_, path)) {
  // A killed job may have left a temporary file behind.
  ranks_.on_root([&] { remove_temporary(temporary_path()); });
}

PendingFile::~PendingFile() {
  if (ranks_.is_root()) {
    remove_temporary(temporary_path());
  }
}

bool PendingFile::reserve(std::uint64_t bytes) {
  constexpr std::uint64_t kLargeBytes = 64 << 20;
  int failure = 0;
  ranks_.on_root([&] {
    std::error_code unknown;
    const fs::space_info space = fs::space(folder_of(path_), unknown);
    const bool full = !unknown && space.capacity > 0 && space.available < bytes;
    failure = full ? ENOSPC : preallocate(temporary_path(), bytes);
    if (failure == ENOSPC || failure == EDQUOT || failure == EFBIG) {
      throw Error(
          fmt::format("{}: no space left for {} more bytes: {}", path_, bytes, reason(failure)));
    }
    if (bytes >= kLargeBytes && !write_behind_.joinable()) {
      write_behind_ = write_behind(temporary_path());
    }
  });
  return !ranks_.any(failure != 0);
}

void PendingFile::commit(Previous previous) {
  write_behind_ = {};
  ranks_.barrier();
  ranks_.on_root([&] {
    sync(temporary_path());
    if (previous == Previous::rotate) {
      rotate(path_);
    } else if (previous == Previous::remove) {
      fs::remove(previous_path(path_));
    }
    fs::rename(temporary_path(), path_);
    sync(folder_of(path_));
  });
}

}  // namespace lockstep::io
