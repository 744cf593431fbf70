/// A matrix file's text, in pieces of whole lines.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/files/input_file.hpp"
#include "io/text/text_file.hpp"

namespace lockstep::sparse {

/// An `io::TextFile` that keeps every letter of UTF-16, as names need.
class SourceText {
 public:
  struct Piece {
    std::uint64_t begin = 0;  ///< These offsets count the file's letters, and not the text's bytes.
    std::uint64_t end = 0;
    std::string_view text;  ///< UTF-8. See `io::TextFile::Piece`.
    bool is_cut = false;
  };

  /// Throws an `InputError` for a file that can't be read, or isn't text.
  SourceText(const std::string& path, const exec::Device& device);

  [[nodiscard]] const std::string& path() const { return path_; }
  io::TextFile& file() { return file_; }

  Piece next(std::size_t letters);

  /// The number of the line that holds a byte of the piece's text. It ends the selection.
  std::uint64_t line_at(const Piece& piece, std::size_t byte);

 private:
  std::string path_;
  io::TextFile file_;
};

}  // namespace lockstep::sparse
