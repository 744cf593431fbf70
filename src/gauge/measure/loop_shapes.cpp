/// Chooses and checks the sizes of Wilson loops, and counts the loops.
#include "gauge/measure/loop_shapes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gauge/lattice/box.hpp"
#include "gauge/lattice/counts.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {
namespace {

constexpr int kMaxDefaultSide = 8;

/// Fills in or checks the longest side of the loops, which runs along axes of at least this extent.
int loop_side(std::optional<std::uint64_t>& asked, int extent, char name) {
  const std::uint64_t side = asked.value_or(std::clamp(extent / 2, 1, kMaxDefaultSide));
  if (side < 1 || std::cmp_greater(side, std::max(1, extent - 1))) {
    throw InputError(fmt::format(
        "loops with {} = {} don't fit: that side runs along an extent of {}, and must be shorter",
        name, side, extent));
  }
  asked = side;
  return static_cast<int>(side);
}

}  // namespace

LoopShapes::LoopShapes(const Theory& theory, const LoopSettings& settings)
    : theory_(theory), settings_(settings) {
  require_valid_lattice(theory);
  if (theory.geometry.dimensions == 2 && (settings.planes == LoopPlanes::spatial ||
                                          (settings.stout_in_space && settings.stout_steps > 0))) {
    throw InputError("two dimensions have no spatial plane, to measure or to smear in");
  }
  int along_r = exec::kMaxExtent;
  int along_t = exec::kMaxExtent;
  for (int mu = 0; mu < kDirections; ++mu) {
    for (int nu = 0; nu < kDirections; ++nu) {
      if (has_plane(mu, nu)) {
        along_r = std::min(along_r, theory.size[mu]);
        along_t = std::min(along_t, theory.size[nu]);
      }
    }
  }
  r_max_ = loop_side(settings_.r_max, along_r, 'R');
  t_max_ = loop_side(settings_.t_max, along_t, 'T');
}

bool LoopShapes::has_plane(int mu, int nu) const {
  const bool is_chosen =
      settings_.planes == LoopPlanes::all ||
      (mu != kTime && (nu == kTime) == (settings_.planes == LoopPlanes::temporal));
  return mu != nu && is_chosen && has_axis(theory_.geometry, mu) && has_axis(theory_.geometry, nu);
}

double LoopShapes::loops(int r, int t) const {
  double slices = 0;
  for (int mu = 0; mu < kDirections; ++mu) {
    for (int nu = 0; nu < kDirections; ++nu) {
      const int in_time = (mu == kTime ? r : 0) + (nu == kTime ? t : 0);
      slices += has_plane(mu, nu) ? starting_slices(theory_, in_time) : 0;
    }
  }
  return slices * slice_sites(theory_);
}

}  // namespace lockstep::gauge
