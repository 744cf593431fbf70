/// A run's two generations of checkpoints: the run file, and the previous checkpoint.
#pragma once

#include <optional>

#include "lockstep/io/long_run.hpp"

namespace lockstep::io {

/// Calls `check_apart` for a run file and for its previous checkpoint. Every rank makes the call.
void check_run_file_apart(const comm::Communicator& ranks, const std::vector<std::string>& inputs,
                          const std::string& output);

/// Locks the run file. Returns nothing if the run has no run file. Every rank makes the call.
std::optional<OutputClaim> claim_run_file(const comm::Communicator& ranks,
                                          const std::string& output,
                                          const std::vector<std::string>& inputs, const Log& log);

/// Whether the run file or its previous checkpoint exists. Every rank makes the call.
bool has_checkpoint(const comm::Communicator& ranks, const std::string& output);

/// Throws an `InputError` if `resume` finds no run file, and the user said too little to mean a new
/// run and not a mistyped name. Every rank makes the call.
void refuse_bare_resume(const comm::Communicator& ranks, const CheckpointSettings& settings,
                        const Parameters& parameters, const std::vector<std::string>& inputs);

/// Every rank makes every call.
class Checkpoints {
 public:
  /// Throws an `InputError` if the run file can't be written, or exists and must be left alone.
  Checkpoints(const comm::Context& context, CheckpointSettings settings, std::string application);

  /// If the run resumes, calls `load` on the newest checkpoint for which `load` throws no
  /// `DamagedFile`. Returns false if the run starts afresh.
  bool restore(const std::function<void(const RunFileReader&)>& load, const Log& log);

  /// Whether the run file holds what was last saved or restored.
  [[nodiscard]] bool is_intact() const { return previous_ == Previous::rotate; }

  /// Writes a checkpoint. Does nothing without a run file.
  void save(const WriteState& write);
  /// Saves a run's starting state, which the next save does not keep as the previous checkpoint.
  void save_start(const WriteState& write);

 private:
  const comm::Context* context_;
  CheckpointSettings settings_;
  std::string application_;
  Previous previous_ = Previous::remove;
};

}  // namespace lockstep::io
