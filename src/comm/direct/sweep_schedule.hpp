/// The dry run of `DirectHalo`: the operations of its sweeps, from the same plan of routes.
#pragma once

#include "comm/direct/route_plan.hpp"
#include "comm/transport/schedule.hpp"

namespace lockstep::comm {

/// The work of a sweep, in the unit of `Operation::work`.
struct SweepCosts {
  double site = 0;
  /// What each halo value adds to the kernels, which store it once more and load it from the halo.
  double halo_value = 0;
  double unpacked_value = 0;  ///< The further work for a value that arrives in a message.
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
  Schedule schedule_;
  RoutePlan routes_;
  std::vector<std::vector<double>> sent_values_;  ///< By part and stage.
  /// The operations that completed each stage's halo, since the last `finish`.
  std::vector<int> filled_;
};

}  // namespace lockstep::comm
