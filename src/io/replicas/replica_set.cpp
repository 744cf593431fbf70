/// Runs each group's replicas, and then gathers how all of them ended.
#include "lockstep/io/replica_set.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <utility>

#include "comm/faults/agreement.hpp"
#include "exec/clock.hpp"
#include "io/long_run/stopping.hpp"
#include "io/replicas/set_file.hpp"
#include "io/replicas/set_progress.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/signals.hpp"

namespace lockstep::io {
namespace {

using comm::Failure;
using Work = std::function<nlohmann::json(const ReplicaRun&)>;

/// What one job did for a replica. Its group tells all ranks in the end.
struct ReplicaRecord {
  nlohmann::json result;
  std::string failure;  ///< An encoded `Failure`, or empty.
  bool is_finished = false;
  std::uint64_t resumed_at = 0;
  std::uint64_t done = 0;
  std::vector<std::string> notices;
  std::vector<std::string> warnings;

  /// Returns an observer that keeps the replica's messages here.
  Observer collector() {
    return {.notify = [this](const std::string& text) { notices.push_back(text); },
            .warn = [this](const std::string& text) { warnings.push_back(text); }};
  }

  [[nodiscard]] std::string encode() const {
    std::string bytes;
    nlohmann::json::to_cbor(
        nlohmann::json::array({result, failure, is_finished, resumed_at, done, notices, warnings}),
        bytes);
    return bytes;
  }

  static ReplicaRecord decode(const std::string& bytes) {
    nlohmann::json parts = nlohmann::json::from_cbor(bytes);
    return {std::move(parts[0]), parts[1], parts[2], parts[3], parts[4], parts[5], parts[6]};
  }
};

/// Ends the trial of a replica. It is no `Error`, so that no application catches it.
struct TrialPassed {};

/// One job's work on a set.
class SetJob {
 public:
  SetJob(const comm::Context& context, SetFile& file, const ReplicaPlan& plan, const Work& work,
         Log log)
      : ranks_(&context.ranks()),
        file_(&file),
        plan_(&plan),
        work_(&work),
        log_(std::move(log)),
        replicas_(context, remaining_loads(), plan.layout),
        failures_(comm::Communicator::duplicate(group().ranks().fortran_handle())),
        records_(plan.replicas.size()) {}

  /// Sets up one replica without running it. It is one with a run file, if there are any, since
  /// that refuses a change of physics. Where failures are tolerated, any that passes will do.
  void try_options() const {
    std::vector<std::size_t> order(records_.size());
    std::iota(order.begin(), order.end(), 0);
    const auto is_begun = [&](std::size_t index) { return file_->has_run_file(index); };
    if (std::ranges::any_of(order, is_begun)) {
      std::erase_if(order, std::not_fn(is_begun));
    }
    std::optional<Failure> first;
    for (const std::size_t index : order) {
      const ReplicaRecord trial = ReplicaRecord::decode(replicas_.groups().broadcast(
          replicas_.groups().index() == 0 ? try_replica(index).encode() : "", 0));
      if (trial.failure.empty()) {
        for (const std::string& notice : trial.notices) {
          log_.note(fmt::format(
              "{}{}: {}", label(index),
              plan_->are_combined && records_.size() > 1 ? ", like the others" : "", notice));
        }
        return;
      }
      first = first ? first : Failure::decode(trial.failure);
      if (!plan_->tolerates_failures || index == order.back()) {
        first->raise();
      }
    }
  }

  void run(const Observer& observer) {
    const comm::Groups& groups = replicas_.groups();
    log_.note(fmt::format("{} {}{}, on {} group{} of ranks", records_.size(), plan_->noun,
                          records_.size() == 1 ? "" : "s", groups.count(),
                          groups.count() == 1 ? "" : "s"));
    SetProgress progress(*ranks_,
                         {plan_->steps * records_.size(), records_.size(), file_->kind().unit,
                          plan_->noun, !plan_->are_combined},
                         observer);
    for (std::size_t i = 0; i < records_.size(); ++i) {
      if (replicas_.group_of(i) == groups.index()) {
        count(i, std::min(file_->steps_done()[i], plan_->steps), progress);
      }
    }
    progress.poll();
    replicas_.run([&](std::size_t index, const comm::Context& context) {
      run_replica(index, context, progress);
    });
    progress.finish();
    for (std::size_t i = 0; i < records_.size(); ++i) {
      const int owner = replicas_.group_of(i);
      records_[i] = ReplicaRecord::decode(
          groups.broadcast(owner == groups.index() ? records_[i].encode() : "", owner));
      file_->steps_done()[i] =
          records_[i].failure.empty() ? records_[i].done : file_->steps_done()[i];
    }
    progress.rethrow_observers_failure();
  }

