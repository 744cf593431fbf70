/// Averages flows over configurations, and detects a frozen topological charge.
#include "gauge/ensemble/flow_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "gauge/boundary/boundary_condition.hpp"
#include "gauge/ensemble/flow_coupling.hpp"
#include "gauge/ensemble/records.hpp"
#include "gauge/ensemble/scales.hpp"
#include "gauge/lattice/counts.hpp"

namespace lockstep::gauge {
namespace {

/// With fewer measurements before a scale, its interpolation may be off by a per cent.
constexpr double kMinPointsBeforeScale = 4;

/// Whether a periodic lattice's Q stayed in one sector, or in a long series left it only a few
/// times. The clover's Q is only near a whole number, so a jump is told by its size.
bool is_frozen(std::span<const double> charges, stats::Lengths chains) {
  constexpr double kMinJump = 0.6;
  constexpr std::size_t kMinJumps = 5;
  constexpr std::size_t kLongSeries = 20;
  if (charges.size() < 2 || std::isnan(charges.front())) {
    return false;
  }
  std::size_t jumps = 0;
  std::span rest = charges;
  for (const std::size_t length : chains) {
    double sector = length > 0 ? rest.front() : 0;
    for (const double charge : rest.first(length)) {
      if (std::abs(charge - sector) > kMinJump) {
        sector = charge;
        ++jumps;
      }
    }
    rest = rest.subspan(length);
  }
  return jumps < (charges.size() < kLongSeries ? 1 : kMinJumps);
}

void summarise_flow(const Theory& theory, std::span<const double> records, stats::Lengths chains,
                    FlowResult& result) {
  const std::size_t points = result.t.size();
  const int slices = slice_count(theory);
  const int extent = theory.size[comm::kTime];
  const std::size_t width = points * slices * kSliceValues;
  result.configurations = records.size() / width;

  // This tabulates a value for each configuration at each t.
  const auto table = [&](const std::function<double(const FlowRecord&, std::size_t)>& value) {
    std::vector<double> values;
    for (std::size_t first = 0; first < records.size(); first += width) {
      const FlowRecord record(theory, static_cast<int>(result.settings.margin->value_or(0)),
                              records.subspan(first, width));
      for (std::size_t i = 0; i < points; ++i) {
        values.push_back(value(record, i));
      }
    }
    return values;
  };
  const auto curve = [&](std::vector<double> values,
                         const std::function<double(double)>& of = std::identity()) {
    std::ranges::transform(values, values.begin(), of);
    FlowResult::Curve means;
    for (std::size_t i = 0; i < points; ++i) {
      means.push_back(entry_mean(values, points, i, chains));
    }
    return means;
  };
  const auto totals = [&](SliceValue value) {
    return table(
        [value](const FlowRecord& record, std::size_t i) { return record.total(i, value); });
  };
  const auto in_bulk = [&](SliceValue value) {
    return table(
        [value](const FlowRecord& record, std::size_t i) { return record.bulk_energy(i, value); });
  };
  const auto scale = [&](const std::vector<double>& energies, decltype(&find_t0) find) {
    return stats::estimate(
        energies, points,
        [&](std::span<const double> means) {
          return find(result.t, means, result.settings.reference);
        },
        chains);
  };

  const double sites = slice_sites(theory);
  const auto per_slice = [&](double total) { return total / extent; };
  result.plaquette = curve(totals(kPlaquetteEnergy), [&](double total) {
    return 1 - total * sites / (2 * colours(theory.group) * plaquette_count(theory));
  });
  result.plaquette_energy = curve(totals(kPlaquetteEnergy), per_slice);
  result.energy = curve(totals(kCloverEnergy), per_slice);
  const std::vector<double> charges = totals(kCharge);
  result.charge = curve(charges);
  result.susceptibility = curve(charges, [&](double q) { return q * q / (sites * extent); });
  result.charges = entries_of(charges, points, {points - 1});
  result.is_frozen =
      boundary_of(theory.geometry).has_topological_sectors() && is_frozen(result.charges, chains);
  if (result.is_frozen) {
    result.susceptibility.assign(points, {});
    for (stats::Estimate& charge : result.charge) {
      charge = {.mean = charge.mean};
    }
  }

  const std::vector<double> clover = in_bulk(kCloverEnergy);
  const std::vector<double> plaquette = in_bulk(kPlaquetteEnergy);
  result.bulk_energy = curve(clover);
  result.t0 = scale(clover, find_t0);
  result.w0 = scale(clover, find_w0);
  result.t0_plaquette = scale(plaquette, find_t0);
  result.w0_plaquette = scale(plaquette, find_w0);

  for (const auto& [value, curves] : {std::pair{kPlaquetteEnergy, &result.plaquette_energy_slices},
                                      {kCloverEnergy, &result.energy_slices},
                                      {kCharge, &result.charge_slices}}) {
    curves->resize(points);
    for (std::size_t entry = 0; entry < points * slices; ++entry) {
      (*curves)[entry / slices].push_back(
          entry_mean(records, width, entry * kSliceValues + value, chains));
    }
  }
}

void warn_of_weak_flows(const Theory& theory, const FlowResult& result, const io::Log& log) {
  const auto lacks_error = [&](const stats::Estimate& scale) {
    return result.configurations > 1 && std::isnan(scale.error);
  };
  const double interval = result.settings.interval.value_or(0);
  const double w0_squared = std::pow(result.w0.mean, 2);
  if (const std::string obstacle = flow_coupling_obstacle(theory); !obstacle.empty()) {
    log.note("there is no flow coupling, since " + obstacle);
  }
  if (result.t.back() < result.coupling_time && std::isnan(result.coupling.mean)) {
    log.warn(fmt::format("the flow ends at t = {}, before the coupling's t = {:.6g}",
                         result.t.back(), result.coupling_time));
  } else if (result.coupling_time < kMinPointsBeforeScale * interval) {
    log.warn(
        fmt::format("an interval of {} between measurements is too coarse to interpolate the "
                    "coupling well; give a shorter interval or step",
                    interval));
  }
  // The boxes in which a coupling is measured are mostly too small for t0 and w0.
  if (std::isnan(result.t0.mean) || std::isnan(result.w0.mean)) {
    if (!has_flow_coupling(theory)) {
      log.warn(fmt::format("the flow ends at t = {}, before it reaches {}", result.t.back(),
                           std::isnan(result.t0.mean) ? "t0" : "w0"));
    }
  } else if (lacks_error(result.t0) || lacks_error(result.w0)) {
    log.warn(fmt::format("the flow ends at t = {}, too soon after t0 and w0^2 to give both errors",
                         result.t.back()));
  }
  if (4 * std::fmax(result.t0.mean, w0_squared) > time_across(theory)) {
    log.warn(
        "at t0 or w0^2 the flow's radius is over half the lattice, so the volume affects them");
  }
  if (std::fmin(result.t0.mean, w0_squared) < kMinPointsBeforeScale * interval) {
    log.warn(fmt::format(
        "an interval of {} between measurements is too coarse to interpolate t0 and w0 well",
        interval));
  }
  if (result.is_frozen && !has_flow_coupling(theory)) {
    log.warn(
        "the topological charge is frozen: it changed its sector too seldom to have an error or a "
        "susceptibility");
  }
  warn_of_disagreement(result.energy.back(), "the flowed energy", log);
  warn_of_disagreement(result.charge.back(), "the topological charge", log);
  if (has_rough_error(result.t0) || has_rough_error(result.charge.back()) ||
      has_rough_error(result.energy.back())) {
    log.warn(
        "the flowed configurations span under 50 autocorrelation times, so their errors are only "
        "rough ones");
  }
}

}  // namespace

std::size_t FlowRecord::measured_points() const {
  std::size_t count = points();
  while (count > 0 && std::isnan(numbers_[(count - 1) * slices_ * kSliceValues])) {
    --count;
  }
  return count;
}

double FlowRecord::sum(std::size_t point, SliceValue value, std::size_t margin) const {
  double sum = 0;
  for (std::size_t slice = margin; slice < slices_ - margin; ++slice) {
    sum += numbers_[(point * slices_ + slice) * kSliceValues + value];
  }
  return sum;
}

double time_across(const Theory& theory) {
  const double extent =
      std::ranges::min(std::span(theory.size).first(temporal_planes(theory.geometry)));
  return extent * extent / 8;
}

FlowCoupling flow_coupling(const Theory& theory, const FlowSamples& samples) {
  const FlowSettings& settings = samples.settings;
  const double time = coupling_time(theory, settings.c);
  const double norm = flow_coupling_norm(theory, settings.kernel, time);
  const std::size_t points = samples.t.size();
  const std::size_t width = points * kSliceValues * slice_count(theory);
  const std::size_t at = std::min<std::size_t>(
      std::ranges::lower_bound(samples.t, time) - samples.t.begin(), points - 1);
  // A record has E at each point, and then 1, if Q is zero; and otherwise only zeros.
  std::vector<double> projected;
  FlowCoupling found{.time = time, .norm = norm};
  for (std::size_t first = 0; first < samples.values.size(); first += width) {
    const FlowRecord record(theory, 0, std::span(samples.values).subspan(first, width));
    const bool is_charged = boundary_of(theory.geometry).has_topological_sectors() &&
                            std::abs(record.total(at, kCharge)) >= 0.5;
    found.charged += is_charged ? 1 : 0;
    for (std::size_t i = 0; i < points; ++i) {
      const double energy =
          theory.geometry.twist != Twist() ? record.bulk_energy(i) : record.middle_energy(i);
      projected.push_back(is_charged ? 0 : energy);
    }
    projected.push_back(is_charged ? 0 : 1);
  }
  const auto coupling = [&](std::span<const double> means) {
    return t2_energy_at(samples.t, means.first(points), time) / (means.back() * norm);
  };
  found.coupling = stats::estimate(projected, points + 1, coupling, samples.lengths);
  return found;
}

FlowResult average_flows(const Theory& theory, const FlowSamples& samples, const io::Log& log) {
  FlowResult result{.settings = samples.settings,
                    .streams = samples.chains(),
                    .t = samples.t,
                    .digest = samples.digest};
  summarise_flow(theory, samples.values, samples.lengths, result);
  if (has_flow_coupling(theory)) {
    const FlowCoupling found = flow_coupling(theory, samples);
    result.coupling = found.coupling;
    result.coupling_time = found.time;
    result.coupling_norm = found.norm;
    if (found.charged > 0 && found.charged == result.configurations) {
      log.warn(
          "the flow coupling is that of the topological charge 0, which no configuration has; a "
          "cold start has that charge");
    } else if (found.charged > 0) {
      log.note(fmt::format(
          "the flow coupling leaves out {} configurations whose topological charge is not 0",
          found.charged));
    }
  }
  if (result.configurations > 0) {
    warn_of_weak_flows(theory, result, log);
  }
  warn_of_drift(samples, "the flowed energy", "the flow has no averages", log);
  return result;
}

}  // namespace lockstep::gauge
