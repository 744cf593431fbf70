/// What a configuration records of the run that made it. A run file holds that as attributes, and
/// other codes' files as labels.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "lockstep/gauge/run.hpp"

namespace lockstep::gauge {

using Labels = std::map<std::string, std::string>;

/// NERSC's label for a configuration's number in its chain.
inline constexpr const char* kSequenceLabel = "SEQUENCE_NUMBER";

/// What a Markov chain needs, beside its links and its physics, in order to go on.
struct ChainState {
  std::uint64_t key = 0;  ///< The key of the chain's random streams.
  /// The number of the chain's updates before this run continued it.
  std::uint64_t first_update = 0;
  /// Whether the next trajectory may skip the Metropolis test.
  bool is_warming_up = true;
  /// HMC's steps as they are tuned so far, or 0 if the user fixed them.
  int tuned_steps = 0;
  /// The number of the latest trajectories that were rejected in a row.
  std::uint64_t rejections = 0;
  /// The number of this run's updates before the steps last changed.
  std::uint64_t tuned_at = 0;
  /// Whether the chain was in equilibrium where this run took it over.
  bool starts_thermalised = false;
  /// With quarks, the estimate so far of the rate of rejection, times the power of the steps with
  /// which it falls. It is 0 before the first estimate.
  double error_scale = 0;
};

/// The state of a chain after some updates of a run.
struct Provenance {
  ChainState state;
  std::uint64_t updates_done = 0;
  /// The number of leading updates that the run's averages left out at that time.
  std::uint64_t discarded = 0;
};

/// The parameters that a run can take from its start file's labels. They are the physics, without
/// the start and without what the links themselves show.
io::Parameters inheritable_parameters(RunSettings& settings);

void store_provenance(io::RunFileWriter& file, const Provenance& provenance);
/// Reads the provenance of a run file or of a kept HDF5 configuration.
Provenance stored_provenance(const io::RunFileReader& file);

/// The labels for a kept configuration. `links` is its digest, by which a later run knows that the
/// links are still exactly the chain's.
Labels labels_of(RunSettings settings, const Provenance& provenance, reduce::Digest links);
Labels labels_of(const io::RunFileReader& file);

/// The labels, with those that state a twist or fixed ends replaced by this geometry's.
Labels with_geometry(Labels labels, const Geometry& geometry);
/// What the labels, which are those of `owner`, state of their lattice's geometry.
FileHints stated_geometry(const Labels& labels, const std::string& owner);

/// The text of a parameter such as "beta", or of "random-key", "discarded" or "links". It is empty
/// if the labels don't state it.
std::string stated(const Labels& labels, const std::string& name);
/// Whether the labels state a parameter's present value, or imply it by stating none.
bool states_value(const Labels& labels, const io::Parameter& parameter);
/// Whether they state or imply these quarks. The algorithm for them doesn't count.
bool states_quarks(const Labels& labels, SeaQuarks quarks);
/// The parameters that serve only flavours which a run lacks, when the labels complete its quarks.
io::Names idle_quark_parameters(const Labels& labels, SeaQuarks quarks);
/// If the labels, which are those of `owner`, state two flavours of sea quarks, then those complete
/// the action where it isn't given.
void take_sea_quarks(const Labels& labels, const std::string& owner, QuarkAction& action,
                     const io::Log& log);
/// The provenance that the labels state. There is none unless they state all of it.
std::optional<Provenance> stated_provenance(const Labels& labels);
/// A name that the files of one chain share: its key, or else its seed, or else its ensemble's
/// name.
std::string chain_name(const Labels& labels);
/// A configuration's number in its chain, or 0.
std::uint64_t sequence_number(const Labels& labels);

}  // namespace lockstep::gauge
