/// Stores meson correlators, averages them over configurations, and finds their masses.
#include "gauge/correlators/correlator_series.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "gauge/correlators/meson_solver.hpp"
#include "gauge/correlators/plateau.hpp"

namespace lockstep::gauge {
namespace {

enum SolveEntry : std::uint8_t { kResidual, kIterations, kSolveEntries };

/// The last time of an effective mass. On a periodic lattice it compares the last slice before the
/// middle with the middle. On an open one it stays a quarter of the lattice away from the far end.
int last_mass_time(const Theory& theory, const CorrelatorSettings& settings) {
  const int extent = theory.size[kTime];
  const BoundaryCondition& boundary = boundary_of(theory.geometry);
  if (!boundary.time_slices(extent).has_ends()) {
    return extent / 2 - 1;
  }
  return extent - boundary.default_margin(extent) - 2 - settings.source.value_or(Coords{})[kTime];
}

void require_window(const Theory& theory, const CorrelatorSettings& settings) {
  const int last = last_mass_time(theory, settings);
  const std::uint64_t from = settings.fit_from->value_or(1);
  const std::uint64_t to = settings.fit_to->value_or(from);
  if (from > to) {
    throw InputError(fmt::format("--fit-from is {}, which is after --fit-to at {}", from, to));
  }
  if ((*settings.fit_from || *settings.fit_to) && std::cmp_greater(to, last)) {
    throw InputError(fmt::format(
        "the fit's window reaches time {}, and the last effective mass here is at time {}", to,
        last));
  }
}

/// `unsettled` names the masses whose fits begin at no plateau.
void warn_of_masses(const CorrelatorResult& result, const std::vector<std::string>& unsettled,
                    const io::Log& log) {
  if (result.configurations > 0 && result.pion_mass.effective.size() < 2) {
    log.warn(
        "there are no masses, since too few time slices follow the source; an open lattice's last "
        "quarter is left out");
  }
  if (!unsettled.empty()) {
    log.warn(fmt::format(
        "no plateau is seen for {}, so the fits may hold excited states; more configurations or a "
        "smeared source may show one",
        fmt::join(unsettled, " or ")));
  }
  if (const stats::Estimate& mass = result.pcac_mass.mass;
      mass.mean < (mass.error > 0 ? -2 * mass.error : 0)) {
    log.warn("the PCAC mass is negative, so kappa is past its critical value");
  }
  warn_of_disagreement(result.pion_mass.mass, "the pion mass", log);
  if (has_rough_error(result.pion_mass.mass)) {
    log.warn(
        "the correlators' configurations span under 50 autocorrelation times, so their errors are "
        "only rough ones");
  }
}

/// Turns the configurations' records into means and masses.
class CorrelatorAnalysis {
 public:
  CorrelatorAnalysis(const Theory& theory, const CorrelatorSettings& settings, Samples samples)
      : settings_(settings),
        samples_(std::move(samples)),
        extent_(theory.size[kTime]),
        last_(last_mass_time(theory, settings)),
        is_periodic_(!boundary_of(theory.geometry).time_slices(extent_).has_ends()) {}

  [[nodiscard]] CorrelatorResult result(const io::Log& log) const {
    CorrelatorResult result{.settings = settings_,
                            .configurations = samples_.values.size() / width(),
                            .streams = samples_.chains(),
                            .pion = means(channel(kPion)),
                            .axial = means(channel(kAxial)),
                            .rho = means(rho())};
    for (int k = 0; k < kSpatialDirections; ++k) {
      result.rho_along.at(k) = means(channel(kRhoX + k));
    }
    for (int t = 0; t < extent_; ++t) {
      const Samples pair = tabulated(2, [&](auto record, int i) {
        return i == 0 ? slope()(record, t) : channel(kPion)(record, t);
      });
      result.m_pcac.push_back(stats::estimate(
          pair.values, 2, [](auto both) { return both[0] / both[1]; }, pair.lengths));
    }
    std::vector<std::string> unsettled;
    const auto fitted = [&](const MassCurve& curve, const char* name) {
      const PlateauFit fit = fit_plateau(curve, {*settings_.fit_from, *settings_.fit_to});
      if (!fit.is_level && std::isfinite(fit.plateau.mass.mean)) {
        unsettled.emplace_back(name);
      }
      return fit.plateau;
    };
    result.pion_mass = fitted(decay_curve(channel(kPion)), "the pion");
    result.rho_mass = fitted(decay_curve(rho()), "the rho");
    result.pcac_mass = fitted(pcac_curve(), "the PCAC mass");
    warn_of_masses(result, unsettled, log);
    return result;
  }

 private:
  /// A number from one configuration's record, for each time or other index.
  using Entry = std::function<double(std::span<const double> record, int index)>;

  [[nodiscard]] std::size_t width() const { return static_cast<std::size_t>(kChannels) * extent_; }

  [[nodiscard]] Entry channel(int which) const {
    return
        [=, this](auto record, int t) { return record[which * extent_ + (t + extent_) % extent_]; };
  }
  [[nodiscard]] Entry rho() const {
    return [this](auto record, int t) {
      return (channel(kRhoX)(record, t) + channel(kRhoY)(record, t) + channel(kRhoZ)(record, t)) /
             3;
    };
  }
  /// The numerator of the PCAC mass.
  [[nodiscard]] Entry slope() const {
    return [this](auto record, int t) {
      return (channel(kAxial)(record, t + 1) - channel(kAxial)(record, t - 1)) / 4;
    };
  }
  /// On a periodic lattice, the mean of an entry at times t and -t.
  [[nodiscard]] Entry folded(const Entry& entry) const {
    return [=, this](auto record, int t) {
      return is_periodic_ ? (entry(record, t) + entry(record, extent_ - t)) / 2 : entry(record, t);
    };
  }

