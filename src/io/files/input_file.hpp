/// A file that one rank reads, gzip or not.
#pragma once

#include <zlib.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "lockstep/exec/device.hpp"

namespace lockstep::io {

/// Offsets and sizes count the bytes after unpacking. A gzip file can only be unpacked from its
/// start, so read it in ascending order.
class InputFile {
 public:
  /// Throws an `InputError` that says why the file can't be read.
  explicit InputFile(std::string path);

  [[nodiscard]] bool is_packed() const { return gzdirect(file_.get()) == 0; }
  /// How far the reading has got in the file as it is stored.
  [[nodiscard]] std::uint64_t packed_offset() const { return gzoffset(file_.get()); }

  /// The first `most` bytes, or all if there are fewer.
  std::string head(std::size_t most);

  /// Throws an `InputError` unless the file can be read more than once.
  void refuse_pipe() const;

  /// The size; for a gzip file longer than `most`, some number above `most`.
  std::uint64_t size(std::uint64_t most);

  /// Returns the count of bytes, which is short only at the file's end.
  std::size_t read_some(std::uint64_t offset, std::span<std::byte> bytes);

  /// The same, with the device's host threads sharing a long stretch of a plain file.
  std::size_t read_some(std::uint64_t offset, std::span<std::byte> bytes,
                        const exec::Device& device);

  /// Throws a `DamagedFile` if the file ends first.
  void read_at(std::uint64_t offset, std::span<std::byte> bytes);

 private:
  std::size_t read(std::span<std::byte> bytes);
  void seek(std::uint64_t offset);

  std::string path_;
  std::unique_ptr<gzFile_s, decltype(&gzclose)> file_;
};

/// Throws an `InputError` that names the format, if a file's first bytes are those of an archive
/// other than gzip.
void refuse_packed(const std::string& path, std::string_view head);

inline constexpr std::string_view kHdf5Signature = "\x89HDF\r\n\x1a\n";

/// By a file's first bytes.
inline bool looks_like_hdf5(std::string_view head) { return head.starts_with(kHdf5Signature); }

}  // namespace lockstep::io
