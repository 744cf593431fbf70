/// Builds a system from an Amber prmtop, such that the energies are those that OpenMM computes.
#include "md/formats/amber/prmtop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "md/formats/amber/prmtop_molecules.hpp"
#include "md/formats/amber/prmtop_options.hpp"
#include "md/formats/amber/prmtop_sections.hpp"
#include "md/formats/amber/units.hpp"

namespace lockstep::md {
namespace {

/// Indices into the section POINTERS, by Amber's names.
enum Pointer : std::uint8_t {
  kNatom = 0,
  kNtypes = 1,
  kNbonh = 2,
  kNtheth = 4,
  kNphih = 6,
  kNnb = 10,
  kNbona = 12,
  kNtheta = 13,
  kNphia = 14,
  kNumbnd = 15,
  kNumang = 16,
  kNptra = 17,
  kIfpert = 20,
  kIfbox = 27,
  kIfcap = 29,
  kNumextra = 30
};

struct LennardJones {
  double sigma = 0;
  double epsilon = 0;
};

/// Reads the force field's terms from a prmtop's sections, and converts their units.
class Prmtop {
 public:
  explicit Prmtop(const InputText& file) : sections_(file), pointers_(sections_.all("POINTERS")) {
    check_scope();
    read_atoms();
    read_bonds("BONDS_INC_HYDROGEN", kNbonh);
    bonds_to_hydrogen_ = system_.bonds.size();
    read_bonds("BONDS_WITHOUT_HYDROGEN", kNbona);
    read_angles("ANGLES_INC_HYDROGEN", kNtheth);
    read_angles("ANGLES_WITHOUT_HYDROGEN", kNtheta);
    read_torsions("DIHEDRALS_INC_HYDROGEN", kNphih);
    read_torsions("DIHEDRALS_WITHOUT_HYDROGEN", kNphia);
    read_exclusions();
  }

  SystemFile finish(const AmberOptions& options, bool is_solvent_chosen, const io::Log& log) {
    check_surroundings(sections_, system_, pointer(kIfbox) != 0,
                       is_solvent_chosen ? std::optional(*options.solvent) : std::nullopt, log);
    apply_amber_options(sections_, options, bonds_to_hydrogen_, system_);
    const std::size_t atoms = system_.atoms.size();
    return {std::move(system_), labels_of(sections_, atoms)};
  }

 private:
  [[nodiscard]] double pointer(Pointer place) const {
    return place < pointers_.size() ? pointers_[place] : 0;
  }
  [[nodiscard]] std::span<const double> values(const std::string& flag, Pointer count) const {
    return sections_.exactly(flag, pointer(count));
  }

  /// Checks an index that counts from 1, and converts the index to count from 0.
  [[nodiscard]] int place(const std::string& flag, double number, double count) const {
    if (number < 1 || number > count || number != std::floor(number)) {
      sections_.refuse(flag, fmt::format("holds the index {}, expected 1 to {}", number, count));
    }
    return static_cast<int>(number) - 1;
  }

  /// Refuses sizes that are out of range, and physics that is not supported.
  void check_scope() const {
    if (pointers_.size() <= kIfcap) {
      sections_.refuse("POINTERS",
                       fmt::format("has {} values, expected at least 30", pointers_.size()));
    }
    if (pointer(kNatom) < 1 || pointer(kNatom) > kMaxAtoms) {
      sections_.refuse("POINTERS",
                       fmt::format("says {} atoms, expected 1 to {}", pointer(kNatom), kMaxAtoms));
    }
    for (const auto& [switch_place, physics] : {std::pair{kIfcap, "a solvent cap (IFCAP)"},
                                                {kIfpert, "perturbation (IFPERT)"},
                                                {kNumextra, "virtual sites (NUMEXTRA)"}}) {
      if (pointer(switch_place) != 0) {
        sections_.refuse("POINTERS", fmt::format("asks for {}, which is not supported", physics));
      }
    }
    for (const auto& [flag, physics] : {std::pair{"IPOL", "polarisation"},
                                        {"HBOND_ACOEF", "10-12 potentials"},
                                        {"HBOND_BCOEF", "10-12 potentials"}}) {
      if (sections_.has(flag) &&
          std::ranges::any_of(sections_.all(flag), [](double value) { return value != 0; })) {
        sections_.refuse(flag, fmt::format("asks for {}, which is not supported", physics));
      }
    }
  }

