/// Converts a chain's provenance to and from attributes and labels.
#include "gauge/run/provenance.hpp"

#include <algorithm>
#include <array>

#include "io/text/strings.hpp"

namespace lockstep::gauge {
namespace {

constexpr std::array kProvenanceNames{"random_key",         "first_update", "is_warming_up",
                                      "tuned_steps",        "rejections",   "tuned_at",
                                      "starts_thermalised", "updates_done", "discarded"};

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

Provenance from_numbers(const ProvenanceNumbers& numbers) {
  const auto [key, first, warming_up, steps, rejections, tuned_at, thermalised, done, discarded] =
      numbers;
  return {{key, first, warming_up != 0, static_cast<int>(std::min<std::uint64_t>(steps, kMaxSteps)),
           rejections, tuned_at, thermalised != 0},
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
}

Provenance stored_provenance(const io::RunFileReader& file) {
  if (file.has("random_key")) {
    ProvenanceNumbers numbers{};
    std::ranges::transform(kProvenanceNames, numbers.begin(),
                           [&](const char* name) { return file.whole(name); });
    return from_numbers(numbers);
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
  for (const io::Parameter& parameter : inheritable_parameters(settings)) {
    labels[label_for(parameter.name)] = io::to_text(parameter.binding.value());
  }
  return labels;
}

Labels labels_of(const io::RunFileReader& file) {
  Labels labels =
      provenance_labels(stored_provenance(file), io::to_text(file.get("links/checksum")));
  RunSettings settings;
  for (const io::Parameter& parameter : inheritable_parameters(settings)) {
    const std::string name = "parameters/" + parameter.name;
    labels[label_for(parameter.name)] =
        file.has(name) ? io::to_text(file.get(name)) : parameter.implied;
  }
  return labels;
}

std::string stated(const Labels& labels, const std::string& name) {
  auto found = labels.find(label_for(name));
  if (found == labels.end() && name == "beta") {
    found = labels.find("BETA");  // Other codes put beta under this key in a NERSC header.
  }
  return found != labels.end() ? found->second : "";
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
  return from_numbers(numbers);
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
