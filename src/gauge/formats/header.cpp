/// Parses and prints the values that the headers of several formats have in common.
#include "gauge/formats/header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/text/strings.hpp"

namespace lockstep::gauge {

std::string Encoding::describe() const {
  return fmt::format("{:.0f} bytes of data ({}, {}, {} rows, {}-bit)", bytes(), to_string(group),
                     comm::to_string(size), rows(), 8 * real_bytes());
}

std::string checksum_text(const std::vector<std::uint32_t>& sums) {
  return fmt::format("{:08x}", fmt::join(sums, " "));
}

std::optional<int> parse_extent(std::string_view text) {
  const auto extent = io::parse_whole(text);
  if (!extent || *extent < 1 || *extent > exec::kMaxExtent) {
    return std::nullopt;
  }
  return static_cast<int>(*extent);
}

std::optional<std::uint32_t> parse_checksum(std::string_view text) {
  const auto sum = io::parse_whole(text.substr(io::lower_case(text).starts_with("0x") ? 2 : 0), 16);
  if (!sum || *sum > std::numeric_limits<std::uint32_t>::max()) {
    return std::nullopt;
  }
  return static_cast<std::uint32_t>(*sum);
}

std::optional<double> parse_mean(std::string_view text) {
  std::string number = io::lower_case(text);
  std::ranges::replace(number, 'd', 'e');
  const auto mean = io::parse_real(number);
  return mean && std::isfinite(*mean) ? mean : std::nullopt;
}

}  // namespace lockstep::gauge
