#include <fmt/format.h>

#include "exec/share.hpp"
#include "inflation/campaign.hpp"
#include "inflation/kernels.hpp"
#include "inflation/limits.hpp"
#include "inflation/summary.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/trace.hpp"
#include "lockstep/inflation/custom.hpp"

namespace lockstep::inflation {
namespace {

constexpr std::uint64_t kClassicSteps = 256;
constexpr std::uint64_t kClassicHistories = 81'920'000;
/// Every route's chunks divide it.
constexpr std::uint64_t kCommonChunk = 4096;

int step_at(double time, double dt) {
  const double steps = time / dt;
  if (steps > kMostSteps) {
    throw InputError(fmt::format("times: {} is {:.4g} steps of {}, past the limit of {}", time,
                                 steps, dt, kMostSteps));
  }
  if (std::abs(steps - std::round(steps)) > 1e-6 * steps) {
    throw InputError(
        fmt::format("times: {} is not a whole number of steps of {}; the next one is {:.12g}", time,
                    dt, std::ceil(steps) * dt));
  }
  return static_cast<int>(std::lround(steps));
}

std::vector<int> steps_at_times(EnsembleSettings& settings) {
  if (settings.record_every) {
    throw InputError("--times and --record-every both say when to record: give one of them");
  }
  std::set<int> steps;
  for (const double time : settings.times) {
    steps.insert(step_at(time, settings.dt));
  }
  const auto last = static_cast<std::uint64_t>(*steps.rbegin());
  const std::uint64_t total = settings.steps.value_or(last);
  settings.steps = total;
  if (total < last) {
    throw InputError(fmt::format("times: {} needs {} steps, more than the {} of --steps",
                                 std::ranges::max(settings.times), last, total));
  }
  if (settings.end) {
    steps.insert(static_cast<int>(total));
  }
  return {steps.begin(), steps.end()};
}

/// Resolves the run's length, and returns the steps to record.
std::vector<int> recorded_steps(EnsembleSettings& settings) {
  if (!settings.times.empty()) {
    return steps_at_times(settings);
  }
  const std::uint64_t total = settings.steps.value_or(kClassicSteps);
  const bool is_sparse = settings.guided && !settings.end;
  const std::uint64_t every =
      settings.record_every.value_or(is_sparse ? exec::pieces(total, 4) : 2);
  settings.steps = total;
  settings.record_every = every;
  std::vector<int> steps;
  for (std::uint64_t step = every; step < total + every; step += every) {
    steps.push_back(static_cast<int>(std::min(step, total)));
  }
  return steps;
}

/// In the order that `Summary` expects, and as yet without guides.
std::vector<RoutePlan> plans_for(EnsembleSettings& settings) {
  const std::vector<int> steps = recorded_steps(settings);
  if (steps.size() > kMostRecords) {
    throw InputError(
        fmt::format("the run would record {} times, past the limit of {}; raise --record-every",
                    steps.size(), kMostRecords));
  }
  if (settings.end) {
    return {{{steps.back(), false, settings.end}, steps},
            {{steps.back(), true, settings.end}, steps}};
  }
  std::vector<RoutePlan> plans{{{steps.back(), true}, steps}};
  if (settings.guided) {
    for (const int step : steps) {
      plans.push_back({{step, true}, {step}});
    }
  }
  return plans;
}

void check_guidable(const detail::Process& process, std::span<const RoutePlan> plans) {
  if (!can_be_guided(process)) {
    throw InputError(
        "guided and constrained histories need a model of one component, whose only barrier is an "
        "absorbing one below");
  }
  std::int64_t steps = 0;
  for (const RoutePlan& plan : plans) {
    steps += plan.goal.steps;
  }
  const Goal& goal = plans.back().goal;
  if (goal.steps > kMostGuidedSteps || steps > kMostGuidedStepsInAll) {
    throw InputError(
        fmt::format("guided histories take up to {} steps, and up to {} over all their times, but "
                    "these need {} and {}; raise --dt, or ask for fewer times",
                    kMostGuidedSteps, kMostGuidedStepsInAll, goal.steps, steps));
  }
  const Barrier& wall = process.barriers.lower;
  for (const double x : {process.start[0], goal.end.value_or(process.start[0])}) {
    if (wall.absorbs() && x < wall.at) {
      throw InputError(fmt::format(
          "no history can start or end at {}, below the absorbing barrier (--r-min) at {}", x,
          wall.at));
    }
  }
}

std::string guide_name(std::size_t index) { return fmt::format("guide_{}", index); }

std::vector<Guide> stored_guides(const io::RunFileReader& file) {
  std::vector<Guide> guides;
  for (const std::uint64_t count = file.whole("guides"); guides.size() < count;) {
    std::optional<Guide> guide = Guide::unflattened(file.read(guide_name(guides.size())));
    if (!guide) {
      throw DamagedFile(file.path() + ": damaged: a guide has the wrong length");
    }
    guides.push_back(std::move(*guide));
  }
  return guides;
}

/// Every rank solves them all, unless they came from the run file.
void attach_guides(const exec::Device& device, const detail::Process& process, double dt,
                   std::span<RoutePlan> plans, std::vector<Guide>& guides) {
  const exec::TraceRange range("inflation.guides");
  if (guides.empty()) {
    guides.resize(plans.size());
    const int threads = device.threads();
    exec::parallel_for(device, threads, [&](std::int64_t first, std::int64_t /*end*/) {
      for (auto i = static_cast<std::size_t>(first); i < plans.size(); i += threads) {
        guides[i] = solve_guide(process, dt, plans[i].goal);
      }
    });
  }
  for (std::size_t i = 0; i < plans.size(); ++i) {
    if (guides.size() != plans.size() || std::ssize(guides[i].rows) != plans[i].goal.steps) {
      throw DamagedFile("the run file is damaged: its guides don't fit its times");
    }
    plans[i].guide = &guides[i];
  }
}

/// Walks every route's histories, and adds their chunks to the tally.
class Walker {
 public:
  Walker(const comm::Context& context, const detail::Process& process,
         const std::vector<Route>& routes, std::uint64_t histories)
      : device_(&context.device()),
        process_(&process),
        routes_(&routes),
        per_record_(detail::sum_count(process.components)),
        tally_(context, records_in(routes) * per_record_, records_of(routes.back()) * per_record_),
        batch_(batch_for(exec::pieces<std::uint64_t>(histories, context.ranks().size()))),
        partials_(*device_, batch_ / kCommonChunk * partials_per_chunk()) {}

