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
  std::optional<Format> format;  ///< None: by the ending of `to`, and otherwise NERSC.
  Precision precision = WriteOptions().precision;
  bool compact = false;
  bool overwrite = false;
  FileHints hints;
  comm::Split split;
};

struct ConvertResult {
  Format format;
  Theory theory;  ///< Its action is not known.
  double plaquette;
  reduce::Digest digest;  ///< Of the links as a reader will find them.
  std::vector<std::string> warnings;
};

/// Every rank calls it, with the same settings.
ConvertResult convert(const comm::Context& context, const ConvertSettings& settings,
                      const io::Observer& observer = {});

}  // namespace lockstep::gauge
