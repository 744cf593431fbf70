/// Puts the replicas' series end to end, and estimates their means by the Gamma method.
#include "gauge/run/averages.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "gauge/boundary/background.hpp"
#include "gauge/lattice/counts.hpp"
#include "gauge/run/discard.hpp"
#include "lockstep/io/replica_set.hpp"

namespace lockstep::gauge {
namespace {

/// One series of each chain, without the discarded updates unless `keeps_all`.
Samples pooled_series(std::span<const ChainSamples> chains,
                      const std::function<std::vector<double>(const History&)>& series_of,
                      bool keeps_all = false) {
  Samples pool;
  for (const ChainSamples& chain : chains) {
    const std::vector<double> series = series_of(chain.run.history);
    const std::span kept =
        std::span(series).subspan(keeps_all ? 0 : std::min(chain.run.discarded, series.size()));
    pool.values.insert(pool.values.end(), kept.begin(), kept.end());
    pool.lengths.push_back(kept.size());
  }
  return pool;
}

stats::Estimate mean_of(const Samples& samples) {
  return stats::estimate(samples.values, samples.lengths);
}

std::vector<double> boltzmann_weights(const History& history) {
  std::vector<double> weights(history.delta_h.size());
  std::ranges::transform(history.delta_h, weights.begin(),
                         [](double change) { return std::exp(-change); });
  return weights;
}

/// Joins the chains' records, each cut to its first `width` numbers. There are none if no chain has
/// measured any.
template <class Own>
std::optional<Own> pooled_records(std::span<const ChainSamples> chains,
                                  std::optional<Own> ChainSamples::* member, std::size_t width) {
  std::optional<Own> pool;
  std::vector<reduce::Digest> digests;
  Samples joined;
  for (const ChainSamples& chain : chains) {
    if (const std::optional<Own>& own = chain.*member) {
      pool = pool ? pool : own;
      const std::size_t count = own->lengths.front();
      for (std::size_t i = 0; i < count; ++i) {
        const std::span record = std::span(own->values).subspan(own->values.size() / count * i);
        joined.values.insert(joined.values.end(), record.begin(),
                             record.begin() + static_cast<std::ptrdiff_t>(
                                                  std::min(width, own->values.size() / count)));
      }
      joined.lengths.push_back(count);
      joined.drifting_chains += own->drifting_chains;
      digests.push_back(own->digest);
    }
  }
  if (pool) {
    joined.digest = digests.size() == 1 ? digests.front() : io::digest_of_replicas(digests);
    static_cast<Samples&>(*pool) = std::move(joined);
  }
  return pool;
}

/// The chains' flows, up to the earliest end among those that have any.
std::optional<FlowSamples> pooled_flows(std::span<const ChainSamples> chains,
                                        const Theory& theory) {
  const FlowSamples* shortest = nullptr;
  const auto rank = [](const FlowSamples& flow) {
    return std::pair(flow.values.empty(), flow.t.size());
  };
  for (const ChainSamples& chain : chains) {
    if (chain.flow && (shortest == nullptr || rank(*chain.flow) < rank(*shortest))) {
      shortest = &*chain.flow;
    }
  }
  if (shortest == nullptr) {
    return std::nullopt;
  }
  std::optional<FlowSamples> pool = pooled_records(
      chains, &ChainSamples::flow, shortest->t.size() * slice_count(theory) * kSliceValues);
  if (pool) {
    pool->settings = shortest->settings;
    pool->t = shortest->t;
  }
  return pool;
}

/// The mean of a series over the updates that are not discarded, or over all if all are.
double mean_of_effort(std::span<const ChainSamples> chains, std::vector<double> History::* series) {
  const bool discards_all = std::ranges::all_of(chains, [](const ChainSamples& chain) {
    return chain.run.discarded >= chain.run.history.size();
  });
  return mean_of(pooled_series(chains, series, discards_all)).mean;
}

}  // namespace

double acceptance_of(std::span<const ChainSamples> chains) {
  const bool is_hmc = chains.front().run.settings.update == Update::hmc;
  return is_hmc ? mean_of_effort(chains, &History::accepted) : 1;
}

Averages average_histories(std::span<const ChainSamples> chains) {
  const RunSettings& settings = chains.front().run.settings;
  const Samples plaquettes = pooled_series(chains, &History::plaquette);
  const Samples moduli = pooled_series(chains, polyakov_moduli);
  const stats::Estimate slope = mean_of(pooled_series(chains, &History::action_derivative));
  stats::Estimate coupling = slope;
  if (has_sf_coupling(settings.theory)) {
    coupling.mean = sf_coupling_norm(settings.theory) / slope.mean;
    coupling.error = std::abs(coupling.mean * slope.error / slope.mean);
    // The quotient means nothing where k vanishes, or where the mean may be zero.
    constexpr double kLeastNorm = 1e-9;
    if (std::abs(sf_coupling_norm(settings.theory)) < kLeastNorm || !(coupling.mean > 0) ||
        std::isinf(coupling.mean) || coupling.error > coupling.mean) {
      coupling = {};
    }
  }
  return {.plaquette = mean_of(plaquettes),
          .exp_minus_delta_h = mean_of(pooled_series(chains, boltzmann_weights)),
          .acceptance = acceptance_of(chains),
          .polyakov = summarise_polyakov(settings.theory, moduli.values, moduli.lengths),
          .solver_iterations = mean_of_effort(chains, &History::solver_iterations),
          .sf_coupling = coupling,
          .action_derivative = slope};
}

Averages average_chains(std::span<const ChainSamples> chains, const io::Log& log) {
  const Theory theory = chains.front().run.settings.theory;
  Averages averages = average_histories(chains);
  if (const std::optional<FlowSamples> flows = pooled_flows(chains, theory)) {
    averages.flow = average_flows(theory, *flows, log);
  }
  if (const std::optional<LoopSamples> loops =
          pooled_records(chains, &ChainSamples::loops, std::numeric_limits<std::size_t>::max())) {
    averages.loops = average_loops(theory, *loops, log);
  }
  const stats::Estimate& plaquette = averages.plaquette;
  if (std::isfinite(plaquette.mean) && ((averages.flow && averages.flow->configurations == 0) ||
                                        (averages.loops && averages.loops->configurations == 0))) {
    log.warn(
        "no flow or loops were measured in equilibrium; run more updates, or measure more often");
  }
  warn_of_disagreement(plaquette, "the plaquette", log);
  warn_of_disagreement(averages.polyakov.modulus, "the Polyakov loop", log);
  if (std::isfinite(averages.action_derivative.mean) && std::isnan(averages.sf_coupling.mean)) {
    log.warn(
        "there is no SF coupling, since its normalisation k is zero, or the mean of dS/d eta may "
        "be");
  }
  warn_of_disagreement(averages.sf_coupling, "the SF coupling", log);
  if (has_rough_error(averages.sf_coupling) && !has_rough_error(plaquette)) {
    log.warn(
        "the run is shorter than 50 autocorrelation times of the SF coupling, so its error is only "
        "a rough one");
  }
  if (has_sf_coupling(theory) && theory.geometry.twist != Twist()) {
    log.warn(
        "with a twist, the background is not the action's minimum, so the SF coupling doesn't tend "
        "to g0^2");
  }
  if (std::isfinite(plaquette.mean) && std::isnan(plaquette.error)) {
    log.warn(
        "the plaquette has no error, which needs four or more updates in equilibrium that differ");
  } else if (has_rough_error(plaquette) && !replicas_disagree(plaquette)) {
    log.warn(
        chains.size() == 1
            ? "the run is shorter than 50 autocorrelation times, so its error is only a rough one"
            : "the replicas are too short for their autocorrelation time, so their error is only a "
              "rough one");
  }
  return averages;
}

}  // namespace lockstep::gauge
