#include "lockstep/io/output.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "lockstep/error.hpp"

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

/// With a hard link, the final name never goes missing.
void rotate(const std::string& path) {
  fs::remove(previous_path(path));
  std::error_code no_hard_links;
  fs::create_hard_link(path, previous_path(path), no_hard_links);
  if (no_hard_links && fs::exists(path)) {
    fs::rename(path, previous_path(path));
  }
}

}  // namespace

void check_output(const comm::Communicator& ranks, const std::string& path, bool may_replace) {
  const PendingFile trial(ranks, path);
  ranks.on_root([&] {
    std::error_code unreadable;
    const fs::file_status status = fs::status(path, unreadable);
    if (path.empty() || (fs::exists(status) && !fs::is_regular_file(status))) {
      throw InputError(fmt::format("{}: the output must be a regular file", path));
    }
    if (fs::exists(status) && !may_replace) {
      throw InputError(fmt::format("{}: already exists; give --overwrite to replace it", path));
    }
    const int file = open(trial.temporary_path().c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0) {
      throw InputError(fmt::format("{}: cannot be written in folder {}: {}", path,
                                   folder_of(path).string(), reason(errno)));
    }
    close(file);
  });
}

PendingFile::PendingFile(comm::Communicator ranks, std::string path)
    : ranks_(std::move(ranks)), path_(std::move(path)) {}

PendingFile::~PendingFile() {
  if (ranks_.is_root()) {
    unlink(temporary_path().c_str());
  }
}

void PendingFile::require_space(std::uint64_t bytes) const {
  constexpr std::uint64_t kMetadataBytes = 1 << 16;
  ranks_.on_root([&] {
    std::error_code unknown;
    const fs::space_info space = fs::space(folder_of(path_), unknown);
    if (!unknown && space.capacity > 0 && space.available < bytes + kMetadataBytes) {
      throw Error(fmt::format("{}: no space left: it needs {} bytes, and the disk has {}", path_,
                              bytes + kMetadataBytes, space.available));
    }
  });
}

void PendingFile::commit(Previous previous) {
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
