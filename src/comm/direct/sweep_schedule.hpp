/// The dry run of `DirectHalo`: the operations of its sweeps, from the same plan of routes.
#pragma once

#include "comm/direct/route_plan.hpp"
#include "comm/transport/schedule.hpp"

namespace lockstep::comm {

/// The work for one halo value. A value at the end of a row has a memory sector nearly to itself.
struct ValueCost {
  double in_row = 0;
  double at_row_end = 0;
};

/// The work of a sweep, in the unit of `Operation::work`.
struct SweepCosts {
  double site = 0;
  /// The share by which each stage after the first slows a sweep, by loading its neighbours' slices
  /// again.
  double stage_share = 0;
  /// What a halo value adds to the kernels, which store it once more and load it from the halo.
  ValueCost stored;
  ValueCost unpacked;  ///< The further work for a value that arrives in a message.
};

class SweepSchedule {
 public:
  /// Plans for the rank of `lattice`. `maps_peers` says whether it can store into the memory of its
  /// node's other ranks.
  SweepSchedule(const Decomposition& lattice, Reach reach, const HaloFormats& formats,
                bool maps_peers);

  void sweep(const std::string& name, const SweepCosts& costs, int part = 0);
  void finish();

  /// The schedule so far. Other operations may be added after `finish`.
  Schedule& schedule() { return schedule_; }

 private:
  /// The numbers of a stage's halo values within rows and at their ends.
  struct ValueCounts {
    double in_row = 0;
    double at_row_end = 0;

    [[nodiscard]] double work(const ValueCost& cost) const {
      return in_row * cost.in_row + at_row_end * cost.at_row_end;
    }
  };
  struct StageCounts {
    ValueCounts all;
    ValueCounts unpacked;
  };

  Schedule schedule_;
  RoutePlan routes_;
  std::vector<std::vector<StageCounts>> counts_;  ///< By part and stage.
  /// The operations that completed each stage's halo, since the last `finish`.
  std::vector<int> filled_;
};

}  // namespace lockstep::comm
