/// Tells one model from another by the values of its coefficients, since its formulas can't be
/// seen.
#pragma once

#include <vector>

#include "lockstep/inflation/kernels/process.hpp"
#include "lockstep/io/run_file.hpp"
#include "lockstep/reduce/digest.hpp"

namespace lockstep::inflation {

/// Rounds each number to 32 significant bits.
std::vector<double> leading_bits(std::vector<double> numbers);
/// A digest as two whole numbers, for a process's `table_digest`.
std::vector<double> halves_of(reduce::Digest digest);

/// The numbers by which a run file knows its model. They also enter the random key.
struct ModelFingerprint {
  /// The barriers, the digest of any table, and the coefficients at and near the start.
  std::vector<double> near_start;
  /// Sums over the coefficients at thousands of points, which vary continuously with the
  /// coefficients. The profile is empty if the run file has none.
  std::vector<double> profile;

  static ModelFingerprint of(const detail::Process& process);
  static ModelFingerprint stored(const io::RunFileReader& file);
  void write(io::RunFileWriter& file) const;

  /// Compares within rounding errors, which depend on the mathematics library.
  [[nodiscard]] bool matches(const ModelFingerprint& found) const;
  /// The digest ignores the numbers' last bits, for the same reason.
  [[nodiscard]] reduce::Digest digest() const;
};

}  // namespace lockstep::inflation
