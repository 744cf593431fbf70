/// The listed terms of a periodic system, and the parts of its energy that depend on no position.
#pragma once

#include <cmath>
#include <numbers>

#include "md/forces/bonded/term_sink.hpp"
#include "md/kernels/periodic_box.hpp"

namespace lockstep::md {

/// An exception, with what the mesh has added for its pair.
struct MeshException : Exception {
  double mesh_charges;  ///< The product of the atoms' own charges, times Coulomb's constant.
};

/// The exception's own energy, less the mesh's share of the pair, q q erf(alpha r) / r. `box` is
/// null unless the pair's nearest image is meant.
LOCKSTEP_HD EnergyAndForces<2> evaluate_term(const MeshException& pair, const Vec3Tuple<2>& x,
                                             double alpha, const PeriodicBox* box) {
  const Vec3 d = box != nullptr ? box->nearest_image(x[1] - x[0]) : x[1] - x[0];
  EnergyAndForces<2> result{};
  if (pair.charge_product != 0 || pair.epsilon != 0) {
    result = evaluate_term(static_cast<const Exception&>(pair), {Vec3{}, d});
  }
  // Near zero, where a site may lie on its parent, the exact form cancels and a series serves.
  constexpr double kSeriesBelow = 1e-6;
  const double z2 = alpha * alpha * dot(d, d);
  const double peak = 2 * std::numbers::inv_sqrtpi * alpha;
  const double inverse_r = rsqrt(dot(d, d));
  const double smooth =
      z2 < kSeriesBelow ? peak * (1 - z2 / 3) : math::erf(std::sqrt(z2)) * inverse_r;
  const double slope_over_r = z2 < kSeriesBelow
                                  ? peak * alpha * alpha * (0.4 * z2 - 2.0 / 3)
                                  : (peak * math::exp(-z2) - smooth) * inverse_r * inverse_r;
  const Vec3 force = add_scaled(result.forces[0], -pair.mesh_charges * slope_over_r, d);
  return {result.energy - pair.mesh_charges * smooth, {force, -1 * force}};
}

/// A restraint to the nearest image of its position.
LOCKSTEP_HD EnergyAndForces<1> evaluate_term(const Restraint& restraint, const Vec3Tuple<1>& x,
                                             const PeriodicBox* box) {
  return evaluate_term(Restraint{restraint.atoms, {}, restraint.k},
                       {box->nearest_image(x[0] - restraint.position)});
}

/// The item kernel that evaluates a rank's share of these terms.
struct PeriodicTermsKernel {
  DeviceList<MeshException> exceptions;
  DeviceList<MeshException> constrained_exceptions;
  DeviceList<Restraint> restraints;
  double alpha;
  bool has_periodic_exceptions;
  const PeriodicBox* box;
  TermSink sink;

  [[nodiscard]] LOCKSTEP_HD int count() const {
    return padded(exceptions) + padded(constrained_exceptions) + restraints.count;
  }

  LOCKSTEP_HD void operator()(int i) const {
    const PeriodicBox* images = has_periodic_exceptions ? box : nullptr;
    sink.add_listed(exceptions, kNonbonded, i, alpha, images);
    sink.add_listed(constrained_exceptions, kNonbonded, i, alpha, images);
    sink.add_listed(restraints, kRestraints, i, box);
  }
};

/// An energy of the form constant + per_volume / V.
struct VolumeEnergy {
  double constant = 0;
  double per_volume = 0;

  [[nodiscard]] LOCKSTEP_HD double in(const PeriodicBox& box) const {
    return constant + per_volume / box.volume();
  }
};

/// The item kernel that takes the direct sum's energies, after their sum over the ranks, and adds
/// them to the others with the self energy, the background and the dispersion correction.
struct FinishPairEnergies {
  reduce::Partials energy_units;
  VolumeEnergy nonbonded;
  VolumeEnergy table;
  const PeriodicBox* box;
  EnergySink energies;

  static LOCKSTEP_HD int count() { return 1; }

  LOCKSTEP_HD void operator()(int /*i*/) const {
    const Values<double, 2> sums = energy_units.take<2>(0);
    energies.add(kNonbonded, sums[0] + nonbonded.in(*box), 0);
    energies.add(kCustomNonbonded, sums[1] + table.in(*box), 0);
  }
};

}  // namespace lockstep::md
