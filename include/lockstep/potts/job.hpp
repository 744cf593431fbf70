/// A fit from an alignment's file to the files of results, as `lockstep potts fit` does it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lockstep/potts/contacts.hpp"
#include "lockstep/potts/fit.hpp"

namespace lockstep::potts {

/// An empty name writes no file, unless the run that is resumed had one. Each is locked against
/// other jobs. A file that is there is replaced only if it is this run's, or `overwrite` is set,
/// or, as CCMpred has it, if it is a .mat in the place of `scores` or a .raw in that of `raw`.
struct FitOutputs {
  /// As `scores`, it writes none in any case.
  static constexpr std::string_view kNowhere = "/dev/null";

  std::string scores;
  std::string raw;
  std::string model;
  std::string ranked;
  std::string mutations;
  /// The least difference of residue numbers in `ranked`.
  io::Setting<int> separation = io::Default(kUsualSeparation);
};

struct FitJob {
  std::string alignment;
  /// What is left out is taken from the run that is resumed, or else from the start.
  ReadOptions reading;
  FitSettings settings;
  FitOutputs outputs;
  /// A file of known contacts to compare the scores with, and what its numbers count.
  std::string contacts;
  std::optional<Numbering> contacts_by;
};

/// All but `alignment` and `outputs.scores`.
io::Parameters parameters_of(FitJob& job);

struct JobResult {
  FitJob job;  ///< As resolved.
  Alignment alignment;
  /// Its warnings include those about the files.
  FitResult fit;
  /// Empty without contacts.
  std::vector<Precision> precision;
};

/// Every rank makes the call.
JobResult fit(const comm::Context& context, const FitJob& job, const io::Observer& observer = {});

}  // namespace lockstep::potts
