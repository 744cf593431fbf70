/// Converts between boxes and unit cells, and chooses Ewald's parameters.
#include "lockstep/md/box.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "fft/plan.hpp"
#include "lockstep/error.hpp"
#include "md/kernels/vec3.hpp"

namespace lockstep::md {
namespace {

constexpr double kDegree = std::numbers::pi / 180;

}  // namespace

Box box_of(const UnitCell& cell) {
  const auto cosine = [&](int k) {
    return cell.angles.at(k) == 90 ? 0 : std::cos(cell.angles.at(k) * kDegree);
  };
  const double sine = std::sqrt(1 - cosine(2) * cosine(2));
  const double lean = (cosine(0) - cosine(1) * cosine(2)) / sine;
  const Vec3 a{cell.lengths[0], 0, 0};
  Vec3 b = cell.lengths[1] * Vec3{cosine(2), sine, 0};
  Vec3 c =
      cell.lengths[2] * Vec3{cosine(1), lean, std::sqrt(1 - cosine(1) * cosine(1) - lean * lean)};
  if (a[0] <= 0 || b[1] <= 0 || c[2] <= 0 || !std::isfinite(a[0] * b[1] * c[2])) {
    throw InputError(
        fmt::format("a box with edges of {:g} nm and angles of {:g} degrees has no volume",
                    fmt::join(cell.lengths, ", "), fmt::join(cell.angles, ", ")));
  }
  c = c - std::nearbyint(c[1] / b[1]) * b;
  c = c - std::nearbyint(c[0] / a[0]) * a;
  b = b - std::nearbyint(b[0] / a[0]) * a;
  return {{a, b, c}};
}

UnitCell unit_cell_of(const Box& box) {
  UnitCell cell{};
  for (int k = 0; k < 3; ++k) {
    const Vec3& u = box.vectors.at((k + 1) % 3);
    const Vec3& v = box.vectors.at((k + 2) % 3);
    cell.lengths.at(k) = std::sqrt(dot(box.vectors.at(k), box.vectors.at(k)));
    cell.angles.at(k) = 90 - std::asin(dot(u, v) / std::sqrt(dot(u, u) * dot(v, v))) / kDegree;
  }
  return cell;
}

Ewald ewald_for(const Box& box, double cutoff, double tolerance) {
  constexpr double kMinPoints = 6;
  constexpr double kMaxPoints = 1e6;
  // Up to this length, even a prime costs little, and the energies are those of OpenMM's reference.
  constexpr int kMaxExactPoints = 64;
  Ewald ewald{.alpha = std::sqrt(-std::log(2 * tolerance)) / cutoff};
  for (int axis = 0; axis < 3; ++axis) {
    const double wanted =
        std::ceil(2 * ewald.alpha * box.height(axis) / (3 * std::pow(tolerance, 0.2)));
    const auto points =
        static_cast<int>(wanted > kMinPoints ? std::min(wanted, kMaxPoints) : kMinPoints);
    ewald.grid.at(axis) = points > kMaxExactPoints ? fft::fast_length(points) : points;
  }
  return ewald;
}

}  // namespace lockstep::md
