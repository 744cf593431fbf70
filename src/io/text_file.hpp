/// A large text file, read in pieces of whole lines.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <string_view>

#include "io/input_file.hpp"

namespace lockstep::io {

inline bool is_line_end(char letter) { return letter == '\n' || letter == '\r'; }

/// It may be gzipped, and UTF-8 or UTF-16 with a byte order mark. Of UTF-16 only ASCII is kept, and
/// the rest becomes '?'. Offsets count letters after the mark. Lines end in LF, CRLF or CR.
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

  [[nodiscard]] bool is_packed() const { return file_.is_packed(); }
  [[nodiscard]] std::uint64_t packed_offset() const { return file_.packed_offset(); }
  /// For a gzip file, this unpacks all of it.
  std::uint64_t size();

  /// Makes `next` give the lines that begin in [begin, end).
  void select(std::uint64_t begin, std::uint64_t end = kEnd);
  /// About `letters` more of them.
  Piece next(std::size_t letters);

  /// Counted from 1, by reading up to there. It ends the selection.
  std::uint64_t line_at(std::uint64_t offset);

 private:
  /// Returns how many of these letters the file still had.
  std::size_t append(std::size_t letters);
  /// The place in the buffer after the first line end from `from` on, or the file's end.
  std::size_t finish_line(std::size_t from);
  [[noreturn]] void refuse_line(std::size_t at);

  std::string path_;
  InputFile file_;
  const exec::Device* device_;
  std::size_t mark_bytes_ = 0;
  std::size_t letter_bytes_ = 1;
  bool big_endian_ = false;

  std::string buffer_;
  std::uint64_t offset_ = 0;  ///< Of the buffer.
  std::size_t given_ = 0;     ///< The part of the buffer that is done with.
  std::uint64_t end_ = kEnd;
};

/// Calls `visit(number, line)` for each line of a `TextFile` that isn't blank. Lines count from 1,
/// and come without the white space and NULs around them. Returns whether the last has a line end.
bool each_line(const std::string& path,
               const std::function<void(std::uint64_t, std::string_view)>& visit);

}  // namespace lockstep::io
