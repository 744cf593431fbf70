/// Many independent Markov chains in one job: replicas of one theory, or a scan in beta.
#pragma once

#include <string>
#include <vector>

#include "lockstep/gauge/run.hpp"

namespace lockstep::gauge {

/// `parameters_of` gives each member's name, meaning and range.
struct ReplicaSettings {
  /// What the chains have in common. In its `start`, "{}" stands for a replica's name, and a set's
  /// run file for those of its replicas. Its grid is that of each replica.
  RunSettings run;
  /// The couplings of a scan. If there are none, the beta of `run` holds.
  std::vector<double> betas;
  /// The number of chains at each beta.
  io::Setting<std::uint64_t> replicas = io::Default(1);
  io::Setting<int> concurrent = io::Default(0);
};

/// The parameters of a run, in which `beta` takes a list, and those of a set.
io::Parameters parameters_of(ReplicaSettings& settings);

/// One chain, with the bits of a single run with these settings. Its flows and loops are averaged
/// only together with those of its replicas.
struct ReplicaResult : RunResult {
  std::string name;
  std::string run_file;  ///< It is empty if the set has no run file.
};

/// The averages over all replicas at one beta. Each estimate has its test of their agreement.
struct EnsembleAverages : Averages {
  double beta = 0;
};

struct ReplicaSetResult {
  ReplicaSettings settings;
  std::vector<ReplicaResult> replicas;  ///< Those of the first beta come first.
  std::vector<EnsembleAverages> ensembles;
  io::Effort effort;
  reduce::Digest digest;  ///< The digest of the replicas' digests.
  std::vector<std::string> warnings;
};

/// Does what `lockstep gauge run` does with `--replicas` or several betas. Every rank calls it,
/// with the same settings, and gets the whole result.
ReplicaSetResult run_replicas(const comm::Context& context, ReplicaSettings settings,
                              const io::Observer& observer = {});

}  // namespace lockstep::gauge
