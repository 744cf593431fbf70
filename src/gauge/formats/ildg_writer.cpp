/// Writes the LIME records that surround the data of an ILDG file.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <pugixml.hpp>
#include <sstream>

#include "gauge/formats/header.hpp"
#include "gauge/formats/lime.hpp"

namespace lockstep::gauge {
namespace {

constexpr std::string_view kXmlOpening = R"(<?xml version="1.0" encoding="UTF-8"?>)";

/// Makes text fit for XML, which allows only UTF-8 without control characters. Text that isn't
/// UTF-8 is taken as Latin-1.
std::string xml_text(std::string text) {
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' '; }, ' ');
  if (pugi::as_utf8(pugi::as_wide(text)) == text) {
    return text;
  }
  std::wstring wide(text.size(), 0);
  std::ranges::transform(text, wide.begin(), [](unsigned char byte) { return byte; });
  return pugi::as_utf8(wide);
}

/// The user record, which holds the plaquette and the labels.
std::string own_note(const Header& header) {
  pugi::xml_document document;
  pugi::xml_node own = document.append_child("lockstep");
  if (header.plaquette) {
    own.append_child("plaquette").text() = *header.plaquette;
  }
  for (const auto& [name, value] : header.labels) {
    pugi::xml_node label = own.append_child("label");
    label.append_attribute("name") = xml_text(name).c_str();
    label.text() = xml_text(value).c_str();
  }
  std::ostringstream text;
  document.save(text, "", pugi::format_raw | pugi::format_no_declaration);
  return text.str();
}

}  // namespace

// QIO, which MILC, Chroma and QUDA read with, wants the SciDAC records in this order. Grid wants
// the logical file name and the checksum. There is no date, so that equal links give equal files.
std::pair<std::string, std::string> ildg_records(const Header& header) {
  using enum LimePosition;
  const Encoding& encoding = header.encoding;
  const auto& [x, y, z, t] = encoding.size;
  const std::string& sums = header.checksums.front();
  const std::string suma = sums.substr(0, sums.find(' '));
  const std::string sumb = sums.substr(sums.find(' ') + 1);
  const auto xml = [](std::string_view type, const std::string& body, LimePosition position) {
    return lime_record(type, std::string(kXmlOpening) + body, position);
  };
  const auto name = header.labels.find(kIldgNameLabel);

  std::string before =
      xml("scidac-private-file-xml",
          fmt::format("<scidacFile><version>1.1</version><spacetime>4</spacetime><dims>{} </dims>"
                      "<volfmt>0</volfmt></scidacFile>",
                      fmt::join(encoding.size, " ")),
          first);
  before +=
      xml("scidac-file-xml", "<title>A gauge configuration, written by Lockstep</title>", last);
  before +=
      xml("scidac-private-record-xml",
          fmt::format(
              "<scidacRecord><version>1.0</version><date>unknown</date><globaldata>0</globaldata>"
              "<datatype>QDP_{0}{1}_ColorMatrix</datatype><precision>{0}</precision><colors>{1}</"
              "colors>"
              "<typesize>{2}</typesize><datacount>4</datacount></scidacRecord>",
              encoding.precision == Precision::fp32 ? 'F' : 'D', colours(encoding.group),
              encoding.site_bytes() / comm::kAxes),
          first);
  before += xml("scidac-record-xml", own_note(header), middle);
  before +=
      xml("ildg-format",
          fmt::format(
              "<ildgFormat "
              "xmlns=\"http://www.lqcd.org/ildg\"><version>{}</version><field>{}gauge</field>"
              "<precision>{}</precision><lx>{}</lx><ly>{}</ly><lz>{}</lz><lt>{}</lt></ildgFormat>",
              encoding.group == Group::su3 ? "1.0" : "1.2", to_string(encoding.group),
              8 * encoding.real_bytes(), x, y, z, t),
          middle);
  before += lime_record(
      "ildg-data-lfn", name != header.labels.end() ? name->second : "lfn://lockstep/" + suma + sumb,
      middle);
  before +=
      lime_record_header("ildg-binary-data", static_cast<std::uint64_t>(encoding.bytes()), middle);
  return {before, xml("scidac-checksum",
                      fmt::format("<scidacChecksum><version>1.0</version><suma>{}</suma><sumb>{}</"
                                  "sumb></scidacChecksum>",
                                  suma, sumb),
                      last)};
}

}  // namespace lockstep::gauge
