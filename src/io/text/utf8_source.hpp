/// A text file's content as UTF-8, however it is stored.
#pragma once

#include <iconv.h>

#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "io/files/input_file.hpp"
#include "lockstep/comm/context.hpp"
#include "lockstep/io/observer.hpp"

namespace lockstep::io {

class GzipShare;

/// The offsets [begin, end).
struct ByteRange {
  static constexpr std::uint64_t kEnd = std::numeric_limits<std::uint64_t>::max();

  std::uint64_t begin = 0;
  std::uint64_t end = kEnd;
};

/// Reads a text file, which may be gzipped, as UTF-8. If the byte order mark declares UTF-16, iconv
/// converts the text. Offsets count the bytes of UTF-8 after the mark. Gzip and UTF-16 are
/// decoded from the start of the file or of the rank's share, so read at ascending offsets. A file
/// that isn't divided may then also be a pipe.
class Utf8Source {
 public:
  /// Throws an `InputError` that says why the file can't be read. If a device is given, its host
  /// threads share the reading of a plain file.
  explicit Utf8Source(const std::string& path, const exec::Device* device = nullptr);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const InputFile& stored() const { return file_; }
  /// The first few hundred bytes before any conversion, which tell binary formats from text.
  [[nodiscard]] std::string_view signature() const { return head_; }

  /// Returns the text's size in bytes. For gzip and UTF-16, this reads the whole file.
  std::uint64_t size();

  /// Returns the number of bytes read, which is less than was asked for only at the end of the
  /// text.
  std::size_t read(std::uint64_t offset, std::span<char> text);

  /// Divides the text into consecutive shares, one for each rank, and returns this rank's. No rank
  /// decodes another's share. The text before `body` may be left out. Every rank makes the call.
  ByteRange divide(const comm::Context& context, std::uint64_t body, const Observer& observer);
  /// About how many of the file's own bytes lie between the share's start and the latest read's
  /// end.
  [[nodiscard]] std::uint64_t share_bytes_read() const;
  /// Checks a gzip file that has been divided against its CRCs. Every rank makes the call.
  void verify();

 private:
  /// A place between two characters of UTF-16, before and after conversion.
  struct Utf16Place {
    std::uint64_t stored = 2;  ///< The text begins after the byte order mark.
    std::uint64_t decoded = 0;
  };

  struct CloseConverter {
    void operator()(iconv_t converter) const { iconv_close(converter); }
  };

  std::size_t read_stored(std::uint64_t offset, std::span<char> bytes);
  void restart_utf16(const Utf16Place& place);
  /// Replaces `decoded_` by the next part of the text. Returns false at the end of the file, or at
  /// offset `stored_end` before conversion.
  bool decode_next(std::uint64_t stored_end = ByteRange::kEnd);
  /// Returns the first offset from `stored` on at which a character of UTF-16 begins.
  std::uint64_t next_character(std::uint64_t stored);
  /// Converts a share of the stored bytes to a share of the text, by decoding it once.
  ByteRange divide_utf16(const comm::Communicator& ranks, ByteRange stored,
                         const Observer& observer);

  std::string path_;
  InputFile file_;
  const exec::Device* device_;
  std::string head_;
  std::size_t utf8_mark_bytes_;

  std::shared_ptr<GzipShare> gzip_share_;  ///< Null unless a gzip file has been divided.
  std::uint64_t share_begin_ = 0;          ///< These two are offsets before conversion.
  std::uint64_t read_end_ = 0;

  std::unique_ptr<std::remove_pointer_t<iconv_t>, CloseConverter> utf16_;  ///< Null for UTF-8.
  std::uint64_t stored_offset_ = 0;   ///< The offset of the first unread byte, before conversion.
  std::string undecoded_;             ///< The start of a character that the last read cut.
  std::uint64_t decoded_offset_ = 0;  ///< The offset of `decoded_` in the text.
  std::string decoded_;
  Utf16Place utf16_share_;  ///< Where this rank's share begins.
};

}  // namespace lockstep::io
