/// Interprets the records of an ILDG, SciDAC or bare LIME file.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <pugixml.hpp>
#include <tuple>

#include "gauge/formats/header.hpp"
#include "gauge/formats/lime.hpp"
#include "gauge/group/groups.hpp"
#include "io/text/strings.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {
namespace {

/// A record of XML. Elements are found at any depth, in any letter case and namespace.
class XmlRecord {
 public:
  XmlRecord(const LimeRecord& record, const std::string& path)
      : where_(fmt::format("{}: its {} record", path, record.type)) {
    if (record.length > kMaxLimeText) {
      throw InputError(
          fmt::format("{} is longer than the limit of {} bytes", where_, kMaxLimeText));
    }
    if (const auto parsed = document_.load_string(record.text.c_str()); !parsed) {
      throw DamagedFile(fmt::format("{} is damaged XML: {}", where_, parsed.description()));
    }
  }

  [[nodiscard]] bool has(std::string_view name) const { return !find(name).empty(); }

  /// The element's text as `parse` reads it, from lower case.
  template <class Parse>
  [[nodiscard]] auto get(std::string_view name, std::string_view expected,
                         const Parse& parse) const {
    if (!has(name)) {
      throw InputError(fmt::format("{} has no <{}>", where_, name));
    }
    const std::string_view text = io::trimmed(find(name).child_value());
    const auto value = parse(io::lower_case(text));
    if (!value) {
      throw InputError(fmt::format("{} has <{}> {}, which is not supported: expected {}", where_,
                                   name, io::in_quotes(text), expected));
    }
    return *value;
  }

  template <class T>
  [[nodiscard]] T choice(std::string_view name, std::string_view expected,
                         const std::map<std::string, T>& words) const {
    return get(name, expected, [&](const std::string& word) {
      return words.contains(word) ? std::optional(words.at(word)) : std::nullopt;
    });
  }

  /// Throws an `InputError` if the element is there and holds another number than `value`.
  void expect(std::string_view name, int value, std::string_view meaning) const {
    if (has(name)) {
      std::ignore = choice<bool>(name, fmt::format("{}, for {}", value, meaning),
                                 {{std::to_string(value), true}});
    }
  }

 private:
  [[nodiscard]] pugi::xml_node find(std::string_view name) const {
    return document_.find_node([&](pugi::xml_node node) {
      const std::string_view full = node.name();
      return node.type() == pugi::node_element &&
             io::lower_case(full.substr(full.find(':') + 1)) == name;
    });
  }

