/// The standard backgrounds are those of Luscher, Sommer, Weisz and Wolff: hep-lat/9207010 for
/// SU(2), and hep-lat/9309005 for SU(3).
#include "gauge/boundary/background.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>

#include "gauge/boundary/boundary_condition.hpp"
#include "gauge/lattice/counts.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {
namespace {

EndAngles standard_angles(Group group, const Geometry& geometry) {
  constexpr double kPi = std::numbers::pi;
  const bool is_su2 = group == Group::su2;
  EndAngles angles = is_su2 ? EndAngles{{{0, 0}, {-kPi, kPi}}}
                            : EndAngles{{{-kPi / 3, 0, kPi / 3}, {-kPi, kPi / 3, 2 * kPi / 3}}};
  const EndAngles slopes = end_angle_slopes(group, geometry.nu);
  for (int end = 0; end < 2; ++end) {
    for (int colour = 0; colour < colours(group); ++colour) {
      angles[end][colour] += geometry.eta.value_or(is_su2 ? kPi / 4 : 0) * slopes[end][colour];
    }
  }
  return angles;
}

}  // namespace

bool depends_on_eta(Group group, const Geometry& geometry) {
  return boundary_of(geometry).fixed_ends() > 0 && (group == Group::su2 || group == Group::su3) &&
         geometry.background.kind == Background::Kind::standard;
}

bool has_sf_coupling(const Theory& theory) {
  return boundary_of(theory.geometry).fixed_ends() == 2 &&
         depends_on_eta(theory.group, theory.geometry);
}

EndAngles end_angle_slopes(Group group, double nu) {
  return group == Group::su2 ? EndAngles{{{-1, 1}, {1, -1}}}
                             : EndAngles{{{1, nu - 0.5, -nu - 0.5}, {-1, 0.5 + nu, 0.5 - nu}}};
}

EndAngles end_angles(Group group, const Geometry& geometry) {
  const int first_fixed = 2 - boundary_of(geometry).fixed_ends();
  EndAngles angles{};
  if (depends_on_eta(group, geometry)) {
    angles = standard_angles(group, geometry);
    std::fill_n(angles.begin(), first_fixed, EndAngles::value_type{});
  } else if (geometry.background.kind == Background::Kind::given) {
    const int last = colours(group) - 1;
    for (int end = first_fixed; end < 2; ++end) {
      for (int colour = 0; colour < last; ++colour) {
        angles[end][colour] = geometry.background.angles[(end - first_fixed) * last + colour];
        angles[end][last] -= angles[end][colour];
      }
    }
  }
  return angles;
}

// Each temporal plaquette of the background has the angles gamma = (phi' - phi) / (L T).
double sf_coupling_norm(const Theory& theory) {
  const EndAngles angles = end_angles(theory.group, theory.geometry);
  const EndAngles slopes = end_angle_slopes(theory.group, theory.geometry.nu);
  double norm = 0;
  for (int mu = 0; mu < temporal_planes(theory.geometry); ++mu) {
    const double area = double{1} * theory.size[mu] * theory.size[comm::kTime];
    for (int colour = 0; colour < colours(theory.group); ++colour) {
      const double gamma = (angles[1][colour] - angles[0][colour]) / area;
      norm += (theory.c0 * std::sin(gamma) + 4 * theory.c1() * std::sin(2 * gamma)) *
              (slopes[1][colour] - slopes[0][colour]) / area;
    }
  }
  return 2 * slice_sites(theory) * theory.size[comm::kTime] * norm;
}

void require_valid_background(Group group, const Geometry& geometry) {
  const int ends = boundary_of(geometry).fixed_ends();
  const Background& background = geometry.background;
  if (ends > 0 && group == Group::u1) {
    throw InputError(
        fmt::format("--boundary {} is for SU(N), and this is U(1)", to_string(geometry.boundary)));
  }
  const char* const parameter = geometry.eta ? "--eta" : "--nu";
  const bool has_parameter = geometry.eta || geometry.nu != 0;
  if (ends == 0 && (has_parameter || background.kind != Background::Kind::standard)) {
    throw InputError(fmt::format(
        "{} has no effect without a fixed end: give --boundary sf, sf-orbifold or open-sf",
        has_parameter ? parameter : "--background"));
  }
  if (has_parameter && !depends_on_eta(group, geometry)) {
    throw InputError(fmt::format(
        "{} belongs to the standard background of SU(2) or SU(3), and this is {} with {}",
        parameter, to_string(group),
        background.kind == Background::Kind::given ? "given angles" : "a zero background"));
  }
  if (geometry.nu != 0 && group == Group::su2) {
    throw InputError("--nu belongs to the background of SU(3); that of SU(2) has only --eta");
  }
  if (const int count = ends * (colours(group) - 1);
      background.kind == Background::Kind::given && background.count != count) {
    throw InputError(fmt::format(
        "--background has {} angles, and {} with --boundary {} needs {}: N - 1 for each fixed end",
        background.count, to_string(group), to_string(geometry.boundary), count));
  }
}

std::string to_string(const Background& background) {
  if (background.kind == Background::Kind::given) {
    return fmt::format("{}", fmt::join(std::span(background.angles).first(background.count), ","));
  }
  return background.kind == Background::Kind::zero ? "zero" : "standard";
}

}  // namespace lockstep::gauge
