#include "sparse/source_text.hpp"

#include <fmt/format.h>

#include <span>

#include "io/text/strings.hpp"
#include "lockstep/error.hpp"

namespace lockstep::sparse {

SourceText::SourceText(const std::string& path, const exec::Device& device)
    : path_(path), file_(path, &device) {
  constexpr std::size_t kTarMark = 257;
  const std::string_view head = file_.signature();
  const auto refuse = [&](std::string_view format, std::string_view remedy) {
    throw InputError(fmt::format("{}: is {}; {}", path, format, remedy));
  };
  constexpr std::string_view kOnlyText = "only Matrix Market files and tables of text are read";
  if (io::looks_like_hdf5(head) || head.starts_with("MATLAB")) {
    refuse(head.starts_with("MATLAB") ? "a MATLAB file" : "an HDF5 file", kOnlyText);
  }
  if (head.starts_with("\x93NUMPY")) {
    refuse("a binary NumPy file", kOnlyText);
  }
  if (head.size() == kTarMark + 5 && head.ends_with("ustar")) {
    refuse("a tar archive", "take the matrix out of it first");
  }
}

SourceText::Piece SourceText::next(std::size_t letters) {
  const auto [offset, text, is_cut] = file_.next(letters);
  const std::size_t stored = text.size() - (is_cut ? 1 : 0);
  return {offset, offset + stored, text, is_cut};
}

std::uint64_t SourceText::line_at(const Piece& piece, std::size_t byte) {
  std::uint64_t later = 0;
  for (std::size_t at = 1; at < byte; ++at) {
    later +=
        piece.text[at] == '\r' || (piece.text[at] == '\n' && piece.text[at - 1] != '\r') ? 1 : 0;
  }
  // The first letter may be the second half of a CRLF, which only the file can tell.
  return file_.line_at(piece.begin + (byte > 0 ? 1 : 0)) + later;
}

}  // namespace lockstep::sparse
