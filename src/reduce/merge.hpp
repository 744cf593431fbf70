/// The kernel that converts an `Accumulator`'s sums to doubles, and stores or adds them into an
/// array.
#pragma once

#include "lockstep/reduce/accumulator.hpp"

namespace lockstep::reduce {

struct Merge {
  std::int64_t count;
  Partials partials;
  int components;
  double* result;
  double scale;
  bool adds;

  LOCKSTEP_HD void operator()(std::int64_t item) const {
    take<AccumulatorShape::kMaxComponents>(item);
  }

 private:
  template <int N>
  LOCKSTEP_HD void take(std::int64_t item) const {
    if (components == N) {
      double* value = result + item * N;
      for (const double sum : partials.take<N>(item)) {
        *value = adds ? std::fma(scale, sum, *value) : sum;
        ++value;
      }
    } else if constexpr (N > 1) {
      take<N - 1>(item);
    }
  }
};

}  // namespace lockstep::reduce
