/// The files that a run writes beside its run file, and how it knows them as its own.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lockstep/io/long_run.hpp"

namespace lockstep::io {

/// The records of a run's side outputs. The run file's attribute "outputs" lists their names.
/// "outputs/NAME" is an output's path relative to the run file. "outputs/NAME.fingerprints" holds
/// the size and CRC of what the run wrote there. "outputs/NAME.run_file" is the run file's path
/// relative to the output, by which a copied run file finds its original. Every rank makes every
/// call.
class SideOutputs {
 public:
  SideOutputs(const comm::Context& context, CheckpointSettings settings, RunKind kind, Log log);
  SideOutputs(const SideOutputs&) = delete;
  SideOutputs& operator=(const SideOutputs&) = delete;
  ~SideOutputs();

  /// Forgets all claims, and takes the records of a run file.
  void read(const RunFileReader& file);
  ClaimedOutput claim(const SideOutput& output);
  /// Writes an output under a temporary name.
  void stage(const std::string& name, const std::function<void(const std::string&)>& write);
  /// Whether the run file lacks a record that `write` would give it.
  [[nodiscard]] bool has_unsaved_records() const { return has_unsaved_records_; }
  [[nodiscard]] bool empty() const { return entries_.empty(); }
  void write(RunFileWriter& file);
  /// Renames the staged files atomically to their final names.
  void commit();

 private:
  struct Entry {
    std::string relative_path;  ///< The output's path from the run file's folder.
    /// The fingerprints of the existing file, and of the staged file that is to replace it. Both
    /// are needed, since a kill may come between the checkpoint and the rename.
    std::string fingerprints;
    std::string relative_run_file;  ///< The run file's path from the output's folder.
    std::string path;               ///< Empty until the output is claimed.
    std::string staged;
    std::optional<OutputClaim> claim;
  };

  [[nodiscard]] const comm::Communicator& ranks() const { return context_->ranks(); }
  /// Returns the run file that the record of output `name` points back to, if that file still lists
  /// `path` as its output. Otherwise the result is empty.
  [[nodiscard]] std::string recorded_owner(const std::string& name, const std::string& path) const;
  [[nodiscard]] std::string fingerprint_of(const std::string& path) const;
  void check_distinct(const std::string& path) const;

  const comm::Context* context_;
  CheckpointSettings settings_;
  RunKind kind_;
  Log log_;
  std::map<std::string, Entry> entries_;
  bool has_unsaved_records_ = false;
};

}  // namespace lockstep::io
