/// Parses and writes the text header of a NERSC file. Binary data follow the header directly, so
/// its lines are found in the raw bytes.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gauge/boundary/boundary_condition.hpp"
#include "gauge/formats/header.hpp"
#include "io/text/strings.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {
namespace {

struct DataType {
  std::string_view name;
  Group group;
  bool compact;
};

constexpr std::array kDataTypes{DataType{"4D_SU3_GAUGE", Group::su3, true},
                                DataType{"4D_SU3_GAUGE_3x3", Group::su3, false},
                                DataType{"4D_SU2_GAUGE", Group::su2, true},
                                DataType{"4D_SU2_GAUGE_2x2", Group::su2, false},
                                DataType{"4D_U1_GAUGE", Group::u1, false},
                                DataType{"4D_SU4_GAUGE", Group::su4, true},
                                DataType{"4D_SU4_GAUGE_4x4", Group::su4, false},
                                DataType{"4D_SU5_GAUGE", Group::su5, true},
                                DataType{"4D_SU5_GAUGE_5x5", Group::su5, false},
                                DataType{"4D_SU6_GAUGE", Group::su6, true},
                                DataType{"4D_SU6_GAUGE_6x6", Group::su6, false},
                                DataType{"4D_SU7_GAUGE", Group::su7, true},
                                DataType{"4D_SU7_GAUGE_7x7", Group::su7, false},
                                DataType{"4D_SU8_GAUGE", Group::su8, true},
                                DataType{"4D_SU8_GAUGE_8x8", Group::su8, false}};

struct NumberType {
  std::string_view name;
  Precision precision;
  std::endian order;
};

constexpr std::array kNumberTypes{NumberType{"IEEE32BIG", Precision::fp32, std::endian::big},
                                  NumberType{"IEEE64BIG", Precision::fp64, std::endian::big},
                                  NumberType{"IEEE32LITTLE", Precision::fp32, std::endian::little},
                                  NumberType{"IEEE64LITTLE", Precision::fp64, std::endian::little},
                                  NumberType{"IEEE32", Precision::fp32, std::endian::big},
                                  NumberType{"IEEE64", Precision::fp64, std::endian::big}};

/// The KEY = value lines of a header. Each key is removed as it is interpreted, and those that
/// remain become labels.
class HeaderEntries {
 public:
  HeaderEntries(std::string_view head, std::string path) : path_(std::move(path)) {
    std::string_view rest = io::without_mark(head);
    for (int number = 1; rest.find('\n') != std::string_view::npos; ++number) {
      const std::string_view line = io::trimmed(rest.substr(0, rest.find('\n')));
      rest.remove_prefix(rest.find('\n') + 1);
      const std::string word = io::upper_case(line);
      if (word == "END_HEADER") {
        length_ = head.size() - rest.size();
        return;
      }
      if (!line.empty() && !line.starts_with('#') && word != "BEGIN_HEADER") {
        add(line, number);
      }
    }
    throw DamagedFile(
        fmt::format("{}: truncated, or its header is too long: no END_HEADER line in "
                    "the first {} bytes",
                    path_, head.size()));
  }

  [[nodiscard]] std::uint64_t length() const { return length_; }

  /// The key's value as `parse` reads it, if the key is there.
  template <class Parse>
  auto take(const std::string& key, std::string_view expected, const Parse& parse) {
    decltype(parse(std::string_view{})) value;
    if (const auto node = entries_.extract(key)) {
      value = parse(node.mapped().value);
      if (!value) {
        throw InputError(fmt::format("{}:{}: {} = {} is not supported: expected {}", path_,
                                     node.mapped().line, key, io::in_quotes(node.mapped().value),
                                     expected));
      }
    }
    return value;
  }

  template <class Parse>
  auto require(const std::string& key, std::string_view expected, const Parse& parse) {
    const auto value = take(key, expected, parse);
    if (!value) {
      throw InputError(fmt::format("{}: the NERSC header has no {}", path_, key));
    }
    return *value;
  }

  [[nodiscard]] std::map<std::string, std::string> rest() const {
    std::map<std::string, std::string> values;
    for (const auto& [key, entry] : entries_) {
      values[key] = entry.value;
    }
    return values;
  }

 private:
  struct Entry {
    std::string value;
    int line;
  };

  void add(std::string_view line, int number) {
    const std::size_t equals = line.find('=');
    if (equals == std::string_view::npos) {
      throw InputError(fmt::format("{}:{}: expected KEY = value or END_HEADER, and found {}", path_,
                                   number, io::in_quotes(line)));
    }
    const std::string key = io::upper_case(io::trimmed(line.substr(0, equals)));
    const std::string value(io::trimmed(line.substr(equals + 1)));
    const Entry& first = entries_.try_emplace(key, Entry{value, number}).first->second;
    if (first.value != value) {
      throw InputError(fmt::format("{}:{}: {} is {} here, and {} on line {}", path_, number, key,
                                   io::in_quotes(value), io::in_quotes(first.value), first.line));
    }
  }

