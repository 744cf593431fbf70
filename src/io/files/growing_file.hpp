/// A file that the root extends while a run goes on, so that it can be read at any time.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "lockstep/comm/communicator.hpp"

namespace lockstep::io {

/// Every rank makes every call, and all throw if the root fails.
class GrowingFile {
 public:
  /// Opens a file that exists.
  GrowingFile(comm::Communicator ranks, std::string path);
  GrowingFile(const GrowingFile&) = delete;
  GrowingFile& operator=(const GrowingFile&) = delete;
  ~GrowingFile();

  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// Reads `bytes` bytes, or fewer at the file's end.
  [[nodiscard]] std::string read(std::uint64_t offset, std::size_t bytes) const;

  /// Appends the root's bytes. Every rank must pass the same length. If the write fails, the file
  /// is truncated to its earlier size.
  void append(std::string_view bytes);
  void overwrite(std::uint64_t offset, std::string_view bytes) const;
  void cut(std::uint64_t size);
  /// Waits until the file's contents are on the disk.
  void sync() const;

 private:
  void check(bool succeeded) const;

  comm::Communicator ranks_;
  std::string path_;
  int descriptor_ = -1;
  std::uint64_t size_ = 0;
};

}  // namespace lockstep::io
