/// Reading and writing configurations. Every rank makes every call, and handles its own sites.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lockstep/gauge/theory.hpp"

namespace lockstep::gauge {

/// What the user says of a file. A bare LIME file needs its size; any other must agree.
struct FileHints {
  std::optional<Group> group;
  std::optional<comm::Coords> size;
};

struct FileSummary {
  /// "nersc", "ildg", "scidac", "lime" (bare), "milc", "openqcd" or "lockstep".
  std::string format;
  Group group = Group::su3;
  comm::Coords size{};
  int dimensions = comm::kAxes;
  /// A hash of the file's start, or of a run file's checksum, which tells configurations apart.
  std::uint32_t fingerprint = 0;
  /// As in `Configuration`.
  std::map<std::string, std::string> labels;
};

/// Recognises a file by its content, and reads only its header.
FileSummary inspect(const comm::Context& context, const std::string& path,
                    const FileHints& hints = {});

struct LoadedFile {
  std::string format;
  Configuration configuration;
  Observables observables;
  /// The verified checksum, in hexadecimal; empty if the file has none.
  std::string checksum;
  /// Checks that the file gave no means to make.
  std::vector<std::string> warnings;

  /// Of the links and the observables. Every rank calls it.
  [[nodiscard]] reduce::Digest digest(const comm::Context& context) const;
};

/// Reads a file of any of those formats, gzip or not; measures it; and verifies its checksums and
/// the values that its header states. Zero time links on the last slice mean an open boundary.
LoadedFile read_configuration(const comm::Context& context, const std::string& path,
                              const comm::Split& split = {}, const FileHints& hints = {});

enum class Format : std::uint8_t { nersc, ildg, openqcd };
std::string to_string(Format format);

struct WriteOptions {
  Format format = Format::nersc;
  Precision precision = Precision::fp64;
  /// Leaves out each matrix's last row, which the others determine. For NERSC alone.
  bool compact = false;
};

/// Throws an `InputError` unless the format can hold this theory's links.
void require_writable(const Theory& theory, const WriteOptions& options);

/// Writes a file atomically, replacing any of that name, and returns the digest of the links as a
/// reader will find them.
reduce::Digest write_configuration(const comm::Context& context, const std::string& path,
                                   const Configuration& configuration,
                                   const WriteOptions& options = {});

}  // namespace lockstep::gauge
