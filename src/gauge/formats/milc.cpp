/// MILC's version 5: a header of 96 bytes, and single-precision SU(3), in the writer's byte order.
#include <fmt/format.h>

#include "gauge/formats/header.hpp"
#include "io/text/strings.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {
namespace {

constexpr std::uint32_t kMilcMagic = 20103;

// These are the offsets of the header's parts, in bytes.
constexpr std::size_t kMilcExtents = 4;
constexpr std::size_t kMilcDate = 20;
constexpr std::size_t kMilcOrder = 84;
constexpr std::size_t kMilcSums = 88;
constexpr std::size_t kMilcData = 96;

std::optional<std::endian> milc_order(std::string_view head) {
  for (const std::endian order : {std::endian::big, std::endian::little}) {
    if (head.starts_with(bytes_of(kMilcMagic, order))) {
      return order;
    }
  }
  return std::nullopt;
}

}  // namespace

bool looks_like_milc(std::string_view head) { return milc_order(head).has_value(); }

Header parse_milc(std::string_view head, const std::string& path) {
  if (head.size() < kMilcData) {
    throw DamagedFile(path + ": truncated: it ends within its MILC header");
  }
  const std::endian order = milc_order(head).value_or(std::endian::big);
  const auto word = [&](std::size_t at) { return number_at<std::uint32_t>(&head[at], order); };
  Header header{.format = "milc",
                .encoding = {.precision = Precision::fp32, .order = order},
                .offset = kMilcData,
                .checksum_kind = Checksum::milc,
                .checksums = {checksum_text({word(kMilcSums), word(kMilcSums + 4)})}};
  for (std::size_t axis = 0; axis < comm::kAxes; ++axis) {
    const auto extent = static_cast<int>(word(kMilcExtents + 4 * axis));
    if (extent < 1 || extent > exec::kMaxExtent) {
      throw DamagedFile(fmt::format("{}: its MILC header has an extent of {}; expected 1 to {}",
                                    path, extent, exec::kMaxExtent));
    }
    header.encoding.size[axis] = extent;
  }
  if (word(kMilcOrder) != 0) {
    throw InputError(path +
                     ": is a MILC file with a site list (from save_checkpoint), which is not "
                     "supported; save it in natural order, with save_serial or save_parallel");
  }
  std::string_view date = head.substr(kMilcDate, kMilcOrder - kMilcDate);
  if (date = io::trimmed(date.substr(0, date.find('\0'))); !date.empty()) {
    header.labels["CREATION_DATE"] = date;
  }
  return header;
}

// A file that Lockstep made has no date, so that the same links always give the same bytes.
std::string milc_header(const Header& header) {
  const std::endian order = header.encoding.order;
  std::string bytes = bytes_of(kMilcMagic, order);
  for (const int extent : header.encoding.size) {
    bytes += bytes_of(extent, order);
  }
  if (const auto date = header.labels.find("CREATION_DATE"); date != header.labels.end()) {
    bytes += date->second.substr(0, kMilcOrder - kMilcDate - 1);
  }
  bytes.resize(kMilcSums);  // The date ends in a zero, and the order 0 is the natural one.
  std::string_view sums = header.checksums.front();
  while (bytes.size() < kMilcData) {
    bytes += bytes_of(parse_checksum(io::next_word(sums)).value_or(0), order);
  }
  return bytes;
}

}  // namespace lockstep::gauge
