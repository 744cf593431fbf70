/// Reads text files: in pieces of whole lines, line by line, or whole.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <string_view>

#include "io/text/utf8_source.hpp"

namespace lockstep::io {

inline bool is_line_end(char letter) { return letter == '\n' || letter == '\r'; }

/// A `Utf8Source`, cut at line ends, which are LF, CRLF or CR. It may not be a pipe.
class TextFile {
 public:
  static constexpr std::uint64_t kEnd = std::numeric_limits<std::uint64_t>::max();
  static constexpr std::size_t kLongestLine = 1 << 20;

  struct Piece {
    std::uint64_t offset;
    /// Empty at the end. Otherwise it ends with a line end, and lasts until the next call.
    std::string_view text;
    /// Whether that line end was added, because the file stops without one.
    bool is_cut;
  };

  /// Throws an `InputError` that says why the file can't be read. With a device, its host threads
  /// share the reading.
  explicit TextFile(const std::string& path, const exec::Device* device = nullptr);

  [[nodiscard]] const std::string& path() const { return source_.path(); }
  [[nodiscard]] std::string_view signature() const { return source_.signature(); }
  [[nodiscard]] bool is_packed() const { return source_.stored().is_packed(); }
  [[nodiscard]] std::uint64_t packed_offset() const { return source_.stored().packed_offset(); }
  /// For gzip and UTF-16, this reads the whole file.
  std::uint64_t size() { return source_.size(); }

  /// Makes `next` give the lines that begin in [begin, end).
  void select(std::uint64_t begin, std::uint64_t end = kEnd);
  /// About `bytes` more of them.
  Piece next(std::size_t bytes);

  /// Counted from 1, by reading up to there. It ends the selection.
  std::uint64_t line_at(std::uint64_t offset);

 private:
  /// Returns how many of these bytes the file still had.
  std::size_t append(std::size_t bytes);
  /// The place in the buffer after the first line end from `from` on, or the file's end.
  std::size_t finish_line(std::size_t from);
  [[noreturn]] void refuse_line(std::size_t at);

  Utf8Source source_;
  std::string buffer_;
  std::uint64_t offset_ = 0;  ///< Of the buffer.
  std::size_t given_ = 0;     ///< The part of the buffer that is done with.
  std::uint64_t end_ = kEnd;
};

/// Calls `visit(number, line)` for each line of a `TextFile` that isn't blank. Lines count from 1,
/// and come without the white space and NULs around them. Returns whether the last has a line end.
bool each_line(const std::string& path,
               const std::function<void(std::uint64_t, std::string_view)>& visit);

/// The text with Unix line ends, for as long as `wants_more` returns true for the latest piece. The
/// file is read once, so it may be a pipe.
std::string read_text(const std::string& path,
                      const std::function<bool(std::string_view piece)>& wants_more);

/// The whole of a small file. Throws an `InputError` past `max_bytes`.
std::string read_text(const std::string& path, std::size_t max_bytes);

}  // namespace lockstep::io
