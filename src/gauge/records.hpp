/// An array of one shape for each of some configurations. Every rank holds them all.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "lockstep/gauge/loops.hpp"
#include "lockstep/io/run_file.hpp"

namespace lockstep::gauge {

/// The records that averages are to be over.
struct Selection {
  std::vector<std::size_t> places;  ///< From 0, in their chains' order.
  /// Whether to leave out further leading ones, over which the measurement itself still drifts.
  bool drops_drift = false;
};

/// In a run file they are dataset NAME, and the configurations' numbers are NAME_number. Those
/// that the averages are over are NAME_averaged.
class Records {
 public:
  Records(std::string name, std::vector<std::uint64_t> shape);

  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] std::size_t count() const { return numbers_.size(); }

  /// Throws an `InputError` if so many more would pass the limit.
  void require_room(std::uint64_t more) const;
  /// The numbers must ascend.
  void add(std::uint64_t number, std::span<const double> record);
  /// Gives each record this length along its first axis, by appending NaN.
  void lengthen(std::uint64_t length);
  [[nodiscard]] std::span<const double> at(std::size_t place) const {
    return std::span(values_).subspan(place * width_, width_);
  }
  /// The places of those whose number is above this one.
  [[nodiscard]] std::vector<std::size_t> after(std::uint64_t number) const;
  /// The first `width` numbers of each of these, end to end.
  [[nodiscard]] std::vector<double> gather(const std::vector<std::size_t>& places,
                                           std::size_t width) const;

  /// Every rank makes these three calls.
  void write_averaged(io::RunFileWriter& file, const std::vector<std::size_t>& places) const;
  void write(io::RunFileWriter& file, const comm::Communicator& ranks) const;
  void read(const io::RunFileReader& file, const comm::Communicator& ranks);

  [[nodiscard]] reduce::Digest digest() const;

 private:
  /// The root has all.
  [[nodiscard]] reduce::Block block(const comm::Communicator& ranks) const;

  std::string name_;
  std::vector<std::uint64_t> shape_;
  std::size_t width_;
  std::vector<double> numbers_;
  std::vector<double> values_;
};

/// A selection's places, less any over which `value` drifts, if it asks for that.
std::vector<std::size_t> without_drift(const Selection& selection,
                                       const std::function<double(std::size_t place)>& value);

/// The given entries of each record, end to end.
std::vector<double> entries_of(std::span<const double> records, std::size_t width,
                               const std::vector<std::size_t>& entries);

/// The mean of one entry.
stats::Estimate entry_mean(std::span<const double> records, std::size_t width, std::size_t entry);

/// Whether it has an error, from a series too short to trust that.
inline bool is_rough(const stats::Estimate& estimate) {
  return estimate.error > 0 && !estimate.reliable;
}

/// From each configuration's |P|. An open lattice has no Polyakov loop.
PolyakovResult summarise_polyakov(const Theory& theory, std::span<const double> moduli);

}  // namespace lockstep::gauge
