/// Measures a list of stored configurations as a long run, in rounds in which each group of ranks
/// takes one file.
#include "lockstep/gauge/ensemble.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "comm/faults/failure.hpp"
#include "gauge/correlators/correlator_series.hpp"
#include "gauge/ensemble/file_list.hpp"
#include "gauge/ensemble/flow_coupling.hpp"
#include "gauge/ensemble/flow_series.hpp"
#include "gauge/ensemble/loop_series.hpp"
#include "gauge/formats/run_files.hpp"
#include "gauge/lattice/rough_memory.hpp"
#include "gauge/run/provenance.hpp"
#include "io/text/strings.hpp"
#include "lockstep/error.hpp"
#include "lockstep/io/replica_set.hpp"
#include "lockstep/io/start_or_resume.hpp"

namespace lockstep::gauge {
namespace {

/// While a run resumes, a `DamagedFile` means that the checkpoint is damaged and that the one
/// before it should be tried. A damaged configuration is therefore reported as a plain `InputError`
/// then.
template <class Read>
auto reading_inputs(bool is_resuming, const Read& read) {
  try {
    return read();
  } catch (const DamagedFile& error) {
    if (is_resuming) {
      throw InputError(error.what());
    }
    throw;
  }
}

/// Each file gets as few ranks as can hold it, since those need the fewest halos.
int group_count(const comm::Context& context, const FileList& files,
                const EnsembleSettings& settings) {
  constexpr double kFields = 5;
  const comm::Split& split = settings.split;
  const FileSummary& first = files.first();
  const int ranks = context.ranks().size();
  if (const auto grid =
          static_cast<int>(std::min<std::int64_t>(exec::volume(split.grid), ranks + 1));
      grid > 0) {
    return ranks % grid == 0 ? ranks / grid : 1;
  }
  const int each = comm::ranks_to_hold(
      context, settings.correlators
                   ? rough_memory(first.group, first.size, 1,
                                  CorrelatorSeries::site_bytes(first.group, *settings.correlators))
                   : rough_memory(first.group, first.size, kFields,
                                  multilevel_site_bytes(first.group,
                                                        settings.loops.value_or(LoopSettings()))));
  return static_cast<int>(std::max<std::uint64_t>(
      1, std::min<std::uint64_t>(files.size() - files.done(), ranks / each)));
}

/// Returns what each group passes, on all ranks.
std::vector<nlohmann::json> from_each(const comm::Groups& groups, const nlohmann::json& own) {
  std::string bytes;
  nlohmann::json::to_cbor(own, bytes);
  std::vector<nlohmann::json> all(groups.count());
  for (int group = 0; group < groups.count(); ++group) {
    all[group] = nlohmann::json::from_cbor(groups.broadcast(bytes, group));
  }
  return all;
}

/// The measurements of a list's files, as far as they are measured.
class EnsembleMeasurement {
 public:
  EnsembleMeasurement(const comm::Context& context, EnsembleSettings settings, io::LongRun& run,
                      const io::Observer& observer, const io::RunFileReader* checkpoint)
      : context_(&context),
        run_(&run),
        observer_(&observer),
        settings_(std::move(settings)),
        files_(reading_inputs(checkpoint != nullptr,
                              [&] { return FileList(context, settings_, run.log()); })) {
    const io::Parameters parameters = parameters_of(settings_);
    if (checkpoint != nullptr) {
      files_.read(*checkpoint);
      if (settings_.loops) {
        keep_without_potential(*checkpoint, "", *settings_.loops);
      }
      io::require_same_physics(*checkpoint, parameters);
    } else if (settings_.flow) {
      settings_.flow->reference.set_default(default_reference(files_.first().group));
    } else if (settings_.correlators) {
      take_sea_quarks(files_.first().labels, files_.path(0), settings_.correlators->action,
                      run.log());
    }
    if (const std::uint64_t discard = settings_.discard->value_or(0); discard > files_.size()) {
      throw InputError(
          fmt::format("discard is {}, more than the {} files", discard, files_.size()));
    }
    groups_ = std::make_unique<comm::Groups>(context, group_count(context, files_, settings_));
    reading_inputs(checkpoint != nullptr, [&] { files_.read_theory(*groups_); });
    theory_ = with_action(files_.theory());
    if (checkpoint != nullptr && files_.done() > 0) {
      require_same_lattice(*checkpoint);
    }
    // A group may be the only one that the lattice doesn't suit.
    context.ranks().together([&] { create_series(); });
    if (checkpoint != nullptr && files_.done() > 0) {
      each_series([&](auto& series) { series.read(*checkpoint, context.ranks()); });
    }
  }

