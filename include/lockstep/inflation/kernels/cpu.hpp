/// The CPU's schedule: a thread takes a chunk, and steps its histories side by side in vectors.
#pragma once

#include <algorithm>
#include <memory>

#include "lockstep/exec/openmp.hpp"
#include "lockstep/inflation/kernels/history.hpp"

namespace lockstep::inflation::detail {

template <class M, class Real, bool kGuided>
class CpuChunk {
 public:
  CpuChunk(const M& model, const Walk<Real>& walk) : model_(model), walk_(walk) {}

  void run(std::int64_t chunk) {
    first_quad_ = walk_.batch.first / 4 + chunk * kQuads;
    count_ = static_cast<int>(std::min<std::int64_t>(kSize, walk_.batch.count - chunk * kSize));
    for (int pass = walk_.replays ? 0 : 1; pass < 2; ++pass) {
      for (int i = 0; i < kSize; ++i) {
        store(i, {.ratio_bits = walk_.first_bits});
      }
      for (int step = 0; step < walk_.steps; ++step) {
        const Stage<Real> stage = walk_.stages[step];
        advance(stage, step);
        if (walk_.replays ? pass == 0 && step + 1 == walk_.steps : stage.record >= 0) {
          weigh();
        }
        if (pass == 1 && stage.record >= 0) {
          record(walk_.partials + (chunk * walk_.records + stage.record) * (kSums + 1));
        }
      }
    }
  }

 private:
  static constexpr int kSize = chunk_size(sizeof(Real), M::kComponents, kGuided);
  static constexpr int kQuads = kSize / 4;
  static constexpr int kSums = sum_count(M::kComponents);
  static constexpr int kLanes = 32;
  using Column = std::array<Real, kSize>;
  using One = History<Real, M::kComponents>;

  /// The history at a place. A quad's four lie a quarter of the chunk apart.
  static int history_at(int place) { return place % kQuads * 4 + place / kQuads; }

  [[nodiscard]] One load(int i) const {
    One history{.log_weight = log_weight_[i], .ratio_bits = ratio_bits_[i]};
    for (int c = 0; c < M::kComponents; ++c) {
      history.x[c] = x_[c][i];
    }
    return history;
  }

  void store(int i, const One& history) {
    for (int c = 0; c < M::kComponents; ++c) {
      x_[c][i] = history.x[c];
    }
    log_weight_[i] = history.log_weight;
    ratio_bits_[i] = history.ratio_bits;
  }

  template <class Change>
  void for_all(const Change& change) {
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
#pragma GCC ivdep
#endif
    for (int i = 0; i < kSize; ++i) {
      One history = load(i);
      change(history, i);
      store(i, history);
    }
  }

  void advance(const Stage<Real>& stage, int step) {
    // Local copies can't alias the columns.
    const M model = model_;
    const Walk<Real> walk = walk_;
    for (int noise = 0; noise < M::kNoises; ++noise) {
      for (int quad = 0; quad < kQuads; ++quad) {
        const std::array<Real, 4> four = noise_of(walk, first_quad_ + quad, step, noise);
        for (int k = 0; k < 4; ++k) {
          normals_[noise][k * kQuads + quad] = four[k];
        }
      }
    }
    if constexpr (kGuided) {
      const auto at = static_cast<std::uint64_t>(step);
      if (stage.stride == Stride::free) {
        for_all([&](One& history, int i) {
          guided_step<false>(model, walk, stage, history, normals_[0][i], {.step = at});
        });
      } else {
        for_all([&](One& history, int i) {
          guided_step<true>(model, walk, stage, history, normals_[0][i],
                            {4 * first_quad_ + history_at(i), at});
        });
      }
    } else {
      advance_plainly(model, walk, stage);
    }
  }

  void advance_plainly(const M& model, const Walk<Real>& walk, const Stage<Real>& stage) {
    for_all([&](One& history, int i) {
      std::array<Real, M::kNoises> normals;
      for (int noise = 0; noise < M::kNoises; ++noise) {
        normals[noise] = normals_[noise][i];
      }
      plain_step(model, walk, stage, history, normals);
    });
    if (only_absorbs_below(walk.barriers)) {
      for_all([&](One& history, int /*i*/) { absorb<false>(stage, history); });
    } else {
      for_all([&](One& history, int /*i*/) { meet_barriers(walk.barriers, stage, history); });
    }
  }

  /// Makes the places past the batch's end add nothing.
  void clear_spare_places() {
    for (int i = 0; count_ < kSize && i < kSize; ++i) {
      if (history_at(i) >= count_) {
        store(i, {.ratio_bits = kAbsorbed<Real>});
      }
    }
  }

  void weigh() {
    clear_spare_places();
    std::array<Real, kLanes> tops;
    tops.fill(kMinExponent);
    for (int i = 0; i < kSize; i += kLanes) {
      LOCKSTEP_LANES
      for (int lane = 0; lane < kLanes; ++lane) {
        const Real bits = weight_bits(walk_, load(i + lane));
        weights_[i + lane] = bits;
        tops[lane] = bits > tops[lane] ? bits : tops[lane];
      }
    }
    const Real exponent = exponent_ = std::ceil(std::ranges::max(tops));
    for (Real& weight : weights_) {
      weight = share_of(exponent - weight);
    }
  }

  void record(double* partials) {
    clear_spare_places();
    std::array<std::array<Real, kLanes>, kSums> sums{};
    for (int i = 0; i < kSize; i += kLanes) {
      LOCKSTEP_LANES
      for (int lane = 0; lane < kLanes; ++lane) {
        add_terms(load(i + lane), weights_[i + lane], [&](int sum, Real a, Real b) {
          sums[sum][lane] = std::fma(a, b, sums[sum][lane]);
        });
      }
    }
    for (int sum = 0; sum < kSums; ++sum) {
      double total = 0;
      for (const Real part : sums[sum]) {
        total += part;
      }
      partials[sum] = total;
    }
    partials[kSums] = exponent_;
  }

  alignas(64) std::array<Column, M::kComponents> x_{};
  std::array<Column, M::kNoises> normals_{};
  Column log_weight_{};
  Column ratio_bits_{};
  Column weights_{};
  Real exponent_ = 0;
  M model_;
  Walk<Real> walk_;
  std::uint64_t first_quad_ = 0;
  int count_ = 0;
};

template <bool kGuided, class M, class Real>
void walk_chunks_on_cpu(exec::Device& device, const M& model, const Walk<Real>& walk) {
  const std::int64_t chunks =
      (walk.batch.count - 1) / chunk_size(sizeof(Real), M::kComponents, kGuided) + 1;
  exec::parallel_for(device, chunks, [&](std::int64_t begin, std::int64_t end) {
    const auto work = std::make_unique<CpuChunk<M, Real, kGuided>>(model, walk);
    exec::run_native([&] {
      for (std::int64_t chunk = begin; chunk < end; ++chunk) {
        work->run(chunk);
      }
    });
  });
}

template <class M, class Real>
void walk_on_cpu(exec::Device& device, const M& model, const Walk<Real>& walk) {
  if constexpr (M::kComponents == 1) {
    if (walk.table != nullptr) {
      walk_chunks_on_cpu<true>(device, model, walk);
      return;
    }
  }
  walk_chunks_on_cpu<false>(device, model, walk);
}

}  // namespace lockstep::inflation::detail
