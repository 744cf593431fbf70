/// Fits many alignments in one job, each on a group of ranks.
#pragma once

#include <string>
#include <vector>

#include "lockstep/potts/job.hpp"

namespace lockstep::potts {

/// The options of `lockstep potts fit --list`.
struct ListJob {
  /// A text file with the path of one alignment on each line.
  std::string list;
  /// What the fits have in common; its `alignment` must be empty. Each alignment's name goes into
  /// the names of its outputs, and replaces "{}" in those of the contacts and the starting model.
  /// Without a name for the scores, they go to NAME.mat beside the run file.
  FitJob fit;
  io::Setting<int> concurrent = io::Default(0);
};

/// Returns the parameters of a fit, and those of a list.
io::Parameters parameters_of(ListJob& job);

/// One alignment's fit. The model and the scores are in its files.
struct ListedFit {
  std::string name;
  std::string alignment;
  /// Why the alignment was refused. If this isn't empty, the members below are not set.
  std::string error;
  std::string run_file;
  std::string scores;
  std::uint64_t sequences = 0;
  std::uint64_t columns = 0;
  double neff = 0;
  double objective = 0;
  std::uint64_t iterations = 0;
  optimize::Stop stop{};
  std::vector<Precision> precision;
  std::vector<std::string> notices;
  reduce::Digest digest;  ///< It equals that of the same fit on its own.
};

struct ListResult {
  ListJob job;
  std::vector<ListedFit> fits;  ///< They are in the order of the list.
  std::uint64_t failures = 0;
  io::Effort effort;
  reduce::Digest digest;  ///< The digest of the fits' digests.
  std::vector<std::string> warnings;
};

/// Fits the listed alignments, balanced among the ranks by their cost. An alignment that is refused
/// gets a warning and an `error`, and the others are still fitted. Every rank makes the call, and
/// gets the whole result.
ListResult fit_list(const comm::Context& context, ListJob job, const io::Observer& observer = {});

}  // namespace lockstep::potts
