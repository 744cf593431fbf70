/// How a job takes its physics from its start, and hands it on to its own files.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "lockstep/io/observer.hpp"
#include "lockstep/io/run_file.hpp"
#include "lockstep/md/system.hpp"

namespace lockstep::md {

/// The options that only a prmtop has.
io::Names amber_names();
/// All that a provenance can hold.
io::Names provenance_names();

/// Gives a start's settings to the parameters that were left out.
class Inheritance {
 public:
  /// `source` names the start in messages. The provenance must outlive it.
  Inheritance(const Provenance& start, io::Parameters parameters, std::string source);

  void take(const io::Names& names);
  /// Says which values that changed, if any.
  void tell(const io::Log& log) const;

 private:
  const Provenance* start_;
  io::Parameters parameters_;
  std::string source_;
  std::string taken_;
};

/// Sets the named settings to the parameters' values.
void record_settings(Provenance& provenance, const io::Parameters& parameters,
                     const io::Names& names);
void forget_settings(Provenance& provenance, const io::Names& names);

/// For `Provenance::system`.
std::map<std::string, std::string> fingerprints_of(const System& system);
/// For `Provenance::keyed_state`: all of a state that decides the steps after it.
std::uint64_t fingerprint_of(const State& state);

/// The system's fingerprints and `Provenance::keyed_state` are left to the job and the state, which
/// the run file holds anyway.
void store_provenance(const comm::Communicator& ranks, io::RunFileWriter& file,
                      const Provenance& provenance);
Provenance stored_provenance(const comm::Communicator& ranks, const io::RunFileReader& file);

}  // namespace lockstep::md
