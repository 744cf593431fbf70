/// The CPU's schedule for ensembles. A thread takes a chunk of histories, stores them as a
/// structure of arrays, and advances them in vector lanes. Arithmetic bounds it, since a chunk
/// stays in the cache.
#pragma once

#include <algorithm>
#include <memory>

#include "lockstep/exec/openmp.hpp"
#include "lockstep/inflation/kernels/history.hpp"
#include "lockstep/inflation/kernels/launch.hpp"

namespace lockstep::inflation::detail {

/// Gives each history of a chunk the model that it evaluates. A compiled model serves all of them.
/// An interpreted one specialises this class, and evaluates the whole chunk at once.
template <class M, class Real, int kSize>
struct ChunkModel {
  M model;

  [[nodiscard]] static constexpr int noises() { return M::kNoises; }
  /// Returns a function from a history's slot to a model that is valid at that history's state.
  template <class Columns>
  [[nodiscard]] auto before_step(const PathStep<Real>& /*step*/, const Columns& /*x*/) const {
    return [copy = model](int /*slot*/) -> const M& { return copy; };
  }
};

/// One thread's working storage, which serves for one chunk after another.
template <class M, class Real, bool kGuided>
class CpuChunk {
 public:
  CpuChunk(const M& model, const EnsembleBatch<Real>& batch) : model_{model}, batch_(batch) {}