  /// Returns sigma and epsilon for a pair of atom types, from the coefficients of r^-12 and r^-6.
  [[nodiscard]] LennardJones between_types(int first, int second) const {
    const double types = pointer(kNtypes);
    const double pairs = types * (types + 1) / 2;
    const double number = sections_.exactly(
        "NONBONDED_PARM_INDEX", types * types)[static_cast<std::size_t>(types * first + second)];
    if (number < 0) {  // A negative index marks a 10-12 pair, whose coefficients are zero.
      return {};
    }
    const int index = place("NONBONDED_PARM_INDEX", number, pairs);
    const double a = sections_.exactly("LENNARD_JONES_ACOEF", pairs)[index];
    const double b = sections_.exactly("LENNARD_JONES_BCOEF", pairs)[index];
    if (a < 0 || b < 0 || (a == 0) != (b == 0)) {
      sections_.refuse(
          "LENNARD_JONES_ACOEF",
          fmt::format("and BCOEF hold {} and {}, which no sigma and epsilon give", a, b));
    }
    return a == 0
               ? LennardJones{}
               : LennardJones{std::pow(a / b, 1.0 / 6) * kAngstrom, b * b / (4 * a) * kKilocalorie};
  }

  void check_mixing() const {
    const auto differ = [](double left, double right) {
      return std::abs(left - right) > 1e-6 * std::max(left, right);
    };
    const std::set<int> used(types_.begin(), types_.end());
    for (const int first : used) {
      for (const int second : used) {
        const LennardJones a = between_types(first, first);
        const LennardJones b = between_types(second, second);
        const LennardJones pair = between_types(first, second);
        if (differ(pair.epsilon, std::sqrt(a.epsilon * b.epsilon)) ||
            (pair.epsilon > 0 && differ(pair.sigma, (a.sigma + b.sigma) / 2))) {
          sections_.refuse("LENNARD_JONES_ACOEF",
                           fmt::format("departs from the mixing rules for types {} and {} (NBFIX), "
                                       "which is not supported",
                                       first + 1, second + 1));
        }
      }
    }
  }

  void read_atoms() {
    const std::span<const double> masses = values("MASS", kNatom);
    const std::span<const double> charges = values("CHARGE", kNatom);
    for (const double number : values("ATOM_TYPE_INDEX", kNatom)) {
      const std::size_t atom = types_.size();
      if (masses[atom] == 0) {
        sections_.refuse(
            "MASS",
            fmt::format(
                "is 0 for atom {} (counted from 0), as for a virtual site, which is not supported",
                atom));
      }
      types_.push_back(place("ATOM_TYPE_INDEX", number, pointer(kNtypes)));
      const LennardJones own = between_types(types_.back(), types_.back());
      system_.atoms.push_back({masses[atom], charges[atom] / kAmberCharge, own.sigma, own.epsilon});
    }
    check_mixing();
  }

  /// Calls `visit(atoms, type, entry)` for each term. An entry holds three times each atom's index,
  /// with a sign that has a meaning of its own, and then the term's type.
  template <std::size_t N, class Visit>
  void each_term(const std::string& flag, Pointer count, Pointer types, const Visit& visit) const {
    for (auto rest = sections_.exactly(flag, pointer(count) * (N + 1)); rest.size() > N;
         rest = rest.subspan(N + 1)) {
      std::array<int, N> atoms{};
      for (std::size_t k = 0; k < N; ++k) {
        if (std::fmod(rest[k], 3) != 0 || std::abs(rest[k]) >= 3 * pointer(kNatom)) {
          sections_.refuse(
              flag, fmt::format("holds {} for an atom, expected a multiple of 3 under {}", rest[k],
                                3 * pointer(kNatom)));
        }
        atoms[k] = static_cast<int>(std::abs(rest[k]) / 3);
      }
      visit(atoms, place(flag, rest[N], pointer(types)), rest);
    }
  }

