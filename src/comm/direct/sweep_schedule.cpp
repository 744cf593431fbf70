/// Lists a sweep's kernels and exchanges, with the waits that `Pipeline` puts between them.

#include "comm/direct/sweep_schedule.hpp"

#include "comm/halo/pipeline.hpp"

namespace lockstep::comm {

SweepSchedule::SweepSchedule(const Decomposition& lattice, Reach reach, const HaloFormats& formats,
                             bool maps_peers)
    : schedule_{.rank = lattice.rank_of(lattice.cell())} {
  const HaloPlan plan = plan_halo(lattice, reach, formats.value.components);
  const auto way = [&](int peer) { return way_to(lattice, formats, peer, maps_peers); };
  routes_ = plan_routes(plan, formats, way);
  const Layout layout = lattice.layout(reach.depth);
  const auto count = [&](const std::vector<ValueIndex>& values, ValueCounts& counts) {
    for (const ValueIndex value : values) {
      const int x = site_of_value(value, formats.value.components) % layout.stride[1];
      ++(x < layout.extent[0] ? counts.in_row : counts.at_row_end);
    }
  };
  // A rank stores about as many values as it receives.
  for (const std::vector<StagePlan>& stages : plan) {
    std::vector<StageCounts>& of_part = counts_.emplace_back();
    for (const StagePlan& stage : stages) {
      StageCounts& counts = of_part.emplace_back();
      for (const auto& [peer, values] : stage.received) {
        count(values, counts.all);
        if (way(peer) != Way::stored) {
          count(values, counts.unpacked);
        }
      }
    }
  }
}

void SweepSchedule::sweep(const std::string& name, const SweepCosts& costs, int part) {
  const std::vector<StageRoutes>& stages = routes_.parts.at(part);
  const auto count = static_cast<int>(stages.size());
  const double site = costs.site * (1 + costs.stage_share * (count - 1));
  if (filled_.empty()) {
    const int queued = schedule_.add_kernel("begin", 0);
    filled_.assign(count,
                   schedule_.add_exchange("handshake", routes_.tokens, routes_.tokens, {queued}));
  }
  for (int s = 0; s < count; ++s) {
    const StageRoutes& stage = stages[s];
    const int written =
        schedule_.add({.name = name,
                       .after = {filled_[filled_.size() - stage_lag(s, count)]},
                       .work = site * static_cast<double>(exec::volume(stage.region.extent)) +
                               counts_[part][s].all.work(costs.stored),
                       .sent = schedule_.transfers(stage.stored),
                       .received = schedule_.transfers(stage.stored_by_peers)});
    const int arrived = schedule_.add_exchange("halo", stage.sent, stage.received, {written});
    filled_.push_back(schedule_.add({.name = "unpack",
                                     .stream = exec::Stream::unpack,
                                     .after = {arrived},
                                     .work = counts_[part][s].unpacked.work(costs.unpacked)}));
  }
}

void SweepSchedule::finish() {
  if (!filled_.empty()) {
    schedule_.add_kernel("finish", 0, {filled_.back()});
    filled_.clear();
  }
}

}  // namespace lockstep::comm
