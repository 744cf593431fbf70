#include "md/provenance.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "io/text/strings.hpp"
#include "lockstep/error.hpp"
#include "lockstep/io/long_run.hpp"
#include "md/checks.hpp"
#include "md/job.hpp"
#include "md/readers.hpp"

namespace lockstep::md {

io::Names amber_names() {
  return {"solvent", "solute-dielectric", "solvent-dielectric", "salt",       "surface",
          "cutoff",  "constraints",       "hydrogen-mass",      "rigid-water"};
}

io::Names provenance_names() {
  io::Names names = amber_names();
  names.insert({"restrain", "restraint-k", "global-parameters", "precision", "integrator", "dt",
                "temperature", "friction", "seed", "remove-motion"});
  return names;
}

Inheritance::Inheritance(const Provenance& start, io::Parameters parameters, std::string source)
    : start_(&start), parameters_(std::move(parameters)), source_(std::move(source)) {}

void Inheritance::take(const io::Names& names) {
  for (const io::Parameter& parameter : parameters_) {
    const auto stated = start_->settings.find(parameter.name);
    if (!names.contains(parameter.name) || parameter.is_given() ||
        stated == start_->settings.end()) {
      continue;
    }
    const io::Value usual = parameter.binding.value();
    parameter.set(stated->second, fmt::format("{}: {}", source_, parameter.name));
    if (const io::Value value = parameter.binding.value(); value != usual) {
      taken_ += fmt::format(" --{} {}", parameter.name, io::printable(io::to_text(value)));
    }
  }
}

void Inheritance::tell(const io::Log& log) const {
  if (!taken_.empty()) {
    log.note(fmt::format("taken from {}:{}", source_, taken_));
  }
}

void record_settings(Provenance& provenance, const io::Parameters& parameters,
                     const io::Names& names) {
  for (const io::Parameter& parameter : parameters) {
    if (names.contains(parameter.name)) {
      provenance.settings[parameter.name] = io::to_text(parameter.binding.value());
    }
  }
}

void forget_settings(Provenance& provenance, const io::Names& names) {
  std::erase_if(provenance.settings,
                [&](const auto& setting) { return names.contains(setting.first); });
}

std::map<std::string, std::string> fingerprints_of(const System& system) {
  std::map<std::string, std::string> fingerprints;
  for (const auto& [part, digest] : digests_of(system)) {
    fingerprints[part] = digest.hex();
  }
  return fingerprints;
}

std::uint64_t fingerprint_of(const State& state) {
  return (digest_of(state) +
          reduce::Digest::of("step", std::array{static_cast<double>(state.step)}))
      .value;
}

bool is_global_name(std::string_view name) {
  const std::string letters = io::lower_case(name);
  return letters.find_first_not_of("0123456789") == 0 &&
         letters.find_first_not_of("abcdefghijklmnopqrstuvwxyz_0123456789") == std::string::npos;
}

Globals parse_globals(std::string_view text) {
  Globals globals;
  std::string_view rest = io::lower_case(text) == "none" ? std::string_view() : text;
  for (std::string_view item = io::next_word(rest, ","); !item.empty();
       item = io::next_word(rest, ",")) {
    const std::size_t sign = item.find('=');
    const std::string_view name = io::trimmed(item.substr(0, sign));
    const std::optional<double> value =
        io::parse_real(sign == std::string_view::npos ? "" : io::trimmed(item.substr(sign + 1)));
    if (!is_global_name(name) || !value || !std::isfinite(*value) ||
        !globals.emplace(name, *value).second) {
      throw InputError(fmt::format(
          "--global-parameters has {}, expected none, or a list such as k=100,x0=2 with each name "
          "once",
          io::in_quotes(item)));
    }
  }
  return globals;
}

std::string text_of(const Globals& globals) {
  std::string text;
  for (const auto& [name, value] : globals) {
    text += fmt::format("{}{}={}", text.empty() ? "" : ",", name, value);
  }
  return text.empty() ? "none" : text;
}

void store_provenance(const comm::Communicator& ranks, io::RunFileWriter& file,
                      const Provenance& provenance) {
  // Unlike the parameters, these hold only what was in force, and also what a molecule that was
  // given in memory came with.
  file.set("physics/count", std::uint64_t{provenance.settings.size()});
  for (const auto& [name, value] : provenance.settings) {
    file.set("physics/" + name, value);
  }
  if (!provenance.reference.empty()) {
    store_vectors(ranks, file, "reference", provenance.reference);
  }
  if (provenance.key) {
    io::store_key(file, *provenance.key);
  }
}

Provenance stored_provenance(const comm::Communicator& ranks, const io::RunFileReader& file) {
  Provenance provenance;
  const std::string group = file.has("physics/count") ? "physics/" : "parameters/";
  for (const std::string& name : provenance_names()) {
    if (file.has(group + name)) {
      provenance.settings[name] = io::to_text(file.get(group + name));
    }
  }
  if (file.has_array("reference")) {
    provenance.reference = stored_vectors(ranks, file, "reference");
  }
  for (const auto& [part, unused] : digests_of({})) {
    provenance.system[part] = io::to_text(file.get("inputs/" + part));
  }
  if (file.has("parameters/seed")) {
    provenance.key = io::stored_key(file);
  }
  return provenance;
}

}  // namespace lockstep::md
