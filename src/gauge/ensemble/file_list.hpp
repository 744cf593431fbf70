/// The files of an ensemble. It checks that they belong together, and tracks which are measured.
#pragma once

#include <vector>

#include "gauge/ensemble/file_order.hpp"
#include "gauge/ensemble/records.hpp"
#include "lockstep/gauge/ensemble.hpp"

namespace lockstep::gauge {

/// Every rank makes every call.
class FileList {
 public:
  /// Checks all headers, so that a bad one ends the job before any work, and reads the first file.
  FileList(const comm::Context& context, const EnsembleSettings& settings, io::Log log);

  [[nodiscard]] const Theory& theory() const { return theory_; }
  [[nodiscard]] std::uint64_t size() const { return summaries_.size(); }
  [[nodiscard]] std::uint64_t done() const { return records_.count(); }

  /// Reads the first file that isn't done. Throws an `InputError` unless it holds group elements on
  /// the lattice of the list's first file.
  const Configuration& load_next();
  /// Counts the file from `load_next` as done.
  void mark_done();

  /// The files that are done and belong in the averages. `discard` is the number of leading files
  /// to leave out.
  [[nodiscard]] Selection selection(std::optional<std::uint64_t> discard) const;
  /// Tells the user which files a selection leaves out, and returns how many of them are
  /// thermalisation.
  [[nodiscard]] std::uint64_t report_exclusions(const Selection& selection) const;
  [[nodiscard]] PolyakovResult polyakov(const Selection& selection) const;

  void write(io::RunFileWriter& file) const { records_.write(file, context_->ranks()); }
  /// Throws an `InputError` unless the list starts with the files that were done.
  void read(const io::RunFileReader& file);

 private:
  /// The entries of each file's record.
  enum Entry : std::uint8_t { kSequence, kPlaquette, kLinkTrace, kModulus, kFingerprint, kEntries };

  [[nodiscard]] double entry(std::uint64_t file, Entry which) const;
  void warn_of_equal_links(const Selection& selection) const;

  const comm::Context* context_;
  const EnsembleSettings* settings_;
  io::Log log_;
  std::vector<FileSummary> summaries_;
  FileOrder order_;
  LoadedFile loaded_;
  Theory theory_;
  Records records_{"files", {kEntries}};
};

}  // namespace lockstep::gauge
