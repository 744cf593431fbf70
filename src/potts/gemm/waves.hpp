/// How the tiles of a tensor-core product fill the GPU.
///
/// A multiprocessor holds one tile at a time, so the tiles run in waves. Where the last wave would
/// leave many multiprocessors idle, its tiles are split along their depth. The parts' sums are
/// integers, so the split changes no result.
#pragma once

namespace lockstep::potts::tiles {

/// At most this many tiles of a product are split, and only if they have this many stages.
inline constexpr int kMaxSplitTiles = 128;
inline constexpr int kMinSplitStages = 24;

/// Plans are made for an H100. Any other card runs them too, and splits its own waves.
inline constexpr int kPlannedMultiprocessors = 132;

/// What the products may use of a GPU. The CPU's products ignore it.
struct Resources {
  int split_tiles = 0;  ///< The tiles for whose partial sums there is memory.
  int reserved = 0;     ///< The multiprocessors that an exchange may take while a product runs.
};

/// A product of `tiles` tiles, each `stages` deep. The first `whole` tiles take one block each, and
/// the others take `parts` blocks.
struct Waves {
  int tiles;
  int stages;
  int whole = tiles;
  int parts = 1;

  /// Returns the split that is quickest, on average, with and without the reserved multiprocessors.
  static Waves best(int tiles, int stages, int multiprocessors, const Resources& resources);

  [[nodiscard]] int split_tiles() const { return tiles - whole; }
  [[nodiscard]] int blocks() const { return whole + split_tiles() * parts; }
  /// Estimates the product's time, in units of the time that a block takes for one stage.
  [[nodiscard]] double duration(int multiprocessors) const;
};

}  // namespace lockstep::potts::tiles
