/// Reads the settings that a model's file stores, and gives them to the parameters that were left
/// out.
#include "potts/run/stored_settings.hpp"

#include <fmt/format.h>

#include "io/text/strings.hpp"
#include "lockstep/io/data.hpp"
#include "potts/formats/ccmpred_metadata.hpp"
#include "potts/formats/hdf5_files.hpp"
#include "potts/formats/plmc_layout.hpp"

namespace lockstep::potts {
namespace {

StoredSettings stored_values(const io::RunFileReader& file, const io::Parameters& parameters) {
  StoredSettings stored;
  for (const io::Parameter& parameter : parameters) {
    if (const std::string name = "parameters/" + parameter.name; file.has(name)) {
      stored[parameter.name] = io::to_text(file.get(name));
    }
  }
  return stored;
}

}  // namespace

StoredSettings non_default_settings(const io::Parameters& parameters,
                                    const io::Parameters& defaults) {
  StoredSettings stored;
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    if (const io::Value value = parameters[k].binding.value();
        value != defaults[k].binding.value()) {
      stored[parameters[k].name] = io::to_text(value);
    }
  }
  return stored;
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

StoredSettings stored_read_options(const io::RunFileReader& file) {
  if (ReadOptions any; file.has("parameters/format")) {
    return stored_values(file, parameters_of(any));
  }
  // A file without these parameters has them as flags at the end of its attribute "source". Its
  // alignment was read verbatim, and as protein unless it had a U.
  StoredSettings stored{{"verbatim", "true"}};
  std::string source = io::to_text(file.get("source"));
  for (const char* name : {"max-column-gaps", "max-sequence-gaps", "focus", "alphabet", "format"}) {
    const std::string flag = fmt::format(" --{} ", name);
    if (const std::size_t offset = source.rfind(flag); offset != std::string::npos) {
      stored[name] = source.substr(offset + flag.size());
      source.resize(offset);
    }
  }
  const bool is_protein = io::to_text(file.get("alignment")).find("21 states") != std::string::npos;
  stored["alphabet"] = is_protein ? "protein" : "rna";
  return stored;
}

void inherit_stored(const StoredSettings& stored, const io::Parameters& parameters,
                    const std::string& path, const io::Log& log) {
  std::string taken;
  for (const io::Parameter& parameter : parameters) {
    const auto found = stored.find(parameter.name);
    if (found != stored.end() && !found->second.empty() && !parameter.is_given() &&
        found->second != io::to_text(parameter.binding.value())) {
      parameter.set(found->second, fmt::format("{}: {}", path, parameter.name));
      taken += fmt::format(" --{} {}", parameter.name, io::printable(found->second));
    }
  }
  if (!taken.empty()) {
    log.note(fmt::format("taking{} from {}", taken, path));
  }
}

StoredSettings stored_model_settings(const comm::Context& context, const std::string& path) {
  if (const io::Data* data = io::in_memory(context.ranks(), path)) {
    return data->texts;
  }
  if (!is_hdf5(context.ranks(), path)) {
    return is_plmc_model(context.ranks(), path) ? read_plmc_settings(context.ranks(), path)
                                                : read_metadata(context.ranks(), path);
  }
  const io::RunFileReader file(context, path, kPottsApplication);
  FitSettings any;
  StoredSettings stored = stored_values(file, model_parameters(any));
  stored.merge(stored_read_options(file));
  return stored;
}

}  // namespace lockstep::potts
