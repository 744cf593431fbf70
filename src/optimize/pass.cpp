#include "optimize/pass.hpp"

#include <cmath>
#include "lockstep/exec/launch.hpp"

namespace lockstep::optimize {
namespace {

using ChunkValues = std::array<double, kChunk>;

template <class T>
double chunk_dot(const ChunkValues& values, const T* partner, int size) {
  std::array<double, kLanes> lanes{};
  int k = 0;
  for (; k + kLanes <= size; k += kLanes) {
    for (int lane = 0; lane < kLanes; ++lane) {
      lanes[lane] = std::fma(values[k + lane], double{partner[k + lane]}, lanes[lane]);
    }
  }
  for (; k < size; ++k) {
    lanes[k % kLanes] = std::fma(values[k], double{partner[k]}, lanes[k % kLanes]);
  }
  for (int half = kLanes / 2; half > 0; half /= 2) {
    for (int lane = 0; lane < half; ++lane) {
      lanes[lane] += lanes[lane + half];
    }
  }
  return lanes[0];
}

template <class Real>
void run_chunk(const Pass<Real>& pass, Chunks::Extent chunk, std::span<reduce::ExactSum> dots) {
  const auto [begin, size] = chunk;
  ChunkValues values{};
  for (const auto& [factor, vector] : std::span(pass.terms).first(pass.term_count)) {
    for (int k = 0; k < size; ++k) {
      values[k] = std::fma(factor, double{vector[begin + k]}, values[k]);
    }
  }
  std::array<Real, kChunk> rounded{};
  for (int k = 0; k < size; ++k) {
    values[k] = rounded[k] = static_cast<Real>(values[k]);
  }
  for (Real* output : pass.outputs) {
    if (output != nullptr) {
      std::copy_n(rounded.begin(), size, output + begin);
    }
  }
  for (int i = 0; i < pass.partner_count; ++i) {
    const Real* partner = pass.partners[i];
    dots[i].add(chunk_dot(values, partner != nullptr ? partner + begin : rounded.data(), size));
  }
}

}  // namespace

template <class Real>
void run_pass(exec::OpenMp launcher, const Chunks& chunks, const Pass<Real>& pass,
              const reduce::Sums& sums) {
  const auto run_chunks = [&](std::int64_t begin, std::int64_t end) {
    std::array<reduce::ExactSum, kMaxOperands> dots;
    exec::run_native([&] {
      for (std::int64_t chunk = begin; chunk < end; ++chunk) {
        run_chunk(pass, chunks[chunk], dots);
      }
    });
    sums.merge(0, std::span(dots).first(pass.partner_count));
  };
  exec::parallel_for(*launcher.device, chunks.count(), std::cref(run_chunks));
}

template <class Real>
Dots Passes<Real>::operator()(const Pass<Real>& pass) {
  exec::with_launcher(*device_, [&](auto launcher) { run_pass(launcher, chunks_, pass, sums_); });
  Dots dots{};
  if (pass.partner_count > 0) {
    sums_.take(std::span(dots).first(pass.partner_count));
  }
  return dots;
}

template class Passes<float>;
template class Passes<double>;

}  // namespace lockstep::optimize
