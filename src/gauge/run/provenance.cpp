/// Converts a chain's provenance to and from attributes and labels.
#include "gauge/run/provenance.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "gauge/run/theory_parameters.hpp"
#include "io/text/strings.hpp"

namespace lockstep::gauge {
namespace {

constexpr std::array kProvenanceNames{"random_key",         "first_update", "is_warming_up",
                                      "tuned_steps",        "rejections",   "tuned_at",
                                      "starts_thermalised", "updates_done", "discarded"};

/// Only a chain that has tuned its steps for quarks stores this.
constexpr const char* kErrorScale = "error_scale";

/// A provenance as numbers, in the order of `kProvenanceNames`.
using ProvenanceNumbers = std::array<std::uint64_t, kProvenanceNames.size()>;

ProvenanceNumbers as_numbers(const Provenance& provenance) {
  const ChainState& state = provenance.state;
  return {state.key,
          state.first_update,
          state.is_warming_up ? 1U : 0U,
          static_cast<std::uint64_t>(state.tuned_steps),
          state.rejections,
          state.tuned_at,
          state.starts_thermalised ? 1U : 0U,
          provenance.updates_done,
          provenance.discarded};
}

Provenance from_numbers(const ProvenanceNumbers& numbers, const std::string& error_scale) {
  constexpr double kMaxErrorScale = 1e24;  // The fourth power of `kMaxSteps`.
  const double scale = io::parse_real(error_scale).value_or(0);
  const auto [key, first, warming_up, steps, rejections, tuned_at, thermalised, done, discarded] =
      numbers;
  return {{key, first, warming_up != 0, static_cast<int>(std::min<std::uint64_t>(steps, kMaxSteps)),
           rejections, tuned_at, thermalised != 0, scale <= kMaxErrorScale ? scale : 0},
          done,
          discarded};
}

std::string label_for(std::string name) {
  std::ranges::replace(name, '-', '_');
  return "LOCKSTEP_" + io::upper_case(name);
}

Labels provenance_labels(const Provenance& provenance, const std::string& links) {
  Labels labels{
      {kSequenceLabel, std::to_string(provenance.state.first_update + provenance.updates_done)},
      {label_for("links"), links}};
  const ProvenanceNumbers numbers = as_numbers(provenance);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    labels[label_for(kProvenanceNames[i])] = std::to_string(numbers[i]);
  }
  if (provenance.state.error_scale > 0) {
    labels[label_for(kErrorScale)] = io::to_text(provenance.state.error_scale);
  }
  return labels;
}

/// The parameters of `Geometry` that labels state. They state only the boundaries that links don't
/// show.
const io::Names& geometry_names() {
  static const io::Names kNames{"boundary", "twist", "background", "eta", "nu"};
  return kNames;
}

/// Labels say nothing of the twist, the fixed ends or the quarks that a run doesn't have.
Labels without_idle_settings(Labels labels) {
  TheorySettings theory;
  for (const io::Parameter& parameter : theory_parameters(theory)) {
    const std::string text = stated(labels, parameter.name);
    if (text == parameter.implied || (parameter.name == "boundary" && text == "open")) {
      labels.erase(label_for(parameter.name));
    }
  }
  if (stated(labels, "kappa") == "0" && stated(labels, "kappa-strange") == "0") {
    SeaQuarks none;
    for (const io::Parameter& parameter : parameters_of(none)) {
      if (stated(labels, parameter.name) == parameter.implied) {
        labels.erase(label_for(parameter.name));
      }
    }
  }
  return labels;
}

}  // namespace

io::Parameters inheritable_parameters(RunSettings& settings) {
  io::Parameters parameters = parameters_of(settings);
  const io::Names others{"group", "size", "boundary", "start"};
  std::erase_if(parameters, [&](const io::Parameter& parameter) {
    return parameter.role != io::Role::physics || others.contains(parameter.name);
  });
  return parameters;
}

void store_provenance(io::RunFileWriter& file, const Provenance& provenance) {
  const ProvenanceNumbers numbers = as_numbers(provenance);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    file.set(kProvenanceNames[i], numbers[i]);
  }
  if (provenance.state.error_scale > 0) {
    file.set(kErrorScale, provenance.state.error_scale);
  }
}

Provenance stored_provenance(const io::RunFileReader& file) {
  if (file.has("random_key")) {
    ProvenanceNumbers numbers{};
    std::ranges::transform(kProvenanceNames, numbers.begin(),
                           [&](const char* name) { return file.whole(name); });
    return from_numbers(numbers, file.has(kErrorScale) ? io::to_text(file.get(kErrorScale)) : "");
  }
  // A chain that is keyed by its seed began with its run, and has fixed steps. Its kept
  // configurations don't tell of the warm-up, which in equilibrium ends at once.
  const std::uint64_t done = file.whole("updates_done");
  return {{.key = io::stored_key(file),
           .is_warming_up = !file.has("warm_up_updates") || file.whole("warm_up_updates") == done},
          done,
          file.whole("parameters/discard")};
}

