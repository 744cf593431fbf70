/// Configurations in our own run files.
#pragma once

#include "lockstep/gauge/files.hpp"
#include "lockstep/io/run_file.hpp"

namespace lockstep::gauge {

/// The `application` attribute of our run files.
inline constexpr const char* kApplication = "gauge";

/// The labels under which a configuration carries its update's number, and its chain's seed and
/// beta.
inline constexpr const char* kSequenceLabel = "SEQUENCE_NUMBER";
inline constexpr const char* kSeedLabel = "LOCKSTEP_SEED";
inline constexpr const char* kBetaLabel = "LOCKSTEP_BETA";

/// Empty if the file has no such label.
inline std::string label_of(const LoadedFile& file, const std::string& name) {
  const auto& labels = file.configuration.labels;
  return labels.contains(name) ? labels.at(name) : "";
}

inline std::string describe_lattice(const FileSummary& file) {
  return describe_lattice(
      Theory{.group = file.group, .size = file.size, .geometry = {file.dimensions}});
}

Configuration read_links(const io::RunFileReader& file, Group group, const Geometry& geometry,
                         const comm::Decomposition& lattice);

}  // namespace lockstep::gauge
