/// Measures and stores the loops of each configuration, and averages them.
#include "gauge/ensemble/loop_series.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>
#include <limits>
#include <numeric>

#include "gauge/ensemble/static_potential.hpp"
#include "lockstep/error.hpp"
#include "lockstep/random/stream.hpp"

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
      entries_of(samples.values, shapes.width(), entries), entries.size(),
      [&](std::span<const double> loops) {
        double ratio = 0;
        for (std::size_t k = 0; k < loops.size(); ++k) {
          ratio += signs[k] * std::log(loops[k]);
        }
        return std::isfinite(ratio) ? ratio : std::numeric_limits<double>::quiet_NaN();
      },
      samples.lengths);
}

StaticPotential potential_of(const Theory& theory, const LoopShapes& shapes, const Samples& samples,
                             const io::Log& log) {
  std::vector<std::size_t> entries(shapes.potential_count());
  std::iota(entries.begin(), entries.end(), shapes.count());
  return fit_potential(theory, shapes,
                       {entries_of(samples.values, shapes.width(), entries), samples.lengths}, log);
}

/// Stores the analysis, from which the picture is drawn.
void write_potential(io::RunFileWriter& file, const comm::Communicator& ranks,
                     const StaticPotential& potential) {
  std::vector<double> plateaus;
  std::vector<double> effective;
  for (const PotentialPoint& point : potential.points) {
    plateaus.insert(plateaus.end(), point.separation.begin(), point.separation.end());
    plateaus.insert(plateaus.end(),
                    {point.potential.mean, point.potential.error, static_cast<double>(point.from),
                     static_cast<double>(point.to)});
    for (const stats::Estimate& one : point.effective) {
      effective.insert(effective.end(), {one.mean, one.error});
    }
  }
  const auto write = [&](const char* name, std::vector<std::uint64_t> shape,
                         std::span<const double> values) {
    reduce::Block block{shape, std::vector<std::uint64_t>(shape.size()), shape};
    block.count.front() = ranks.is_root() ? shape.front() : 0;
    file.write(name, block, values.first(block.size()));
  };
  const std::size_t count = potential.points.size();
  write("potential", {count, plateaus.size() / count}, plateaus);
  write("effective_potential", {count, effective.size() / count / 2, 2}, effective);
  file.write("cornell_fit", std::vector{potential.offset.mean, potential.string_tension.mean,
                                        potential.coulomb.mean, potential.r0.mean,
                                        potential.r0.error, potential.fit_from, potential.fit_to});
}

}  // namespace

void refuse_idle_loop_settings(LoopSettings& settings, const std::string& prefix) {
  const auto refuse = [&](const std::vector<std::string>& names, const std::string& reason) {
    for (const std::string& name : names) {
      io::refuse_unused(parameters_of(settings, prefix), {prefix + name}, reason);
    }
  };
  if (settings.stout_steps == 0) {
    refuse({"stout-rho", "stout-in-space"}, fmt::format("without --{}stout-steps", prefix));
  }
  if (!settings.potential || settings.planes == LoopPlanes::spatial) {
    refuse({"potential-steps", "plateau-from", "fit-from"}, "without the static potential");
  }
  if (settings.multilevel == 0) {
    refuse({"slab"}, fmt::format("without --{}multilevel", prefix));
  }
}

void refuse_multilevel_with_quarks(const LoopSettings& settings, bool has_quarks) {
  if (settings.multilevel > 0 && has_quarks) {
    throw InputError("the multilevel method needs a local action, and sea quarks have none");
  }
}

void keep_without_potential(const io::RunFileReader& file, const std::string& prefix,
                            LoopSettings& settings) {
  if (file.has_array(kLoopRecords) && !file.has("parameters/" + prefix + "potential")) {
    settings.potential.set_default(false);
  }
}

LoopSeries::LoopSeries(const comm::Context& context, const Theory& theory,
                       const LoopSettings& settings, const comm::Split& split, const io::Log& log)
    : theory_(theory), shapes_(theory, settings) {
  const auto shape = [](auto... extents) {
    return std::vector{static_cast<std::uint64_t>(extents)...};
  };
  records_.emplace_back(kLoopRecords, shape(shapes_.r_max(), shapes_.t_max()));
  if (shapes_.potential_count() > 0) {
    records_.emplace_back("potential_loops",
                          shape(shapes_.separations().size(), shapes_.potential_t_max()));
    if (std::cmp_greater_equal(settings.plateau_from.value_or(0), shapes_.potential_t_max())) {
      throw InputError(
          fmt::format("a plateau from T = {} needs longer loops: the longest have T = {}",
                      settings.plateau_from.value_or(0), shapes_.potential_t_max()));
    }
  }
  if (shapes_.slab() > 0) {
    if (theory.c0 != kWilson) {
      throw InputError(
          "the multilevel method is for the Wilson action, since rectangles would join its slabs");
    }
    if (const std::string obstacle = Heatbath::obstacle(theory); !obstacle.empty()) {
      throw InputError("the multilevel method updates by the heatbath, but " + obstacle);
    }
    records_.emplace_back("polyakov_correlator", shape(shapes_.correlator_count()));
    slabs_ = heatbath_between_slices(context, theory, Precision::fp64, split, shapes_.slab());
  }
  loops_ = loop_field(context, theory, shapes_, split);
  // A step multiplies the fastest mode by 1 - 4 rho for each dimension.
  const double largest_rho = 0.5 / (theory.geometry.dimensions - (settings.stout_in_space ? 1 : 0));
  if (settings.stout_steps > 0 && settings.stout_rho > largest_rho) {
    log.warn(fmt::format("stout smearing with rho above {:.3g} amplifies the shortest waves",
                         largest_rho));
  }
}

