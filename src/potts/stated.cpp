#include "potts/stated.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iomanip>
#include <sstream>
#include <string_view>

#include "io/files/input_file.hpp"
#include "io/text/strings.hpp"
#include "io/text/text_file.hpp"
#include "lockstep/error.hpp"
#include "potts/run_files.hpp"

namespace lockstep::potts {
namespace {

constexpr std::string_view kMetadata = R"(#>META> {"lockstep": {)";

StatedSettings parse_metadata(const std::string& path, std::string_view line) {
  StatedSettings stated;
  std::istringstream text{std::string(line.substr(kMetadata.size()))};
  for (char mark = ','; mark != '}';) {
    std::string name;
    char colon = 0;
    std::string value;
    if (mark != ',' || !(text >> std::quoted(name) >> colon >> std::quoted(value) >> mark) ||
        colon != ':') {
      throw InputError(path + ": its last line, which states its settings, is damaged");
    }
    stated[name] = value;
  }
  return stated;
}

/// The line of our own metadata among a .raw's last ones. Empty if there is none.
std::string find_metadata(const std::string& path) {
  constexpr std::uint64_t kTailLetters = 1 << 16;
  io::TextFile file(path);
  const std::uint64_t size = file.size();
  file.select(size - std::min(size, kTailLetters));
  const std::string_view tail = file.next(kTailLetters).text;
  const std::string_view rest = tail.substr(std::min(tail.rfind(kMetadata), tail.size()));
  return std::string(rest.substr(0, rest.find_first_of("\r\n")));
}

StatedSettings stored_values(const io::RunFileReader& file, const io::Parameters& parameters) {
  StatedSettings stated;
  for (const io::Parameter& parameter : parameters) {
    if (const std::string name = "parameters/" + parameter.name; file.has(name)) {
      stated[parameter.name] = io::to_text(file.get(name));
    }
  }
  return stated;
}

}  // namespace

StatedSettings differences(const io::Parameters& parameters, const io::Parameters& usual) {
  StatedSettings stated;
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    if (const io::Value value = parameters[k].binding.value(); value != usual[k].binding.value()) {
      stated[parameters[k].name] = io::to_text(value);
    }
  }
  return stated;
}

io::Parameters model_parameters(FitSettings& settings) {
  io::Parameters parameters = parameters_of(settings);
  std::erase_if(parameters, [](const io::Parameter& one) { return one.role != io::Role::physics; });
  return parameters;
}

io::Parameters model_parameters(ReadOptions& options) {
  const io::Names of_the_file{"format", "sequence-column", "verbatim"};
  io::Parameters parameters = parameters_of(options);
  std::erase_if(parameters,
                [&](const io::Parameter& one) { return of_the_file.contains(one.name); });
  return parameters;
}

std::string metadata_line(const StatedSettings& settings) {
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

StatedSettings stated_reading(const io::RunFileReader& file) {
  if (ReadOptions any; file.has("parameters/format")) {
    return stored_values(file, parameters_of(any));
  }
  // A file without these parameters has them at the end of its source. Its alignment was read
  // verbatim, and as protein unless it had a U.
  StatedSettings stated{{"verbatim", "true"}};
  std::string source = io::to_text(file.get("source"));
  for (const char* name : {"max-column-gaps", "max-sequence-gaps", "focus", "alphabet", "format"}) {
    const std::string flag = fmt::format(" --{} ", name);
    if (const std::size_t place = source.rfind(flag); place != std::string::npos) {
      stated[name] = source.substr(place + flag.size());
      source.resize(place);
    }
  }
  const bool is_protein = io::to_text(file.get("alignment")).find("21 states") != std::string::npos;
  stated["alphabet"] = is_protein ? "protein" : "rna";
  return stated;
}

bool is_hdf5(const comm::Communicator& ranks, const std::string& path) {
  return io::looks_like_hdf5(
      ranks.ask_root([&] { return io::InputFile(path).head(io::kHdf5Signature.size()); }));
}

void take_stated(const StatedSettings& stated, const io::Parameters& parameters,
                 const std::string& path, const io::Log& log) {
  std::string taken;
  for (const io::Parameter& parameter : parameters) {
    const auto found = stated.find(parameter.name);
    if (found != stated.end() && !found->second.empty() && !parameter.is_given() &&
        found->second != io::to_text(parameter.binding.value())) {
      parameter.set(found->second, fmt::format("{}: {}", path, parameter.name));
      taken += fmt::format(" --{} {}", parameter.name, io::printable(found->second));
    }
  }
  if (!taken.empty()) {
    log.note(fmt::format("taking{} from {}", taken, path));
  }
}

StatedSettings stated_by_start(const comm::Context& context, const std::string& path) {
  if (!is_hdf5(context.ranks(), path)) {
    const std::string line = context.ranks().ask_root([&] { return find_metadata(path); });
    return line.empty() ? StatedSettings() : parse_metadata(path, line);
  }
  const io::RunFileReader file(context, path, kPottsApplication);
  FitSettings any;
  StatedSettings stated = stored_values(file, model_parameters(any));
  stated.merge(stated_reading(file));
  return stated;
}

}  // namespace lockstep::potts
