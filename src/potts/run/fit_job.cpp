/// A fit from files to files: claims the outputs, reads the inputs, and writes the results.
#include "lockstep/potts/job.hpp"

#include <memory>
#include <utility>

#include "io/long_run/checkpoints.hpp"
#include "lockstep/error.hpp"
#include "lockstep/io/output.hpp"
#include "lockstep/io/start_or_resume.hpp"
#include "potts/alignment/validation.hpp"
#include "potts/formats/hdf5_files.hpp"
#include "potts/formats/plmc_layout.hpp"
#include "potts/run/fitter.hpp"
#include "potts/run/stored_settings.hpp"

namespace lockstep::potts {
namespace {

/// Returns the outputs' parameters that a run file stores.
io::Parameters stored_output_parameters(FitOutputs& outputs) {
  io::Parameters parameters = parameters_of(outputs);
  std::erase_if(parameters, [](const io::Parameter& one) { return one.role == io::Role::local; });
  return parameters;
}

/// Completes a job from its checkpoint. The options for reading the alignment are left to
/// `FileFit`, since not every run file holds them as parameters.
void inherit_settings(FitJob& job, const io::RunFileReader& checkpoint) {
  const io::Parameters parameters =
      io::joined(parameters_of(job.settings), stored_output_parameters(job.outputs));
  io::inherit(checkpoint, parameters, io::left_out(parameters));
}

/// A fit together with its files, from claiming the outputs until they are written.
class FileFit {
 public:
  /// `checkpoint` is null for a fresh fit. A caller who `takes_data` ranks the pairs itself.
  FileFit(const comm::Context& context, FitJob job, io::LongRun& run,
          const io::RunFileReader* checkpoint, bool takes_data)
      : context_(&context), run_(&run) {
    result_.job = std::move(job);
    claim_outputs();
    if (result_.job.outputs.ranked.empty() && !takes_data) {
      io::refuse_unused(parameters_of(result_.job), {"separation"}, "without --ranked");
    }
    inherit_reading(checkpoint);
    read_inputs();
    fitter_ =
        std::make_unique<Fitter>(context, result_.alignment, result_.job.settings, run, checkpoint);
  }
  FileFit(const FileFit&) = delete;
  FileFit& operator=(const FileFit&) = delete;

  JobResult finish() {
    FitResult& fitted = result_;
    const auto write_state = [&](io::RunFileWriter& file) {
      file.set(stored_output_parameters(result_.job.outputs));
      write_comparison(file);
    };
    const auto write_all = [&](const FitResult& result) {
      compare_with_contacts(result.scores);
      write_outputs(result);
    };
    fitted = fitter_->finish({.write_state = write_state, .write_outputs = write_all});
    result_.job.settings = result_.settings;
    return std::move(result_);
  }

 private:
  void claim_outputs() {
    const comm::Communicator& ranks = context_->ranks();
    FitOutputs& outputs = result_.job.outputs;
    // CCMpred replaces its outputs without asking, and pipelines rely on that.
    const auto is_scores = [&](const std::string& path) {
      return outputs.replaces_earlier_fit && holds_scores(ranks, path);
    };
    const auto is_raw = [&](const std::string& path) {
      return outputs.replaces_earlier_fit && holds_raw(ranks, path);
    };
    if (outputs.scores != FitOutputs::kNowhere) {
      outputs.scores =
          run_->claim({.name = "scores", .path = outputs.scores, .may_replace = is_scores}).path;
    }
    outputs.raw = run_->claim({.name = "raw", .path = outputs.raw, .may_replace = is_raw}).path;
    outputs.model = run_->claim({"model", outputs.model}).path;
    outputs.ranked = run_->claim({"ranked", outputs.ranked}).path;
    outputs.mutations = run_->claim({"mutations", outputs.mutations}).path;
    outputs.plmc_model = run_->claim({"plmc-model", outputs.plmc_model}).path;
    outputs.plmc_couplings = run_->claim({"plmc-couplings", outputs.plmc_couplings}).path;
    // A new .raw may replace the starting model, so that file is not among the run's protected
    // inputs.
    io::check_apart(ranks, {result_.job.settings.start},
                    {outputs.scores, outputs.model, outputs.ranked, outputs.mutations,
                     outputs.plmc_model, outputs.plmc_couplings});
  }

