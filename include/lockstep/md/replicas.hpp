/// Many independent runs of one system in one job.
#pragma once

#include <string>
#include <vector>

#include "lockstep/md/run.hpp"

namespace lockstep::md {

/// The options of `md run --replicas`.
struct ReplicaSettings {
  /// What the runs have in common. Each replica's name goes into the names of its outputs. In the
  /// name of the coordinates, "{}" stands for a replica's name, and a set's run file for those of
  /// its replicas.
  RunSettings run;
  io::Setting<std::uint64_t> replicas = io::Default(1);
  io::Setting<int> concurrent = io::Default(0);
};

/// Declares the options of a run, and those of a set.
io::Parameters parameters_of(ReplicaSettings& settings);

/// One run of a set. The members are those of a `RunResult`, without the final molecule, which is
/// in the replica's files.
struct ReplicaResult {
  std::string name;
  std::string run_file;  ///< It is empty if the set has no run file.
  RunSettings settings;
  History history;
  std::uint64_t discarded = 0;
  stats::Estimate temperature;
  stats::Estimate potential;
  stats::Estimate density;
  double drift = 0;
  std::uint64_t frames = 0;
  io::Effort effort;
  reduce::Digest digest;
};

/// The result of `md run --replicas`.
struct ReplicaSetResult {
  ReplicaSettings settings;
  std::vector<ReplicaResult> replicas;
  /// The means over all replicas, each with its test of their agreement.
  stats::Estimate temperature;
  stats::Estimate potential;
  stats::Estimate density;
  /// The simulated time of all replicas together, for each day of this call.
  double ns_per_day = 0;
  io::Effort effort;
  reduce::Digest digest;  ///< The digest of the replicas' digests.
  std::vector<std::string> warnings;
};

/// Runs the replicas. Every rank makes the call, and gets the whole result.
ReplicaSetResult run_replicas(const comm::Context& context, ReplicaSettings settings,
                              const io::Observer& observer = {});

}  // namespace lockstep::md
