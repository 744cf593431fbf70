/// Implements `GrowingFile` with POSIX calls on the root.

#include "io/files/growing_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "lockstep/error.hpp"

namespace lockstep::io {
namespace {

/// Writes all the bytes, and continues after short or interrupted writes. Returns false on an
/// error.
bool put(int descriptor, std::uint64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count =
        pwrite(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno != EINTR) {
      return false;
    }
    offset += std::max<ssize_t>(count, 0);
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return true;
}

}  // namespace

GrowingFile::GrowingFile(comm::Communicator ranks, std::string path)
    : ranks_(std::move(ranks)), path_(std::move(path)) {
  ranks_.on_root([&] {
    descriptor_ = open(path_.c_str(), O_RDWR | O_CLOEXEC);
    check(descriptor_ >= 0);
    size_ = lseek(descriptor_, 0, SEEK_END);
  });
  size_ = ranks_.sum(size_);
}

GrowingFile::~GrowingFile() {
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
}

void GrowingFile::check(bool succeeded) const {
  if (!succeeded) {
    throw Error(
        fmt::format("could not write {}: {}", path_, std::generic_category().message(errno)));
  }
}

std::string GrowingFile::read(std::uint64_t offset, std::size_t bytes) const {
  return ranks_.ask_root([&] {
    std::string found(bytes, '\0');
    found.resize(
        std::max<ssize_t>(pread(descriptor_, found.data(), bytes, static_cast<off_t>(offset)), 0));
    return found;
  });
}

void GrowingFile::append(std::string_view bytes) {
  try {
    overwrite(size_, bytes);
  } catch (const Error&) {
    cut(size_);
    throw;
  }
  size_ += bytes.size();
}

void GrowingFile::overwrite(std::uint64_t offset, std::string_view bytes) const {
  ranks_.on_root([&] { check(put(descriptor_, offset, bytes)); });
}

void GrowingFile::cut(std::uint64_t size) {
  ranks_.on_root([&] { check(ftruncate(descriptor_, static_cast<off_t>(size)) == 0); });
  size_ = size;
}

void GrowingFile::sync() const {
  ranks_.on_root([&] { check(fsync(descriptor_) == 0 || errno == EINVAL); });
}

}  // namespace lockstep::io