  /// Measures the files that are left, and averages over all.
  EnsembleResult finish() {
    const std::uint64_t resumed_at = files_.done();
    run_->begin({resumed_at, files_.size(), [&](io::RunFileWriter& file) { write(file); }});
    while (files_.done() < files_.size()) {
      if (const std::optional<comm::Failure> bad_file = measure_round()) {
        if (files_.done() > resumed_at) {
          run_->save();
        }
        bad_file->raise();
      }
      run_->reached(files_.done());
    }
    return result(run_->finish());
  }

 private:
  /// Gives the lattice the action that the user or the files state, if a measurement needs it.
  [[nodiscard]] Theory with_action(Theory theory) const {
    const Labels& labels = files_.first().labels;
    const auto known = [&](const char* name, std::optional<double> given) {
      const std::optional<double> in_file = io::parse_real(stated(labels, name));
      if (given && in_file && *given != *in_file) {
        throw InputError(
            fmt::format("{}: has {} {}, but {} was given", files_.path(0), name, *in_file, *given));
      }
      return given ? given : in_file;
    };
    const std::optional<double> beta = known("beta", settings_.beta);
    const std::optional<double> c0 = known("c0", settings_.c0);
    const bool updates = settings_.loops && settings_.loops->multilevel > 0;
    if (updates) {
      refuse_multilevel_with_quarks(*settings_.loops, !states_quarks(labels, {}));
      if (!beta) {
        throw InputError(
            files_.path(0) +
            ": doesn't state its beta, which the multilevel method needs; give --beta");
      }
    }
    if (!c0 && (updates || (settings_.flow && has_flow_coupling(theory)))) {
      run_->log().warn(
          files_.path(0) +
          " doesn't state its action, which is taken for Wilson's; --c0 names another");
    }
    theory.beta = beta.value_or(theory.beta);
    theory.c0 = c0.value_or(theory.c0);
    return theory;
  }

  /// Files that state no twist or boundary must be given the same ones again.
  void require_same_lattice(const io::RunFileReader& checkpoint) const {
    const std::string before = io::to_text(checkpoint.get("lattice"));
    if (before != describe_lattice(theory_)) {
      throw InputError(
          fmt::format("{}: cannot resume, since it measured {}, and the files are now read as {}",
                      checkpoint.path(), before, describe_lattice(theory_)));
    }
  }

  void create_series() {
    const comm::Context& group = groups_->context();
    if (settings_.flow) {
      flow_.emplace(group, theory_, *settings_.flow, settings_.split, run_->log());
    }
    if (settings_.loops) {
      refuse_idle_loop_settings(*settings_.loops, "");
      loops_.emplace(group, theory_, *settings_.loops, settings_.split, run_->log());
    }
    if (settings_.correlators) {
      correlators_.emplace(group, files_.theory(), *settings_.correlators, settings_.split);
    }
  }

  /// Each group measures one more file. If a file is refused, those before it still count, and its
  /// failure is returned.
  std::optional<comm::Failure> measure_round() {
    each_series([&](auto& series) { series.require_room(files_.size() - files_.done()); });
    report_progress(0);
    // Groups reach their points at different times, and all ranks must make the same reports.
    const FlowSeries::OnPoint on_point = [&](std::size_t points) {
      if (groups_->count() == 1) {
        report_progress(points);
      }
    };
    PartialFlow own_flow;
    std::vector<nlohmann::json> files = from_each(*groups_, begin_own_file(own_flow, on_point));
    const auto end =
        std::ranges::find_if(files, [](const auto& file) { return !file.contains("observables"); });
    std::optional<comm::Failure> bad_file;
    if (end != files.end() && end->contains("failure")) {
      bad_file = comm::Failure::decode(end->at("failure"));
    }
    files.erase(end, files.end());
    if (flow_) {
      finish_flows(*flow_, files, own_flow, on_point);
    }
    for (const nlohmann::json& file : files) {
      if (loops_) {
        loops_->add(files_.done() + 1, io::unpacked(file.at("loops")));
      }
      if (correlators_) {
        correlators_->add(files_.done() + 1, io::unpacked(file.at("correlators")));
      }
      run_->log().warn(file.at("warnings").get<std::vector<std::string>>());
      files_.mark_done(file.at("observables"));
    }
    report_progress(0);
    return bad_file;
  }

