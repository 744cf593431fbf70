/// Estimates a product's time from its waves, and chooses its split.
#include "potts/gemm/waves.hpp"

#include <algorithm>

#include "exec/share.hpp"

namespace lockstep::potts::tiles {
namespace {

/// The times, in stages, to begin and end a whole tile or a part, and to finish the split tiles.
constexpr double kTileOverhead = 4;
constexpr double kPartOverhead = 8;
constexpr double kFinishOverhead = 8;
constexpr int kMaxParts = 16;

}  // namespace

double Waves::duration(int multiprocessors) const {
  const double tile = stages + kTileOverhead;
  const double part = exec::ceil_div(stages, parts) + kPartOverhead;
  // Each block goes to the first free multiprocessor. Those that had one more whole tile are late.
  const int waves = whole / multiprocessors;
  const int late_count = whole % multiprocessors;
  double early = waves * tile;
  double late = late_count > 0 ? early + tile : early;
  for (int left = split_tiles() * parts; left > 0;) {
    const bool is_late = late_count > 0 && late < early;
    (is_late ? late : early) += part;
    left -= is_late ? late_count : multiprocessors - late_count;
  }
  return std::max(early, late) + (whole < tiles ? kFinishOverhead : 0);
}

Waves Waves::best(int tiles, int stages, int multiprocessors, const Resources& resources) {
  const int fewer = std::max(1, multiprocessors - resources.reserved);
  const auto cost = [&](const Waves& waves) {
    return waves.duration(multiprocessors) + waves.duration(fewer);
  };
  Waves best{tiles, stages};
  if (stages < kMinSplitStages) {
    return best;
  }
  double least = cost(best);
  for (const int split : {tiles % multiprocessors, tiles % fewer}) {
    for (int parts = 2; parts <= kMaxParts && split <= resources.split_tiles; ++parts) {
      const Waves waves{tiles, stages, tiles - split, parts};
      if (const double time = cost(waves); time < least) {
        least = time;
        best = waves;
      }
    }
  }
  return best;
}

}  // namespace lockstep::potts::tiles
