/// The stored measurements of an ensemble, and their statistics. A record is an array of a fixed
/// shape, measured on one configuration. Every rank holds all records.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "lockstep/gauge/loops.hpp"
#include "lockstep/io/observer.hpp"
#include "lockstep/io/run_file.hpp"

namespace lockstep::gauge {

/// The records that an average is to be taken over.
struct Selection {
  std::vector<std::size_t> indices;  ///< The records' indices, in the order of their chains.
  /// Whether to also leave out the leading records over which the measurement itself still drifts.
  bool drops_transient = false;
  /// The number of indices in each independent chain, or stream. It is empty for a single chain.
  std::vector<std::size_t> lengths;

  /// The indices of each chain.
  [[nodiscard]] std::vector<std::span<const std::size_t>> chains() const;
};

/// Records that enter an average, end to end, from one chain after another.
struct Samples {
  std::vector<double> values;
  std::vector<std::size_t> lengths;  ///< The number of records from each chain.
  /// The chains that give no record only because the measurement still drifts in them.
  std::uint64_t drifting_chains = 0;
  reduce::Digest digest;  ///< The digest of every record, including those that are left out.

  [[nodiscard]] std::uint64_t chains() const;
};

/// A series of records. In a run file they are the dataset NAME. The configurations' numbers are
/// NAME_number, and the numbers of those in the averages are NAME_averaged.
class Records {
 public:
  Records(std::string name, std::vector<std::uint64_t> shape);

  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] std::size_t count() const { return numbers_.size(); }

  /// Throws an `InputError` if `more` further records would exceed the limit on the series' size.
  void require_room(std::uint64_t more) const;
  /// Appends the record of configuration `number`. The numbers must ascend.
  void add(std::uint64_t number, std::span<const double> record);
  /// Gives each record this length along its first axis, by appending NaN.
  void lengthen(std::uint64_t length);
  [[nodiscard]] std::span<const double> at(std::size_t index) const {
    return std::span(values_).subspan(index * width_, width_);
  }
  /// The indices of the records whose configuration's number is above `number`.
  [[nodiscard]] std::vector<std::size_t> after(std::uint64_t number) const;
  /// Concatenates the first `width` values of each of the given records.
  [[nodiscard]] std::vector<double> gather(const std::vector<std::size_t>& indices,
                                           std::size_t width) const;

  /// These write and read the datasets. Every rank makes each call.
  void write_averaged(io::RunFileWriter& file, const std::vector<std::size_t>& indices) const;
  void write(io::RunFileWriter& file, const comm::Communicator& ranks) const;
  void read(const io::RunFileReader& file, const comm::Communicator& ranks);

  [[nodiscard]] reduce::Digest digest() const;

 private:
  /// The root's block is the whole dataset, and the other ranks' blocks are empty.
  [[nodiscard]] reduce::Block block(const comm::Communicator& ranks) const;

  std::string name_;
  std::vector<std::uint64_t> shape_;
  std::size_t width_;
  std::vector<double> numbers_;
  std::vector<double> values_;
};

/// If the selection `drops_transient`, leaves out each chain's leading records over which `value`
/// drifts. The result states its `lengths`.
Selection without_transient(const Selection& selection,
                            const std::function<double(std::size_t index)>& value);

/// The number of chains that have records in `before`, and none in `after`.
std::uint64_t emptied_chains(const Selection& before, const Selection& after);

/// Warns of the chains that are left out because `subject` still drifts in them.
void warn_of_drift(const Samples& samples, std::string_view subject, std::string_view consequence,
                   const io::Log& log);

/// Concatenates the given entries of each record.
std::vector<double> entries_of(std::span<const double> records, std::size_t width,
                               const std::vector<std::size_t>& entries);

/// The mean of one entry over the records, with an error that allows for autocorrelation.
stats::Estimate entry_mean(std::span<const double> records, std::size_t width, std::size_t entry,
                           stats::Lengths chains);

/// Whether an estimate has an error that comes from too short a series to be trusted.
inline bool has_rough_error(const stats::Estimate& estimate) {
  return estimate.error > 0 && !estimate.reliable;
}

/// Warns if the chains that an estimate combines disagree about `subject`.
void warn_of_disagreement(const stats::Estimate& estimate, std::string_view subject,
                          const io::Log& log);

/// The Polyakov loop's moments, from each configuration's |P|. They are NaN if the boundary allows
/// no such loop.
PolyakovResult summarise_polyakov(const Theory& theory, std::span<const double> moduli,
                                  stats::Lengths chains);

}  // namespace lockstep::gauge
