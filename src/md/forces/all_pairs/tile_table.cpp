/// Chooses the length of the strips, and sorts the exceptions into tile masks.
#include "md/forces/all_pairs/tile_table.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>
#include <vector>

#include "exec/share.hpp"

namespace lockstep::md {
namespace {

/// Longer strips amortise the loads and sums of a row, while more strips can fill more GPUs.
constexpr int kMaxStripTiles = 16;
constexpr int kWantedStrips = 1 << 15;

TileGrid shape_of(const System& system, Shard shard) {
  const auto atoms = static_cast<int>(system.atoms.size());
  const int blocks = exec::ceil_div(atoms, kBlockAtoms);
  const int row_tiles = blocks / 2 + 1;
  const int length = std::clamp(blocks * row_tiles / kWantedStrips, 1, kMaxStripTiles);

  return {.atoms = atoms,
          .blocks = blocks,
          .strips_per_row = exec::ceil_div(row_tiles, length),
          .shard = shard};
}

}  // namespace

struct TileTable::Masks {
  std::vector<int> first;
  std::vector<int> columns;
  std::vector<TileMask> masks;

  Masks(const TileGrid& grid, const System& system) : first(grid.blocks + 1) {
    std::map<std::pair<int, int>, TileMask> tiles;
    for (const Exception& exception : system.exceptions) {
      auto [i, j] = std::pair<int, int>(std::minmax(exception.atoms[0], exception.atoms[1]));
      if (j / kBlockAtoms - i / kBlockAtoms >= grid.row_tiles(i / kBlockAtoms)) {
        std::swap(i, j);  // The later block's row wraps round to the earlier block.
      }
      tiles[{i / kBlockAtoms, j / kBlockAtoms}][i % kBlockAtoms] |= 1U << j % kBlockAtoms;
    }
    for (const auto& [tile, mask] : tiles) {
      ++first[tile.first + 1];
      columns.push_back(tile.second);
      masks.push_back(mask);
    }
    std::partial_sum(first.begin(), first.end(), first.begin());
  }
};

TileTable::TileTable(exec::Device& device, const System& system, Shard shard)
    : TileTable(device, shape_of(system, shard), Masks(shape_of(system, shard), system)) {}

TileTable::TileTable(exec::Device& device, const TileGrid& shape, const Masks& masks)
    : first_masked_(device, masks.first),
      masked_columns_(device, masks.columns),
      masks_(device, masks.masks),
      grid_(shape) {
  grid_.first_masked = first_masked_.data();
  grid_.masked_columns = masked_columns_.data();
  grid_.masks = masks_.data();
}

}  // namespace lockstep::md
