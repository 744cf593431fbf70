/// What a configuration says of the run that made it. A run file has it as attributes, and other
/// codes' files as labels.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "lockstep/gauge/run.hpp"

namespace lockstep::gauge {

using Labels = std::map<std::string, std::string>;

/// NERSC's label for a configuration's number in its chain.
inline constexpr const char* kSequenceLabel = "SEQUENCE_NUMBER";

/// With the links and the physics, all that a Markov chain needs in order to go on.
struct ChainState {
  std::uint64_t key = 0;  ///< Of its random streams.
  /// The chain's updates before this run's, which went on from there.
  std::uint64_t first_update = 0;
  /// Whether the next trajectory may skip the Metropolis test.
  bool is_warming_up = true;
  /// HMC's steps as they are tuned so far. 0: they are fixed.
  int tuned_steps = 0;
  std::uint64_t rejections = 0;  ///< Of the latest trajectories, in a row.
  /// This run's updates before the steps last changed.
  std::uint64_t tuned_at = 0;
  /// Whether the chain was in equilibrium where this run took it over.
  bool starts_thermalised = false;
};

/// Of a chain after some updates of a run.
struct Provenance {
  ChainState state;
  std::uint64_t updates_done = 0;
  /// The run's leading updates that its averages leave out, as far as it knew then.
  std::uint64_t discarded = 0;
};

/// The physics parameters, but for the start and those that the links themselves show.
io::Parameters inheritable_parameters(RunSettings& settings);

void store_provenance(io::RunFileWriter& file, const Provenance& provenance);
/// For a run file or a kept configuration.
Provenance stored_provenance(const io::RunFileReader& file);

/// `links` is their digest, by which a later run knows that they are still exactly the chain's.
Labels labels_of(RunSettings settings, const Provenance& provenance, reduce::Digest links);
Labels labels_of(const io::RunFileReader& file);

/// The text of a parameter such as "beta", or of "random-key", "discarded" or "links". It is empty
/// if the labels don't state it.
std::string stated(const Labels& labels, const std::string& name);
/// None unless the labels state all of it.
std::optional<Provenance> stated_provenance(const Labels& labels);
/// Equal for the files of one chain: its key, or else its seed, or else its ensemble's name.
std::string chain_name(const Labels& labels);
/// A configuration's number in its chain, or 0.
std::uint64_t sequence_number(const Labels& labels);

}  // namespace lockstep::gauge
