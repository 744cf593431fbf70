/// Lists a sweep's kernels and exchanges, with the waits that `Pipeline` puts between them.

#include "comm/direct/sweep_schedule.hpp"

#include "comm/halo/pipeline.hpp"

namespace lockstep::comm {

SweepSchedule::SweepSchedule(const Decomposition& lattice, Reach reach, const HaloFormats& formats,
                             bool maps_peers)
    : schedule_{.rank = lattice.rank_of(lattice.cell())} {
  const HaloPlan plan = plan_halo(lattice, reach, formats.value.components);
  routes_ = plan_routes(plan, formats,
                        [&](int peer) { return way_to(lattice, formats, peer, maps_peers); });
  for (const std::vector<StagePlan>& stages : plan) {
    std::vector<double>& counts = sent_values_.emplace_back();
    for (const StagePlan& stage : stages) {
      double& count = counts.emplace_back();
      for (const auto& [peer, values] : stage.sent) {
        count += static_cast<double>(values.size());
      }
    }
  }
}

void SweepSchedule::sweep(const std::string& name, const SweepCosts& costs, int part) {
  const std::vector<StageRoutes>& stages = routes_.parts.at(part);
  const int lag = stage_lag(static_cast<int>(stages.size()));
  if (filled_.empty()) {
    const int queued = schedule_.add_kernel("begin", 0);
    filled_.assign(lag,
                   schedule_.add_exchange("handshake", routes_.tokens, routes_.tokens, {queued}));
  }
  for (std::size_t s = 0; s < stages.size(); ++s) {
    const StageRoutes& stage = stages[s];
    const int written =
        schedule_.add({.name = name,
                       .after = {filled_[filled_.size() - lag]},
                       .work = costs.site * static_cast<double>(exec::volume(stage.region.extent)) +
                               costs.halo_value * sent_values_[part][s],
                       .sent = schedule_.transfers(stage.stored),
                       .received = schedule_.transfers(stage.stored_by_peers)});
    const int arrived = schedule_.add_exchange("halo", stage.sent, stage.received, {written});
    const auto unpacked = static_cast<double>(stage.values.size() + stage.updates.size());
    filled_.push_back(schedule_.add({.name = "unpack",
                                     .stream = exec::Stream::unpack,
                                     .after = {arrived},
                                     .work = costs.unpacked_value * unpacked}));
  }
}

void SweepSchedule::finish() {
  if (!filled_.empty()) {
    schedule_.add_kernel("finish", 0, {filled_.back()});
    filled_.clear();
  }
}

}  // namespace lockstep::comm