  /// Integrates a chunk of the batch, and writes its sums. With two passes, the first one only
  /// finds the final weights.
  void run(std::int64_t chunk) {
    first_quad_ = batch_.range.first / 4 + chunk * kQuads;
    count_ = static_cast<int>(std::min<std::int64_t>(kSize, batch_.range.count - chunk * kSize));
    for (int pass = batch_.needs_two_passes ? 0 : 1; pass < 2; ++pass) {
      for (int i = 0; i < kSize; ++i) {
        store(i, {.log2_ratio = batch_.initial_log2_ratio});
      }
      for (int step = 0; step < batch_.steps; ++step) {
        const PathStep<Real> path_step = batch_.path_steps[step];
        advance(path_step, step);
        if (batch_.needs_two_passes ? pass == 0 && step + 1 == batch_.steps
                                    : path_step.record >= 0) {
          compute_weights();
        }
        if (pass == 1 && path_step.record >= 0) {
          record(batch_.partials + (chunk * batch_.records + path_step.record) * (kSums + 1));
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
  using ModelHistory = History<Real, M::kComponents>;

  /// The history in a slot. The four histories of a quad lie a quarter of the chunk apart, so that
  /// the normal numbers are stored by whole vectors.
  static int history_at(int slot) { return slot % kQuads * 4 + slot / kQuads; }

  [[nodiscard]] ModelHistory load(int i) const {
    ModelHistory history{.log_weight = log_weight_[i], .log2_ratio = log2_ratio_[i]};
    for (int c = 0; c < M::kComponents; ++c) {
      history.x[c] = x_[c][i];
    }
    return history;
  }

  void store(int i, const ModelHistory& history) {
    for (int c = 0; c < M::kComponents; ++c) {
      x_[c][i] = history.x[c];
    }
    log_weight_[i] = history.log_weight;
    log2_ratio_[i] = history.log2_ratio;
  }

  template <class Update>
  void update_all(const Update& update) {
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
#pragma GCC ivdep
#endif
    for (int i = 0; i < kSize; ++i) {
      ModelHistory history = load(i);
      update(history, i);
      store(i, history);
    }
  }

  void advance(const PathStep<Real>& path_step, int step) {
    // Local copies can't alias the columns, so the compiler keeps them in registers.
    const auto model = model_.before_step(path_step, x_);
    const EnsembleBatch<Real> batch = batch_;
    for (int noise = 0; noise < model_.noises(); ++noise) {
      for (int quad = 0; quad < kQuads; ++quad) {
        const std::array<Real, 4> four = normals_of_quad(batch, first_quad_ + quad, step, noise);
        for (int k = 0; k < 4; ++k) {
          normals_[noise][k * kQuads + quad] = four[k];
        }
      }
    }
    if constexpr (kGuided && M::kComponents == 1) {
      const auto at = static_cast<std::uint64_t>(step);
      if (path_step.kind == StepKind::free) {
        update_all([&](ModelHistory& history, int i) {
          guided_step<false>(model(i), batch, path_step, history, normals_[0][i], {.step = at});
        });
      } else {
        update_all([&](ModelHistory& history, int i) {
          guided_step<true>(model(i), batch, path_step, history, normals_[0][i],
                            {4 * first_quad_ + history_at(i), at});
        });
      }
    } else {
      update_all([&](ModelHistory& history, int i) {
        std::array<Real, M::kNoises> normals;
        LOCKSTEP_UNROLL
        for (int noise = 0; noise < M::kNoises; ++noise) {
          normals[noise] = normals_[noise][i];
        }
        if constexpr (kGuided) {
          linear_guided_step(model(i), batch, path_step, history, normals, step);
        } else {
          plain_step(model(i), batch, path_step, history, normals);
        }
      });
      apply_all_barriers(batch, path_step);
    }
  }

  void apply_all_barriers(const EnsembleBatch<Real>& batch, const PathStep<Real>& path_step) {
    if constexpr (BoundedBySurfaces<M>) {
      const auto model = model_.after_step(path_step, x_);
      update_all(
          [&](ModelHistory& history, int i) { absorb_at_surfaces(model(i), path_step, history); });
    } else if (only_absorbs_below(batch.barriers)) {
      update_all([&](ModelHistory& history, int /*i*/) { absorb<false>(path_step, history); });
    } else {
      update_all([&](ModelHistory& history, int /*i*/) {
        apply_barriers(batch.barriers, path_step, history);
      });
    }
  }

  /// Clears the slots past the end of the batch, so that they add nothing to the sums.
  void clear_unused_slots() {
    for (int i = 0; count_ < kSize && i < kSize; ++i) {
      if (history_at(i) >= count_) {
        store(i, {.log2_ratio = kAbsorbed<Real>});
      }
    }
  }

  /// Computes the weights, relative to the power of two at or above the chunk's largest weight.
  void compute_weights() {
    clear_unused_slots();
    std::array<Real, kLanes> maxima;
    maxima.fill(kMinExponent);
    for (int i = 0; i < kSize; i += kLanes) {
      LOCKSTEP_LANES
      for (int lane = 0; lane < kLanes; ++lane) {
        const Real log2_value = log2_weight(batch_, load(i + lane));
        weights_[i + lane] = log2_value;
        maxima[lane] = log2_value > maxima[lane] ? log2_value : maxima[lane];
      }
    }
    const Real exponent = exponent_ = std::ceil(std::ranges::max(maxima));
    for (Real& weight : weights_) {
      weight = exp2_neg_or_zero(exponent - weight);
    }
  }

  /// Sums the histories' terms lane by lane, and then adds the lanes in a fixed order.
  void record(double* partials) {
    clear_unused_slots();
    std::array<std::array<Real, kLanes>, kSums> sums{};
    for (int i = 0; i < kSize; i += kLanes) {
      LOCKSTEP_LANES
      for (int lane = 0; lane < kLanes; ++lane) {
        add_moment_terms(load(i + lane), weights_[i + lane], [&](int sum, Real a, Real b) {
          sums[sum][lane] = std::fma(a, b, sums[sum][lane]);
        });
      }
    }
    for (int sum = 0; sum < kSums; ++sum) {
      double total = 0;
      for (const Real lane_sum : sums[sum]) {
        total += lane_sum;
      }
      partials[sum] = total;
    }
    partials[kSums] = exponent_;
  }

  alignas(64) std::array<Column, M::kComponents> x_{};
  std::array<Column, M::kNoises> normals_{};
  Column log_weight_{};
  Column log2_ratio_{};
  Column weights_{};
  Real exponent_ = 0;
  ChunkModel<M, Real, kSize> model_;
  EnsembleBatch<Real> batch_;
  std::uint64_t first_quad_ = 0;
  int count_ = 0;
};

template <bool kGuided, class M, class Real>
void integrate_chunks(exec::OpenMp launcher, const M& model, const EnsembleBatch<Real>& batch) {
  constexpr int kSize = chunk_size(sizeof(Real), M::kComponents, kGuided);
  const std::int64_t chunks = (batch.range.count + kSize - 1) / kSize;
  exec::parallel_for(*launcher.device, chunks, [&](std::int64_t begin, std::int64_t end) {
    const auto worker = std::make_unique<CpuChunk<M, Real, kGuided>>(model, batch);
    exec::run_native([&] {
      for (std::int64_t chunk = begin; chunk < end; ++chunk) {
        worker->run(chunk);
      }
    });
  });
}

template <class M, class Real>
void integrate_histories(exec::OpenMp launcher, const M& model, const EnsembleBatch<Real>& batch) {
  if (batch.is_guided()) {
    integrate_chunks<true>(launcher, model, batch);
  } else {
    integrate_chunks<false>(launcher, model, batch);
  }
}

}  // namespace lockstep::inflation::detail