  std::string path_;
  std::map<std::string, Entry> entries_;
  std::uint64_t length_ = 0;
};

template <class Table>
auto named_in(const Table& table) {
  return [&table](std::string_view text) -> std::optional<typename Table::value_type> {
    for (const auto& entry : table) {
      if (io::upper_case(entry.name) == io::upper_case(text)) {
        return entry;
      }
    }
    return std::nullopt;
  };
}

/// Reads the value of a BOUNDARY key. Space can only be periodic.
std::optional<Boundary> parse_boundary(std::string_view text, int axis) {
  for (const BoundaryCondition* boundary : boundary_conditions()) {
    if (boundary->name() == io::lower_case(text) &&
        (axis == exec::kTime || boundary->kind() == Boundary::periodic)) {
      return boundary->kind();
    }
  }
  return std::nullopt;
}

}  // namespace

bool looks_like_nersc(std::string_view head) {
  constexpr std::string_view kOpening = "BEGIN_HEADER";
  return io::upper_case(io::trimmed(io::without_mark(head)).substr(0, kOpening.size())) == kOpening;
}

Header parse_nersc(std::string_view head, const std::string& path) {
  HeaderEntries entries(head, path);
  const DataType data = entries.require(
      "DATATYPE",
      "4D_SU3_GAUGE or 4D_SU3_GAUGE_3x3, the same for another N from 2 to 8, or 4D_U1_GAUGE",
      named_in(kDataTypes));
  const NumberType numbers =
      entries.take("FLOATING_POINT", "IEEE32 or IEEE64, with BIG or LITTLE", named_in(kNumberTypes))
          .value_or(kNumberTypes.front());
  Header header{.format = "nersc",
                .encoding = {data.group, {}, data.compact, numbers.precision, numbers.order},
                .offset = entries.length()};
  const auto stated = [&](const std::string& key, std::string_view expected, const auto& parse) {
    const auto value = entries.take(key, expected, parse);
    if (!value) {
      header.warnings.push_back(fmt::format("{}: the header has no {} to verify", path, key));
    }
    return value;
  };
  if (const auto sum = stated("CHECKSUM", "up to 8 hexadecimal digits", parse_checksum)) {
    header.checksums = {checksum_text({*sum})};
  }
  header.plaquette = stated("PLAQUETTE", "a number", parse_mean);
  header.link_trace = stated("LINK_TRACE", "a number", parse_mean);
  for (int axis = 0; axis < comm::kAxes; ++axis) {
    header.encoding.size[axis] =
        entries.require(fmt::format("DIMENSION_{}", axis + 1),
                        fmt::format("a whole number from 1 to {}", exec::kMaxExtent), parse_extent);
    header.boundary = entries
                          .take(fmt::format("BOUNDARY_{}", axis + 1),
                                "PERIODIC, or for time OPEN, SF, SF-ORBIFOLD or OPEN-SF",
                                [&](std::string_view text) { return parse_boundary(text, axis); })
                          .value_or(Boundary::periodic);
  }
  header.labels = entries.rest();
  header.labels.erase("HDR_VERSION");
  header.labels.erase("STORAGE_FORMAT");
  return header;
}

std::string nersc_text(const Header& header) {
  const Encoding& encoding = header.encoding;
  const auto* data = std::ranges::find_if(kDataTypes, [&](const DataType& type) {
    return type.group == encoding.group && type.compact == encoding.compact;
  });
  const auto* numbers = std::ranges::find_if(kNumberTypes, [&](const NumberType& type) {
    return type.precision == encoding.precision && type.order == encoding.order;
  });
  std::string text = "BEGIN_HEADER\n";
  const auto line = [&](std::string_view key, const auto& value) {
    std::string entry = fmt::format("{} = {}", key, value);
    std::ranges::replace(entry, '\n', ' ');  // A label can't add lines of its own.
    text += entry + '\n';
  };
  line("HDR_VERSION", "1.0");
  line("DATATYPE", data->name);
  line("STORAGE_FORMAT", "1.0");
  for (int axis = 0; axis < comm::kAxes; ++axis) {
    line(fmt::format("DIMENSION_{}", axis + 1), encoding.size[axis]);
  }
  if (header.link_trace) {
    line("LINK_TRACE", *header.link_trace);
  }
  if (header.plaquette) {
    line("PLAQUETTE", *header.plaquette);
  }
  for (int axis = 0; axis < comm::kAxes; ++axis) {
    line(fmt::format("BOUNDARY_{}", axis + 1),
         io::upper_case(to_string(axis == exec::kTime ? header.boundary : Boundary::periodic)));
  }
  for (const std::string& checksum : header.checksums) {
    line("CHECKSUM", checksum);
  }
  for (const auto& [key, value] : header.labels) {
    line(key, value);
  }
  line("FLOATING_POINT", numbers->name);
  return text + "END_HEADER\n";
}

}  // namespace lockstep::gauge