  [[nodiscard]] const Tally& tally() const { return tally_; }
  [[nodiscard]] std::uint64_t batch() const { return batch_; }

  void operator()(detail::Batch batch) const {
    std::int64_t first_sum = 0;
    for (const Route& route : *routes_) {
      process_->walk(*device_, route.walk(batch, partials_.data()));
      launch(*device_, AddPartials{tally_.copies(first_sum), partials_.data(),
                                   exec::pieces(batch.count, route.chunk_size()), records_of(route),
                                   per_record_});
      first_sum += records_of(route) * per_record_;
    }
  }

 private:
  static std::int64_t records_of(const Route& route) { return std::ssize(route.centres()); }

  static std::int64_t records_in(const std::vector<Route>& routes) {
    std::int64_t records = 0;
    for (const Route& route : routes) {
      records += records_of(route);
    }
    return records;
  }

  [[nodiscard]] std::uint64_t partials_per_chunk() const {
    std::uint64_t most = 1;
    for (const Route& route : *routes_) {
      most = std::max(most, kCommonChunk / route.chunk_size() * records_of(route));
    }
    return most * (std::uint64_t(per_record_) + 1);
  }

  /// Many waves of a GPU's blocks, within 256 MB; on the CPU, a few chunks for each thread.
  [[nodiscard]] std::uint64_t batch_for(std::uint64_t own_histories) const {
    constexpr std::uint64_t kMostPartials = (std::uint64_t{256} << 20) / sizeof(double);
    const std::uint64_t wanted =
        device_->backend() == exec::Backend::cuda ? 8192 : 4 * std::uint64_t(device_->threads());
    const std::uint64_t chunks = std::min(
        {wanted, kMostPartials / partials_per_chunk(), exec::pieces(own_histories, kCommonChunk)});
    return std::max<std::uint64_t>(chunks, 1) * kCommonChunk;
  }

  exec::Device* device_;
  const detail::Process* process_;
  const std::vector<Route>* routes_;
  int per_record_;
  Tally tally_;
  std::uint64_t batch_;
  exec::Buffer<double> partials_;
};

void note_overflow(const EnsembleResult& result, const io::Observer& observer) {
  for (std::size_t record = 0; record < result.t.size(); ++record) {
    const auto overflows = [&](const Moments& moments) {
      return !std::isfinite(moments.variance[record]) || std::isinf(moments.variance_error[record]);
    };
    if (!result.settings.end && std::ranges::any_of(result.plain, overflows)) {
      observer.notify(
          fmt::format("from t = {:.6g} some plain moments have overflowed or are NaN; they include "
                      "the histories that go on past an absorbing barrier",
                      result.t[record]));
      return;
    }
  }
}

}  // namespace

EnsembleResult detail::run(const comm::Context& context, EnsembleSettings& settings,
                           const io::Parameters& parameters, const MakeProcess& make,
                           const io::Observer& observer) {
  std::vector<Guide> guides;
  Campaign campaign(context, {kApplication, "histories", "run"}, settings.sampling, parameters,
                    observer, [&](const io::RunFileReader& file) { guides = stored_guides(file); });
  const Process process = make();
  campaign.adopt(process);
  std::vector<RoutePlan> plans = plans_for(settings);
  if (const auto guided = std::span(plans).subspan(settings.end ? 0 : 1); !guided.empty()) {
    check_guidable(process, guided);
    attach_guides(context.device(), process, settings.dt, guided, guides);
  }
  std::vector<Route> routes;
  routes.reserve(plans.size());
  for (RoutePlan& plan : plans) {
    routes.emplace_back(context.device(), process, settings, std::move(plan));
  }

  const std::uint64_t histories = campaign.settle_count(kClassicHistories, kClassicHistories / 100);
  const Walker walker(context, process, routes, histories);
  Summary summary(process, settings, routes);
  std::optional<EnsembleResult> last;  // A summary takes tens of milliseconds.
  const auto write = [&](io::RunFileWriter& file, const Totals& totals, std::uint64_t count) {
    file.set("guides", guides.size());
    for (std::size_t i = 0; i < guides.size(); ++i) {
      file.write(guide_name(i), guides[i].flattened());
    }
    EnsembleResult so_far = summary.of(totals, count);
    write_columns(file, columns_of(so_far), so_far.digest);
    if (count == histories) {
      last = std::move(so_far);
    }
  };
  const Totals totals =
      campaign.collect({&walker.tally(), kCommonChunk, walker.batch(), std::cref(walker), write});
  EnsembleResult result = last ? std::move(*last) : summary.of(totals, histories);
  result.effort = campaign.effort();
  note_overflow(result, observer);
  return result;
}

}  // namespace lockstep::inflation
