/// Verifies one stored configuration, and measures its smallest loops.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lockstep/gauge/files.hpp"
#include "lockstep/io/observer.hpp"

namespace lockstep::gauge {

struct MeasureSettings {
  std::string path;
  FileHints hints;
  comm::Split split;
};

struct MeasureResult {
  std::string format;  ///< The file's format, named as in `FileSummary`.
  Theory theory;       ///< The group and the lattice. The action is the default, not the file's.
  Observables observables;
  /// Whether the boundary reduces some plaquettes' weights, so that `plaquette_weighted` differs
  /// from `plaquette`.
  bool has_boundary_weights = false;
  std::string checksum;   ///< The verified checksum, in hexadecimal. It is empty if there is none.
  reduce::Digest digest;  ///< The digest of the links and the observables.
  std::vector<std::string> warnings;
  /// This rank's part of the file's links. It is null unless the observer `takes_data`.
  std::shared_ptr<const Configuration> links;
};

/// Does what `lockstep gauge measure` does. Every rank calls it, with the same settings.
MeasureResult measure_file(const comm::Context& context, const MeasureSettings& settings,
                           const io::Observer& observer = {});

}  // namespace lockstep::gauge
