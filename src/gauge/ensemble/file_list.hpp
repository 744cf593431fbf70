/// The files of an ensemble. It checks that they belong together, and tracks which are measured.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "gauge/ensemble/file_order.hpp"
#include "gauge/ensemble/records.hpp"
#include "lockstep/comm/groups.hpp"
#include "lockstep/gauge/ensemble.hpp"

namespace lockstep::gauge {

/// Every rank makes every call.
class FileList {
 public:
  /// Checks all headers, so that a bad one ends the job before any work.
  FileList(const comm::Context& context, const EnsembleSettings& settings, io::Log log);

  [[nodiscard]] const FileSummary& first() const { return summaries_.front(); }
  [[nodiscard]] const std::string& path(std::uint64_t index) const { return paths_.at(index); }
  /// Reads the first file, on the first group, since only its links show the boundary.
  void read_theory(const comm::Groups& groups);
  [[nodiscard]] const Theory& theory() const { return theory_; }
  [[nodiscard]] std::uint64_t size() const { return summaries_.size(); }
  [[nodiscard]] std::uint64_t done() const { return records_.count(); }

  /// Reads a file on the ranks of one group, which alone make the call. Throws an `InputError`
  /// unless the file holds group elements on the lattice of the list's first file.
  const LoadedFile& load(const comm::Context& group, std::uint64_t index);
  /// Counts the next file as done, given its plaquette, link trace and Polyakov loop's modulus.
  void mark_done(const std::array<double, 3>& observables);

  /// The files that are done and belong in the averages. `discard` is the number of leading files
  /// of each stream to leave out.
  [[nodiscard]] Selection selection(std::optional<std::uint64_t> discard) const;
  /// Tells the user which files a selection leaves out, and returns how many of them are
  /// thermalisation.
  [[nodiscard]] std::uint64_t report_exclusions(const Selection& selection) const;
  [[nodiscard]] PolyakovResult polyakov(const Selection& selection) const;

  void write(io::RunFileWriter& file) const { records_.write(file, context_->ranks()); }
  /// Moves the files that were done to the list's front. Throws an `InputError` unless the list has
  /// them all, in their order.
  void read(const io::RunFileReader& file);

 private:
  /// The entries of each file's record.
  enum Entry : std::uint8_t { kSequence, kPlaquette, kLinkTrace, kModulus, kFingerprint, kEntries };

  [[nodiscard]] double entry(std::uint64_t file, Entry which) const;
  /// Reorders the list, so that its file i is the present file `places[i]`.
  void reorder(const std::vector<std::size_t>& places);
  void warn_of_equal_links(const Selection& selection) const;

  const comm::Context* context_;
  const EnsembleSettings* settings_;
  io::Log log_;
  std::vector<std::string> paths_;
  std::vector<FileSummary> summaries_;
  FileOrder order_;
  std::optional<LoadedFile> loaded_;
  bool holds_first_ = false;  ///< Whether `loaded_` is the first file.
  Theory theory_;
  Records records_{"files", {kEntries}};
};

}  // namespace lockstep::gauge
