/// Writes a .raw's line of metadata, and finds it again without parsing the couplings before it.
#include "potts/formats/ccmpred_metadata.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>
#include <string_view>

#include "io/text/strings.hpp"
#include "io/text/text_file.hpp"
#include "lockstep/error.hpp"

namespace lockstep::potts {
namespace {

constexpr std::string_view kMetadata = R"(#>META> {"lockstep": {)";

StoredSettings parse_metadata(const std::string& path, std::string_view line) {
  StoredSettings stored;
  std::istringstream text{std::string(line.substr(kMetadata.size()))};
  for (char mark = ','; mark != '}';) {
    std::string name;
    char colon = 0;
    std::string value;
    if (mark != ',' || !(text >> std::quoted(name) >> colon >> std::quoted(value) >> mark) ||
        colon != ':') {
      throw InputError(path + ": its last line, which states its settings, is damaged");
    }
    stored[name] = value;
  }
  return stored;
}

/// Returns the line of Lockstep's metadata near the end of a .raw, or nothing if there is none.
std::string find_metadata(const std::string& path) {
  constexpr std::uint64_t kTailLetters = 1 << 16;
  io::TextFile file(path);
  const std::uint64_t size = file.size();
  file.select(size - std::min(size, kTailLetters));
  const std::string_view tail = file.next(kTailLetters).text;
  const std::string_view rest = tail.substr(std::min(tail.rfind(kMetadata), tail.size()));
  return std::string(rest.substr(0, rest.find_first_of("\r\n")));
}

}  // namespace

std::string metadata_line(const StoredSettings& settings) {
  if (settings.empty()) {
    return "";
  }
  std::ostringstream line;
  std::string_view before = kMetadata;
  for (const auto& [name, value] : settings) {
    line << before << std::quoted(name) << ": " << std::quoted(io::printable(value));
    before = ", ";
  }
  return line.str() + "}}\n";
}

StoredSettings read_metadata(const comm::Communicator& ranks, const std::string& path) {
  const std::string line = ranks.ask_root([&] { return find_metadata(path); });
  return line.empty() ? StoredSettings() : parse_metadata(path, line);
}

}  // namespace lockstep::potts
