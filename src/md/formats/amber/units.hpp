/// The units of Amber, PDB and DCD files, expressed in Lockstep's units.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

namespace lockstep::md {

inline constexpr double kAngstrom = 0.1;
inline constexpr double kKilocalorie = 4.184;
/// A prmtop stores each charge multiplied by this factor.
inline constexpr double kAmberCharge = 18.2223;
/// A picosecond has this many of Amber's units of time.
inline constexpr double kAmberTimes = 20.455;

/// Multiplies values by the factor of their unit.
inline std::vector<double> converted(std::span<const double> values, double factor) {
  std::vector<double> result(values.size());
  std::ranges::transform(values, result.begin(), [&](double value) { return value * factor; });
  return result;
}

}  // namespace lockstep::md
