/// The text at the start of a NERSC file.
#pragma once

#include <bit>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "lockstep/gauge/configuration.hpp"

namespace lockstep::gauge {

inline constexpr std::size_t kLongestNerscHeader = std::size_t{1} << 16;

struct NerscHeader {
  Group group = Group::su3;
  comm::Coords size{};
  bool compact = false;  ///< Whether each matrix lacks its last row.
  Precision precision = Precision::fp32;
  std::endian order = std::endian::big;
  std::optional<std::uint32_t> checksum;
  std::optional<double> plaquette;
  std::optional<double> link_trace;
  /// The keys that don't describe the data.
  std::map<std::string, std::string> labels;
  /// Where the data start. Parsing sets it.
  std::uint64_t length = 0;

  [[nodiscard]] int rows() const { return colours(group) - (compact ? 1 : 0); }
  [[nodiscard]] int real_bytes() const { return precision == Precision::fp32 ? 4 : 8; }
  [[nodiscard]] int link_reals() const { return 2 * rows() * colours(group); }
};

bool looks_like_nersc(std::string_view head);

/// Parses the start of a file. Letter case, spacing, blank lines and line ends don't matter.
NerscHeader parse_nersc_header(std::string_view head, const std::string& path);

std::string to_text(const NerscHeader& header);

}  // namespace lockstep::gauge
