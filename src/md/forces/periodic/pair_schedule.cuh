/// The GPU's schedule for the direct sum. The kernel is bound by instruction issue, so its shape
/// serves to spend few instructions on finding pairs and on moving data.
///
/// A warp meets its cluster with 32 neighbours at a time, which make a tile. Each group of four
/// lanes holds the whole cluster in registers, four atoms to a lane. Four neighbours rotate through
/// the group: their inputs come from shared memory, and their sums follow by shuffles. Sums reach
/// device memory with one lane for each component, so that an atom's atomics fall into one sector.
#pragma once

#include <array>
#include <cstdint>

#include "md/forces/all_pairs/tiles.hpp"
#include "md/forces/periodic/neighbour_search.cuh"
#include "md/kernels/launch.cuh"

namespace lockstep::md {

inline constexpr int kHeldAtoms = 4;
inline constexpr int kTurns = kClusterAtoms / kHeldAtoms;

/// The shared memory of one warp.
template <class Real>
struct PairStorage {
  struct alignas(16) Charge {
    Values<Real, 3> x;
    Real charge;
  };
  struct alignas(16) Rest {
    Real half_sigma;
    Real sqrt_epsilon;
    int type;
    unsigned partners;
  };
  /// Three components of a force, and the atom that it acts on.
  struct alignas(16) Sum {
    std::array<Fixed<Real>, 4> words;
  };

  SearchStorage<Real> search;
  std::array<Charge, exec::kWarp> charges;
  std::array<Rest, exec::kWarp> rests;
  std::array<Sum, std::size_t{kHeldAtoms} * exec::kWarp> sums;
};

/// One warp's work on the atoms of one `NeighbourSearch`.
template <class Real, PairForm kForm>
class WarpCluster {
 public:
  __device__ __forceinline__ WarpCluster(const PairSum<Real>& sum, PairStorage<Real>& shared,
                                         NeighbourSearch<Real>& search)
      : sum_(sum), shared_(shared), search_(search) {
    LOCKSTEP_UNROLL
    for (int k = 0; k < kHeldAtoms; ++k) {
      const SeenAtom<Real> seen = shared.search.cluster[first_held() + k];
      x_[k] = seen.x;
      held_[k] = sum.atoms[seen.atom];
      held_[k].charge = (search.present() >> (first_held() + k) & 1) != 0 ? held_[k].charge : 0;
    }
  }

  /// The loop is a state machine, so that each kind of tile is compiled only once.
  __device__ __forceinline__ void run() {
    constexpr int kMaxTiles = kMaxSmallTerms / kTurns;
    bool has_more = true;
    do {
      for (tiles_ = 0; tiles_ < kMaxTiles && (has_more || queued<kFullPairs>() > 0);) {
        if (queued<kFullPairs>() >= exec::kWarp || !has_more) {
          add_tile<kFullPairs>();
        } else if (kSplits && queued<kChargesOnly>() >= exec::kWarp) {
          add_tile<kChargesOnly>();
        } else {
          has_more = search_.template advance<kSplits>();
        }
      }
      commit_cluster();
    } while (tiles_ == kMaxTiles);
  }

 private:
  static constexpr bool kSplits = kForm != PairForm::general;

  static __device__ __forceinline__ int lane() { return static_cast<int>(threadIdx.x); }
  static __device__ __forceinline__ int first_held() { return lane() % kTurns * kHeldAtoms; }

  /// Returns the neighbour that this lane meets in a turn.
  static __device__ __forceinline__ int met(int turn) {
    return (lane() & ~(kTurns - 1)) | ((lane() + turn) & (kTurns - 1));
  }

  template <Queue kQueue>
  [[nodiscard]] __device__ __forceinline__ int queued() const {
    return search_.template queued<kQueue>();
  }

