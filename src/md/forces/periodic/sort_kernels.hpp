/// The three kernels of the counting sort that fills a `CellGrid`.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "exec/share.hpp"
#include "exec/team.hpp"
#include "md/forces/faults.hpp"
#include "md/forces/periodic/cell_grid.hpp"
#include "md/kernels/items.hpp"

namespace lockstep::md {

/// Where an atom goes: its entry of `CellGrid::starts`, and how many atoms got there before it. The
/// entry is -1 for an atom that is left out.
struct alignas(8) CellPlace {
  int cell;
  int rank;
};

/// The item kernel that wraps each atom into the box, and counts it in its cell.
template <class Real>
struct CountAtoms {
  int atoms;
  CellGrid<Real> grid;
  Vec3Array positions;
  const int* tags;
  std::uint32_t* counts;  ///< The counts are laid out as the grid's starts are.
  SortedAtom<Real>* unsorted;
  CellPlace* places;
  StepClock clock;

  [[nodiscard]] LOCKSTEP_HD int count() const { return atoms; }

  LOCKSTEP_HD void operator()(int atom) const {
    constexpr double kMaxDistanceSquared = 3e12;
    if (atom == 0) {
      *grid.totals = {};
    }
    const Vec3 position = positions[atom];
    const bool is_in_range = dot(position, position) < kMaxDistanceSquared;
    if (!is_in_range) {
      clock.fail(FaultKind::position, atom);
    }
    // The steps that are queued after a fault still run. Their atoms might all crowd into one cell.
    if (!is_in_range || clock.has_failed()) {
      places[atom] = {-1, 0};
      return;
    }
    const Vec3 x = grid.box->wrapped(position);
    const auto cell_along = [&](int c) {
      return std::clamp(static_cast<int>(x[c] * grid.box->reciprocal[c][c] * grid.cells[c]), 0,
                        grid.cells[c] - 1);
    };
    const int cell =
        (cell_along(1) * grid.cells[0] + cell_along(0)) * (grid.cells[2] + 1) + cell_along(2);
    unsorted[atom] = {{grid.to_fixed(x[0]), grid.to_fixed(x[1]), grid.to_fixed(x[2])}, tags[atom]};
    places[atom] = {cell, static_cast<int>(exec::atomic_add(counts[cell], 1))};
  }
};

/// The team kernel that gives each column its slots, clusters and groups, and clears its counts.
template <class Real>
struct LayOutColumns {
  static constexpr int kThreads = 32;

  CellGrid<Real> grid;
  std::uint32_t* counts;
  Shard shard;

  struct Shared {
    std::array<int, kThreads> parts;  ///< The atoms in each stretch of the column's cells.
    std::array<int, 3> first;         ///< The column's first slot, cluster and group.
  };

  [[nodiscard]] LOCKSTEP_HD int count() const { return grid.columns(); }
  static std::size_t shared_bytes() { return sizeof(Shared); }

  LOCKSTEP_HD void operator()(int column, exec::Team team) const {
    Shared& shared = *static_cast<Shared*>(team.shared);
    const int entries = grid.cells[2] + 1;
    const int stretch = exec::ceil_div(entries, kThreads);
    std::uint32_t* own_counts = counts + std::int64_t{column} * entries;
    exec::Team::each(kThreads, [&](int part) {
      std::uint32_t sum = 0;
      for (int z = part * stretch; z < std::min((part + 1) * stretch, entries); ++z) {
        sum += own_counts[z];
      }
      shared.parts[part] = static_cast<int>(sum);
    });
    const int atoms = atoms_before(shared, kThreads);
    const int clusters = shard.owns(column) ? exec::ceil_div(atoms, kClusterAtoms) : 0;
    const int groups = exec::ceil_div(atoms, kGroupAtoms);
    exec::Team::each(3, [&](int list) {
      const std::array totals{&grid.totals->slots, &grid.totals->clusters, &grid.totals->groups};
      const std::array lengths{atoms, clusters, groups};
      shared.first[list] = static_cast<int>(
          exec::atomic_add(*totals[list], static_cast<std::uint32_t>(lengths[list])));
    });
    exec::Team::each(kThreads, [&](int part) {
      int slot = shared.first[0] + atoms_before(shared, part);
      for (int z = part * stretch; z < std::min((part + 1) * stretch, entries); ++z) {
        grid.starts_of(column)[z] = slot;
        slot += static_cast<int>(own_counts[z]);
        own_counts[z] = 0;
      }
    });
    const auto list_runs = [&](SlotRun* runs, int count, int length) {
      exec::Team::each(count, [&](int i) {
        runs[i] = {shared.first[0] + i * length, std::min(length, atoms - i * length), column};
      });
    };
    list_runs(grid.clusters + shared.first[1], clusters, kClusterAtoms);
    list_runs(grid.groups + shared.first[2], groups, kGroupAtoms);
  }

 private:
  static LOCKSTEP_HD int atoms_before(const Shared& shared, int part) {
    int sum = 0;
    LOCKSTEP_UNROLL
    for (int earlier = 0; earlier < kThreads; ++earlier) {
      sum += earlier < part ? shared.parts[earlier] : 0;
    }
    return sum;
  }
};

/// The item kernel that moves each atom to its slot.
template <class Real>
struct FillSlots {
  int atoms;
  CellGrid<Real> grid;
  const SortedAtom<Real>* unsorted;
  const CellPlace* places;

  [[nodiscard]] LOCKSTEP_HD int count() const { return atoms; }

  LOCKSTEP_HD void operator()(int atom) const {
    if (const CellPlace place = places[atom]; place.cell >= 0) {
      grid.sorted[grid.starts[place.cell] + place.rank] = unsorted[atom];
    }
  }
};

}  // namespace lockstep::md
