#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "exec/share.hpp"
#include "inflation/campaign.hpp"
#include "inflation/doubts.hpp"
#include "inflation/flight_plan.hpp"
#include "inflation/kernels.hpp"
#include "inflation/limits.hpp"
#include "lockstep/inflation/custom.hpp"

namespace lockstep::inflation {
namespace {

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

/// Flies a batch of runs leg by leg, and adds their arrivals to the tally.
class Flyer {
 public:
  Flyer(const comm::Context& context, const detail::Process& process, const FlightPlan& plan,
        std::uint64_t key, std::uint64_t runs)
      : device_(&context.device()),
        process_(&process),
        bins_(plan.bins()),
        most_steps_(plan.most_steps()),
        batch_(std::min<std::uint64_t>(
            device_->backend() == exec::Backend::cuda ? 1 << 22 : 1024 * device_->threads(),
            exec::pieces<std::uint64_t>(runs, context.ranks().size()))),
        tally_(context, bins_.sums(), kBinSums),
        arrivals_(*device_, batch_),
        states_(*device_, batch_ * process.components),
        lists_(*device_, 2 * batch_),
        count_(*device_, 1),
        flights_{.stream = {key, "inflation.passage"},
                 .course = plan.course(),
                 .outlook = plan.outlook(),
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

/// From a pilot whose size and random numbers are fixed, so that neither the count nor the seed
/// decides.
bool steering_works(const comm::Context& context, const Campaign& campaign,
                    const detail::Process& process, const FlightPlan& plan) {
  const Flyer flyer(context, process, plan, random::make_key(0, "inflation.pilot"),
                    kFewestWeighedRuns);
  return weights_add_up(
      campaign.pilot({&flyer.tally(), 1, flyer.batch(), std::cref(flyer)}, kFewestWeighedRuns),
      kFewestWeighedRuns);
}

}  // namespace

PassageResult detail::passage(const comm::Context& context, PassageSettings& settings,
                              const io::Parameters& parameters, const MakeProcess& make,
                              const io::Observer& observer, const std::string& input) {
  PassageSettings fresh;
  forget_choices(parameters_of(settings), parameters_of(fresh));
  std::optional<bool> was_steered;
  Campaign campaign(context, {kApplication, "runs", "passage", {input}}, settings.sampling,
                    parameters, observer, [&](const io::RunFileReader& file) {
                      was_steered =
                          file.has("steered") ? file.whole("steered") != 0 : !settings.plain;
                    });
  const io::Log& log = campaign.log();
  const Process process = make();
  campaign.adopt(process);
  check_passable(process);
  if (!campaign.is_resumed() && settings.plain && settings.least->has_value() &&
      settings.most->has_value()) {
    io::refuse_idle(parameters, {"tail"}, "with --plain and both ends of the histogram");
  }
  FlightPlan plan(context.device(), process, settings, was_steered, log);
  if (!campaign.is_resumed() && plan.is_steered() &&
      !steering_works(context, campaign, process, plan)) {
    plan.stop_steering("the weights of steered runs don't add up to 1");
  }
  plan.settle_range();
  // A run is the same one however it is binned and capped.
  const std::uint64_t key =
      campaign.settle_key({"bins", "efolds-min", "efolds-max", "tail", "max-steps"});
  const std::uint64_t runs = campaign.settle_count(kUsualRuns);

  const Flyer flyer(context, process, plan, key, runs);
  const auto read = [&](const Totals& totals, std::uint64_t count) {
    PassageResult result = read_histogram(plan.bins(), totals, count);
    if (count > 0 && std::isnan(result.mean)) {
      throw Error("some runs stopped being finite; move the barriers, or lower --dt");
    }
    result.settings = settings;
    result.is_steered = plan.is_steered();
    result.warnings = log.warnings();
    withhold_doubtful(result, totals, count, plan);
    return result;
  };
  const auto write = [&](io::RunFileWriter& file, const Totals& totals, std::uint64_t count) {
    const PassageResult so_far = read(totals, count);
    write_result(file, columns_of(so_far), so_far.digest, so_far.warnings);
    file.set("steered", std::uint64_t{so_far.is_steered ? 1U : 0U});
    for (const auto& [name, value] : figures_of(so_far)) {
      file.set(name, value);
    }
  };

  const Totals totals =
      campaign.collect({&flyer.tally(), 1, flyer.batch(), std::cref(flyer), write});
  PassageResult result = read(totals, runs);
  log.warn(result.warnings);
  result.warnings = log.warnings();
  result.effort = campaign.effort();
  return result;
}

}  // namespace lockstep::inflation
