/// Reading and writing configurations. Every rank makes every call, and handles its own sites.
#pragma once

#include <string>
#include <vector>

#include "lockstep/gauge/configuration.hpp"

namespace lockstep::gauge {

struct FileSummary {
  std::string format;  ///< "nersc" or "lockstep".
  Group group = Group::su3;
  comm::Coords size{};
};

/// Recognises a file by its content, and reads only its header.
FileSummary inspect(const comm::Context& context, const std::string& path);

struct LoadedFile {
  std::string format;
  Configuration configuration;
  Observables observables;
  /// The verified checksum, in hexadecimal; empty if the file has none.
  std::string checksum;
  /// Checks that the file gave no means to make.
  std::vector<std::string> notices;
};

/// Reads a NERSC file, gzip or not, or a run file; measures it; and verifies its checksum and the
/// values that its header states.
LoadedFile read_configuration(const comm::Context& context, const std::string& path,
                              const comm::Split& split = {});

struct NerscOptions {
  Precision precision = Precision::fp64;
  /// Leaves out each matrix's last row, which the others determine.
  bool compact = false;
};

/// Writes a big-endian NERSC file atomically, replacing any of that name, and returns the digest of
/// the links as a reader will find them.
reduce::Digest write_nersc(const comm::Context& context, const std::string& path,
                           const Configuration& configuration, const NerscOptions& options = {});

}  // namespace lockstep::gauge