  template <Queue kQueue>
  __device__ __forceinline__ void add_tile() {
    const int place = search_.template take<kQueue>();
    const SeenAtom<Real> own = shared_.search.queues[kQueue][place < 0 ? 0 : place];
    const PairAtom<Real> atom = sum_.atoms[own.atom];
    unsigned partners = search_.present();  // NOLINT(misc-const-correctness): one queue sets it.
    shared_.charges[lane()] = {own.x, atom.charge};
    if constexpr (kQueue == kFullPairs) {
      partners = place < 0 ? 0 : shared_.search.partners[place];
      shared_.rests[lane()] = {atom.half_sigma, atom.sqrt_epsilon, atom.type, partners};
    }
    __syncwarp();
    FixedVector<Real> on_neighbour{};
    bool has_large = false;
    // Unrolled turns would overflow the instruction cache.
    LOCKSTEP_NO_UNROLL
    for (int turn = 0; turn < kTurns; ++turn) {
      has_large |= add_turn<kQueue>(met(turn), on_neighbour);
      LOCKSTEP_UNROLL
      for (int c = 0; c < 3; ++c) {
        on_neighbour[c] = __shfl_sync(exec::kWholeWarp, on_neighbour[c], met(1));
      }
    }
    ++tiles_;
    commit_neighbours(own.atom, on_neighbour);
    if (__any_sync(exec::kWholeWarp, has_large) != 0) {
      add_large_pairs(own, partners);
    }
  }

  /// Adds the small pairs of one neighbour and this lane's atoms, and tells whether there are
  /// others.
  template <Queue kQueue>
  __device__ __forceinline__ bool add_turn(int neighbour, FixedVector<Real>& on_neighbour) {
    const auto [x, charge] = shared_.charges[neighbour];
    PairAtom<Real> atom{.charge = charge};  // NOLINT(misc-const-correctness): one queue sets these.
    unsigned partners = ~0U;                // NOLINT(misc-const-correctness)
    if constexpr (kQueue == kFullPairs) {
      const typename PairStorage<Real>::Rest rest = shared_.rests[neighbour];
      atom = {charge, rest.half_sigma, rest.sqrt_epsilon, rest.type};
      partners = rest.partners >> first_held();
    }
    bool has_large = false;
    LOCKSTEP_UNROLL
    for (int k = 0; k < kHeldAtoms; ++k) {
      const Values<Real, 3> d = separation(x_[k], x);
      const Real r2 = dot(d, d);
      const PairResult<Real> pair = sum_.template evaluate < kForm,
                             kQueue == kFullPairs > (held_[k], atom, r2);
      const bool is_in_range = ((partners & 1U << k) != 0) & (r2 < sum_.cutoff_squared);
      const bool is_added = is_in_range & pair.is_small;
      has_large |= is_in_range & !pair.is_small;
      LOCKSTEP_UNROLL
      for (int c = 0; c < 3; ++c) {
        const Fixed<Real> units = sum_.force_in_units(is_added ? pair.slope_over_r : 0, d[c]);
        on_held_[k][c] += units;
        on_neighbour[c] -= units;
      }
      if constexpr (kForm == PairForm::general) {
        energies_[0] += sum_.energy_in_units(is_added ? pair.energies[0] : 0);
        energies_[1] += sum_.energy_in_units(is_added ? pair.energies[1] : 0);
      }
    }
    return has_large;
  }

  /// Goes through a tile again, with each lane for its own neighbour.
  __device__ __forceinline__ void add_large_pairs(const SeenAtom<Real>& own,
                                                  unsigned partners) const {
    LOCKSTEP_NO_UNROLL
    for (int i = 0; i < kClusterAtoms; ++i) {
      if ((partners >> i & 1) != 0) {
        const SeenAtom<Real> held = shared_.search.cluster[i];
        sum_.template add_if_large<kForm>(held.atom, own.atom, separation(held.x, own.x));
      }
    }
  }

  __device__ __forceinline__ void commit_neighbours(int atom, const FixedVector<Real>& sums) const {
    shared_.sums[lane()] = {{sums[0], sums[1], sums[2], static_cast<Fixed<Real>>(atom)}};
    __syncwarp();
    LOCKSTEP_UNROLL
    for (int pass = 0; pass < 3; ++pass) {
      const int word = pass * exec::kWarp + lane();
      const std::array<Fixed<Real>, 4>& words = shared_.sums[word / 3].words;
      sum_.add_force_units(static_cast<int>(words[3]), word % 3, as_signed(words[word % 3]));
    }
    __syncwarp();
  }

