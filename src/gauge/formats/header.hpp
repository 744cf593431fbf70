/// The headers of other codes' files, in a form common to all formats, and each format's functions
/// for recognising, parsing and writing them.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lockstep/gauge/files.hpp"

namespace lockstep::gauge {

class LinkStream;

/// The number of leading bytes from which a format is recognised. A NERSC header must fit in them.
inline constexpr std::size_t kHeadBytes = std::size_t{1} << 16;

/// The way in which a file stores its matrices.
struct Encoding {
  Group group = Group::su3;
  comm::Coords size{};
  bool compact = false;  ///< Whether each matrix lacks its last row.
  Precision precision = Precision::fp64;
  std::endian order = std::endian::big;

  [[nodiscard]] int rows() const { return colours(group) - (compact ? 1 : 0); }
  [[nodiscard]] int real_bytes() const { return precision == Precision::fp32 ? 4 : 8; }
  [[nodiscard]] int link_reals() const { return 2 * rows() * colours(group); }
  [[nodiscard]] int link_bytes() const { return link_reals() * real_bytes(); }
  [[nodiscard]] int site_bytes() const { return comm::kAxes * link_bytes(); }
  /// The size of all the data. It is a double, so that no absurd lattice overflows it.
  [[nodiscard]] double bytes() const {
    return double{1} * site_bytes() * size[0] * size[1] * size[2] * size[3];
  }
  /// Describes the data, as in "1152 bytes of data (su3, 2x1x1x1, 3 rows, 64-bit)".
  [[nodiscard]] std::string describe() const;
};

enum class Checksum : std::uint8_t {
  nersc,   ///< The sum of the 32-bit words.
  scidac,  ///< Each site's CRC-32, rotated by its number modulo 29 and 31, and xored.
  milc     ///< The same rotations and xor, applied to the 32-bit words themselves.
};

/// Writes each sum as eight hexadecimal digits, with a space between sums.
std::string checksum_text(const std::vector<std::uint32_t>& sums);
std::optional<std::uint32_t> parse_checksum(std::string_view text);
std::optional<int> parse_extent(std::string_view text);
/// Reads a finite number, which may have Fortran's D before its exponent.
std::optional<double> parse_mean(std::string_view text);

struct Header {
  std::string format;
  Encoding encoding;
  std::uint64_t offset = 0;  ///< The position of the data in the file, in bytes.

  Checksum checksum_kind = Checksum::nersc;
  std::vector<std::string> checksums;
  /// The lattice means that the header states, of traces divided by N.
  std::optional<double> plaquette;
  std::optional<double> link_trace;
  Boundary boundary = Boundary::periodic;  ///< The boundary in time, if the header states one.

  /// The entries that don't describe the data, such as the ensemble's name.
  std::map<std::string, std::string> labels;
  /// A warning for each check that the file gives no means to make.
  std::vector<std::string> warnings;
  std::uint32_t fingerprint = 0;
};

/// Converts a number between the host's byte order and another.
template <class T>
T reordered(T value, std::endian order) {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  if (order == std::endian::native) {
    return value;
  }
  const std::uint64_t swapped = __builtin_bswap64(std::bit_cast<Bits>(value));
  return std::bit_cast<T>(static_cast<Bits>(swapped >> (64 - 8 * sizeof(T))));
}

/// Reads a number of 4 or 8 bytes that is stored in the given order.
template <class T>
T number_at(const void* bytes, std::endian order) {
  T value{};
  std::memcpy(&value, bytes, sizeof value);
  return reordered(value, order);
}

template <class T>
std::string bytes_of(T value, std::endian order) {
  value = reordered(value, order);
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

bool looks_like_nersc(std::string_view head);
/// Parses a NERSC header. Letter case, spacing, blank lines and line ends don't matter.
Header parse_nersc(std::string_view head, const std::string& path);
std::string nersc_text(const Header& header);

bool looks_like_milc(std::string_view head);
Header parse_milc(std::string_view head, const std::string& path);
std::string milc_header(const Header& header);

/// The label that holds an ILDG file's logical file name.
inline constexpr const char* kIldgNameLabel = "ILDG_LFN";

bool looks_like_lime(std::string_view head);
/// Parses the records of an ILDG, SciDAC or bare LIME file, and checks the file's length. Every
/// rank calls it.
Header parse_lime(const comm::Communicator& ranks, const std::string& path, const FileHints& hints);
/// Returns the bytes of an ILDG file before its data, which end with the data's own record header,
/// and the bytes after the data.
std::pair<std::string, std::string> ildg_records(const Header& header);

/// An openQCD file has no magic number, so this only checks that the extents are plausible.
bool looks_like_openqcd(std::string_view head);
Header parse_openqcd(std::string_view head, const std::string& path);
/// Adds this rank's links to the stream. Every rank calls it.
void read_openqcd(const comm::Context& context, const std::string& path, const Header& header,
                  const comm::Decomposition& lattice, LinkStream& stream);
void write_openqcd(const comm::Context& context, const std::string& path,
                   const Configuration& configuration, double plaquette);

}  // namespace lockstep::gauge
