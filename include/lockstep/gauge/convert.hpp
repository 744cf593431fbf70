/// Writes a stored configuration in another code's format.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lockstep/gauge/files.hpp"
#include "lockstep/io/observer.hpp"

namespace lockstep::gauge {

struct ConvertSettings {
  std::string from;
  std::string to;
  /// If it is empty, the ending of `to` decides, and the default is NERSC.
  std::optional<Format> format;
  io::Setting<Precision> precision = WriteOptions().precision;
  /// Whether to leave out each matrix's last row, which only NERSC files allow.
  bool compact = false;
  bool overwrite = false;
  FileHints hints;
  comm::Split split;
};

struct ConvertResult {
  Format format;
  Theory theory;  ///< The group and the lattice. The action is the default, not the file's.
  double plaquette;
  reduce::Digest digest;  ///< The digest of the links as a reader will find them.
  std::vector<std::string> warnings;
};

/// Does what `lockstep gauge convert` does. Every rank calls it, with the same settings.
ConvertResult convert(const comm::Context& context, const ConvertSettings& settings,
                      const io::Observer& observer = {});

}  // namespace lockstep::gauge
