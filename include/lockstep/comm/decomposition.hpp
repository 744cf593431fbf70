/// A periodic lattice, split into one box for each rank.
#pragma once

#include <cstdint>
#include <string>

#include "lockstep/comm/communicator.hpp"
#include "lockstep/comm/layout.hpp"

namespace lockstep::comm {

/// How to split a lattice. No choice here changes a result.
struct Split {
  /// Ranks along each axis. All zero: the grid whose boxes have the least surface.
  Coords grid{};
  /// Gives unsplit axes a halo too, for which a rank is its own neighbour.
  bool halo_everywhere = false;
  /// Boxes with fewer sites can't fill a GPU in stages, so they don't overlap halos with work.
  std::int64_t overlap_sites = std::int64_t{1} << 17;
};

/// Boxes along an axis differ in extent by at most one. Ranks are numbered with x fastest.
class Decomposition {
 public:
  /// Throws an `InputError` if the grid doesn't match the rank count or leaves a rank no site.
  Decomposition(const Coords& global, const Split& split, int ranks, int rank);
  Decomposition(const Coords& global, const Split& split, const Communicator& ranks)
      : Decomposition(global, split, ranks.size(), ranks.rank()) {}

  [[nodiscard]] const Coords& global() const { return global_; }
  [[nodiscard]] const Coords& grid() const { return split_.grid; }
  [[nodiscard]] const Split& split() const { return split_; }

  /// This rank's place in the grid, its first site, and its extents.
  [[nodiscard]] const Coords& cell() const { return cell_; }
  [[nodiscard]] Coords origin() const;
  [[nodiscard]] Coords extent() const;

  /// The first global coordinate of a cell along an axis; that of cell `grid[axis]` is the end.
  [[nodiscard]] int start(int axis, int cell) const;
  [[nodiscard]] int owner(int axis, int coordinate) const;
  [[nodiscard]] int rank_of(const Coords& cell) const;

  /// Places that a field with this halo needs, to check memory before asking for `layout`.
  [[nodiscard]] double places(int halo_depth) const;
  /// Sites of such a halo, corners included.
  [[nodiscard]] double halo_sites(int halo_depth) const;
  /// Throws an `InputError` if a rank would have 2^31 places or more.
  [[nodiscard]] Layout layout(int halo_depth) const;

 private:
  [[nodiscard]] Coords halo(int depth) const;

  Coords global_;
  Split split_;
  Coords cell_{};
};

/// Such as "8x8x8x16".
std::string to_string(const Coords& extent);

}  // namespace lockstep::comm
