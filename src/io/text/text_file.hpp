/// Reads text files: in pieces of whole lines, line by line, or whole.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "io/text/utf8_source.hpp"

namespace lockstep::io {

inline bool is_line_end(char letter) { return letter == '\n' || letter == '\r'; }

/// Reads a `Utf8Source` in pieces of whole lines. A line ends with LF, CRLF or CR. The file must
/// not be a pipe.
class TextFile {
 public:
  static constexpr std::uint64_t kEnd = ByteRange::kEnd;
  static constexpr std::size_t kMaxLineLength = 1 << 20;

  struct Piece {
    std::uint64_t offset;
    /// Whole lines, which stay valid until the next call. The text is empty at the end of the
    /// selection, and otherwise ends with a line end.
    std::string_view text;
    /// Whether the last line end was added, because the file stops without one.
    bool is_cut;
  };

  /// Throws an `InputError` that says why the file can't be read. If a device is given, its host
  /// threads share the reading.
  explicit TextFile(const std::string& path, const exec::Device* device = nullptr);

  [[nodiscard]] const std::string& path() const { return source_.path(); }
  [[nodiscard]] std::string_view signature() const { return source_.signature(); }
  [[nodiscard]] bool is_gzipped() const { return source_.stored().is_gzipped(); }
  /// Returns the text's size in bytes. For gzip and UTF-16, this reads the whole file.
  std::uint64_t size() { return source_.size(); }

  /// Restricts `next` to the lines that begin at byte offsets in [begin, end).
  void select(std::uint64_t begin, std::uint64_t end = kEnd);
  /// Returns about `bytes` more bytes of the selected lines.
  Piece next(std::size_t bytes);

  /// Returns the line number at `offset`, counted from 1, by reading up to there. The call ends the
  /// selection.
  std::uint64_t line_at(std::uint64_t offset);

  /// Returns what this rank is to select, of the lines from offset `body` on. The ranks' shares
  /// follow each other in order. Every rank makes the call, and `body` is the same in each call.
  ByteRange share(const comm::Context& context, std::uint64_t body, const Observer& observer);
  /// About how many of the file's own bytes `next` has taken from the share.
  [[nodiscard]] std::uint64_t share_bytes_read() const { return source_.share_bytes_read(); }
  /// Throws a `DamagedFile` if a gzip file that is read in shares fails its CRCs, which no one rank
  /// can tell. Every rank makes the call.
  void verify_shares() { source_.verify(); }
  /// Like `line_at`, but each rank counts in its own share. Every rank passes the same offset.
  std::uint64_t line_in_shares(const comm::Communicator& ranks, std::uint64_t offset);

 private:
  /// Counts the line ends that begin in a range of offsets, and ends the selection.
  std::uint64_t count_line_ends(ByteRange range);
  /// Reads up to `bytes` more bytes into the buffer, and returns the number read.
  std::size_t append(std::size_t bytes);
  /// Returns the buffer offset just after the first line end at or after `from`, or else that of
  /// the file's end. Reads more if necessary.
  std::size_t finish_line(std::size_t from);
  [[noreturn]] void refuse_line(std::size_t at);

  Utf8Source source_;
  std::string buffer_;
  std::uint64_t offset_ = 0;  ///< The buffer's offset in the text.
  std::size_t consumed_ = 0;  ///< The bytes at the buffer's start that were returned or skipped.
  std::uint64_t end_ = kEnd;
  /// This rank takes the lines that begin here, unless they are before the body.
  std::optional<ByteRange> share_;
};

/// Calls `visit(number, line)` for each non-blank line of a `TextFile`. Lines are numbered from 1,
/// and come without surrounding white space and NULs. Returns whether the last visited line has a
/// line end.
bool each_line(const std::string& path,
               const std::function<void(std::uint64_t, std::string_view)>& visit);

/// The same for a file for which a text in memory may stand in. No other rank takes part.
bool each_line(const comm::Communicator& ranks, const std::string& path,
               const std::function<void(std::uint64_t, std::string_view)>& visit);

/// Returns a file's text with Unix line ends. Reading goes on as long as `wants_more` returns true
/// for the latest piece. The file is read only once, so it may be a pipe.
std::string read_text(const std::string& path,
                      const std::function<bool(std::string_view piece)>& wants_more);

/// Returns the whole text of a small file. Throws an `InputError` if it is longer than `max_bytes`.
std::string read_text(const std::string& path, std::size_t max_bytes);

}  // namespace lockstep::io
