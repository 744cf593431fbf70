/// LIME, the container of ILDG and SciDAC files: a sequence of typed records.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lockstep/comm/communicator.hpp"

namespace lockstep::gauge {

struct LimeRecord {
  std::string type;
  std::uint64_t offset;  ///< Of its content.
  std::uint64_t length;
  /// The content up to its first NUL, unless it is longer than `kLongestLimeText`.
  std::string text;
};

inline constexpr std::uint64_t kLongestLimeText = 1 << 16;
inline constexpr std::size_t kMaxLimeRecords = 1000;

/// Throws a `DamagedFile` unless the records fill the file. Writers disagree on the flags that
/// group records into messages, so those are ignored. The root reads them for all ranks.
std::vector<LimeRecord> read_lime_records(const comm::Communicator& ranks, const std::string& path);

/// Where a record stands in its message.
enum class LimePlace : std::uint16_t { first = 0x8000, middle = 0, last = 0x4000 };

std::string lime_record_header(std::string_view type, std::uint64_t length, LimePlace place);
/// A whole record, with a NUL after the text.
std::string lime_record(std::string_view type, std::string_view text, LimePlace place);

}  // namespace lockstep::gauge
