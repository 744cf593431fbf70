/// Reads plain and gzipped files through zlib, and recognises other compressed formats.

#include "io/files/input_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <filesystem>
#include <system_error>
#include <vector>

#include "lockstep/error.hpp"
#include "lockstep/exec/openmp.hpp"

namespace lockstep::io {

InputFile::InputFile(std::string path)
    : path_(std::move(path)), file_(gzopen(path_.c_str(), "rb"), gzclose) {
  if (!file_) {
    throw InputError(
        fmt::format("{}: cannot be read: {}", path_, std::generic_category().message(errno)));
  }
  if (std::filesystem::is_directory(path_)) {
    throw InputError(fmt::format("{}: is a folder, and a file was expected", path_));
  }
  gzdirect(file_.get());  // Once zlib has seen that a file is plain, it seeks without reading.
}

std::size_t InputFile::read(std::span<std::byte> bytes) {
  const std::size_t count = gzfread(bytes.data(), 1, bytes.size(), file_.get());
  int status = Z_OK;
  const char* reason = gzerror(file_.get(), &status);  // zlib's message starts with the path.
  if (status == Z_ERRNO) {
    throw Error(reason);
  }
  if (status == Z_BUF_ERROR) {
    throw DamagedFile(fmt::format("{}: truncated: the gzip data end early", path_));
  }
  if (status != Z_OK) {
    throw DamagedFile(fmt::format("{} in the gzip data", reason));
  }
  return count;
}

void InputFile::seek(std::uint64_t offset) {
  const auto position = static_cast<z_off_t>(offset);
  if (gztell(file_.get()) != position && gzseek(file_.get(), position, SEEK_SET) < 0) {
    throw InputError(fmt::format("{}: cannot seek in it; give a file, not a pipe", path_));
  }
}

std::string InputFile::head(std::size_t max_bytes) {
  seek(0);
  constexpr std::size_t kPiece = 1 << 20;
  std::string bytes;
  for (std::size_t found = kPiece; found == kPiece && bytes.size() < max_bytes;) {
    const std::size_t old = bytes.size();
    bytes.resize(old + std::min(kPiece, max_bytes - old));
    found = read(std::as_writable_bytes(std::span(bytes).subspan(old)));
    bytes.resize(old + found);
  }
  return bytes;
}

void InputFile::refuse_pipe() const {
  if (!std::filesystem::is_regular_file(path_)) {
    throw InputError(path_ + ": is read more than once, so it must be a file, not a pipe");
  }
}

std::uint64_t InputFile::size(std::uint64_t max_bytes) {
  refuse_pipe();
  seek(0);
  if (!is_gzipped()) {
    return std::filesystem::file_size(path_);
  }
  std::vector<std::byte> scratch(std::size_t{1} << 20);
  std::uint64_t total = 0;
  for (std::size_t count = 1; count > 0 && total <= max_bytes; total += count) {
    count = read(scratch);
  }
  return total;
}

std::size_t InputFile::read_some(std::uint64_t offset, std::span<std::byte> bytes) {
  seek(offset);
  return read(bytes);
}

std::size_t InputFile::read_some(std::uint64_t offset, std::span<std::byte> bytes,
                                 const exec::Device& device) {
  constexpr std::size_t kGrainBytes = 1 << 19;
  if (is_gzipped() || bytes.size() <= kGrainBytes) {
    return read_some(offset, bytes);
  }
  std::atomic<bool> is_whole = true;
  const int file = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  exec::in_grains(
      device, {bytes.size(), kGrainBytes}, [&](int, std::size_t begin, std::size_t end) {
        if (pread(file, &bytes[begin], end - begin, static_cast<off_t>(offset + begin)) !=
            static_cast<ssize_t>(end - begin)) {
          is_whole = false;
        }
      });
  close(file);
  // After a short read, one thread reads again, to tell the file's end from an error.
  return is_whole ? bytes.size() : read_some(offset, bytes);
}

void InputFile::read_at(std::uint64_t offset, std::span<std::byte> bytes) {
  if (read_some(offset, bytes) < bytes.size()) {
    throw DamagedFile(
        fmt::format("{}: truncated: it ends before byte {}", path_, offset + bytes.size()));
  }
}

void refuse_archive(const std::string& path, std::string_view head) {
  // What follows "BZh" and the block size tells bzip2 from a text that begins so.
  const bool is_bzip2 =
      head.size() >= 7 && head.starts_with("BZh") && head.substr(4).starts_with("1AY");
  for (const auto& [found, format] : {std::pair{is_bzip2, "packed with bzip2"},
                                      {head.starts_with("\xfd\x37zXZ"), "packed with xz"},
                                      {head.starts_with("\x28\xb5\x2f\xfd"), "packed with zstd"},
                                      {head.starts_with("PK\x03\x04"), "a zip archive"}}) {
    if (found) {
      throw InputError(
          fmt::format("{}: is {}; unpack it first, since only gzip is read", path, format));
    }
  }
}

}  // namespace lockstep::io
