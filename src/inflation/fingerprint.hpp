/// Numbers that tell one model from another, although only its formulas' values can be seen.
#pragma once

#include <vector>

#include "lockstep/inflation/kernels/process.hpp"
#include "lockstep/io/run_file.hpp"
#include "lockstep/reduce/digest.hpp"

namespace lockstep::inflation {

struct Fingerprint {
  /// The start, the barriers, a table's digest, and the coefficients at and near the start.
  std::vector<double> near_start;
  /// Hashes of the coefficients at thousands of points between the barriers, which vary
  /// continuously with those. Empty if a run file has none.
  std::vector<double> profile;

  static Fingerprint of(const detail::Process& process);
  static Fingerprint stored(const io::RunFileReader& file);
  void write(io::RunFileWriter& file) const;

  /// To rounding, which another maths library may change.
  [[nodiscard]] bool matches(const Fingerprint& found) const;
  /// It leaves out the last bits, for the same reason.
  [[nodiscard]] reduce::Digest digest() const;
};

}  // namespace lockstep::inflation
