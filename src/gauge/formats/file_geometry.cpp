/// Combines a file's labels, the user's hints, and what the links show.
#include "gauge/formats/file_geometry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numbers>

#include "gauge/boundary/background.hpp"
#include "gauge/lattice/counts.hpp"
#include "gauge/run/provenance.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {
namespace {

/// The geometry with whatever `known` holds.
Geometry completed(Geometry geometry, const FileHints& known) {
  geometry.boundary = known.boundary.value_or(geometry.boundary);
  geometry.twist = known.twist.value_or(geometry.twist);
  geometry.background = known.background.value_or(geometry.background);
  geometry.eta = known.eta ? known.eta : geometry.eta;
  geometry.nu = known.nu.value_or(geometry.nu);
  return geometry;
}

bool has_first_end(const Theory& theory, const DiagonalAngles& found) {
  const EndAngles angles = end_angles(theory.group, theory.geometry);
  for (int mu = 0; mu < temporal_planes(theory.geometry); ++mu) {
    for (int a = 0; a < colours(theory.group); ++a) {
      const double miss = found[mu][a] - angles[0][a] / theory.size[mu];
      if (std::abs(std::remainder(miss, 2 * std::numbers::pi)) > kEndTolerance) {
        return false;
      }
    }
  }
  return true;
}

/// The backgrounds that users mostly choose, of those with the first end that the links show.
std::vector<Geometry> usual_backgrounds(Theory theory, const std::optional<DiagonalAngles>& first) {
  const Geometry standard = theory.geometry;
  Geometry zero = standard;
  zero.background.kind = Background::Kind::zero;
  zero.nu = 0;
  if (boundary_of(standard).fixed_ends() == 1) {
    return {standard, zero};
  }
  if (!first) {
    return {};
  }
  std::vector candidates{standard, zero};
  if (depends_on_eta(theory.group, standard)) {
    const auto rounded = [](double value, double unit) { return std::round(value * unit) / unit; };
    const auto phi = [&](int a) { return (*first)[0][a] * theory.size[0]; };
    Geometry& shifted = candidates.emplace_back(standard);
    const double eta = theory.group == Group::su2 ? phi(1) : phi(0) + std::numbers::pi / 3;
    shifted.eta = rounded(eta, 1e12);
    shifted.nu = theory.group == Group::su2 || eta == 0 ? 0 : rounded(phi(1) / eta + 0.5, 1e9);
  }
  std::erase_if(candidates, [&](const Geometry& candidate) {
    theory.geometry = candidate;
    return !has_first_end(theory, *first);
  });
  return candidates;
}

/// Refuses hints that contradict what the labels state.
void require_stated(const Theory& theory, const FileHints& stated, const std::string& path) {
  Theory labelled = theory;
  if (stated.boundary) {
    labelled.geometry = {theory.geometry.dimensions, *stated.boundary, theory.geometry.twist};
  }
  labelled.geometry = completed(labelled.geometry, stated);
  if (!same_lattice(labelled, theory)) {
    throw InputError(fmt::format("{}: holds {}, but {} was asked for", path,
                                 describe_lattice(labelled), describe_lattice(theory)));
  }
}

void require_as_open_as_links(const Geometry& geometry, bool is_open, const FileHints& stated,
                              const std::string& path) {
  if (!is_open && stated.boundary == Boundary::open) {
    throw InputError(path +
                     ": BOUNDARY_4 = 'OPEN' is not supported unless the last slice's time links "
                     "are zero, and they aren't");
  }
  if (is_open != (geometry.boundary == Boundary::open)) {
    throw InputError(fmt::format(
        "{}: {} open in time, but the boundary {} was asked for; its last slice's time links {} "
        "zero",
        path, is_open ? "is" : "is not", to_string(geometry.boundary), is_open ? "are" : "aren't"));
  }
}

/// Other codes' files don't say that their ends are fixed, but a simulation's first slice shows it.
Geometry guessed(const Theory& theory, const GeometryEvidence& evidence, LoadedFile& file) {
  const int dimensions = theory.geometry.dimensions;
  const std::optional<DiagonalAngles> first = evidence.stream->first_slice(dimensions);
  if (!first || !evidence.stream->is_rough_elsewhere(dimensions)) {
    return theory.geometry;
  }
  Theory fixed = theory;
  fixed.geometry.boundary = Boundary::sf;
  const std::vector<Geometry> candidates = usual_backgrounds(fixed, first);
  if (candidates.empty()) {
    throw InputError(
        *evidence.path +
        ": its first slice's spatial links are constant and diagonal, as in the "
        "Schrodinger functional; give --boundary and --background, or --boundary periodic");
  }
  fixed.geometry = candidates.front();
  file.warnings.push_back(
      fmt::format("{}: states no boundary, and by its first slice is taken for {}; --boundary and "
                  "--background name others",
                  *evidence.path, describe_lattice(fixed)));
  return fixed.geometry;
}

[[noreturn]] void refuse_first_slice(const Theory& theory, bool is_diagonal,
                                     const std::string& path) {
  throw InputError(fmt::format("{}: its first slice's spatial links are not those of {}{}", path,
                               describe_lattice(theory),
                               is_diagonal ? "; --background gives their angles"
                                           : ", as they aren't constant and diagonal"));
}

FileHints labelled_geometry(const LoadedFile& file, bool is_open, const std::string& path) {
  FileHints stated = stated_geometry(file.configuration.labels, path);
  if (!gauge::stated(file.configuration.labels, "seed").empty()) {
    // A run's labels leave out only the twist and the fixed ends that it doesn't have.
    stated.twist = stated.twist.value_or(Twist());
    stated.boundary = stated.boundary.value_or(is_open ? Boundary::open : Boundary::periodic);
  }
  return stated;
}

}  // namespace

