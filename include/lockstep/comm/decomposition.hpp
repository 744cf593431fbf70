/// Domain decomposition: a periodic lattice, split into one box for each rank.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "lockstep/comm/communicator.hpp"
#include "lockstep/comm/layout.hpp"

namespace lockstep::comm {

/// How to split a lattice. No choice here changes a result.
struct Split {
  /// The number of ranks along each axis. All zeros choose the grid that sends least between nodes,
  /// and then the one whose boxes have the least surface.
  Coords grid{};
  /// Whether unsplit axes get a halo too. Along such an axis a rank is its own neighbour.
  bool halo_everywhere = false;
  /// The smallest box, in sites, whose halo exchange overlaps with computation. The stages of a
  /// smaller box would not fill a GPU.
  std::int64_t overlap_sites = std::int64_t{1} << 17;
  /// Whether every neighbour, even the rank itself, is reached as if it lay on another node.
  bool remote_neighbours = false;
};

/// A Cartesian grid of ranks over a lattice. The boxes along an axis differ in extent by at most
/// one site. Each node holds a compact block of the grid. On one node, ranks are numbered with x
/// fastest.
class Decomposition {
 public:
  /// Throws an `InputError` if the grid doesn't match the rank count or leaves a rank no site.
  Decomposition(const Coords& global, const Split& split, const Topology& topology, int rank);
  Decomposition(const Coords& global, const Split& split, const Communicator& ranks)
      : Decomposition(global, split, ranks.topology(), ranks.rank()) {}
  /// The decomposition for ranks that all share one node.
  Decomposition(const Coords& global, const Split& split, int ranks, int rank)
      : Decomposition(global, split, Topology(ranks, ranks), rank) {}

  /// Returns the same decomposition as the rank at `cell` sees it.
  [[nodiscard]] Decomposition at(const Coords& cell) const;

  [[nodiscard]] const Coords& global() const { return global_; }
  [[nodiscard]] const Coords& grid() const { return split_.grid; }
  [[nodiscard]] const Split& split() const { return split_; }
  [[nodiscard]] const Topology& topology() const { return *topology_; }
  /// The cells along each axis of a block, whose ranks share a node.
  [[nodiscard]] const Coords& node_block() const { return node_block_; }

  /// This rank's coordinates in the grid of ranks.
  [[nodiscard]] const Coords& cell() const { return cell_; }
  /// The global coordinates of the first site of this rank's box.
  [[nodiscard]] Coords origin() const;
  /// The extents of this rank's box, without its halo.
  [[nodiscard]] Coords extent() const;

  /// The global coordinate at which a cell begins along an axis. Cell `grid()[axis]` gives the
  /// lattice's extent.
  [[nodiscard]] int start(int axis, int cell) const;
  /// The cell, along an axis, that owns a global coordinate.
  [[nodiscard]] int owner(int axis, int coordinate) const;
  [[nodiscard]] int rank_of(const Coords& cell) const;

  /// An upper bound on `Layout::places` on any rank, for checking memory before calling `layout`.
  [[nodiscard]] double places(int halo_depth) const;
  /// The number of halo sites around the largest box, edges and corners included.
  [[nodiscard]] double halo_sites(int halo_depth) const;
  /// Returns the memory layout of this rank's fields. Throws an `InputError` if a rank would store
  /// 2^31 sites or more.
  [[nodiscard]] Layout layout(int halo_depth) const;

 private:
  [[nodiscard]] Coords halo(int depth) const;

  Coords global_;
  Split split_;
  std::shared_ptr<const Topology> topology_;
  Coords node_block_{};
  Coords cell_{};
};

/// Formats extents as, for example, "8x8x8x16".
std::string to_string(const Coords& extent);

}  // namespace lockstep::comm
