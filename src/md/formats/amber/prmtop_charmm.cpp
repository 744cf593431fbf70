/// Reads the lists of terms whose atoms are counted from 1.
#include "md/formats/amber/prmtop_charmm.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <span>
#include <string>

#include "md/formats/amber/units.hpp"

namespace lockstep::md {
namespace {

/// Calls `visit(atoms, type)` for each entry of a list, whose length the section `counted_in`
/// states.
template <std::size_t N, class Visit>
void each_listed(const PrmtopSections& sections, const std::string& flag,
                 const std::string& counted_in, std::size_t atoms, std::size_t types,
                 const Visit& visit) {
  const std::span<const double> counts = sections.all(counted_in);
  for (auto rest = sections.exactly(flag, counts.empty() ? 0 : counts[0] * (N + 1));
       rest.size() > N; rest = rest.subspan(N + 1)) {
    std::array<int, N> members{};
    for (std::size_t k = 0; k < N; ++k) {
      members[k] = sections.place(flag, std::abs(rest[k]), static_cast<double>(atoms));
    }
    visit(members, sections.place(flag, rest[N], static_cast<double>(types)));
  }
}

void add_urey_bradleys(const PrmtopSections& sections, System& system) {
  const std::span<const double> k = sections.all("CHARMM_UREY_BRADLEY_FORCE_CONSTANT");
  const std::span<const double> length =
      sections.exactly("CHARMM_UREY_BRADLEY_EQUIL_VALUE", static_cast<double>(k.size()));
  each_listed<2>(sections, "CHARMM_UREY_BRADLEY", "CHARMM_UREY_BRADLEY_COUNT", system.atoms.size(),
                 k.size(), [&](std::array<int, 2> atoms, int type) {
                   system.bonds.push_back({atoms, length[type] * kAngstrom,
                                           2 * k[type] * kKilocalorie / (kAngstrom * kAngstrom)});
                 });
}

void add_harmonic_impropers(const PrmtopSections& sections, System& system) {
  const std::span<const double> k = sections.all("CHARMM_IMPROPER_FORCE_CONSTANT");
  const std::span<const double> phase =
      sections.exactly("CHARMM_IMPROPER_PHASE", static_cast<double>(k.size()));
  // Some programs write these in degrees, and nearly all of them are 0 or 180.
  const bool is_in_degrees = std::ranges::any_of(
      phase, [](double angle) { return std::abs(angle) > 2 * std::numbers::pi; });
  each_listed<4>(sections, "CHARMM_IMPROPERS", "CHARMM_NUM_IMPROPERS", system.atoms.size(),
                 k.size(), [&](std::array<int, 4> atoms, int type) {
                   system.impropers.push_back(
                       {atoms, phase[type] * (is_in_degrees ? std::numbers::pi / 180 : 1),
                        k[type] * kKilocalorie});
                 });
}

/// Amber's grid begins at -180 degrees, and has its second angle fastest.
void add_cmaps(const PrmtopSections& sections, System& system) {
  for (const double points : sections.all("CMAP_RESOLUTION")) {
    const std::span<const double> grid = sections.exactly(
        fmt::format("CMAP_PARAMETER_{:02}", system.cmaps.size() + 1), points * points);
    const int size = sections.place("CMAP_RESOLUTION", points, 1000) + 1;
    if (size % 2 != 0) {
      sections.refuse("CMAP_RESOLUTION", fmt::format("holds {}, expected an even number", size));
    }
    Cmap& map = system.cmaps.emplace_back(size);
    for (int entry = 0; entry < size * size; ++entry) {
      map.energies.push_back(
          kKilocalorie * grid[(entry + size / 2) % size * size + (entry / size + size / 2) % size]);
    }
  }
  each_listed<5>(sections, "CMAP_INDEX", "CMAP_COUNT", system.atoms.size(), system.cmaps.size(),
                 [&](std::array<int, 5> atoms, int map) {
                   const auto [a, b, c, d, e] = atoms;
                   system.cmap_torsions.push_back({{a, b, c, d, b, c, d, e}, map});
                 });
}

}  // namespace

void add_charmm_terms(const PrmtopSections& sections, System& system) {
  if (sections.has("CHARMM_UREY_BRADLEY_COUNT")) {
    add_urey_bradleys(sections, system);
  }
  if (sections.has("CHARMM_NUM_IMPROPERS")) {
    add_harmonic_impropers(sections, system);
  }
  if (sections.has("CMAP_COUNT") && std::ranges::count(sections.all("CMAP_COUNT"), 0) == 0) {
    add_cmaps(sections, system);
  }
}

}  // namespace lockstep::md