std::vector<Geometry> possible_geometries(const GeometryEvidence& evidence, LoadedFile& file) {
  const std::string& path = *evidence.path;
  const FileHints& hints = *evidence.hints;
  const bool is_open = evidence.stream->is_open();
  const bool is_openqcd = file.format == "openqcd";
  FileHints stated = labelled_geometry(file, is_open, path);
  const bool is_labelled = stated.boundary.has_value();
  if (!is_labelled && evidence.in_header != Boundary::periodic) {
    stated.boundary = evidence.in_header;
  }
  Theory theory = theory_of(file.configuration);
  Geometry& geometry = theory.geometry;
  geometry.boundary = is_open ? Boundary::open : Boundary::periodic;
  geometry = completed(completed(geometry, stated), hints);
  require_stated(theory, stated, path);
  require_as_open_as_links(geometry, is_open, stated, path);
  const bool knows_boundary = stated.boundary || hints.boundary || is_open;
  const bool knows_background = is_labelled || hints.background || hints.eta;
  if (!knows_boundary && !is_openqcd) {
    return {knows_background || theory.group == Group::u1 ? geometry
                                                          : guessed(theory, evidence, file)};
  }
  if (knows_boundary && boundary_of(geometry).fixed_ends() == 0) {
    return {geometry};
  }

  std::vector<Geometry> candidates;
  const std::optional<DiagonalAngles> first = evidence.stream->first_slice(geometry.dimensions);
  if (!knows_boundary) {
    if (!knows_background && geometry.nu == 0) {
      candidates.push_back(geometry);
    }
    geometry.boundary = first ? Boundary::sf_orbifold : Boundary::open_sf;
  }
  require_valid_lattice(theory);
  if (!knows_background) {
    std::ranges::copy(usual_backgrounds(theory, first), std::back_inserter(candidates));
  } else if (boundary_of(geometry).fixed_ends() == 1 || (first && has_first_end(theory, *first))) {
    candidates.push_back(geometry);
  }
  if (candidates.empty()) {
    refuse_first_slice(theory, first.has_value(), path);
  }
  candidates.resize(is_openqcd ? candidates.size() : 1);
  return candidates;
}

Geometry plain_geometry(const Geometry& geometry) {
  return {geometry.dimensions,
          boundary_of(geometry).fixed_ends() > 0 ? Boundary::periodic : geometry.boundary};
}

double openqcd_plaquette(const Theory& theory, double plaquette) {
  return plaquette + (boundary_of(theory.geometry).fixed_ends() > 0 ? 0.5 / theory.size[kTime] : 0);
}

}  // namespace lockstep::gauge