  std::string where_;
  pugi::xml_document document_;
};

std::string extent_range() { return fmt::format("1 to {}", exec::kMaxExtent); }

/// The words by which a record names the groups, and their list for messages.
struct GroupWords {
  std::map<std::string, Group> groups;
  std::string list;
};

/// The list runs from the largest group down, as in "su3, su2 or u1".
GroupWords words_for_groups(std::string (*word_for)(Group)) {
  GroupWords words;
  for (const Group group : kGroups) {
    if (!words.groups.empty()) {
      words.list.insert(0, words.groups.size() == 1 ? " or " : ", ");
    }
    words.list.insert(0, word_for(group));
    words.groups[word_for(group)] = group;
  }
  return words;
}

Encoding ildg_encoding(const XmlRecord& format) {
  const GroupWords fields =
      words_for_groups([](Group group) { return to_string(group) + "gauge"; });
  Encoding encoding{
      .group = format.choice<Group>("field", fields.list, fields.groups),
      .precision = format.choice<Precision>("precision", "32 or 64",
                                            {{"32", Precision::fp32}, {"64", Precision::fp64}})};
  for (int axis = 0; axis < comm::kAxes; ++axis) {
    encoding.size[axis] = format.get(std::string{'l', "xyzt"[axis]}, extent_range(), parse_extent);
  }
  if (const int n = colours(encoding.group); format.has("rows")) {
    encoding.compact = format.choice<bool>(
        "rows", "all, or all but one",
        {{std::to_string(n), false}, {std::to_string(std::max(1, n - 1)), true}});
  }
  return encoding;
}

std::optional<comm::Coords> parse_dims(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  comm::Coords size{};
  for (int& extent : size) {
    extent = parse_extent(io::next_word(text, kSpace)).value_or(0);
  }
  return std::ranges::min(size) > 0 && io::next_word(text, kSpace).empty() ? std::optional(size)
                                                                           : std::nullopt;
}

comm::Coords scidac_size(const XmlRecord& file) {
  file.expect("spacetime", comm::kAxes, "four dimensions");
  file.expect("volfmt", 0, "a whole lattice in one file");
  return file.get("dims", "four extents from " + extent_range(), parse_dims);
}

Encoding scidac_encoding(const comm::Coords& size, const XmlRecord& record) {
  const GroupWords counts =
      words_for_groups([](Group group) { return std::to_string(colours(group)); });
  const Encoding encoding{
      .group = record.choice<Group>("colors", counts.list, counts.groups),
      .size = size,
      .precision = record.choice<Precision>("precision", "F or D",
                                            {{"f", Precision::fp32}, {"d", Precision::fp64}})};
  record.expect("datacount", comm::kAxes, "a gauge field");
  return encoding;
}

/// Infers a bare file's group and precision from its length. No two combinations have the same
/// number of bytes at a site.
Encoding bare_encoding(std::uint64_t length, const FileHints& hints, const std::string& path) {
  if (!hints.size) {
    throw InputError(path +
                     ": is a bare LIME file, which doesn't say its size; give --size X,Y,Z,T");
  }
  for (const Group group : kGroups) {
    for (const Precision precision : {Precision::fp64, Precision::fp32}) {
      const Encoding encoding{.group = group, .size = *hints.size, .precision = precision};
      if (hints.group.value_or(group) == group && encoding.bytes() == static_cast<double>(length)) {
        return encoding;
      }
    }
  }
  throw InputError(fmt::format(
      "{}: its {} bytes of data are not the links of {} on a {} lattice, in either precision", path,
      length, hints.group ? to_string(*hints.group) : words_for_groups(to_string).list,
      comm::to_string(*hints.size)));
}

const LimeRecord& data_record(const std::vector<LimeRecord>& records, const std::string& path) {
  const auto is_data = [](const LimeRecord& record) {
    return record.type == "ildg-binary-data" || record.type == "scidac-binary-data";
  };
  const auto count = std::ranges::count_if(records, is_data);
  if (count == 0) {
    throw DamagedFile(path +
                      ": truncated, or not a configuration: it has no ildg-binary-data or "
                      "scidac-binary-data record");
  }
  if (count > 1) {
    throw InputError(
        fmt::format("{}: holds {} fields, and only a file of one is supported", path, count));
  }
  return *std::ranges::find_if(records, is_data);
}

/// Finds the plaquette in a note. tmLQCD's and Grid's notes have "plaquette = 0.571077", or the
/// same in XML. Some writers put 0 there, which counts as none.
std::optional<double> noted_plaquette(const std::string& note) {
  constexpr std::string_view kSpace = " \t\r\n=,<>";
  std::string_view rest = io::without_mark(note);
  while (!rest.empty() && io::lower_case(io::next_word(rest, kSpace)) != "plaquette") {
  }
  const auto plaquette = parse_mean(io::next_word(rest, kSpace));
  return plaquette == 0.0 ? std::nullopt : plaquette;
}

/// Reads the plaquette and the labels from the user record, if Lockstep wrote it. Other codes put
/// what they like in that record.
void read_own_note(const std::string& note, Header& header) {
  pugi::xml_document document;
  document.load_string(note.c_str());
  if (const pugi::xml_node own = document.child("lockstep"); !own.empty()) {
    header.plaquette = parse_mean(own.child_value("plaquette"));
    for (const pugi::xml_node label : own.children("label")) {
      header.labels[label.attribute("name").value()] = label.child_value();
    }
  }
}

/// Adds the checksums, the stated plaquette and the labels to the header.
void read_notes(const std::vector<LimeRecord>& records, const std::string& path, Header& header) {
  for (const LimeRecord& record : records) {
    if (record.type == "scidac-checksum") {
      const XmlRecord sums(record, path);
      constexpr std::string_view kDigits = "up to 8 hexadecimal digits";
      header.checksums.push_back(checksum_text(
          {sums.get("suma", kDigits, parse_checksum), sums.get("sumb", kDigits, parse_checksum)}));
    } else if (record.type == "xlf-info" || record.type == "grid-format") {
      header.plaquette = noted_plaquette(record.text);
    } else if (record.type == "scidac-record-xml") {
      read_own_note(record.text, header);
    } else if (record.type == "ildg-data-lfn" && !io::trimmed(record.text).empty()) {
      header.labels[kIldgNameLabel] = io::trimmed(record.text);
    }
  }
  if (header.checksums.empty()) {
    header.warnings.push_back(path + ": has no checksum to verify");
  }
}

}  // namespace

Header parse_lime(const comm::Communicator& ranks, const std::string& path,
                  const FileHints& hints) {
  const std::vector<LimeRecord> records = read_lime_records(ranks, path);
  const LimeRecord& data = data_record(records, path);
  const auto find = [&](std::string_view type) {
    return std::ranges::find(records, type, &LimeRecord::type);
  };
  const auto format = find("ildg-format");
  const auto lattice = find("scidac-private-file-xml");
  const auto field = find("scidac-private-record-xml");
  const auto size =
      lattice != records.end() ? std::optional(scidac_size({*lattice, path})) : std::nullopt;

  Header header{.offset = data.offset, .checksum_kind = Checksum::scidac};
  if (format != records.end()) {
    header.format = "ildg";
    header.encoding = ildg_encoding({*format, path});
  } else if (size && field != records.end()) {
    header.format = "scidac";
    header.encoding = scidac_encoding(*size, {*field, path});
  } else {
    header.format = "lime";
    header.encoding = bare_encoding(data.length, {hints.group, size ? size : hints.size}, path);
    header.warnings.push_back(
        path + ": doesn't say its size, so nothing can verify the order of the extents given");
  }
  if (size && *size != header.encoding.size) {
    throw DamagedFile(fmt::format("{}: its ILDG record says size {}, and its SciDAC record {}",
                                  path, comm::to_string(header.encoding.size),
                                  comm::to_string(*size)));
  }
  if (header.encoding.bytes() != static_cast<double>(data.length)) {
    throw DamagedFile(fmt::format("{}: its header describes {}, and its {} record has {}", path,
                                  header.encoding.describe(), data.type, data.length));
  }
  read_notes(records, path, header);
  return header;
}

}  // namespace lockstep::gauge
