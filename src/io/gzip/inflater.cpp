/// Drives zlib a block at a time. zlib parses the members' headers, and their trailers are read
/// here, because its own check needs a whole member.

#include "io/gzip/inflater.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <new>
#include <system_error>
#include <utility>

#include "lockstep/error.hpp"

namespace lockstep::io {
namespace {

/// zlib's codes for a stream of bare blocks, and for one with a gzip header.
constexpr int kRawFormat = -MAX_WBITS;
constexpr int kGzipFormat = MAX_WBITS + 16;

/// The parts of `z_stream::data_type` after `inflate`.
constexpr int kUnusedBits = 63;
constexpr int kInLastBlock = 64;
constexpr int kAtBlockEnd = 128;
constexpr int kAfterBlockHeader = 256;

constexpr std::size_t kInputBytes = 1 << 18;
constexpr std::size_t kDiscardedAtOnce = 1 << 17;

[[noreturn]] void refuse_gzip(const std::string& path, std::string_view cause) {
  throw DamagedFile(fmt::format("{}: {} in the gzip data", path, cause));
}

std::uint32_t little_endian_word(const Bytef* bytes) {
  return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | std::uint32_t{bytes[3]} << 24;
}

/// Whether the bits from `bit` on are the header of a block with its own Huffman codes. zlib
/// insists on complete codes, which few random bits describe.
bool is_block_header(DeflateStream& stream, std::span<Bytef> bytes, std::uint64_t bit) {
  constexpr int kDynamicCodes = 2;
  const std::span<Bytef> rest = bytes.subspan(bit / 8);
  if (((rest[0] | rest[1] << 8) >> (bit % 8 + 1) & 3) != kDynamicCodes) {
    return false;
  }
  inflateReset(&stream);
  stream.next_in = rest.data();
  stream.avail_in = static_cast<uInt>(rest.size());
  stream.next_out = bytes.data();  // Nothing is written, but the pointer must not be null.
  stream.skip_bits(static_cast<int>(bit % 8));
  return inflate(&stream, Z_TREES) == Z_OK && (stream.data_type & kAfterBlockHeader) != 0;
}

/// Whether a few blocks can be decompressed from `bit` on, and they don't end the data early.
bool leads_to_more_blocks(const PackedFile& file, std::uint64_t bit) {
  constexpr int kTrialBlocks = 3;
  constexpr std::uint64_t kMaxTrialBytes = 1 << 21;
  try {
    Inflater trial(file, {.bit = bit, .window = std::string(kWindowBytes, '\0')},
                   Inflater::Crc::skipped);
    for (int block = 0; block < kTrialBlocks && trial.boundary() != kEndOfGzip; ++block) {
      trial.skip(trial.boundary() + 1, kMaxTrialBytes);
    }
    return trial.boundary() != kEndOfGzip || trial.packed_offset() == file.size();
  } catch (const DamagedFile&) {
    return false;
  }
}

}  // namespace

PackedFile::PackedFile(std::string path)
    : path_(std::move(path)), file_(std::fopen(path_.c_str(), "rbe"), std::fclose) {
  if (!file_) {
    throw InputError(
        fmt::format("{}: cannot be read: {}", path_, std::generic_category().message(errno)));
  }
  size_ = std::filesystem::file_size(path_);
}

std::size_t PackedFile::read(std::uint64_t offset, std::span<Bytef> bytes) const {
  std::size_t found = 0;
  for (ssize_t count = 1; count > 0 && found < bytes.size(); found += count) {
    count = pread(fileno(file_.get()), &bytes[found], bytes.size() - found,
                  static_cast<off_t>(offset + found));
    if (count < 0) {
      throw Error(fmt::format("{}: {}", path_, std::generic_category().message(errno)));
    }
  }
  return found;
}

void GzipCheck::append(const GzipCheck& later) {
  crc = crc32_combine(crc, later.crc, static_cast<z_off_t>(later.length));
  length += later.length;
  stated_length += later.stated_length;
}

void GzipCheck::require_sound(const std::string& path) const {
  if (crc != 0) {
    refuse_gzip(path, "incorrect data check");
  }
  if (static_cast<std::uint32_t>(length - stated_length) != 0) {
    refuse_gzip(path, "incorrect length check");
  }
}

DeflateStream::DeflateStream() : z_stream{} {
  if (inflateInit2(this, kRawFormat) != Z_OK) {
    throw std::bad_alloc();
  }
}

void DeflateStream::skip_bits(int bits) {
  if (bits > 0) {
    inflatePrime(this, 8 - bits, *next_in >> bits);
    ++next_in;
    --avail_in;
  }
}

Inflater::Inflater(const PackedFile& file, const AccessPoint& start, Crc crc)
    : file_(&file),
      crc_(crc),
      input_(kInputBytes),
      input_end_(start.bit / 8),
      boundary_(start.bit) {
  if (start.bit == 0) {
    begin_member();
  } else if (start.bit != kEndOfGzip) {
    require_input(1);
    stream_.skip_bits(static_cast<int>(start.bit % 8));
    inflateSetDictionary(&stream_, reinterpret_cast<const Bytef*>(start.window.data()),
                         static_cast<uInt>(start.window.size()));
  }
}

bool Inflater::has_input(std::size_t bytes) {
  if (stream_.avail_in < bytes) {
    const std::uint64_t offset = packed_offset();
    stream_.next_in = input_.data();
    stream_.avail_in = static_cast<uInt>(file_->read(offset, input_));
    input_end_ = offset + stream_.avail_in;
  }
  return stream_.avail_in >= bytes;
}

void Inflater::require_input(std::size_t bytes) {
  if (!has_input(bytes)) {
    throw DamagedFile(fmt::format("{}: truncated: the gzip data end early", file_->path()));
  }
}

bool Inflater::inflate_some() {
  require_input(1);  // At least a trailer is still to come.
  const int status = inflate(&stream_, Z_BLOCK);
  if (status == Z_MEM_ERROR) {
    throw std::bad_alloc();
  }
  if (status != Z_OK && status != Z_BUF_ERROR) {
    refuse_gzip(file_->path(), stream_.msg != nullptr ? stream_.msg : "an error");
  }
  return (stream_.data_type & kAtBlockEnd) != 0;
}

/// As in gzip itself, whatever follows the last member is ignored.
void Inflater::begin_member() {
  if (!has_input(2) || stream_.next_in[0] != 0x1f || stream_.next_in[1] != 0x8b) {
    boundary_ = kEndOfGzip;
    return;
  }
  inflateReset2(&stream_, kGzipFormat);
  stream_.next_out = input_.data();  // Nothing is written, but the pointer must not be null.
  stream_.avail_out = 0;
  while (!inflate_some()) {
  }
  inflateReset2(&stream_, kRawFormat);
  boundary_ = 8 * packed_offset();
}

void Inflater::end_member() {
  constexpr int kTrailerBytes = 8;
  require_input(kTrailerBytes);
  check_.crc ^= little_endian_word(stream_.next_in);
  check_.stated_length += little_endian_word(stream_.next_in + 4);
  stream_.next_in += kTrailerBytes;
  stream_.avail_in -= kTrailerBytes;
}

std::size_t Inflater::read(std::span<char> text, std::uint64_t stop) {
  constexpr std::size_t kMaxAtOnce = 1 << 30;
  std::size_t found = 0;
  while (found < text.size() && boundary_ < stop) {
    auto* const out = reinterpret_cast<Bytef*>(&text[found]);
    stream_.next_out = out;
    stream_.avail_out = static_cast<uInt>(std::min(text.size() - found, kMaxAtOnce));
    const bool ends_block = inflate_some();
    const std::size_t count = stream_.next_out - out;
    found += count;
    check_.length += count;
    if (crc_ == Crc::computed) {
      check_.crc = crc32_z(check_.crc, out, count);
    }
    boundary_ = ends_block ? 8 * packed_offset() - (stream_.data_type & kUnusedBits) : 0;
    if (ends_block && (stream_.data_type & kInLastBlock) != 0) {
      end_member();
      begin_member();
    }
  }
  return found;
}

void Inflater::skip(std::uint64_t stop, std::uint64_t bytes) {
  std::string scratch;
  while (bytes > 0 && boundary_ < stop) {
    scratch.resize(std::min<std::uint64_t>(bytes, kDiscardedAtOnce));
    bytes -= read(scratch, stop);
  }
}

std::string Inflater::window() {
  std::string window(kWindowBytes, '\0');
  uInt size = 0;
  inflateGetDictionary(&stream_, reinterpret_cast<Bytef*>(window.data()), &size);
  window.resize(size);
  return window;
}

std::optional<std::uint64_t> guess_block(const PackedFile& file, std::uint64_t begin,
                                         std::uint64_t end) {
  // The usual programs write blocks of 10 to 100 kB, whose headers have under 300 bytes.
  constexpr std::uint64_t kMaxSearchBits = 8 << 19;
  constexpr std::size_t kMaxHeaderBytes = 1 << 10;
  const std::uint64_t base = begin / 8 * 8;
  const std::uint64_t bits = std::min(end - base, kMaxSearchBits);
  std::vector<Bytef> bytes(bits / 8 + kMaxHeaderBytes);
  bytes.resize(file.read(base / 8, bytes));
  DeflateStream stream;
  for (std::uint64_t bit = begin - base; bit < bits && bit / 8 + 1 < bytes.size(); ++bit) {
    if (is_block_header(stream, bytes, bit) && leads_to_more_blocks(file, base + bit)) {
      return base + bit;
    }
  }
  return std::nullopt;
}

}  // namespace lockstep::io
