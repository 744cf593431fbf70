/// Starts a run from a stored configuration.
#pragma once

#include <optional>

#include "gauge/run/provenance.hpp"

namespace lockstep::gauge {

/// What the given settings tell of a file that a run starts from.
FileHints hints_of(const TheorySettings& theory);

/// Every rank makes every call.
class StartFile {
 public:
  /// Reads `settings.start`, and gives the settings that are left out the values that it states.
  /// Throws an `InputError` if it has another lattice, or if nobody states a beta.
  StartFile(const comm::Context& context, RunSettings& settings, const io::Log& log);

  [[nodiscard]] const Configuration& configuration() const { return file_.configuration; }
  [[nodiscard]] reduce::Digest digest() const { return digest_; }
  /// The state with which a run continues the file's own chain. There is none unless the links are
  /// exactly the chain's, and the resolved settings have the chain's physics.
  [[nodiscard]] std::optional<ChainState> continuation(RunSettings settings) const;
  /// Whether the file says that it is in equilibrium under this theory's action.
  [[nodiscard]] bool is_thermalised(const RunSettings& settings) const;
  /// Whether the file's run chose HMC's steps by itself.
  [[nodiscard]] bool has_tuned_steps() const;

 private:
  /// Whether the file's labels give this value for the parameter.
  [[nodiscard]] bool states(const std::string& name, const io::Value& value) const;
  /// Whether they state the run's kind of boundary, its cG and its twist.
  [[nodiscard]] bool has_ends_of(RunSettings settings) const;
  void take_lattice(TheorySettings& theory) const;
  void take_physics(RunSettings& settings, const io::Log& log) const;

  std::string path_;
  LoadedFile file_;
  reduce::Digest digest_;
};

}  // namespace lockstep::gauge
