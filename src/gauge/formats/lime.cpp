/// Reads and writes the records of a LIME container.
#include "gauge/formats/lime.hpp"

#include <fmt/format.h>

#include "exec/share.hpp"
#include "gauge/formats/header.hpp"
#include "io/files/input_file.hpp"
#include "io/text/strings.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {
namespace {

constexpr std::string_view kLimeMagic = "\x45\x67\x89\xab";
constexpr std::uint32_t kLimeVersion = 1;
constexpr std::uint64_t kLimeAlignment = 8;

// These are the offsets of a record's parts, in bytes.
constexpr std::size_t kLimeLength = 8;
constexpr std::size_t kLimeType = 16;
constexpr std::size_t kLimeContent = 144;

std::string bytes_at(io::InputFile& file, std::uint64_t offset, std::uint64_t count) {
  std::string bytes(count, '\0');
  bytes.resize(file.read_some(offset, std::as_writable_bytes(std::span(bytes))));
  return bytes;
}

std::string before_nul(std::string_view text) {
  return std::string(text.substr(0, text.find('\0')));
}

std::vector<LimeRecord> walk_records(const std::string& path) {
  io::InputFile file(path);
  const std::uint64_t size = file.size(UINT64_MAX - 1);
  std::vector<LimeRecord> records;
  for (std::uint64_t at = 0; at < size;) {
    const std::string header = bytes_at(file, at, kLimeContent);
    if (!looks_like_lime(header) && !kLimeMagic.starts_with(header)) {
      throw DamagedFile(
          fmt::format("{}: damaged: no LIME record starts at byte {}, of {}", path, at, size));
    }
    if (header.size() < kLimeContent) {
      throw DamagedFile(path + ": truncated: it ends within the header of a LIME record");
    }
    LimeRecord record{io::lower_case(io::trimmed(before_nul(header.substr(kLimeType)))),
                      at + kLimeContent,
                      number_at<std::uint64_t>(&header[kLimeLength], std::endian::big)};
    if (record.length > size - record.offset) {
      throw DamagedFile(
          fmt::format("{}: truncated: its record {} should have {} bytes, and {} follow", path,
                      io::in_quotes(record.type), record.length, size - record.offset));
    }
    if (records.size() == kMaxLimeRecords) {
      throw InputError(
          fmt::format("{}: has more LIME records than the limit of {}", path, kMaxLimeRecords));
    }
    if (record.length <= kMaxLimeText) {
      record.text = before_nul(bytes_at(file, record.offset, record.length));
    }
    at = record.offset + exec::round_up(record.length, kLimeAlignment);
    records.push_back(std::move(record));
  }
  return records;
}

}  // namespace

bool looks_like_lime(std::string_view head) { return head.starts_with(kLimeMagic); }

std::vector<LimeRecord> read_lime_records(const comm::Communicator& ranks,
                                          const std::string& path) {
  std::vector<LimeRecord> records;
  ranks.on_root([&] { records = walk_records(path); });
  records.resize(ranks.sum(records.size()));
  for (LimeRecord& record : records) {
    record = {ranks.broadcast(record.type), ranks.sum(record.offset), ranks.sum(record.length),
              ranks.broadcast(record.text)};
  }
  return records;
}

std::string lime_record_header(std::string_view type, std::uint64_t length, LimePosition position) {
  std::string header(kLimeMagic);
  header += bytes_of(kLimeVersion << 16 | static_cast<std::uint32_t>(position), std::endian::big);
  header += bytes_of(length, std::endian::big);
  header += type;
  header.resize(kLimeContent);
  return header;
}

std::string lime_record(std::string_view type, std::string_view text, LimePosition position) {
  std::string record = lime_record_header(type, text.size() + 1, position);
  record += text;
  record.resize(exec::round_up(record.size() + 1, kLimeAlignment));
  return record;
}

}  // namespace lockstep::gauge
