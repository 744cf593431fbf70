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

#include "md/formats/amber/prmtop_charmm.hpp"
#include "md/formats/amber/prmtop_lennard_jones.hpp"
#include "md/formats/amber/prmtop_molecules.hpp"
#include "md/formats/amber/prmtop_options.hpp"
#include "md/formats/amber/prmtop_sections.hpp"
#include "md/formats/amber/units.hpp"
#include "md/system/topology.hpp"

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
  kIfcap = 29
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
    add_extra_points(sections_, system_);
    drop_terms_of_extra_points();
  }

  SystemFile finish(AmberOptions& options, const io::Names& stated, const io::Log& log) {
    constexpr double kPeriodicCutoff = 0.9;
    const auto chosen = stated.contains("solvent") ? std::optional(*options.solvent) : std::nullopt;
    system_.box = periodic_box_of(sections_, system_, pointer(kIfbox) != 0, chosen, log);
    if (system_.box.exists()) {
      bonds_to_hydrogen_ += options.rigid_water ? brace_water(system_) : 0;
      options.solvent.storage() = SolventModel::none;
      options.cutoff.storage() = stated.contains("cutoff") ? *options.cutoff : kPeriodicCutoff;
    }
    const std::size_t atoms = system_.atoms.size();
    SystemFile file{std::move(system_), labels_of(sections_, atoms)};
    apply_amber_options(sections_, options, bonds_to_hydrogen_, file);
    add_charmm_terms(sections_, file.system);
    return file;
  }

 private:
  [[nodiscard]] double pointer(Pointer place) const {
    return place < pointers_.size() ? pointers_[place] : 0;
  }
  [[nodiscard]] std::span<const double> values(const std::string& flag, Pointer count) const {
    return sections_.exactly(flag, pointer(count));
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
    Refusals refusals(sections_.file());
    sections_.refuse_unknown(refusals);
    const auto refuse = [&](const char* flag, const char* physics) {
      refusals.attempt([&] {
        sections_.refuse(flag, fmt::format("asks for {}, which is not supported", physics));
      });
    };
    for (const auto& [switch_place, physics] :
         {std::pair{kIfcap, "a solvent cap (IFCAP)"}, {kIfpert, "perturbation (IFPERT)"}}) {
      if (pointer(switch_place) != 0) {
        refuse("POINTERS", physics);
      }
    }
    for (const auto& [flag, physics] : {std::pair{"IPOL", "polarisation"},
                                        {"HBOND_ACOEF", "10-12 potentials"},
                                        {"HBOND_BCOEF", "10-12 potentials"}}) {
      if (sections_.has(flag) &&
          std::ranges::any_of(sections_.all(flag), [](double value) { return value != 0; })) {
        refuse(flag, physics);
      }
    }
    refusals.throw_any();
  }

  [[nodiscard]] PrmtopLennardJones lennard_jones() const { return {sections_, pointer(kNtypes)}; }

  void read_atoms() {
    const std::span<const double> masses = values("MASS", kNatom);
    const std::span<const double> charges = values("CHARGE", kNatom);
    for (const double number : values("ATOM_TYPE_INDEX", kNatom)) {
      const std::size_t atom = types_.size();
      types_.push_back(sections_.place("ATOM_TYPE_INDEX", number, pointer(kNtypes)));
      system_.atoms.push_back({masses[atom], charges[atom] / kAmberCharge});
    }
    lennard_jones().assign(types_, system_);
  }

  /// An extra point follows its parents, so the bonds and angles that state its place exert no
  /// force.
  void drop_terms_of_extra_points() {
    const auto has_point = [&](const auto& term) {
      return std::ranges::any_of(term.atoms, [&](int atom) { return is_fixed(system_, atom); });
    };
    bonds_to_hydrogen_ -=
        std::ranges::count_if(std::span(system_.bonds).first(bonds_to_hydrogen_), has_point);
    std::erase_if(system_.bonds, has_point);
    std::erase_if(system_.angles, has_point);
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
      visit(atoms, sections_.place(flag, rest[N], pointer(types)), rest);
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
        const SigmaEpsilon pair = lennard_jones().of_1_4_pair(types_[atoms[0]], types_[atoms[3]]);
        const double charges = system_.atoms[atoms[0]].charge * system_.atoms[atoms[3]].charge;
        system_.exceptions.push_back({{atoms[0], atoms[3]},
                                      charges / divisor("SCEE_SCALE_FACTOR", type, 1.2),
                                      pair.sigma,
                                      pair.epsilon / divisor("SCNB_SCALE_FACTOR", type, 2)});
      }
    });
  }

  [[nodiscard]] double divisor(const std::string& flag, int type, double otherwise) const {
    const double usual = sections_.has("CTITLE") ? 1 : otherwise;  // CHARMM scales no pair.
    const double value = sections_.has(flag) ? values(flag, kNptra)[type] : usual;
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
            number == 0 ? atom : sections_.place("EXCLUDED_ATOMS_LIST", number, pointer(kNatom));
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

SystemFile read_prmtop(const InputText& file, AmberOptions& options, const io::Names& stated,
                       const io::Log& log) {
  return Prmtop(file).finish(options, stated, log);
}

}  // namespace lockstep::md
