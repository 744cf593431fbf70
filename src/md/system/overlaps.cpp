/// Searches all atoms for the nearest to one of them.
#include "md/system/overlaps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "lockstep/error.hpp"
#include "md/kernels/periodic_box.hpp"

namespace lockstep::md {

void refuse_overlap(const System& system, const Box& box, std::span<const double> positions,
                    int atom) {
  constexpr double kMaxOverlap = 0.2;  // In nm, this is closer than any two heavy atoms collide.
  std::vector<bool> is_excluded(system.atoms.size());
  is_excluded[atom] = true;
  for (const Exception& pair : system.exceptions) {
    if (std::ranges::count(pair.atoms, atom) > 0 && pair.charge_product == 0 && pair.epsilon == 0) {
      is_excluded[pair.atoms[0] + pair.atoms[1] - atom] = true;
    }
  }
  const PeriodicBox images = PeriodicBox::of(box);
  double nearest = kMaxOverlap;
  int partner = -1;
  for (int other = 0; other < std::ssize(system.atoms); ++other) {
    Vec3 d = vector_of(positions, other) - vector_of(positions, atom);
    d = box.exists() ? images.nearest_image(d) : d;
    if (!is_excluded[other] && std::sqrt(dot(d, d)) < nearest) {
      nearest = std::sqrt(dot(d, d));
      partner = other;
    }
  }
  if (partner >= 0) {
    const Vec3 plain = vector_of(positions, partner) - vector_of(positions, atom);
    throw InputError(fmt::format(
        "atoms {} and {} (counted from 0) overlap: they are {:.3g} nm apart{}; {}",
        std::min(atom, partner), std::max(atom, partner), nearest,
        std::sqrt(dot(plain, plain)) > kMaxOverlap ? " across the box's boundary" : "",
        nearest > 1e-3 ? "minimise the structure first" : "move or remove one of them"));
  }
}

}  // namespace lockstep::md
