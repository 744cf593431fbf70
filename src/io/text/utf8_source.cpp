/// Skips a byte order mark, converts UTF-16 to UTF-8 with iconv, and finds the ranks' shares.

#include "io/text/utf8_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <limits>

#include "exec/share.hpp"
#include "io/files/progress_meter.hpp"
#include "io/gzip/gzip_share.hpp"
#include "io/text/strings.hpp"
#include "lockstep/error.hpp"

namespace lockstep::io {
namespace {

/// The signature is long enough for a tar archive's magic number, which lies furthest into a file.
constexpr std::size_t kSignatureBytes = 262;
constexpr std::size_t kDecodedAtOnce = 1 << 16;

}  // namespace

Utf8Source::Utf8Source(const std::string& path, const exec::Device* device)
    : path_(path),
      file_(path),
      device_(device),
      head_(file_.head(kSignatureBytes)),
      utf8_mark_bytes_(head_.size() - without_mark(head_).size()) {
  refuse_archive(path, head_);
  if (head_.starts_with("\xff\xfe") || head_.starts_with("\xfe\xff")) {
    restart_utf16({});
  }
}

std::uint64_t Utf8Source::size() {
  if (!utf16_) {
    return file_.size(std::numeric_limits<std::uint64_t>::max()) - utf8_mark_bytes_;
  }
  while (decode_next()) {
  }
  return decoded_offset_;
}

std::size_t Utf8Source::read(std::uint64_t offset, std::span<char> text) {
  if (!utf16_) {
    return read_stored(utf8_mark_bytes_ + offset, text);
  }
  const Utf16Place nearest = offset >= utf16_share_.decoded ? utf16_share_ : Utf16Place{};
  if (offset < decoded_offset_ || decoded_offset_ < nearest.decoded) {
    restart_utf16(nearest);
  }
  std::size_t found = 0;
  while (found < text.size()) {
    if (const std::uint64_t at = offset + found - decoded_offset_; at < decoded_.size()) {
      found += decoded_.copy(&text[found], text.size() - found, at);
    } else if (!decode_next()) {
      break;
    }
  }
  return found;
}

/// Reads bytes before conversion. A pipe can't give its first bytes twice, so those come from
/// `head_`.
std::size_t Utf8Source::read_stored(std::uint64_t offset, std::span<char> bytes) {
  read_end_ = offset + bytes.size();
  if (gzip_share_ && offset >= gzip_share_->begin()) {
    return gzip_share_->read(offset, bytes);
  }
  const std::size_t known =
      offset < head_.size() ? head_.copy(bytes.data(), bytes.size(), offset) : 0;
  const auto rest = std::as_writable_bytes(bytes.subspan(known));
  if (rest.empty()) {
    return known;
  }
  return known + (device_ != nullptr ? file_.read_some(offset + known, rest, *device_)
                                     : file_.read_some(offset + known, rest));
}

void Utf8Source::restart_utf16(const Utf16Place& place) {
  iconv_t converter = iconv_open("UTF-8", head_[0] == '\xff' ? "UTF-16LE" : "UTF-16BE");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw Error(path_ + ": is UTF-16, which this system's iconv cannot convert");
  }
  utf16_.reset(converter);
  stored_offset_ = place.stored;
  decoded_offset_ = place.decoded;
  undecoded_.clear();
  decoded_.clear();
}

bool Utf8Source::decode_next(std::uint64_t stored_end) {
  const std::size_t kept = undecoded_.size();
  undecoded_.resize(kept + std::min<std::uint64_t>(kDecodedAtOnce, stored_end - stored_offset_));
  const std::size_t found = read_stored(stored_offset_, std::span(undecoded_).subspan(kept));
  stored_offset_ += found;

  char* from = undecoded_.data();
  std::size_t left = kept + found;
  decoded_offset_ += decoded_.size();
  decoded_.resize(2 * left);  // Two bytes of UTF-16 make at most three of UTF-8.
  char* to = decoded_.data();
  std::size_t room = decoded_.size();
  const bool has_failed =
      iconv(utf16_.get(), &from, &left, &to, &room) == static_cast<std::size_t>(-1);
  if (has_failed && (errno != EINVAL || found == 0)) {
    throw InputError(fmt::format("{}: begins as UTF-16, but is not valid UTF-16 at byte {}", path_,
                                 stored_offset_ - left));
  }
  decoded_.resize(decoded_.size() - room);
  undecoded_ = std::string(from, left);
  return found > 0;
}

ByteRange Utf8Source::divide(const comm::Context& context, std::uint64_t body,
                             const Observer& observer) {
  const comm::Communicator& ranks = context.ranks();
  ByteRange stored;
  if (file_.is_gzipped()) {
    gzip_share_ = std::make_shared<GzipShare>(context, path_, observer);
    stored = {gzip_share_->begin(), gzip_share_->end()};
  } else {
    std::uint64_t size = 0;
    ranks.on_root([&] { size = std::filesystem::file_size(path_); });
    size = ranks.sum(size);
    const std::uint64_t first = std::min(size, utf16_ ? 0 : utf8_mark_bytes_ + body);
    const auto start = [&](int rank) {
      return rank < ranks.size() ? first + exec::share(size - first, rank, ranks.size())
                                 : ByteRange::kEnd;
    };
    stored = {start(ranks.rank()), start(ranks.rank() + 1)};
  }
  share_begin_ = stored.begin;
  if (utf16_) {
    return divide_utf16(ranks, stored, observer);
  }
  const auto in_text = [&](std::uint64_t offset) {
    return offset == ByteRange::kEnd ? offset
                                     : offset - std::min<std::uint64_t>(offset, utf8_mark_bytes_);
  };
  return {in_text(stored.begin), in_text(stored.end)};
}

std::uint64_t Utf8Source::next_character(std::uint64_t stored) {
  const std::uint64_t even =
      std::max(exec::round_up<std::uint64_t>(stored, 2), Utf16Place{}.stored);
  std::array<char, 2> unit{};
  read_stored(even, unit);
  const bool ends_surrogate_pair = (unit[head_[0] == '\xff' ? 1 : 0] & 0xfc) == 0xdc;
  return ends_surrogate_pair ? even + 2 : even;
}

ByteRange Utf8Source::divide_utf16(const comm::Communicator& ranks, ByteRange stored,
                                   const Observer& observer) {
  const bool is_last = stored.end == ByteRange::kEnd;  // No rank needs that share's length.
  ranks.together([&] {
    const std::uint64_t begin = next_character(stored.begin);
    stored = {begin, is_last ? begin : next_character(stored.end)};
    restart_utf16({.stored = begin});
  });
  ProgressMeter(ranks, observer,
                megabytes_of(path_, ranks.sum(stored.end - stored.begin), "decoded"))
      .run([&] {
        return decode_next(stored.end) ? std::optional(stored_offset_ - stored.begin)
                                       : std::nullopt;
      });
  const std::vector<std::uint64_t> offsets = ranks.offsets(decoded_offset_);
  utf16_share_ = {stored.begin, offsets[ranks.rank()]};
  restart_utf16(utf16_share_);
  return {utf16_share_.decoded, is_last ? ByteRange::kEnd : offsets[ranks.rank() + 1]};
}

std::uint64_t Utf8Source::share_bytes_read() const {
  return gzip_share_ ? gzip_share_->packed_bytes_read()
                     : read_end_ - std::min(read_end_, share_begin_);
}

void Utf8Source::verify() {
  if (gzip_share_) {
    gzip_share_->verify();
  }
}

}  // namespace lockstep::io
