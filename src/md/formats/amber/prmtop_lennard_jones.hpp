/// A prmtop's Lennard-Jones coefficients, which it tabulates for each pair of atom types.
#pragma once

#include <string>
#include <vector>

#include "lockstep/md/system.hpp"
#include "md/formats/amber/prmtop_sections.hpp"

namespace lockstep::md {

struct SigmaEpsilon {
  double sigma = 0;
  double epsilon = 0;
};

/// The sections must outlive this object.
class PrmtopLennardJones {
 public:
  PrmtopLennardJones(const PrmtopSections& sections, double types)
      : sections_(&sections), types_(types) {}

  /// Gives the atoms of these types their sigma and epsilon. If some pair departs from the mixing
  /// rules (NBFIX), the system gets the whole table instead.
  void assign(const std::vector<int>& types, System& system) const;

  /// Returns the unscaled parameters of a 1-4 pair, for which CHARMM has a table of its own.
  [[nodiscard]] SigmaEpsilon of_1_4_pair(int first, int second) const;

 private:
  /// The coefficients of r^-12 and r^-6, in Amber's units.
  struct Coefficients {
    double a = 0;
    double b = 0;

    [[nodiscard]] bool has_well() const { return (a > 0 && b > 0) || (a == 0 && b == 0); }
    [[nodiscard]] SigmaEpsilon well() const;
  };

  [[nodiscard]] Coefficients between(int first, int second,
                                     const std::string& table = "LENNARD_JONES") const;
  [[nodiscard]] bool mixes(int first, int second) const;

  const PrmtopSections* sections_;
  double types_;
};

}  // namespace lockstep::md
