/// Names, preallocates and removes a temporary file, and publishes it by an atomic rename.

#include "io/files/pending_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <random>

#include "io/files/output_error.hpp"
#include "io/files/write_behind.hpp"
#include "lockstep/error.hpp"

namespace lockstep::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kTemporaryPrefix = "lockstep-";
constexpr std::string_view kTemporarySuffix = ".partial";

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

std::string new_temporary_name() {
  std::random_device entropy;
  return fmt::format("{}{:08x}{:08x}{}", kTemporaryPrefix, entropy(), entropy(), kTemporarySuffix);
}

/// Returns the name of the symbolic link that leads to the temporary file for `path`.
fs::path temporary_link(const std::string& path) { return path + std::string(kTemporarySuffix); }

/// Removes a temporary file, and the two files that Open MPI keeps beside an open file in a process
/// without a launcher.
void remove_temporary(const std::string& path) {
  for (const char* ending : {"", ".data.0", ".metadata.0"}) {
    unlink((path + ending).c_str());
  }
}

/// Removes what a job left behind if it was killed while writing `path`. A link is followed only to
/// a name that `new_temporary_name` could have given.
void remove_leftover(const std::string& path) {
  std::error_code no_link;
  const fs::path target = fs::read_symlink(temporary_link(path), no_link);
  if (!target.has_parent_path() && target.string().starts_with(kTemporaryPrefix) &&
      target.extension() == kTemporarySuffix) {
    remove_temporary(folder_of(path) / target);
  }
  unlink(temporary_link(path).c_str());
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

fs::path folder_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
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
  temporary_ = ranks_.ask_root([&] {
    remove_leftover(path_);
    const std::string name = new_temporary_name();
    // The link serves only the cleaning up, so a file system without links can still be written.
    std::error_code failure;
    fs::create_symlink(name, temporary_link(path_), failure);
    if (failure == std::errc::filename_too_long) {
      refuse_output(path, failure.value());
    }
    return (folder_of(path_) / name).string();
  });
}

PendingFile::~PendingFile() {
  if (ranks_.is_root() && !temporary_.empty()) {
    remove_temporary(temporary_);
    unlink(temporary_link(path_).c_str());
  }
}

void PendingFile::reserve(std::uint64_t bytes) {
  constexpr std::uint64_t kLargeBytes = 64 << 20;
  ranks_.on_root([&] {
    std::error_code unknown;
    const fs::space_info space = fs::space(folder_of(path_), unknown);
    const bool full = !unknown && space.capacity > 0 && space.available < bytes;
    const int failure = full ? ENOSPC : preallocate(temporary_, bytes);
    if (failure == ENOSPC || failure == EDQUOT || failure == EFBIG) {
      throw Error(
          fmt::format("{}: no space left for {} more bytes: {}", path_, bytes, reason(failure)));
    }
    if (bytes >= kLargeBytes && !write_behind_.joinable()) {
      write_behind_ = write_behind(temporary_);
    }
  });
}

void PendingFile::commit(Previous previous) {
  write_behind_ = {};
  ranks_.barrier();
  ranks_.on_root([&] {
    sync(temporary_);
    if (previous == Previous::rotate) {
      rotate(path_);
    } else if (previous == Previous::remove) {
      fs::remove(previous_path(path_));
    }
    fs::rename(temporary_, path_);
    unlink(temporary_link(path_).c_str());
    sync(folder_of(path_));
  });
  temporary_.clear();
}

}  // namespace lockstep::io
