/// The run file of a set of replicas.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/long_run/checkpoints.hpp"
#include "lockstep/io/replica_set.hpp"

namespace lockstep::io {

/// Puts a replica's name before the extension of a path.
std::string with_name(const std::string& path, const std::string& name);

/// What a set stores of itself. The replicas' own run files hold their state, so a set that was
/// killed resumes although its counts of steps are out of date. Every rank makes every call, except
/// for the accessors.
///
/// Only the parameters that were given are stored: a replica that begins in a later job must choose
/// its defaults as it would have in the first.
class SetFile {
 public:
  SetFile(const comm::Context& context, const CheckpointSettings& settings, RunKind kind,
          Parameters parameters, Log log);

  [[nodiscard]] const CheckpointSettings& settings() const { return settings_; }
  [[nodiscard]] const RunKind& kind() const { return kind_; }
  void remember(const std::string& name, std::string& path);
  [[nodiscard]] std::map<std::string, std::string> remembered() const;

  /// Takes the replicas of this job, and finds their run files. Throws an `InputError` if a replica
  /// that has begun is not among them, or a file is in the way.
  void adopt(const ReplicaPlan& plan);
  [[nodiscard]] bool has_run_file(std::size_t replica) const { return has_run_file_[replica]; }
  [[nodiscard]] CheckpointSettings settings_of(std::size_t replica) const;
  /// The steps of each replica, as they are stored. The caller keeps them up to date.
  std::vector<std::uint64_t>& steps_done() { return steps_done_; }

  /// Saves the file before any replica begins. A set that overwrites another first removes the run
  /// files that would be mistaken for its own.
  void begin();
  void save(const WriteState& write_results = {});

 private:
  void read(const RunFileReader& file);
  void give_stored_parameters(const RunFileReader& file);
  /// Moves away the files of an overwritten set's replicas that this set lacks.
  void set_aside_surplus() const;
  void find_run_files(const std::string& noun);
  [[nodiscard]] std::string run_file_of(std::size_t replica) const;

  const comm::Context* context_;
  CheckpointSettings settings_;
  RunKind kind_;
  Parameters parameters_;
  Log log_;
  std::optional<OutputClaim> claim_;
  Checkpoints checkpoints_;
  bool is_resumed_ = false;
  /// The file's name when it was stored. It differs if the file has been renamed or copied.
  std::string stored_name_;
  /// Whether the set began with --overwrite, which holds for replicas that begin later too.
  bool may_overwrite_;
  std::map<std::string, std::string> paths_;
  std::map<std::string, std::uint64_t> stored_steps_;
  std::vector<std::string> names_;
  std::vector<std::uint64_t> steps_done_;
  std::vector<bool> has_run_file_;
};

}  // namespace lockstep::io
