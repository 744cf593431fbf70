/// Averages Wilson loops over configurations, and forms their Creutz ratios.
#include "gauge/ensemble/loop_series.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace lockstep::gauge {
namespace {

/// The Creutz ratio for R = r + 1 and T = t + 1.
stats::Estimate creutz_ratio(const Samples& samples, const LoopShapes& shapes, int r, int t) {
  std::vector<std::size_t> entries;
  std::vector<double> signs;
  for (int i = std::max(0, r - 1); i <= r; ++i) {
    for (int j = std::max(0, t - 1); j <= t; ++j) {
      entries.push_back(i * shapes.t_max() + j);
      signs.push_back(r - i == t - j ? -1 : 1);
    }
  }
  return stats::estimate(
      entries_of(samples.values, shapes.count(), entries), entries.size(),
      [&](std::span<const double> loops) {
        double ratio = 0;
        for (std::size_t k = 0; k < loops.size(); ++k) {
          ratio += signs[k] * std::log(loops[k]);
        }
        return std::isfinite(ratio) ? ratio : std::numeric_limits<double>::quiet_NaN();
      },
      samples.lengths);
}

}  // namespace

LoopSeries::LoopSeries(const comm::Context& context, const Theory& theory,
                       const LoopSettings& settings, const comm::Split& split, const io::Log& log)
    : shapes_(theory, settings),
      records_(kLoopRecords, {static_cast<std::uint64_t>(shapes_.r_max()),
                              static_cast<std::uint64_t>(shapes_.t_max())}),
      loops_(WilsonLoops::create(context, theory, settings, split)) {
  // A step multiplies the fastest mode by 1 - 4 rho for each dimension.
  const double largest_rho = 0.5 / (theory.geometry.dimensions - (settings.stout_in_space ? 1 : 0));
  if (settings.stout_steps > 0 && settings.stout_rho > largest_rho) {
    log.warn(fmt::format("stout smearing with rho above {:.3g} amplifies the shortest waves",
                         largest_rho));
  }
}

/// The records to average. The largest loop is the slowest to thermalise, so it decides.
Selection LoopSeries::averaged(const Selection& selection) const {
  return without_transient(selection, [&](std::size_t index) { return records_.at(index).back(); });
}

void LoopSeries::write(io::RunFileWriter& file, const comm::Communicator& ranks,
                       const Selection& selection) const {
  records_.write(file, ranks);
  records_.write_averaged(file, averaged(selection).indices);
}

LoopSamples LoopSeries::samples(const Selection& selection) const {
  const Selection kept = averaged(selection);
  return {{records_.gather(kept.indices, records_.width()), kept.lengths,
           emptied_chains(selection, kept), records_.digest()},
          shapes_.settings()};
}

LoopResult average_loops(const Theory& theory, const LoopSamples& samples, const io::Log& log) {
  warn_of_drift(samples, "the largest Wilson loop", "the loops have no averages", log);
  const LoopShapes shapes(theory, samples.settings);
  LoopResult result{.settings = samples.settings,
                    .configurations = samples.values.size() / shapes.count(),
                    .streams = samples.chains(),
                    .digest = samples.digest};
  for (int r = 0; r < shapes.r_max(); ++r) {
    auto& loops = result.loops.emplace_back();
    auto& ratios = result.creutz_ratios.emplace_back();
    for (int t = 0; t < shapes.t_max(); ++t) {
      loops.push_back(
          entry_mean(samples.values, shapes.count(), r * shapes.t_max() + t, samples.lengths));
      ratios.push_back(creutz_ratio(samples, shapes, r, t));
    }
  }
  warn_of_disagreement(result.loops.front().front(), "the smallest Wilson loop", log);
  warn_of_disagreement(result.loops.back().back(), "the largest Wilson loop", log);
  if (has_rough_error(result.loops.front().front()) ||
      has_rough_error(result.loops.back().back())) {
    log.warn(
        "the loops' configurations span under 50 autocorrelation times, so their errors are only "
        "rough ones");
  }
  return result;
}

}  // namespace lockstep::gauge