  /// The first `count` entries of each configuration.
  [[nodiscard]] Samples tabulated(int count, const Entry& entry) const {
    Samples table{.lengths = samples_.lengths};
    for (std::size_t first = 0; first < samples_.values.size(); first += width()) {
      for (int i = 0; i < count; ++i) {
        table.values.push_back(entry(std::span(samples_.values).subspan(first, width()), i));
      }
    }
    return table;
  }

  [[nodiscard]] TimeSeries means(const Entry& entry) const {
    const Samples table = tabulated(extent_, entry);
    TimeSeries series(extent_);
    for (std::size_t t = 0; t < series.size(); ++t) {
      series[t] = entry_mean(table.values, extent_, t, table.lengths);
    }
    return series;
  }

  [[nodiscard]] MassCurve decay_curve(const Entry& correlator) const {
    return {tabulated(extent_, folded(correlator)), static_cast<std::size_t>(extent_), last_,
            [this](auto c, int t) {
              return effective_mass(c[t] / c[t + 1],
                                    is_periodic_ ? std::optional(extent_ / 2 - t) : std::nullopt);
            }};
  }

  [[nodiscard]] MassCurve pcac_curve() const {
    const Entry numerator = folded(slope());
    const Entry denominator = folded(channel(kPion));
    const auto both = [&](auto record, int i) {
      return i < extent_ ? numerator(record, i) : denominator(record, i - extent_);
    };
    // Before this time the slope reads the source's own slice, which has a contact term.
    constexpr int kFirst = 2;
    return {tabulated(2 * extent_, both), std::size_t{2} * extent_, last_,
            [this](auto c, int t) { return t < kFirst ? NAN : c[t] / c[extent_ + t]; }, kFirst};
  }

  CorrelatorSettings settings_;
  Samples samples_;
  int extent_;
  int last_;
  bool is_periodic_;
};

void write_plateau(io::RunFileWriter& file, const std::string& name, const Plateau& plateau) {
  std::vector<double> values(plateau.effective.size());
  std::ranges::transform(plateau.effective, values.begin(), &stats::Estimate::mean);
  file.write(name + "_effective_mass", values);
  std::ranges::transform(plateau.effective, values.begin(), &stats::Estimate::error);
  file.write(name + "_effective_mass_error", values);
  file.set(name + "_mass", plateau.mass.mean);
  file.set(name + "_mass_error", plateau.mass.error);
  file.write(name + "_mass_window",
             std::array{static_cast<double>(plateau.from), static_cast<double>(plateau.to)});
}

}  // namespace

CorrelatorSeries::CorrelatorSeries(const comm::Context& context, const Theory& theory,
                                   const CorrelatorSettings& settings, const comm::Split& split)
    : theory_(theory),
      correlators_("correlators", {kChannels, static_cast<std::uint64_t>(theory.size[kTime])}),
      solves_("solves", {kSolveEntries}) {
  require_window(theory, resolved(settings, theory));
  solver_ = std::make_unique<MesonSolver>(context, theory, settings, split);
}

CorrelatorSeries::~CorrelatorSeries() = default;

double CorrelatorSeries::site_bytes(Group group, const CorrelatorSettings& settings) {
  return quark_site_bytes(group, needs_of(settings));
}

const CorrelatorSettings& CorrelatorSeries::settings() const { return solver_->settings(); }

GaugeField& CorrelatorSeries::field() const { return solver_->field(); }

std::vector<double> CorrelatorSeries::record() {
  MesonCorrelators measured = solver_->measure();
  measured.values.insert(measured.values.end(),
                         {measured.residual, static_cast<double>(measured.iterations)});
  return measured.values;
}

void CorrelatorSeries::add(std::uint64_t number, std::span<const double> record) {
  correlators_.add(number, record.first(correlators_.width()));
  solves_.add(number, record.last(kSolveEntries));
}

void CorrelatorSeries::write(io::RunFileWriter& file, const comm::Communicator& ranks,
                             const Selection& selection) const {
  correlators_.write(file, ranks);
  solves_.write(file, ranks);
  correlators_.write_averaged(file, selection.indices);
  if (correlators_.count() > 0) {
    const CorrelatorResult result = average(selection, io::Log(io::Observer()));
    write_plateau(file, "pion", result.pion_mass);
    write_plateau(file, "rho", result.rho_mass);
    write_plateau(file, "pcac", result.pcac_mass);
  }
}

void CorrelatorSeries::read(const io::RunFileReader& file, const comm::Communicator& ranks) {
  correlators_.read(file, ranks);
  solves_.read(file, ranks);
}

CorrelatorResult CorrelatorSeries::average(const Selection& selection, const io::Log& log) const {
  const Samples samples{correlators_.gather(selection.indices, correlators_.width()),
                        selection.lengths};
  CorrelatorResult result = CorrelatorAnalysis(theory_, settings(), samples).result(log);
  for (std::size_t i = 0; i < solves_.count(); ++i) {
    result.residual = std::max(result.residual, solves_.at(i)[kResidual]);
    result.iterations += static_cast<std::uint64_t>(solves_.at(i)[kIterations]);
  }
  result.digest = correlators_.digest() + solves_.digest();
  return result;
}

}  // namespace lockstep::gauge
