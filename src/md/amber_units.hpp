/// Amber's and the PDB's units, in ours.
#pragma once

namespace lockstep::md {

inline constexpr double kAngstrom = 0.1;
inline constexpr double kKilocalorie = 4.184;
/// A prmtop's charges are this many times ours.
inline constexpr double kAmberCharge = 18.2223;
/// Amber's units of time in a picosecond.
inline constexpr double kAmberTimes = 20.455;

}  // namespace lockstep::md