  /// Passes on each warning once, with the replicas that it came from.
  void warn() const {
    constexpr std::size_t kMaxNamed = 4;
    std::vector<std::string> order;
    std::map<std::string, std::vector<std::string>> sources;
    for (std::size_t i = 0; i < records_.size(); ++i) {
      for (const std::string& warning : records_[i].warnings) {
        if (!sources.contains(warning)) {
          order.push_back(warning);
        }
        sources[warning].push_back(plan_->replicas[i].name);
      }
    }
    for (const std::string& warning : order) {
      const std::span names = sources[warning];
      const std::size_t named = std::min(names.size(), kMaxNamed);
      log_.warn(fmt::format(
          "{}{} {}{}: {}", plan_->noun, names.size() > 1 ? "s" : "",
          fmt::join(names.first(named), ", "),
          named < names.size() ? fmt::format(" and {} more", names.size() - named) : "", warning));
    }
  }

  /// Returns the outcomes, unless a failure or a stop must end the job.
  std::vector<ReplicaOutcome> conclude() {
    std::vector<ReplicaOutcome> outcomes;
    std::size_t ended = 0;
    for (std::size_t i = 0; i < records_.size(); ++i) {
      ReplicaRecord& record = records_[i];
      ReplicaOutcome& outcome = outcomes.emplace_back(ReplicaOutcome{
          std::move(record.result), "", file_->settings_of(i).output, record.notices});
      if (!record.failure.empty()) {
        Failure failure = Failure::decode(record.failure);
        outcome.error = failure.message;
        failure.message = fmt::format("{}: {}", label(i), failure.message);
        if (!plan_->tolerates_failures || failure.kind == Failure::Kind::other) {
          failure.raise();
        }
      }
      ended += record.is_finished || !record.failure.empty() ? 1 : 0;
    }
    if (ended < records_.size()) {
      stop(ended);
    }
    return outcomes;
  }

  [[nodiscard]] std::uint64_t resumed_at() const {
    return std::ranges::min_element(records_, {}, &ReplicaRecord::resumed_at)->resumed_at;
  }

 private:
  [[nodiscard]] const comm::Context& group() const { return replicas_.groups().context(); }

  [[nodiscard]] std::string label(std::size_t index) const {
    return fmt::format("{} {}", plan_->noun, plan_->replicas[index].name);
  }

  [[nodiscard]] std::vector<comm::ReplicaLoad> remaining_loads() const {
    const auto steps = static_cast<double>(plan_->steps);
    std::vector<comm::ReplicaLoad> loads;
    for (const Replica& replica : plan_->replicas) {
      const auto done = static_cast<double>(file_->steps_done()[loads.size()]);
      loads.push_back(replica.load);
      loads.back().cost *= steps > 0 ? std::max(0.0, 1 - done / steps) : 1;
    }
    return loads;
  }

  [[nodiscard]] ReplicaRecord try_replica(std::size_t index) const {
    ReplicaRecord record;
    ReplicaRun run{index, &group(), file_->settings_of(index), record.collector()};
    run.observer.begins = [] { throw TrialPassed(); };
    const auto failure = comm::attempt(failures_, [&] {
      try {
        (*work_)(run);
      } catch (const TrialPassed&) {
        return;
      }
    });
    record.failure = failure ? failure->encode() : "";
    return record;
  }

  void count(std::size_t index, std::uint64_t done, SetProgress& progress) {
    const std::uint64_t before = std::exchange(records_[index].done, done);
    progress.steps_done += group().ranks().is_root() ? done - before : 0;
  }

  /// Whether to leave a replica for the next job. The first that a group has work on always runs,
  /// so that a chain of jobs makes progress. One that is done is only read for its result.
  [[nodiscard]] bool must_wait(std::size_t index, const SetProgress& progress) const {
    const bool has_work = records_[index].done < plan_->steps;
    return has_stopped_ ||
           (has_worked_ && has_work &&
            group().ranks().any(progress.should_stop() || is_time_up(file_->settings(), 0)));
  }

