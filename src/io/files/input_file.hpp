/// A file that one rank reads, whether plain or gzipped.
#pragma once

#include <zlib.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "lockstep/exec/device.hpp"

namespace lockstep::io {

/// Offsets and sizes count decompressed bytes. A gzip file can only be decompressed from its start,
/// so read at ascending offsets.
class InputFile {
 public:
  /// Throws an `InputError` that says why the file can't be read.
  explicit InputFile(std::string path);

  [[nodiscard]] bool is_gzipped() const { return gzdirect(file_.get()) == 0; }

  /// Returns the first `max_bytes` bytes, or the whole file if it is shorter.
  std::string head(std::size_t max_bytes);

  /// Throws an `InputError` unless the file can be read more than once.
  void refuse_pipe() const;

  /// Returns the size. For a gzip file longer than `max_bytes`, returns some number above
  /// `max_bytes`.
  std::uint64_t size(std::uint64_t max_bytes);

  /// Returns the number of bytes read, which is less than was asked for only at the file's end.
  std::size_t read_some(std::uint64_t offset, std::span<std::byte> bytes);

  /// Like the other `read_some`, but the device's host threads share a long read from a plain file.
  std::size_t read_some(std::uint64_t offset, std::span<std::byte> bytes,
                        const exec::Device& device);

  /// Fills `bytes`, and throws a `DamagedFile` if the file ends first.
  void read_at(std::uint64_t offset, std::span<std::byte> bytes);

 private:
  std::size_t read(std::span<std::byte> bytes);
  void seek(std::uint64_t offset);

  std::string path_;
  std::unique_ptr<gzFile_s, decltype(&gzclose)> file_;
};

/// Throws an `InputError` that names the format, if a file's first bytes are those of an archive
/// other than gzip.
void refuse_archive(const std::string& path, std::string_view head);

inline constexpr std::string_view kHdf5Signature = "\x89HDF\r\n\x1a\n";

/// Whether a file's first bytes are HDF5's signature.
inline bool looks_like_hdf5(std::string_view head) { return head.starts_with(kHdf5Signature); }

}  // namespace lockstep::io
