/// Takes an accumulator's items into an array.
#pragma once

#include "exec/dispatch.hpp"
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
    take<AccumulatorShape::kMostComponents>(item);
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

inline void launch_on_cpu(exec::Device& device, const Merge& merge) {
  exec::OpenMp{&device}.for_each(merge.count, merge);
}

void launch_on_gpu(exec::Device& device, const Merge& merge);

}  // namespace lockstep::reduce
