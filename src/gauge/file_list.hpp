/// The files of an ensemble: that they belong together, and which of them are measured.
#pragma once

#include <vector>

#include "gauge/records.hpp"
#include "lockstep/gauge/ensemble.hpp"

namespace lockstep::gauge {

/// Every rank makes every call.
class FileList {
 public:
  /// Checks all headers, so that a bad one ends the job before any work, and reads the first file.
  FileList(const comm::Context& context, const EnsembleSettings& settings, io::Notify notify);

  [[nodiscard]] const Theory& theory() const { return theory_; }
  [[nodiscard]] std::uint64_t size() const { return fingerprints_.size(); }
  [[nodiscard]] std::uint64_t done() const { return records_.count(); }

  /// The first file that isn't done. Throws an `InputError` unless it holds group elements on the
  /// first's lattice, and warns if it would make the errors mislead.
  const Configuration& load_next();
  /// Counts that file as done.
  void finish();

  [[nodiscard]] PolyakovResult polyakov() const;

  void write(io::RunFileWriter& file) const { records_.write(file, context_->ranks()); }
  /// Throws an `InputError` unless the list starts with the files that were done.
  void read(const io::RunFileReader& file);

 private:
  /// What is recorded of each file.
  enum Entry : std::uint8_t { kSequence, kPlaquette, kLinkTrace, kModulus, kFingerprint, kEntries };

  [[nodiscard]] double entry(std::uint64_t file, Entry which) const;
  void warn_of_loaded() const;

  const comm::Context* context_;
  const EnsembleSettings* settings_;
  io::Notify notify_;
  std::vector<std::uint32_t> fingerprints_;
  LoadedFile loaded_;
  Theory theory_;
  std::string first_beta_;
  Records records_{"files", {kEntries}};
};

}  // namespace lockstep::gauge
