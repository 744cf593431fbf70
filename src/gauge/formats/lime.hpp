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
  std::uint64_t offset;  ///< The position of the record's content in the file.
  std::uint64_t length;
  /// The content up to its first NUL, unless it is longer than `kMaxLimeText`.
  std::string text;
};

inline constexpr std::uint64_t kMaxLimeText = 1 << 16;
inline constexpr std::size_t kMaxLimeRecords = 1000;

/// Reads a file's records on the root, for all ranks. Throws a `DamagedFile` unless they fill the
/// file. Writers disagree on the flags that group records into messages, so those flags are
/// ignored.
std::vector<LimeRecord> read_lime_records(const comm::Communicator& ranks, const std::string& path);

/// A record's position in its message, as the flags of its header.
enum class LimePosition : std::uint16_t { first = 0x8000, middle = 0, last = 0x4000 };

std::string lime_record_header(std::string_view type, std::uint64_t length, LimePosition position);
/// A whole record, with a NUL after the text.
std::string lime_record(std::string_view type, std::string_view text, LimePosition position);

}  // namespace lockstep::gauge
