#include "lockstep/potts/job.hpp"

#include <limits>
#include <memory>
#include <utility>

#include "lockstep/error.hpp"
#include "lockstep/io/output.hpp"
#include "potts/backends.hpp"
#include "potts/fitter.hpp"
#include "potts/run_files.hpp"
#include "potts/stated.hpp"

namespace lockstep::potts {
namespace {

io::Parameter separation_parameter(FitOutputs& outputs) {
  return {"separation", "The least difference of residue numbers in that list",
          io::whole(outputs.separation, {1, std::numeric_limits<int>::max()}), io::Role::control};
}

/// A job from its files being claimed until they are written.
class FileFit {
 public:
  /// `checkpoint` is null for a fresh fit.
  FileFit(const comm::Context& context, FitJob job, io::LongRun& run,
          const io::RunFileReader* checkpoint)
      : context_(&context), run_(&run), result_{std::move(job)} {
    claim_outputs();
    inherit_options(checkpoint);
    read_inputs();
    fitter_ = std::make_unique<Fitter>(context, result_.alignment, result_.job.settings, run.log(),
                                       checkpoint);
  }
  FileFit(const FileFit&) = delete;
  FileFit& operator=(const FileFit&) = delete;

  JobResult finish() {
    result_.fit = fitter_->run(
        *run_,
        [&](io::RunFileWriter& file) {
          file.set(io::Parameters{separation_parameter(result_.job.outputs)});
        },
        [&](const FitResult& fitted) { write_outputs(fitted); });
    result_.job.settings = result_.fit.settings;
    if (!result_.job.contacts.empty()) {
      result_.precision = precision(result_.fit.scores, result_.alignment, contacts_);
    }
    return std::move(result_);
  }

 private:
  void claim_outputs() {
    const comm::Communicator& ranks = context_->ranks();
    FitOutputs& outputs = result_.job.outputs;
    // CCMpred replaces its outputs, so pipelines expect that.
    const auto is_scores = [&](const std::string& path) { return holds_scores(ranks, path); };
    const auto is_raw = [&](const std::string& path) { return holds_raw(ranks, path); };
    if (outputs.scores != FitOutputs::kNowhere) {
      outputs.scores =
          run_->claim({.name = "scores", .path = outputs.scores, .may_replace = is_scores}).path;
    }
    outputs.raw = run_->claim({.name = "raw", .path = outputs.raw, .may_replace = is_raw}).path;
    outputs.model = run_->claim({"model", outputs.model}).path;
    outputs.ranked = run_->claim({"ranked", outputs.ranked}).path;
    outputs.mutations = run_->claim({"mutations", outputs.mutations}).path;
    // Only a .raw may replace the start, so that isn't among the run's inputs.
    io::check_apart(ranks, {result_.job.settings.start},
                    {outputs.scores, outputs.model, outputs.ranked, outputs.mutations});
  }

  void inherit_options(const io::RunFileReader* checkpoint) {
    FitJob& job = result_.job;
    if (checkpoint != nullptr) {
      take_stated(stated_reading(*checkpoint), parameters_of(job.reading), checkpoint->path(),
                  run_->log());
      const io::Parameters own{separation_parameter(job.outputs)};
      io::inherit(*checkpoint, own, io::left_out(own));
    } else if (!job.settings.start.empty()) {
      StatedSettings stated = stated_by_start(*context_, job.settings.start);
      if (!job.reading.focus.empty() && job.reading.focus != stated["focus"]) {
        stated.erase("first-residue");
      }
      take_stated(stated, model_parameters(job.reading), job.settings.start, run_->log());
    }
    if (job.outputs.ranked.empty()) {
      io::refuse_idle(parameters_of(job), {"separation"}, "without --ranked");
    }
  }

  void read_inputs() {
    const FitJob& job = result_.job;
    const io::Log& log = run_->log();
    LoadedAlignment loaded = read_alignment(*context_, job.alignment, job.reading);
    for (const std::string& notice : loaded.notices) {
      log.note(notice);
    }
    log.warn(loaded.warnings);
    if (!job.outputs.ranked.empty() || !job.outputs.mutations.empty()) {
      require_numbers(loaded.alignment);
    }
    if (!job.outputs.mutations.empty() && !loaded.residue_range && !job.reading.numbering) {
      log.note(
          "the mutations are the first sequence's, and numbered by column, since the file "
          "doesn't number its residues");
    }
    if (!job.contacts.empty()) {
      contacts_ = read_contacts(context_->ranks(), job.contacts, loaded, job.contacts_by, log);
    }
    result_.alignment = std::move(loaded.alignment);
  }

  void write_outputs(const FitResult& fitted) const {
    const comm::Context& context = *context_;
    const Alignment& alignment = result_.alignment;
    using Path = const std::string&;
    run_->write_output("scores", [&](Path path) { write_scores(context, fitted.scores, path); });
    run_->write_output("ranked", [&](Path path) {
      write_ranking(context.ranks(),
                    rank_pairs(fitted.scores, alignment, result_.job.outputs.separation), alignment,
                    path);
    });
    run_->write_output("mutations",
                       [&](Path path) { write_mutations(context, fitted.model, alignment, path); });
    run_->write_output("model", [&](Path path) { write_model(context, alignment, fitted, path); });
    run_->write_output("raw", [&](Path path) { write_raw(context, fitted.model, path); });
  }

  const comm::Context* context_;
  io::LongRun* run_;
  JobResult result_;
  Contacts contacts_;
  std::unique_ptr<Fitter> fitter_;  ///< It refers to the result's alignment.
};

}  // namespace

io::Parameters parameters_of(FitJob& job) {
  const auto file = [](std::string& path) { return io::text(path, "a file's name"); };
  FitOutputs& outputs = job.outputs;
  return io::joined(
      parameters_of(job.settings), parameters_of(job.reading),
      {{"raw", "Write the model as CCMpred's .raw", file(outputs.raw), io::Role::local, 'r'},
       {"model", "Write the model and the scores in HDF5", file(outputs.model)},
       {"ranked", "Write the pairs, best first", file(outputs.ranked)},
       separation_parameter(outputs),
       {"mutations", "Write the effect of each single mutation of the focus",
        file(outputs.mutations)},
       {"contacts", "Print the precision against these known contacts",
        io::text(job.contacts, "a file with two numbers on each line")},
       {"contacts-by",
        "What those numbers count; auto is what the file says, or else as in the results",
        io::choice_or_auto(job.contacts_by, numbering_words())}});
}

JobResult fit(const comm::Context& context, const FitJob& job, const io::Observer& observer) {
  FitJob checked = job;
  const io::Parameters parameters = parameters_of(checked);
  io::validate(parameters);
  if (job.contacts.empty()) {
    io::refuse_idle(parameters, {"contacts-by"}, "without --contacts");
  }
  const io::CheckpointSettings& checkpoints = job.settings.checkpoints;
  if (!checkpoints.output.empty()) {
    io::check_apart(context.ranks(), {job.settings.start}, {checkpoints.output});
    io::check_apart(context.ranks(), {job.settings.start}, {io::previous_path(checkpoints.output)});
  }
  io::LongRun run(context, checkpoints,
                  {.application = kPottsApplication,
                   .unit = "iterations",
                   .inputs = {job.alignment, job.contacts}},
                  observer);
  std::unique_ptr<FileFit> fitting;
  run.open(parameters, [&](const io::RunFileReader* file) {
    fitting = std::make_unique<FileFit>(context, job, run, file);
  });
  return fitting->finish();
}

}  // namespace lockstep::potts