void LoopSeries::require_room(std::uint64_t more) const {
  for (const Records& records : records_) {
    records.require_room(more);
  }
}

std::vector<double> LoopSeries::record() {
  if (slabs_) {
    slabs_->copy_links(loops_->on_device());
  }
  std::vector<double> record = loops_->smear_and_measure();
  if (shapes_.potential_count() > 0) {
    std::ranges::copy(loops_->measure_potential(), std::back_inserter(record));
  }
  if (slabs_) {
    std::ranges::copy(polyakov_correlator(), std::back_inserter(record));
  }
  return record;
}

std::vector<double> LoopSeries::polyakov_correlator() {
  constexpr int kOverrelaxationSweeps = 4;
  // The configuration selects its own random numbers, wherever it stands in a list or a chain.
  const std::uint64_t seed =
      random::make_key(std::bit_cast<std::uint64_t>(slabs_->plaquette()), "gauge.multilevel");
  for (int update = 0; update < shapes_.settings().multilevel; ++update) {
    slabs_->sweep(seed, update);
    slabs_->overrelax(kOverrelaxationSweeps);
    loops_->copy_links(slabs_->on_device());
    loops_->add_two_link_operators();
  }
  return loops_->take_polyakov_correlator();
}

void LoopSeries::add(std::uint64_t number, std::span<const double> record) {
  for (Records& records : records_) {
    records.add(number, record.first(records.width()));
    record = record.subspan(records.width());
  }
}

/// The records to average. The largest loop is the slowest to thermalise, so it decides.
Selection LoopSeries::averaged(const Selection& selection) const {
  return without_transient(selection,
                           [&](std::size_t index) { return records().at(index).back(); });
}

void LoopSeries::write(io::RunFileWriter& file, const comm::Communicator& ranks,
                       const Selection& selection) const {
  for (const Records& records : records_) {
    records.write(file, ranks);
  }
  records().write_averaged(file, averaged(selection).indices);
  if (const LoopSamples kept = samples(selection);
      shapes_.potential_count() > 0 && !kept.values.empty()) {
    write_potential(file, ranks, potential_of(theory_, shapes_, kept, io::Log(io::Observer())));
  }
}

void LoopSeries::read(const io::RunFileReader& file, const comm::Communicator& ranks) {
  for (Records& records : records_) {
    records.read(file, ranks);
    if (records.count() != this->records().count()) {
      throw DamagedFile(file.path() + ": damaged: a series of loops has the wrong length");
    }
  }
}

LoopSamples LoopSeries::samples(const Selection& selection) const {
  const Selection kept = averaged(selection);
  LoopSamples samples{{{}, kept.lengths, emptied_chains(selection, kept)}, shapes_.settings()};
  for (const std::size_t index : kept.indices) {
    for (const Records& records : records_) {
      std::ranges::copy(records.at(index), std::back_inserter(samples.values));
    }
  }
  for (const Records& records : records_) {
    samples.digest = samples.digest + records.digest();
  }
  return samples;
}

LoopResult average_loops(const Theory& theory, const LoopSamples& samples, const io::Log& log) {
  warn_of_drift(samples, "the largest Wilson loop", "the loops have no averages", log);
  const LoopShapes shapes(theory, samples.settings);
  LoopResult result{.settings = samples.settings,
                    .configurations = samples.values.size() / shapes.width(),
                    .streams = samples.chains(),
                    .digest = samples.digest};
  for (int r = 0; r < shapes.r_max(); ++r) {
    auto& loops = result.loops.emplace_back();
    auto& ratios = result.creutz_ratios.emplace_back();
    for (int t = 0; t < shapes.t_max(); ++t) {
      loops.push_back(
          entry_mean(samples.values, shapes.width(), r * shapes.t_max() + t, samples.lengths));
      ratios.push_back(creutz_ratio(samples, shapes, r, t));
    }
  }
  if (shapes.potential_count() > 0) {
    result.potential = potential_of(theory, shapes, samples, log);
  }
  for (int entry = shapes.width() - shapes.correlator_count(); entry < shapes.width(); ++entry) {
    result.polyakov_correlator.push_back(
        entry_mean(samples.values, shapes.width(), entry, samples.lengths));
    result.polyakov_potential.push_back(stats::estimate(
        entries_of(samples.values, shapes.width(), {static_cast<std::size_t>(entry)}), 1,
        [&](std::span<const double> means) {
          return -std::log(means[0]) / theory.size[comm::kTime];
        },
        samples.lengths));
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