  void read_bonds(const std::string& flag, Pointer count) {
    const auto k = values("BOND_FORCE_CONSTANT", kNumbnd);
    const auto length = values("BOND_EQUIL_VALUE", kNumbnd);
    each_term<2>(flag, count, kNumbnd, [&](std::array<int, 2> atoms, int type, auto /*entry*/) {
      system_.bonds.push_back(
          {atoms, length[type] * kAngstrom, 2 * k[type] * kKilocalorie / (kAngstrom * kAngstrom)});
    });
  }

  void read_angles(const std::string& flag, Pointer count) {
    const auto k = values("ANGLE_FORCE_CONSTANT", kNumang);
    const auto angle = values("ANGLE_EQUIL_VALUE", kNumang);
    each_term<3>(flag, count, kNumang, [&](std::array<int, 3> atoms, int type, auto /*entry*/) {
      system_.angles.push_back({atoms, angle[type], 2 * k[type] * kKilocalorie});
    });
  }

  /// Reads torsions and their scaled 1-4 pairs. A minus sign on the third or fourth atom means that
  /// the torsion adds no 1-4 pair.
  void read_torsions(const std::string& flag, Pointer count) {
    const auto k = values("DIHEDRAL_FORCE_CONSTANT", kNptra);
    const auto periodicity = values("DIHEDRAL_PERIODICITY", kNptra);
    const auto phase = values("DIHEDRAL_PHASE", kNptra);
    each_term<4>(flag, count, kNptra, [&](std::array<int, 4> atoms, int type, auto entry) {
      const double turns = std::abs(periodicity[type]);
      if (turns > 1e3 || std::abs(turns - std::round(turns)) > 1e-6) {
        sections_.refuse("DIHEDRAL_PERIODICITY",
                         fmt::format("holds {}, expected a small whole number", periodicity[type]));
      }
      system_.torsions.push_back(
          {atoms, static_cast<int>(std::lround(turns)), phase[type], k[type] * kKilocalorie});
      if (entry[2] >= 0 && entry[3] >= 0) {
        const LennardJones pair = between_types(types_[atoms[0]], types_[atoms[3]]);
        const double charges = system_.atoms[atoms[0]].charge * system_.atoms[atoms[3]].charge;
        system_.exceptions.push_back({{atoms[0], atoms[3]},
                                      charges / divisor("SCEE_SCALE_FACTOR", type, 1.2),
                                      pair.sigma,
                                      pair.epsilon / divisor("SCNB_SCALE_FACTOR", type, 2)});
      }
    });
  }

  [[nodiscard]] double divisor(const std::string& flag, int type, double otherwise) const {
    const double value = sections_.has(flag) ? values(flag, kNptra)[type] : otherwise;
    if (value <= 0) {
      sections_.refuse(flag,
                       fmt::format("holds {} for a 1-4 pair, expected a positive number", value));
    }
    return value;
  }

  void read_exclusions() {
    std::set<std::pair<int, int>> known;
    for (const Exception& pair : system_.exceptions) {
      known.insert(std::minmax(pair.atoms[0], pair.atoms[1]));
    }
    std::span<const double> rest = values("EXCLUDED_ATOMS_LIST", kNnb);
    int atom = 0;
    for (const double count : values("NUMBER_EXCLUDED_ATOMS", kNatom)) {
      if (count < 0 || count > static_cast<double>(rest.size())) {
        sections_.refuse("NUMBER_EXCLUDED_ATOMS",
                         "doesn't add up to the length of EXCLUDED_ATOMS_LIST");
      }
      for (const double number : rest.first(static_cast<std::size_t>(count))) {
        const int other =
            number == 0 ? atom : place("EXCLUDED_ATOMS_LIST", number, pointer(kNatom));
        if (other != atom && known.insert(std::minmax(atom, other)).second) {
          system_.exceptions.push_back({{atom, other}, 0, 0, 0});
        }
      }
      rest = rest.subspan(static_cast<std::size_t>(count));
      ++atom;
    }
  }

  PrmtopSections sections_;
  std::span<const double> pointers_;
  std::vector<int> types_;
  /// The count of bonds to hydrogen, which come first in the list of bonds.
  std::size_t bonds_to_hydrogen_ = 0;
  System system_;
};

}  // namespace

SystemFile read_prmtop(const InputText& file, const AmberOptions& options, bool is_solvent_chosen,
                       const io::Log& log) {
  return Prmtop(file).finish(options, is_solvent_chosen, log);
}

}  // namespace lockstep::md