  __device__ __forceinline__ void commit_cluster() {
    LOCKSTEP_UNROLL
    for (int k = 0; k < kHeldAtoms; ++k) {
      const FixedVector<Real>& own = on_held_[k];
      shared_.sums[kHeldAtoms * lane() + k] = {{own[0], own[1], own[2]}};
      on_held_[k] = {};
    }
    __syncwarp();
    for (int word = lane(); word < 3 * kClusterAtoms; word += exec::kWarp) {
      std::int64_t total = 0;
      LOCKSTEP_UNROLL
      for (int group = 0; group < exec::kWarp / kTurns; ++group) {
        total += as_signed(shared_.sums[group * kClusterAtoms + word / 3].words[word % 3]);
      }
      sum_.add_force_units(shared_.search.cluster[word / 3].atom, word % 3, total);
    }
    __syncwarp();
    if (kForm == PairForm::general && sum_.energies.wanted) {
      commit_energies();
    }
  }

  __device__ __forceinline__ void commit_energies() {
    LOCKSTEP_UNROLL
    for (int term = 0; term < 2; ++term) {
      for (int distance = 1; distance < exec::kWarp; distance *= 2) {
        energies_[term] += __shfl_xor_sync(exec::kWholeWarp, energies_[term], distance);
      }
      if (lane() == 0) {
        sum_.energy_units.add_units(0, term, energies_[term], static_cast<int>(blockIdx.x));
      }
    }
    energies_ = {};
  }

  const PairSum<Real>& sum_;
  PairStorage<Real>& shared_;
  NeighbourSearch<Real>& search_;
  std::array<Values<Real, 3>, kHeldAtoms> x_{};
  std::array<PairAtom<Real>, kHeldAtoms> held_{};
  std::array<FixedVector<Real>, kHeldAtoms> on_held_{};
  PairEnergies<std::int64_t> energies_{};
  int tiles_ = 0;
};

/// The warps that must fit on a multiprocessor at once, which limits a thread's registers.
template <class Real>
inline constexpr int kResidentPairWarps = sizeof(Real) == sizeof(float) ? 16 : 8;

template <class Real>
struct SharedPairSum {
  PairSum<Real> sum;
  int parts;  ///< The warps that share a cluster.
};

/// A block is one warp, since clusters differ in their work.
template <PairForm kForm, class Real>
__global__ __launch_bounds__(exec::kWarp, kResidentPairWarps<Real>) void sum_pairs(
    const __grid_constant__ SharedPairSum<Real> work) {
  __shared__ PairStorage<Real> storage;
  const unsigned cluster = blockIdx.x / work.parts;
  const WarpShare share{static_cast<int>(blockIdx.x % work.parts), work.parts};
  wait_for_earlier_kernels();
  if (cluster >= work.sum.grid.totals->clusters) {
    return;
  }
  const SlotRun run = work.sum.grid.clusters[cluster];
  for (unsigned pending = (1U << run.count) - 1; pending != 0;) {
    NeighbourSearch<Real> search(work.sum, storage.search, run, pending, share);
    WarpCluster<Real, kForm>(work.sum, storage, search).run();
    pending &= ~search.present();
  }
}

template <PairForm kForm, class Real>
void launch_pairs(exec::Cuda launcher, const PairSum<Real>& sum, exec::Stream stream) {
  // A small system's clusters are too few to fill the GPU with one warp each.
  constexpr int kWantedWarps = 2000;
  constexpr int kMaxParts = 4;
  const int parts = std::clamp(kWantedWarps / sum.max_clusters, 1, kMaxParts);
  launch_dependent(launcher, sum_pairs<kForm, Real>, sum.max_clusters * parts, dim3(exec::kWarp),
                   SharedPairSum<Real>{sum, parts}, stream);
}

}  // namespace lockstep::md
