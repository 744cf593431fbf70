/// The commands `lockstep potts fit` and `lockstep potts generate` as functions from files to
/// files. Every rank makes every call.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lockstep/potts/contacts.hpp"
#include "lockstep/potts/fit.hpp"

namespace lockstep::potts {

/// The files that a fit writes. An empty name writes no file, unless a resumed run had one. Each
/// file is locked against other jobs. An existing file is replaced only if this run wrote it, if
/// `overwrite` is set, or, as in CCMpred, if it is a .mat named as `scores` or a .raw named as
/// `raw`.
struct FitOutputs {
  /// This name for `scores` writes no matrix, even if a resumed run had one.
  static constexpr std::string_view kNowhere = "/dev/null";

  std::string scores;
  std::string raw;
  std::string model;
  std::string ranked;
  std::string mutations;
  /// The minimum sequence separation of the pairs in `ranked`.
  io::Setting<int> separation = io::Default(kDefaultSeparation);
  /// Whether an earlier fit's .mat and .raw may be replaced without `overwrite`.
  bool replaces_earlier_fit = true;
  /// plmc's binary model and its couplings file, which EVcouplings reads.
  std::string plmc_model;
  std::string plmc_couplings;
};

/// Returns a parameter for each member but `scores`, which is an argument.
io::Parameters parameters_of(FitOutputs& outputs);

/// All the options of `lockstep potts fit`.
struct FitJob {
  std::string alignment;
  /// Options that are left out come from the run that is resumed, or else from the starting model.
  ReadOptions reading;
  FitSettings settings;
  FitOutputs outputs;
  /// A list of known contacts to compare the scores with, and what its numbers count. The file may
  /// also be a structure in PDB or mmCIF format.
  std::string contacts;
  std::optional<Numbering> contacts_by;
  /// The structure's chains that may be used, separated by commas. If this is empty, any may be.
  std::string chain;
};

/// Returns a parameter for each option but `alignment` and `outputs.scores`, which are arguments.
io::Parameters parameters_of(FitJob& job);

/// A fit's result, with what the job read from its files.
struct JobResult : FitResult {
  FitJob job;  ///< The job, with defaults and inherited values filled in.
  Alignment alignment;
  /// The precision against the known contacts, if there are any.
  std::vector<Precision> precision;
  ContactMap contact_map;
  std::vector<ChainMatch> chains;  ///< The chains of a structure that were used.
};

/// Reads the alignment, fits the model, and writes the job's outputs.
JobResult fit(const comm::Context& context, const FitJob& job, const io::Observer& observer = {});

/// All the options of `lockstep potts generate`.
struct GenerateJob {
  Planting planting;
  std::string alignment;   ///< The file for the sequences, or empty for none.
  std::string contacts;    ///< The file for the planted contacts, or empty for none.
  bool overwrite = false;  ///< Whether existing files may be replaced.
};

/// Returns a parameter for each option but `alignment`, which is an argument.
io::Parameters parameters_of(GenerateJob& job);

/// Draws a synthetic alignment, and writes the job's files. Throws an `InputError` if one of them
/// exists and may not be replaced, or belongs to another job.
PlantedAlignment generate_files(const comm::Context& context, const GenerateJob& job,
                                const io::Observer& observer = {});

}  // namespace lockstep::potts
