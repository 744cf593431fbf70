/// Prepares the transforms of lines of one length.
#pragma once

#include "fft/lines.hpp"
#include "lockstep/exec/buffer.hpp"

namespace lockstep::fft {

/// Returns the first length from `length` on that has no prime factor above 7.
int fast_length(int length);

/// Owns the roots of unity that its `Factors` point to.
template <class Real>
class Plan {
 public:
  /// The length may be anything from 1 to `kMaxLength`.
  Plan(exec::Device& device, int length);

  [[nodiscard]] const Factors<Real>& factors() const { return factors_; }

 private:
  exec::Buffer<Point<Real>> roots_;
  Factors<Real> factors_;
};

}  // namespace lockstep::fft
