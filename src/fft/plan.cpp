/// Factorises a length, tabulates its roots of unity, and fits a bundle into shared memory.
#include "fft/plan.hpp"

#include <cmath>
#include <numbers>
#include <vector>

namespace lockstep::fft {
namespace {

template <class Real>
std::vector<Point<Real>> roots_of_unity(int length) {
  std::vector<Point<Real>> roots(length);
  for (int k = 0; k < length; ++k) {
    const long double angle = -2 * std::numbers::pi_v<long double> * k / length;
    roots[k] =
        math::Complex{static_cast<Real>(std::cos(angle)), static_cast<Real>(std::sin(angle))};
  }
  return roots;
}

}  // namespace

int fast_length(int length) {
  for (;; ++length) {
    int rest = length;
    for (const int prime : {2, 3, 5, 7}) {
      while (rest % prime == 0) {
        rest /= prime;
      }
    }
    if (rest == 1) {
      return length;
    }
  }
}

template <class Real>
Plan<Real>::Plan(exec::Device& device, int length)
    : roots_(device, roots_of_unity<Real>(length)),
      factors_{.length = length, .lane_bits = 3, .pitch = 9, .roots = roots_.data()} {
  int rest = length;
  while (rest > 1) {
    int radix = rest % 4 == 0 ? 4 : 2;
    while (rest % radix != 0) {
      ++radix;
    }
    factors_.radices.at(factors_.stages++) = static_cast<short>(radix);
    rest /= radix;
  }
  while (factors_.lane_bits > 0 && factors_.shared_bytes() > exec::kMaxTeamBytes) {
    factors_.pitch = 1 << --factors_.lane_bits | 1;
  }
}

template class Plan<float>;
template class Plan<double>;

}  // namespace lockstep::fft
