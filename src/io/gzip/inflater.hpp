/// Decompresses a gzip file from the start of any of its deflate blocks (RFC 1951 and 1952).
#pragma once

#include <zlib.h>

#include <cstdint>
#include <cstdio>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace lockstep::io {

/// A block may copy from this many bytes of the text before it, which are called its window.
inline constexpr std::size_t kWindowBytes = 1 << 15;

/// Blocks begin at any bit of the file. This position stands for the end of the last member.
inline constexpr std::uint64_t kEndOfGzip = std::numeric_limits<std::uint64_t>::max();

/// A file's bytes as they are stored, which several threads may read at once.
class PackedFile {
 public:
  explicit PackedFile(std::string path);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// Returns the number of bytes read, which is less than was asked for only at the file's end.
  [[nodiscard]] std::size_t read(std::uint64_t offset, std::span<Bytef> bytes) const;

 private:
  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::uint64_t size_ = 0;
};

/// All that is needed to decompress from the start of a block, or at bit 0 from the file's start.
struct AccessPoint {
  std::uint64_t bit = 0;
  std::uint64_t offset = 0;  ///< The bytes of text before the point.
  std::string window;
};

/// What a stretch of the file adds to its checks, whatever members begin or end in it.
struct GzipCheck {
  /// The running CRC-32, into which each member's stated CRC is xored where that member ends. Over
  /// a sound file it comes to zero, which is also the value with which the next member starts.
  std::uint64_t crc = 0;
  std::uint64_t length = 0;
  std::uint64_t stated_length = 0;  ///< The sum of the members' lengths, each modulo 2^32.

  void append(const GzipCheck& later);
  /// Throws a `DamagedFile` unless this is the check of a whole, sound file.
  void require_sound(const std::string& path) const;
};

/// Owns zlib's state for inflating raw deflate blocks.
class DeflateStream : public z_stream {
 public:
  DeflateStream();
  DeflateStream(const DeflateStream&) = delete;
  DeflateStream& operator=(const DeflateStream&) = delete;
  ~DeflateStream() { inflateEnd(this); }

  /// Drops the first `bits` bits of the input, which must not be empty.
  void skip_bits(int bits);
};

/// Decompresses onwards from an access point, through any number of members. Its functions stop
/// at the first block that begins at bit `stop` or later, and throw a `DamagedFile` for bad data.
class Inflater {
 public:
  enum class Crc : std::uint8_t { computed, skipped };

  Inflater(const PackedFile& file, const AccessPoint& start, Crc crc);

  /// Returns the number of bytes read, which is less than was asked for only at the stop.
  std::size_t read(std::span<char> text, std::uint64_t stop);
  /// Discards the text up to the stop, but no more than `bytes`.
  void skip(std::uint64_t stop, std::uint64_t bytes = kEndOfGzip);

  /// The bit at which the next block begins, or 0 within a block.
  [[nodiscard]] std::uint64_t boundary() const { return boundary_; }
  [[nodiscard]] std::string window();
  /// The check of all that has been decompressed.
  [[nodiscard]] const GzipCheck& check() const { return check_; }
  /// The offset in the file of the first byte that has not been used.
  [[nodiscard]] std::uint64_t packed_offset() const { return input_end_ - stream_.avail_in; }

 private:
  /// Returns whether the input has so many bytes, after reading more if need be.
  bool has_input(std::size_t bytes);
  void require_input(std::size_t bytes);
  /// Returns whether zlib has come to the end of a block or of a member's header.
  bool inflate_some();
  void begin_member();
  void end_member();

  const PackedFile* file_;
  Crc crc_;
  DeflateStream stream_;
  std::vector<Bytef> input_;
  std::uint64_t input_end_;  ///< The offset in the file just after the input.
  std::uint64_t boundary_;
  GzipCheck check_;
};

/// Returns the first bit in [begin, end) at which a block seems to begin. This is a guess: it sees
/// only blocks with their own Huffman codes, gives up after a while, and may be fooled.
std::optional<std::uint64_t> guess_block(const PackedFile& file, std::uint64_t begin,
                                         std::uint64_t end);

}  // namespace lockstep::io
