/// Reads and writes configurations. Every rank makes every call, and handles its own sites.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lockstep/gauge/theory.hpp"

namespace lockstep::gauge {

/// What the user states about a file. A bare LIME file needs its size, and any other file must
/// agree with what is stated. Other codes' files state no twist and no Schrodinger functional.
struct FileHints {
  std::optional<Group> group;
  std::optional<comm::Coords> size;
  /// These are the members of `Geometry`.
  std::optional<Boundary> boundary;
  std::optional<Twist> twist;
  std::optional<Background> background;
  std::optional<double> eta;
  std::optional<double> nu;
};

/// What a file's header says.
struct FileSummary {
  /// One of "nersc", "ildg", "scidac", "lime" (bare), "milc", "openqcd", "lockstep" and "array"
  /// (in memory).
  std::string format;
  Group group = Group::su3;
  comm::Coords size{};
  int dimensions = comm::kAxes;
  /// A hash of the file's start, or of a run file's checksum, which tells configurations apart.
  std::uint32_t fingerprint = 0;
  /// The file's metadata, as in `Configuration::labels`.
  std::map<std::string, std::string> labels;
};

/// Recognises a file by its content, and reads only its header.
FileSummary inspect(const comm::Context& context, const std::string& path,
                    const FileHints& hints = {});

struct LoadedFile {
  std::string format;
  Configuration configuration;
  Observables observables;
  /// The verified checksum, in hexadecimal. It is empty if the file has none.
  std::string checksum;
  /// A warning for each check that the file gave no means to make.
  std::vector<std::string> warnings;

  /// The digest of the links and the observables. Every rank calls it.
  [[nodiscard]] reduce::Digest digest(const comm::Context& context) const;
};

/// Reads a file in any format that `FileSummary` names, gzipped or not, and measures it. It
/// verifies the checksums and the values that the header states. Zero time links on the last slice
/// mean an open boundary.
LoadedFile read_configuration(const comm::Context& context, const std::string& path,
                              const comm::Split& split = {}, const FileHints& hints = {});

/// The formats of other codes that can be written.
enum class Format : std::uint8_t { nersc, ildg, openqcd, milc };
std::string to_string(Format format);

struct WriteOptions {
  Format format = Format::nersc;
  /// If it is left out, MILC's format takes single precision, and the others double.
  io::Setting<Precision> precision = io::Default(Precision::fp64);
  /// Whether to leave out each matrix's last row, which the others determine. Only NERSC files
  /// allow that.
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