Labels labels_of(RunSettings settings, const Provenance& provenance, reduce::Digest links) {
  Labels labels = provenance_labels(provenance, links.hex());
  labels[label_for("boundary")] = to_string(*settings.theory.geometry.boundary);
  for (const io::Parameter& parameter : inheritable_parameters(settings)) {
    labels[label_for(parameter.name)] = io::to_text(parameter.binding.value());
  }
  return without_idle_settings(labels);
}

Labels labels_of(const io::RunFileReader& file) {
  Labels labels =
      provenance_labels(stored_provenance(file), io::to_text(file.get("links/checksum")));
  if (file.has("parameters/boundary")) {
    labels[label_for("boundary")] = io::to_text(file.get("parameters/boundary"));
  }
  RunSettings settings;
  for (const io::Parameter& parameter : inheritable_parameters(settings)) {
    const std::string name = "parameters/" + parameter.name;
    labels[label_for(parameter.name)] =
        file.has(name) ? io::to_text(file.get(name)) : parameter.implied;
  }
  return without_idle_settings(labels);
}

Labels with_geometry(Labels labels, const Geometry& geometry) {
  TheorySettings theory = Theory{.geometry = geometry};
  for (const io::Parameter& parameter : theory_parameters(theory)) {
    if (geometry_names().contains(parameter.name)) {
      labels[label_for(parameter.name)] = io::to_text(parameter.binding.value());
    }
  }
  return without_idle_settings(labels);
}

FileHints stated_geometry(const Labels& labels, const std::string& owner) {
  FileHints geometry;
  for (const io::Parameter& parameter : parameters_of(geometry)) {
    const std::string text = stated(labels, parameter.name);
    if (geometry_names().contains(parameter.name) && !text.empty()) {
      parameter.set(text, fmt::format("{}: its {}", owner, parameter.name));
    }
  }
  return geometry;
}

std::string stated(const Labels& labels, const std::string& name) {
  auto found = labels.find(label_for(name));
  if (found == labels.end() && name == "beta") {
    found = labels.find("BETA");  // Other codes put beta under this key in a NERSC header.
  }
  return found != labels.end() ? found->second : "";
}

bool states_value(const Labels& labels, const io::Parameter& parameter) {
  const std::string text = stated(labels, parameter.name);
  return io::to_text(parameter.binding.value()) == (text.empty() ? parameter.implied : text);
}

bool states_quarks(const Labels& labels, SeaQuarks quarks) {
  io::Names physics{"kappa-strange"};
  for (const io::Parameter& parameter : parameters_of(quarks.action)) {
    physics.insert(parameter.name);
  }
  return std::ranges::all_of(parameters_of(quarks), [&](const io::Parameter& parameter) {
    return !physics.contains(parameter.name) || states_value(labels, parameter);
  });
}

io::Names idle_quark_parameters(const Labels& labels, SeaQuarks quarks) {
  const auto has = [&](const io::Setting<double>& kappa, const char* name) {
    return (kappa.is_given() ? *kappa : io::parse_real(stated(labels, name)).value_or(0)) != 0;
  };
  io::Names idle;
  if (!has(quarks.action.kappa, "kappa")) {
    idle = {"twisted-mass", "hasenbusch"};
    if (!has(quarks.kappa_strange, "kappa-strange")) {
      idle.merge(io::left_out(parameters_of(quarks)));
    }
  }
  return idle;
}

void take_sea_quarks(const Labels& labels, const std::string& owner, QuarkAction& action,
                     const io::Log& log) {
  if (io::parse_real(stated(labels, "kappa")).value_or(0) == 0) {
    return;
  }
  std::vector<std::string> taken;
  for (const io::Parameter& parameter : parameters_of(action)) {
    const std::string text = stated(labels, parameter.name);
    const bool is_open = !parameter.is_given() || (parameter.name == "kappa" && action.kappa == 0);
    if (is_open && !text.empty() && !states_value(labels, parameter)) {
      parameter.set(text, fmt::format("{}: its {}", owner, parameter.name));
      taken.push_back(fmt::format("{} {}", parameter.name, text));
    }
  }
  if (!taken.empty()) {
    log.note(fmt::format("the quarks take {} from {}", fmt::join(taken, ", "), owner));
  }
}

std::optional<Provenance> stated_provenance(const Labels& labels) {
  ProvenanceNumbers numbers{};
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const auto number = io::parse_whole(stated(labels, kProvenanceNames[i]));
    if (!number) {
      return std::nullopt;
    }
    numbers[i] = *number;
  }
  return from_numbers(numbers, stated(labels, kErrorScale));
}

std::string chain_name(const Labels& labels) {
  if (std::string key = stated(labels, "random-key"); !key.empty()) {
    return key;
  }
  if (std::string seed = stated(labels, "seed"); !seed.empty()) {
    return seed;
  }
  return labels.contains("ENSEMBLE_ID") ? labels.at("ENSEMBLE_ID") : "";
}

std::uint64_t sequence_number(const Labels& labels) {
  const auto found = labels.find(kSequenceLabel);
  return found != labels.end() ? io::parse_whole(found->second).value_or(0) : 0;
}

}  // namespace lockstep::gauge
