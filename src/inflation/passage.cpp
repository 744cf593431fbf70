#include <fmt/format.h>
#include <fmt/ranges.h>

#include "exec/share.hpp"
#include "inflation/campaign.hpp"
#include "inflation/histogram.hpp"
#include "inflation/kernels.hpp"
#include "inflation/limits.hpp"
#include "inflation/time_step.hpp"
#include "inflation/worths.hpp"
#include "lockstep/inflation/custom.hpp"

namespace lockstep::inflation {
namespace {

/// More probability than this at the survey's end makes for many long runs.
constexpr double kMuchLeft = 1e-4;

void check_passable(const detail::Process& process) {
  const auto& [lower, upper] = process.barriers;
  if (!lower.absorbs() && !upper.absorbs()) {
    throw InputError("a first passage needs an absorbing barrier, and the model has none");
  }
  const double start = process.start[0];
  if (detail::within(process.barriers, start) != start || (lower.absorbs() && start == lower.at) ||
      (upper.absorbs() && start == upper.at)) {
    throw InputError(fmt::format("the start, {}, must lie inside the barriers", start));
  }
}

/// The steps, the bins and the steering, as the settings and a survey decide them.
struct FlightPlan {
  detail::Course course{};
  Bins bins{};
  Worths worths;
  std::vector<std::string> warnings;

  FlightPlan(exec::Device& device, const detail::Process& process, PassageSettings& settings,
             const io::Observer& observer)
      : worths(device) {
    const double dt = checked_step(process, settings.dt);
    const double tail = settings.tail.value_or(settings.plain ? 1e-6 : 1e-20);
    settings.dt = dt;
    settings.tail = tail;
    course = {process.barriers, dt, std::sqrt(dt)};
    if (settings.plain && settings.least && settings.most) {
      take_bins(settings);
      return;
    }
    const std::uint64_t most_steps = std::min(settings.most_steps, kMostSurveyedSteps);
    const Survey survey(process, course, tail, most_steps, observer.notify);
    note_cut_tail(survey, settings, static_cast<double>(most_steps) * dt, observer);
    choose_range(settings, survey, tail);
    take_bins(settings);
    if (!settings.plain) {
      worths = {device, process, course, survey, bins.least + bins.width(), bins.most};
    }
  }

  /// Told at once as well, since the runs that are left may take long.
  void note_cut_tail(const Survey& survey, const PassageSettings& settings, double horizon,
                     const io::Observer& observer) {
    const double left = survey.after(horizon);
    if (left <= settings.tail) {
      return;
    }
    warnings.push_back(fmt::format(
        "the tail is followed to {:.4g} e-folds, where a probability of {:.2g} is left; {}",
        horizon, left,
        left >= kMuchLeft && settings.most_steps > kMostSurveyedSteps
            ? "those runs may be trapped, or rolling away from the end, and go on to --max-steps"
            : fmt::format("a larger {} goes further",
                          settings.most_steps < kMostSurveyedSteps ? "--max-steps" : "--dt")));
    observer.notify(warnings.back());
  }

  void take_bins(const PassageSettings& settings) {
    bins = {settings.least.value_or(0), settings.most.value_or(0),
            static_cast<std::int64_t>(settings.bins),
            static_cast<double>(settings.most_steps) * course.dt};
    if (!(bins.width() > 1e-13 * bins.most)) {
      throw InputError(fmt::format("efolds-min, {}, must be below efolds-max, {}, by {} bins",
                                   bins.least, bins.most, bins.count));
    }
  }
};

/// Flies a batch of runs leg by leg, and adds their arrivals to the tally.
class Flyer {
 public:
  Flyer(const comm::Context& context, const detail::Process& process, const FlightPlan& plan,
        const PassageSettings& settings, std::uint64_t runs)
      : device_(&context.device()),
        process_(&process),
        bins_(plan.bins),
        most_steps_(settings.most_steps),
        batch_(std::min<std::uint64_t>(
            device_->backend() == exec::Backend::cuda ? 1 << 22 : 1024 * device_->threads(),
            exec::pieces<std::uint64_t>(runs, context.ranks().size()))),
        tally_(context, bins_.sums(), kBinSums),
        arrivals_(*device_, batch_),
        states_(*device_, batch_ * process.components),
        lists_(*device_, 2 * batch_),
        count_(*device_, 1),
        flights_{.stream = {settings.sampling.seed, "inflation.passage"},
                 .course = plan.course,
                 .outlook = plan.worths.outlook(),
                 .states = states_.data(),
                 .arrivals = arrivals_.data()} {}

  [[nodiscard]] const Tally& tally() const { return tally_; }
  [[nodiscard]] std::uint64_t batch() const { return batch_; }

