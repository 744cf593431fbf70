/// The files that a run writes beside its run file, and how it knows them as its own.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lockstep/io/long_run.hpp"

namespace lockstep::io {

/// Attribute "outputs" of a run file lists their names. "outputs/NAME" is a path relative to the
/// run file, "outputs/NAME.fingerprints" recognises what the run wrote there, and
/// "outputs/NAME.run_file" is the path back, by which a copy finds its original. Every rank makes
/// every call.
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
  [[nodiscard]] bool has_news() const { return has_news_; }
  [[nodiscard]] bool empty() const { return entries_.empty(); }
  void write(RunFileWriter& file);
  /// Gives the staged files their own names.
  void commit();

 private:
  struct Entry {
    std::string place;  ///< Relative to the run file's folder.
    /// Of the file that is there, and then of the one that is to replace it: a kill may come
    /// between the save and the renaming.
    std::string fingerprints;
    std::string run_file_place;  ///< The way back to the run file, from the output's folder.
    std::string path;            ///< Empty until it is claimed.
    std::string staged;
    std::optional<OutputClaim> claim;
  };

  [[nodiscard]] const comm::Communicator& ranks() const { return context_->ranks(); }
  /// The way to `path` from the folder of the file `from`.
  [[nodiscard]] std::string place_of(const std::string& path, const std::string& from) const;
  /// Where that way leads, as seen from the working folder.
  [[nodiscard]] std::string path_of(const std::string& place, const std::string& from) const;
  /// The run file to which the recorded way back leads, if its output `name` is still `path`.
  /// Otherwise the result is empty.
  [[nodiscard]] std::string recorded_owner(const std::string& name, const std::string& path) const;
  [[nodiscard]] std::string fingerprint_of(const std::string& path) const;
  void keep_apart(const std::string& path) const;

  const comm::Context* context_;
  CheckpointSettings settings_;
  RunKind kind_;
  Log log_;
  std::map<std::string, Entry> entries_;
  bool has_news_ = false;
};

}  // namespace lockstep::io