  void run_replica(std::size_t index, const comm::Context& context, SetProgress& progress) {
    if (must_wait(index, progress)) {
      has_stopped_ = true;
      return;
    }
    ReplicaRecord& record = records_[index];
    const bool has_work = record.done < plan_->steps;
    bool has_begun = false;
    ReplicaRun run{index, &context, file_->settings_of(index), record.collector()};
    run.observer.progress = [&](const Progress& own) {
      record.resumed_at = std::exchange(has_begun, true) ? record.resumed_at : own.done;
      has_worked_ = has_worked_ || has_work;
      count(index, own.done, progress);
      progress.poll();
    };
    run.observer.asks_to_stop = [&] { return progress.should_stop(); };
    const auto failure = comm::attempt(failures_, [&] { record.result = (*work_)(run); });
    const bool has_failed = failure && failure->kind != Failure::Kind::stopped;
    record.is_finished = !failure;
    record.failure = has_failed ? failure->encode() : "";
    if (!failure || (has_failed && plan_->tolerates_failures)) {
      count(index, plan_->steps, progress);
      progress.replicas_done += group().ranks().is_root() ? 1 : 0;
    } else {
      has_stopped_ = true;
    }
    if (has_failed && !plan_->tolerates_failures) {
      progress.request_stop();
    }
    progress.poll();
  }

  [[noreturn]] void stop(std::size_t ended) const {
    const CheckpointSettings& settings = file_->settings();
    std::uint64_t cause = ranks_->max_whole(exec::StopSignals::received());
    if (cause == 0) {
      cause = settings.max_time > 0 ? kTimeIsUp : kCallerAsked;
    }
    if (settings.output.empty()) {
      throw Error(
          fmt::format("ended by {}, and without --output nothing is kept", name_of_cause(cause)));
    }
    file_->save();
    const std::vector<std::uint64_t>& steps = file_->steps_done();
    throw Stopped(fmt::format(
        "stopped by {} after {} {} in all, with {} of {} {}s done, at a checkpoint in {}; --resume "
        "goes on",
        name_of_cause(cause), std::accumulate(steps.begin(), steps.end(), std::uint64_t{0}),
        file_->kind().unit, ended, steps.size(), plan_->noun, settings.output));
  }

  const comm::Communicator* ranks_;
  SetFile* file_;
  const ReplicaPlan* plan_;
  const Work* work_;
  Log log_;
  comm::Replicas replicas_;
  comm::Communicator failures_;
  std::vector<ReplicaRecord> records_;
  bool has_worked_ = false;
  bool has_stopped_ = false;
};

}  // namespace

struct ReplicaSet::State {
  State(const comm::Context& context, const CheckpointSettings& checkpoints, RunKind kind,
        Parameters parameters, Observer set_observer)
      : context(&context),
        observer(std::move(set_observer)),
        log(observer),
        file(context, checkpoints, std::move(kind), std::move(parameters), log) {}

  const comm::Context* context;
  Observer observer;
  Log log;
  SetFile file;
  Effort effort;
};

ReplicaSet::ReplicaSet(const comm::Context& context, const CheckpointSettings& checkpoints,
                       RunKind kind, Parameters parameters, Observer observer)
    : state_(std::make_unique<State>(context, checkpoints, std::move(kind), std::move(parameters),
                                     std::move(observer))) {}

ReplicaSet::~ReplicaSet() = default;

void ReplicaSet::remember(const std::string& name, std::string& path) {
  state_->file.remember(name, path);
}

std::map<std::string, std::string> ReplicaSet::remembered() const {
  return state_->file.remembered();
}

std::vector<ReplicaOutcome> ReplicaSet::run(const ReplicaPlan& plan, const Work& work) {
  if (plan.replicas.empty() || plan.replicas.size() > kMaxReplicas) {
    throw InputError(fmt::format("a set has from 1 to {} {}s, not {}", kMaxReplicas, plan.noun,
                                 plan.replicas.size()));
  }
  State& state = *state_;
  state.file.adopt(plan);
  SetJob job(*state.context, state.file, plan, work, state.log);
  job.try_options();
  if (state.observer.begins) {
    state.observer.begins();
  }
  state.file.begin();
  const exec::WallClock::time_point start = exec::WallClock::now();
  job.run(state.observer);
  state.effort = {job.resumed_at(), state.context->ranks().max(exec::seconds_since(start))};
  job.warn();
  return job.conclude();
}

Effort ReplicaSet::finish(const WriteState& write) {
  state_->file.save(write);
  return state_->effort;
}

const Log& ReplicaSet::log() const { return state_->log; }

}  // namespace lockstep::io
