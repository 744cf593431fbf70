/// Builds a system's `TileGrid`, and owns the exception masks that the grid points to.
#pragma once

#include "lockstep/exec/buffer.hpp"
#include "lockstep/md/system.hpp"
#include "md/forces/all_pairs/tiles.hpp"

namespace lockstep::md {

class TileTable {
 public:
  TileTable(exec::Device& device, const System& system, Shard shard);

  [[nodiscard]] const TileGrid& grid() const { return grid_; }

 private:
  struct Masks;
  TileTable(exec::Device& device, const TileGrid& shape, const Masks& masks);

  exec::Buffer<int> first_masked_;
  exec::Buffer<int> masked_columns_;
  exec::Buffer<TileMask> masks_;
  TileGrid grid_;
};

}  // namespace lockstep::md
