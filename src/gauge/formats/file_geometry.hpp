/// Finds a stored configuration's boundary and twist, which most formats have no place for.
#pragma once

#include <string>
#include <vector>

#include "gauge/measure/link_stream.hpp"
#include "lockstep/gauge/files.hpp"

namespace lockstep::gauge {

/// What is known of a file whose links have all passed through `stream`. Every rank makes every
/// call.
struct GeometryEvidence {
  const std::string* path;
  const LinkStream* stream;
  const FileHints* hints;
  /// The boundary that the header states, beside the labels.
  Boundary in_header = Boundary::periodic;
};

/// The geometries that the file may have, with the likeliest first. There are several only for an
/// openQCD file, whose header's plaquette then decides. Throws an `InputError` if the labels, the
/// hints and the links disagree, and adds a warning if the boundary is a guess.
std::vector<Geometry> possible_geometries(const GeometryEvidence& evidence, LoadedFile& file);

/// The same boundary without what other codes don't know of: the twist and the fixed ends.
Geometry plain_geometry(const Geometry& geometry);

/// The plaquette that an openQCD header states, given `Observables::plaquette`. openQCD adds the
/// spatial plaquettes of a fixed last end.
double openqcd_plaquette(const Theory& theory, double plaquette);

}  // namespace lockstep::gauge
