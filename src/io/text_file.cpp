#include "io/text_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/text.hpp"
#include "lockstep/error.hpp"

namespace lockstep::io {

TextFile::TextFile(const std::string& path, const exec::Device* device)
    : path_(path), file_(path), device_(device) {
  file_.size(0);  // It refuses a pipe.
  const std::string head = file_.head(8);
  refuse_packed(path, head);
  mark_bytes_ = head.size() - without_mark(head).size();
  big_endian_ = head.starts_with("\xfe\xff");
  if (big_endian_ || head.starts_with("\xff\xfe")) {
    mark_bytes_ = letter_bytes_ = 2;
  }
}

std::uint64_t TextFile::size() { return (file_.size(kEnd) - mark_bytes_) / letter_bytes_; }

std::size_t TextFile::append(std::size_t letters) {
  const std::size_t old = buffer_.size();
  buffer_.resize(old + letters * letter_bytes_);
  const std::uint64_t at = mark_bytes_ + (offset_ + old) * letter_bytes_;
  const auto room = std::as_writable_bytes(std::span(buffer_).subspan(old));
  const std::size_t found =
      (device_ != nullptr ? file_.read_some(at, room, *device_) : file_.read_some(at, room)) /
      letter_bytes_;
  for (std::size_t i = 0; letter_bytes_ == 2 && i < found; ++i) {
    const auto low = static_cast<unsigned char>(buffer_[old + 2 * i + (big_endian_ ? 1 : 0)]);
    const char high = buffer_[old + 2 * i + (big_endian_ ? 0 : 1)];
    buffer_[old + i] = high == 0 && low < 0x80 ? static_cast<char>(low) : '?';
  }
  buffer_.resize(old + found);
  return found;
}

void TextFile::refuse_line(std::size_t at) {
  throw InputError(fmt::format("{}: line {}: longer than the limit of {} characters", path_,
                               line_at(offset_ + at), kLongestLine));
}

std::size_t TextFile::finish_line(std::size_t from) {
  constexpr std::size_t kStep = 4096;
  for (std::size_t at = from;; ++at) {
    if (at == buffer_.size() && append(kStep) == 0) {
      return at;
    }
    if (is_line_end(buffer_[at])) {
      return at + 1;
    }
    if (at - from >= kLongestLine) {
      refuse_line(from);
    }
  }
}

void TextFile::select(std::uint64_t begin, std::uint64_t end) {
  buffer_.clear();
  end_ = end;
  offset_ = begin > 0 ? begin - 1 : 0;
  given_ = begin > 0 ? finish_line(0) : 0;
}

TextFile::Piece TextFile::next(std::size_t letters) {
  buffer_.erase(0, given_);
  offset_ += given_;
  given_ = 0;
  const std::size_t wanted = std::min<std::uint64_t>(letters, end_ - std::min(end_, offset_));
  append(wanted - std::min(wanted, buffer_.size()));
  if (wanted == 0 || buffer_.empty()) {
    return {offset_, {}, false};
  }
  given_ = finish_line(std::min(wanted, buffer_.size()) - 1);
  const bool is_cut = !is_line_end(buffer_[given_ - 1]);
  if (is_cut) {
    buffer_ += '\n';
    end_ = offset_ + ++given_;
  }
  const std::string_view text = std::string_view(buffer_).substr(0, given_);
  for (std::size_t at = 0;
       at + kLongestLine < text.size();) {  // The same limit for any piece size.
    const std::size_t last_end = text.substr(at, kLongestLine + 1).find_last_of("\r\n");
    if (last_end == std::string_view::npos) {
      refuse_line(at);
    }
    at += last_end + 1;
  }
  return {offset_, text, is_cut};
}

std::uint64_t TextFile::line_at(std::uint64_t offset) {
  constexpr std::uint64_t kStep = 1 << 20;
  std::uint64_t line = 1;
  char before = 0;
  buffer_.clear();
  end_ = given_ = 0;
  for (offset_ = 0; offset_ < offset; offset_ += kStep) {
    append(std::min(kStep, offset - offset_));
    for (const char letter : buffer_) {
      line += letter == '\r' || (letter == '\n' && before != '\r') ? 1 : 0;
      before = letter;
    }
    buffer_.clear();
  }
  return line;
}

bool each_line(const std::string& path,
               const std::function<void(std::uint64_t, std::string_view)>& visit) {
  constexpr std::size_t kPiece = 1 << 20;
  constexpr std::string_view kBlanks{" \t\v\f\0", 5};
  TextFile file(path);
  std::uint64_t number = 0;
  bool after_return = false;
  bool is_whole = true;
  for (auto piece = file.next(kPiece); !piece.text.empty(); piece = file.next(kPiece)) {
    for (std::string_view rest = piece.text; !rest.empty();) {
      const std::size_t length = std::ranges::find_if(rest, is_line_end) - rest.begin();
      const std::string_view line = rest.substr(0, length);
      number += after_return && rest[0] == '\n' ? 0 : 1;
      after_return = rest[length] == '\r';
      rest.remove_prefix(length + 1);
      if (const std::size_t first = line.find_first_not_of(kBlanks);
          first != std::string_view::npos) {
        is_whole = !piece.is_cut || !rest.empty();
        visit(number, line.substr(first, line.find_last_not_of(kBlanks) + 1 - first));
      }
    }
  }
  return is_whole;
}

}  // namespace lockstep::io
