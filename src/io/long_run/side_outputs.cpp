/// Decides whether an existing side output belongs to a run, and replaces side outputs in step with
/// the checkpoints.

#include "io/long_run/side_outputs.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <filesystem>
#include <utility>

#include "io/files/input_file.hpp"
#include "io/files/pending_file.hpp"
#include "io/long_run/relative_paths.hpp"
#include "io/text/strings.hpp"
#include "lockstep/error.hpp"

namespace lockstep::io {

SideOutputs::SideOutputs(const comm::Context& context, CheckpointSettings settings, RunKind kind,
                         Log log)
    : context_(&context),
      settings_(std::move(settings)),
      kind_(std::move(kind)),
      log_(std::move(log)) {}

SideOutputs::~SideOutputs() {
  for (const auto& [name, entry] : entries_) {
    if (std::error_code gone; ranks().is_root() && !entry.staged.empty()) {
      std::filesystem::remove(entry.staged, gone);
    }
  }
}

void SideOutputs::read(const RunFileReader& file) {
  entries_.clear();
  const std::string list = file.has("outputs") ? to_text(file.get("outputs")) : "";
  std::string_view rest = list;
  for (std::string name(next_word(rest)); !name.empty(); name = next_word(rest)) {
    entries_[name] = {to_text(file.get("outputs/" + name)),
                      to_text(file.get(fmt::format("outputs/{}.fingerprints", name))),
                      to_text(file.get(fmt::format("outputs/{}.run_file", name)))};
  }
}

ClaimedOutput SideOutputs::claim(const SideOutput& output) {
  if (output.path.empty() && !entries_.contains(output.name)) {
    return {};
  }
  Entry& entry = entries_[output.name];
  entry.claim.reset();
  entry.path.clear();
  const std::string path = output.path.empty()
                               ? resolve_relative(ranks(), entry.relative_path, settings_.output)
                               : output.path;
  check_distinct(path);
  // The lock comes first, so that no other job can change the file after the checks below.
  entry.claim.emplace(ranks(), path, true, log_);
  const bool is_there = exists(ranks(), path);
  const auto may_replace = [&] {
    return is_there && output.may_replace && output.may_replace(path);
  };
  const std::string relative_path = make_relative(ranks(), path, settings_.output);
  const std::string relative_run_file = make_relative(ranks(), settings_.output, path);
  // A run and its copy have written the same log or trajectory so far, so `may_replace` can't tell
  // which of the two owns the file.
  if (const std::string owner =
          relative_run_file == entry.relative_run_file ? "" : recorded_owner(output.name, path);
      !owner.empty() && (output.grows || !may_replace())) {
    throw InputError(
        fmt::format("{}: belongs to {}, from which {} was copied; name another file "
                    "for the copy's {}",
                    path, owner, settings_.output, output.name));
  }
  bool is_own = is_there && relative_path == entry.relative_path;
  std::string found;
  if (is_own && !output.grows) {
    found = fingerprint_of(path);
    is_own = entry.fingerprints.find(found) != std::string::npos;
  }
  if (is_there && !is_own && !settings_.overwrite && !may_replace()) {
    throw InputError(path + (settings_.resumes()
                                 ? ": already exists, and is not this run's; move it away, or name "
                                   "another file"
                                 : ": already exists; give --overwrite to replace it"));
  }
  // Recording the old file's fingerprint keeps the permission to replace it, in case the run is
  // stopped before doing so.
  if (is_there && !is_own && !output.grows) {
    found = fingerprint_of(path);
    has_unsaved_records_ = true;
  }
  has_unsaved_records_ = has_unsaved_records_ || relative_path != entry.relative_path ||
                         relative_run_file != entry.relative_run_file;
  entry.relative_path = relative_path;
  entry.relative_run_file = relative_run_file;
  entry.fingerprints = found;
  entry.path = path;
  return {path, is_own};
}

void SideOutputs::stage(const std::string& name,
                        const std::function<void(const std::string&)>& write) {
  const auto found = entries_.find(name);
  if (found == entries_.end() || found->second.path.empty()) {
    return;
  }
  Entry& entry = found->second;
  if (settings_.output.empty()) {
    write(entry.path);
    return;
  }
  // The temporary name keeps the file's extension, from which a writer may take the format.
  std::filesystem::path staged = link_target(ranks(), entry.path);
  staged.replace_filename(".partial." + std::filesystem::path(entry.path).filename().string());
  entry.staged = staged.string();
  write(entry.staged);
  if (const std::string fingerprint = fingerprint_of(entry.staged);
      entry.fingerprints.find(fingerprint) == std::string::npos) {
    entry.fingerprints += fingerprint;
    has_unsaved_records_ = true;
  }
}

void SideOutputs::write(RunFileWriter& file) {
  std::string list;
  for (const auto& [name, entry] : entries_) {
    list += (list.empty() ? "" : " ") + name;
    file.set("outputs/" + name, entry.relative_path);
    file.set(fmt::format("outputs/{}.fingerprints", name), entry.fingerprints);
    file.set(fmt::format("outputs/{}.run_file", name), entry.relative_run_file);
  }
  if (!list.empty()) {
    file.set("outputs", list);
  }
  has_unsaved_records_ = false;
}

void SideOutputs::commit() {
  for (auto& named : entries_) {
    Entry& entry = named.second;
    if (!entry.staged.empty()) {
      PendingFile pending(ranks(), entry.path);
      ranks().on_root([&] { std::filesystem::rename(entry.staged, pending.temporary_path()); });
      entry.staged.clear();
      pending.commit();
    }
  }
}

std::string SideOutputs::recorded_owner(const std::string& name, const std::string& path) const {
  const std::string& recorded = entries_.at(name).relative_run_file;
  if (recorded.empty()) {
    return {};
  }
  const std::string original = resolve_relative(ranks(), recorded, path);
  try {
    const RunFileReader file(*context_, original, kind_.application);
    return to_text(file.get("outputs/" + name)) == make_relative(ranks(), path, original) ? original
                                                                                          : "";
  } catch (const InputError&) {
    return {};  // The run file was renamed, or is a backup of one that is lost or damaged.
  }
}

std::string SideOutputs::fingerprint_of(const std::string& path) const {
  constexpr std::size_t kHashedBytes = std::size_t{16} << 20;
  return ranks().ask_root([&] {
    const std::string head = InputFile(path).head(kHashedBytes);
    return fmt::format("({} bytes, CRC {:08x})", std::filesystem::file_size(path),
                       crc32_z(0, reinterpret_cast<const Bytef*>(head.data()), head.size()));
  });
}

void SideOutputs::check_distinct(const std::string& path) const {
  std::vector<std::string> outputs{path, settings_.output};
  for (const auto& [name, entry] : entries_) {
    outputs.push_back(entry.path);
  }
  check_apart(ranks(), kind_.inputs, outputs);
  // The previous checkpoint is checked separately, since a kill during rotation leaves it and the
  // run file as hard links to one file.
  if (!settings_.output.empty()) {
    check_apart(ranks(), {}, {path, previous_path(settings_.output)});
  }
}

}  // namespace lockstep::io
