/// An array of one shape for each of some configurations. Every rank holds them all.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "lockstep/gauge/loops.hpp"
#include "lockstep/io/run_file.hpp"

namespace lockstep::gauge {

/// In a run file they are dataset NAME, and the configurations' numbers are NAME_number.
class Records {
 public:
  Records(std::string name, std::vector<std::uint64_t> shape);

  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] std::size_t count() const { return numbers_.size(); }

  /// Throws an `InputError` if so many more would pass the limit.
  void require_room(std::uint64_t more) const;
  /// The numbers must ascend.
  void add(std::uint64_t number, std::span<const double> record);
  /// Those whose number is above this one, end to end.
  [[nodiscard]] std::span<const double> after(std::uint64_t number) const;

  /// Every rank makes these two calls.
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