  /// Reads this group's file, measures its loops or correlators, and flows it past its scales.
  /// Returns what the other groups must know, which is nothing if no file is left for this one.
  nlohmann::json begin_own_file(PartialFlow& flow, const FlowSeries::OnPoint& on_point) {
    const std::uint64_t index = files_.done() + groups_->index();
    nlohmann::json found;
    if (index >= files_.size()) {
      return found;
    }
    try {
      const LoadedFile& file = files_.load(groups_->context(), index);
      each_series(
          [&](auto& series) { series.field().set_links(file.configuration, Unitarity::restored); });
      const Observables& own = file.observables;
      found["observables"] = {own.plaquette, own.link_trace, std::abs(own.polyakov)};
      found["warnings"] = file.warnings;
      if (correlators_) {
        found["correlators"] = io::packed(correlators_->record());
      }
    } catch (const InputError&) {
      return {{"failure", comm::Failure::current().encode()}};
    } catch (const ExceptionalField& error) {
      const comm::Failure failure{.message =
                                      fmt::format("{}: {}", files_.path(index), error.what())};
      return {{"failure", failure.encode()}};
    }
    if (loops_) {
      found["loops"] = io::packed(loops_->record());
    }
    if (flow_) {
      flow = flow_->flow_past_scales(on_point);
      found["points"] = flow.points;
    }
    return found;
  }

  void finish_flows(FlowSeries& flows, const std::vector<nlohmann::json>& files, PartialFlow& own,
                    const FlowSeries::OnPoint& on_point) {
    std::size_t own_end = 0;
    for (int group = 0; group < std::ssize(files); ++group) {
      const std::size_t end = flows.plan_end(files[group].at("points"));
      own_end = group == groups_->index() ? end : own_end;
    }
    flows.flow_on(own, own_end, on_point);
    const std::vector<nlohmann::json> records = from_each(*groups_, io::packed(own.record));
    for (std::size_t group = 0; group < files.size(); ++group) {
      flows.add(files_.done() + group + 1, io::unpacked(records[group]));
    }
  }

  void write(io::RunFileWriter& file) {
    file.set(parameters_of(settings_));
    file.set("lattice", describe_lattice(files_.theory()));
    files_.write(file);
    const Selection selection = files_.selection(settings_.discard);
    each_series([&](const auto& series) { series.write(file, context_->ranks(), selection); });
  }

  [[nodiscard]] EnsembleResult result(const io::Effort& effort) const {
    const Selection selection = files_.selection(settings_.discard);
    EnsembleResult result{.theory = files_.theory(),
                          .effort = effort,
                          .polyakov = files_.polyakov(selection),
                          .discarded = files_.report_exclusions(selection)};
    if (flow_) {
      result.flow = average_flows(theory_, flow_->samples(selection), run_->log());
    }
    if (loops_) {
      result.loops = average_loops(theory_, loops_->samples(selection), run_->log());
    }
    if (correlators_) {
      result.correlators = correlators_->average(selection, run_->log());
    }
    return result;
  }

  template <class Visit>
  void each_series(const Visit& visit) {
    if (flow_) {
      visit(*flow_);
    }
    if (loops_) {
      visit(*loops_);
    }
    if (correlators_) {
      visit(*correlators_);
    }
  }

  void report_progress(std::size_t points) {
    const std::uint64_t each = flow_ ? flow_->points() : 1;
    if (const std::uint64_t done = files_.done() * each + points;
        std::exchange(reported_, done) != done) {
      observer_->progress({done, files_.size() * each, "measurements"});
    }
  }

  const comm::Context* context_;
  io::LongRun* run_;
  const io::Observer* observer_;
  EnsembleSettings settings_;
  FileList files_;
  Theory theory_;
  std::optional<std::uint64_t> reported_;
  std::unique_ptr<comm::Groups> groups_;
  std::optional<FlowSeries> flow_;
  std::optional<LoopSeries> loops_;
  std::optional<CorrelatorSeries> correlators_;
};

}  // namespace

EnsembleResult measure_files(const comm::Context& context, const EnsembleSettings& settings,
                             const io::Observer& observer) {
  if (settings.correlators && (settings.flow || settings.loops)) {
    throw InputError("correlators are measured by themselves, without a flow or loops");
  }
  const io::RunKind kind{
      fmt::format("{}{}{}{}", kApplication, settings.flow ? " flow" : "",
                  settings.loops ? " loops" : "", settings.correlators ? " correlators" : ""),
      "files", "", settings.paths};
  // The measurement reports its own progress, which is finer than a count of files.
  io::Observer without_progress = observer;
  without_progress.progress = io::Observer().progress;
  return io::start_or_resume(
      context, settings, settings.checkpoints, kind, without_progress,
      [&](EnsembleSettings completed, io::LongRun& run, const io::RunFileReader* checkpoint) {
        return std::make_unique<EnsembleMeasurement>(context, std::move(completed), run, observer,
                                                     checkpoint);
      });
}

}  // namespace lockstep::gauge