  void operator()(detail::Batch batch) const {
    constexpr std::uint64_t kShortestLeg = 32;
    constexpr std::uint32_t kZero = 0;
    detail::Flights flights = flights_;
    flights.batch = batch;
    detail::Leg& leg = flights.leg;
    leg = {.count = batch.count, .next_count = count_.data()};
    for (std::uint64_t side = 0; leg.count > 0 && leg.end_step < most_steps_; side = 1 - side) {
      leg.first_step = leg.end_step;
      leg.end_step =
          std::min(most_steps_, leg.first_step + std::max(kShortestLeg, leg.first_step / 8));
      leg.runs = leg.next_runs;
      leg.next_runs = lists_.data() + side * batch_;
      exec::upload(*device_, count_.span(), &kZero);
      process_->fly(*device_, flights);
      leg.count = count_.download()[0];
    }
    launch(*device_, AddArrivals{tally_.copies(), arrivals_.data(), batch.count, bins_.least,
                                 bins_.width(), bins_.count});
  }

 private:
  exec::Device* device_;
  const detail::Process* process_;
  Bins bins_;
  std::uint64_t most_steps_;
  std::uint64_t batch_;
  Tally tally_;
  exec::Buffer<detail::Arrival> arrivals_;
  exec::Buffer<double> states_;
  exec::Buffer<std::uint32_t> lists_;
  exec::Buffer<std::uint32_t> count_;
  detail::Flights flights_;
};

std::vector<std::string> doubts_about(const PassageResult& result, const Totals& totals,
                                      std::uint64_t runs, const detail::Process& process,
                                      const FlightPlan& plan) {
  const PassageSettings& settings = result.settings;
  std::vector<std::string> doubts = plan.warnings;
  if (result.capped > 0) {
    doubts.push_back(fmt::format(
        "the cap of {} steps stopped {} of the runs, with a probability of {:.3g}, so the mean is "
        "too low; raise --max-steps",
        settings.most_steps, result.capped, result.capped_share));
  }
  const double latest = result.mean + 3 * std::sqrt(result.variance) + plan.course.dt;
  if (const double bias = step_bias(process, plan.course.dt, latest); bias > result.mean_error) {
    doubts.push_back(fmt::format(
        "the step shifts the e-folds by about {:.1g}, more than the mean's error; lower --dt",
        bias));
  }
  constexpr double kErrors = 5;
  constexpr double kRounding = 1e-9;
  constexpr std::uint64_t kFewestRuns = 1000;  // For the error to mean something.
  if (const auto [total, error] = total_probability(totals, runs);
      std::abs(total - 1) > kErrors * error + kRounding && runs >= kFewestRuns) {
    doubts.push_back(fmt::format(
        "the weights add up to {:.4g} +- {:.1g}, not 1, so the importance sampling has failed; "
        "give --plain",
        total, error));
  }
  if (const auto few = std::count(result.reliable.begin(), result.reliable.end(), false); few > 0) {
    doubts.push_back(fmt::format(
        "{} of {} bins are unreliable: they lie past {}the cap, or too few runs hold their weight; "
        "give more --runs{}",
        few, result.reliable.size(), settings.plain ? "" : "--tail or ",
        settings.plain ? ", or leave out --plain" : ""));
  }
  return doubts;
}

}  // namespace

PassageResult detail::passage(const comm::Context& context, PassageSettings& settings,
                              const io::Parameters& parameters, const MakeProcess& make,
                              const io::Observer& observer) {
  Campaign campaign(context, {kApplication, "runs", "passage"}, settings.sampling, parameters,
                    observer);
  const Process process = make();
  campaign.adopt(process);
  check_passable(process);
  const FlightPlan plan(context.device(), process, settings, observer);
  const Bins& bins = plan.bins;
  const std::uint64_t runs = campaign.settle_count(10'000'000, 50'000);

  const Flyer flyer(context, process, plan, settings, runs);
  const auto read = [&](const Totals& totals, std::uint64_t count) {
    PassageResult result = read_histogram(bins, totals, count);
    if (std::isnan(result.mean)) {
      throw Error("some runs stopped being finite; move the barriers, or lower --dt");
    }
    result.settings = settings;
    result.warnings = doubts_about(result, totals, count, process, plan);
    return result;
  };
  const auto write = [&](io::RunFileWriter& file, const Totals& totals, std::uint64_t count) {
    const PassageResult so_far = read(totals, count);
    write_columns(file, columns_of(so_far), so_far.digest);
    file.set("warnings", fmt::format("{}", fmt::join(so_far.warnings, "\n")));
    for (const auto& [name, value] : figures_of(so_far)) {
      file.set(name, value);
    }
  };

  const Totals totals =
      campaign.collect({&flyer.tally(), 1, flyer.batch(), std::cref(flyer), write});
  PassageResult result = read(totals, runs);
  result.effort = campaign.effort();
  return result;
}

}  // namespace lockstep::inflation
