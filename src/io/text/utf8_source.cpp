/// Skips a byte order mark, and converts UTF-16 to UTF-8 with iconv.

#include "io/text/utf8_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <limits>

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
    rewind_utf16();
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
  if (offset < decoded_offset_) {
    rewind_utf16();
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
  const std::size_t known =
      offset < head_.size() ? head_.copy(bytes.data(), bytes.size(), offset) : 0;
  const auto rest = std::as_writable_bytes(bytes.subspan(known));
  if (rest.empty()) {
    return known;
  }
  return known + (device_ != nullptr ? file_.read_some(offset + known, rest, *device_)
                                     : file_.read_some(offset + known, rest));
}

void Utf8Source::rewind_utf16() {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw Error(path_ + ": is UTF-16, which this system's iconv cannot convert");
  }
  utf16_.reset(converter);
  stored_offset_ = decoded_offset_ = 0;
  undecoded_.clear();
  decoded_.clear();
}

bool Utf8Source::decode_next() {
  const std::size_t kept = undecoded_.size();
  undecoded_.resize(kept + kDecodedAtOnce);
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

}  // namespace lockstep::io