  /// Completes the options for reading the alignment from the checkpoint, or else from the
  /// starting model.
  void inherit_reading(const io::RunFileReader* checkpoint) {
    FitJob& job = result_.job;
    if (checkpoint != nullptr) {
      inherit_stored(stored_read_options(*checkpoint), parameters_of(job.reading),
                     checkpoint->path(), run_->log());
    } else if (!job.settings.start.empty()) {
      StoredSettings stored = stored_model_settings(*context_, job.settings.start);
      if (!job.reading.focus.empty() && job.reading.focus != stored["focus"]) {
        stored.erase("first-residue");
      }
      inherit_stored(stored, model_parameters(job.reading), job.settings.start, run_->log());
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
      require_residue_numbers(loaded.alignment);
    }
    if (!job.outputs.mutations.empty() && !loaded.residue_range && !job.reading.numbering) {
      log.note(
          "the mutations are the first sequence's, and numbered by column, since the file "
          "doesn't number its residues");
    }
    if (!job.outputs.plmc_model.empty() || !job.outputs.plmc_couplings.empty()) {
      require_plmc_numbers(loaded.alignment);
    }
    if (!job.outputs.plmc_model.empty()) {
      check_plmc_model(loaded.alignment);
    }
    if (!job.contacts.empty()) {
      read_known_contacts(loaded);
    }
    result_.alignment = std::move(loaded.alignment);
  }

  void check_plmc_model(const Alignment& alignment) const {
    const std::string& path = result_.job.outputs.plmc_model;
    constexpr double kWithModel = 1.5;  // The model itself takes half as much as its file.
    context_->require_memory({.host = kWithModel * plmc_model_bytes(context_->ranks(), alignment)},
                             path);
    if (result_.job.settings.objective.ignores_gaps &&
        alignment.text(alignment.focus).find('-') != std::string::npos) {
      run_->log().warn(path +
                       ": the focus sequence has gaps or unknown residues, which this model lacks, "
                       "so EVcouplings will score no mutants; choose another with --focus");
    }
  }

  void read_known_contacts(const LoadedAlignment& loaded) {
    FitJob& job = result_.job;
    const comm::Communicator& ranks = context_->ranks();
    if (is_structure(ranks, job.contacts)) {
      io::refuse_unused(parameters_of(job), {"contacts-by"},
                        "with a structure, whose residues are matched by sequence");
      contacts_ =
          read_structure_contacts(ranks, job.contacts, loaded.alignment, job.chain, run_->log());
      result_.chains = contacts_.chains;
    } else {
      io::refuse_unused(parameters_of(job), {"chain"}, "with a list of contacts");
      contacts_ = read_contacts(ranks, job.contacts, loaded, job.contacts_by, run_->log());
    }
  }

  void compare_with_contacts(const Scores& scores) {
    if (!result_.job.contacts.empty()) {
      result_.precision = precision(scores, result_.alignment, contacts_);
      result_.contact_map = contact_map(scores, result_.alignment, contacts_);
    }
  }

  void write_comparison(io::RunFileWriter& file) const {
    if (!result_.precision.empty()) {
      write_contact_map(context_->ranks(), file, result_.contact_map);
    }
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
    run_->write_output("model", [&](Path path) {
      write_model(context, alignment, fitted, path,
                  [&](io::RunFileWriter& file) { write_comparison(file); });
    });
    run_->write_output("plmc-model",
                       [&](Path path) { write_plmc_model(context, alignment, fitted, path); });
    run_->write_output("plmc-couplings", [&](Path path) {
      write_plmc_couplings(context, fitted.model, alignment, path);
    });
    run_->write_output("raw", [&](Path path) { write_raw(context, fitted.model, path); });
  }

  const comm::Context* context_;
  io::LongRun* run_;
  JobResult result_;
  Contacts contacts_;
  std::unique_ptr<Fitter> fitter_;  ///< The fitter refers to the result's alignment.
};

}  // namespace

JobResult fit(const comm::Context& context, const FitJob& job, const io::Observer& observer) {
  if (job.contacts.empty()) {
    FitJob bound = job;
    io::refuse_unused(parameters_of(bound), {"contacts-by", "chain"}, "without --contacts");
  }
  const io::CheckpointSettings& checkpoints = job.settings.checkpoints;
  if (!checkpoints.output.empty()) {
    io::check_run_file_apart(context.ranks(), {job.settings.start}, checkpoints.output);
  }
  const auto start = [&](FitJob completed, io::LongRun& run, const io::RunFileReader* checkpoint) {
    return std::make_unique<FileFit>(context, std::move(completed), run, checkpoint,
                                     observer.takes_data);
  };
  return io::start_or_resume(context, job, checkpoints, fit_run_kind({job.alignment, job.contacts}),
                             observer, start, inherit_settings);
}

}  // namespace lockstep::potts
