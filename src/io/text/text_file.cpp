/// Cuts a text into lines, whichever line ends it uses.

#include "io/text/text_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "lockstep/error.hpp"
#include "lockstep/io/data.hpp"

namespace lockstep::io {

TextFile::TextFile(const std::string& path, const exec::Device* device) : source_(path, device) {
  source_.stored().refuse_pipe();
}

std::size_t TextFile::append(std::size_t bytes) {
  const std::size_t old = buffer_.size();
  buffer_.resize(old + bytes);
  const std::size_t found = source_.read(offset_ + old, std::span(buffer_).subspan(old));
  buffer_.resize(old + found);
  return found;
}

void TextFile::refuse_line(std::size_t at) {
  throw InputError(fmt::format("{}: line {}: longer than the limit of {} characters", path(),
                               line_at(offset_ + at), kMaxLineLength));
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
    if (at - from >= kMaxLineLength) {
      refuse_line(from);
    }
  }
}

void TextFile::select(std::uint64_t begin, std::uint64_t end) {
  buffer_.clear();
  end_ = end;
  offset_ = begin > 0 ? begin - 1 : 0;
  consumed_ = begin > 0 ? finish_line(0) : 0;
}

TextFile::Piece TextFile::next(std::size_t bytes) {
  buffer_.erase(0, consumed_);
  offset_ += consumed_;
  consumed_ = 0;
  const std::size_t wanted = std::min<std::uint64_t>(bytes, end_ - std::min(end_, offset_));
  append(wanted - std::min(wanted, buffer_.size()));
  if (wanted == 0 || buffer_.empty()) {
    return {offset_, {}, false};
  }
  consumed_ = finish_line(std::min(wanted, buffer_.size()) - 1);
  const bool is_cut = !is_line_end(buffer_[consumed_ - 1]);
  if (is_cut) {
    buffer_ += '\n';
    end_ = offset_ + ++consumed_;
  }
  const std::string_view text = std::string_view(buffer_).substr(0, consumed_);
  for (std::size_t at = 0;
       // This check makes the limit on a line's length independent of the piece size.
       at + kMaxLineLength < text.size();) {
    const std::size_t last_end = text.substr(at, kMaxLineLength + 1).find_last_of("\r\n");
    if (last_end == std::string_view::npos) {
      refuse_line(at);
    }
    at += last_end + 1;
  }
  return {offset_, text, is_cut};
}

std::uint64_t TextFile::count_line_ends(ByteRange range) {
  constexpr std::uint64_t kStep = 1 << 20;
  buffer_.clear();
  end_ = consumed_ = 0;
  if (range.begin >= range.end) {
    return 0;
  }
  char before = 0;
  if (range.begin > 0) {
    source_.read(range.begin - 1, std::span(&before, 1));
  }
  std::uint64_t count = 0;
  for (offset_ = range.begin; offset_ < range.end; offset_ += kStep) {
    append(std::min(kStep, range.end - offset_));
    for (const char letter : buffer_) {
      count += letter == '\r' || (letter == '\n' && before != '\r') ? 1 : 0;
      before = letter;
    }
    buffer_.clear();
  }
  return count;
}

std::uint64_t TextFile::line_at(std::uint64_t offset) { return 1 + count_line_ends({0, offset}); }

ByteRange TextFile::share(const comm::Context& context, std::uint64_t body,
                          const Observer& observer) {
  if (!share_) {
    // The byte before a line tells that the line begins, so a rank takes the lines that begin just
    // after its own bytes.
    const auto [begin, end] = source_.divide(context, body, observer);
    share_ = {context.ranks().is_root() ? 0 : begin + 1, end == kEnd ? kEnd : end + 1};
  }
  return {std::max(share_->begin, body), std::max(share_->end, body)};
}

std::uint64_t TextFile::line_in_shares(const comm::Communicator& ranks, std::uint64_t offset) {
  const ByteRange own = share_.value_or(ByteRange{0, ranks.is_root() ? kEnd : 0});
  std::uint64_t count = 0;
  ranks.together([&] { count = count_line_ends({own.begin, std::min(own.end, offset)}); });
  return 1 + ranks.sum(count);
}

namespace {

using VisitLine = std::function<void(std::uint64_t, std::string_view)>;

/// Visits the lines of the pieces that `next` returns, up to an empty one.
bool each_line_of(const std::function<TextFile::Piece()>& next, const VisitLine& visit) {
  constexpr std::string_view kBlanks{" \t\v\f\0", 5};
  std::uint64_t number = 0;
  bool after_return = false;
  bool is_whole = true;
  for (auto piece = next(); !piece.text.empty(); piece = next()) {
    for (std::string_view rest = piece.text; !rest.empty();) {
      const std::size_t length = std::ranges::find_if(rest, is_line_end) - rest.begin();
      const std::string_view line = rest.substr(0, length);
      number += after_return && rest[0] == '\n' ? 0 : 1;
      after_return = rest.substr(length).starts_with('\r');
      rest.remove_prefix(std::min(length + 1, rest.size()));
      if (const std::size_t first = line.find_first_not_of(kBlanks);
          first != std::string_view::npos) {
        is_whole = !piece.is_cut || !rest.empty();
        visit(number, line.substr(first, line.find_last_not_of(kBlanks) + 1 - first));
      }
    }
  }
  return is_whole;
}

}  // namespace

bool each_line(const std::string& path, const VisitLine& visit) {
  constexpr std::size_t kPiece = 1 << 20;
  TextFile file(path);
  return each_line_of([&] { return file.next(kPiece); }, visit);
}

bool each_line(const comm::Communicator& ranks, const std::string& path, const VisitLine& visit) {
  const std::string* text = text_in_memory(ranks, path);
  if (text == nullptr) {
    return each_line(path, visit);
  }
  TextFile::Piece whole{0, *text, false};
  return each_line_of([&] { return std::exchange(whole, {}); }, visit);
}

std::string read_text(const std::string& path,
                      const std::function<bool(std::string_view)>& wants_more) {
  constexpr std::size_t kPiece = 1 << 20;
  Utf8Source source(path);
  std::string text;
  std::string piece(kPiece, '\0');
  bool after_return = false;
  std::uint64_t offset = 0;
  do {
    piece.resize(source.read(offset, piece));
    offset += piece.size();
    for (const char letter : piece) {
      if (letter != '\n' || !after_return) {
        text += letter == '\r' ? '\n' : letter;
      }
      after_return = letter == '\r';
    }
  } while (wants_more(piece) && piece.size() == kPiece);
  return text;
}

std::string read_text(const std::string& path, std::size_t max_bytes) {
  std::size_t total = 0;
  return read_text(path, [&](std::string_view piece) {
    if (total += piece.size(); total > max_bytes) {
      throw InputError(fmt::format("{}: longer than the limit of {} bytes", path, max_bytes));
    }
    return true;
  });
}

}  // namespace lockstep::io
