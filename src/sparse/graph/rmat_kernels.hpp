/// The R-MAT generator (Chakrabarti, Zhan and Faloutsos, 2004). Each edge is a function of the seed
/// and of its own number, so the graph is the same on any rank count.
#pragma once

#include <array>

#include "lockstep/random/stream.hpp"
#include "sparse/graph/algorithms.hpp"
#include "sparse/matrix/primitives.hpp"

namespace lockstep::sparse {

class RmatEdges {
 public:
  explicit RmatEdges(const Rmat& rmat)
      : scale_(rmat.scale),
        quadrants_(rmat.seed, "sparse.rmat.quadrants"),
        thresholds_{threshold(rmat.a), threshold(rmat.a + rmat.b),
                    threshold(rmat.a + rmat.b + rmat.c)} {
    const random::Stream stream(rmat.seed, "sparse.rmat.ids");
    for (Index round = 0; round < permutation_keys_.size(); ++round) {
      permutation_keys_.at(round) = stream.bits({.index = round});
    }
  }

  /// An edge's row and column. Each level of the recursion picks a quadrant with 32 random bits.
  LOCKSTEP_HD std::array<Index, 2> operator()(Index edge) const {
    Index row = 0;
    Index column = 0;
    random::Block block{};
    for (int level = 0; level < scale_; ++level) {
      if (level % 4 == 0) {
        block = quadrants_.bits({.index = edge, .draw = static_cast<std::uint16_t>(level / 4)});
      }
      const Word draw = (level % 4 < 2 ? block[0] : block[1]) >> level % 2 * 32 & 0xffffffff;
      const bool lower = draw >= thresholds_[1];
      row = 2 * row + (lower ? 1 : 0);
      column = 2 * column + (draw >= (lower ? thresholds_[2] : thresholds_[0]) ? 1 : 0);
    }
    return {permuted(row), permuted(column)};
  }

 private:
  static Word threshold(double probability) { return static_cast<Word>(probability * 0x1p32); }

  /// A random permutation of the vertex ids. Each multiplication and xorshift is invertible modulo
  /// 2^scale.
  [[nodiscard]] LOCKSTEP_HD Index permuted(Index id) const {
    for (const random::Block& key : permutation_keys_) {
      id = (id * (key[0] | 1) + key[1]) & ((Index{1} << scale_) - 1);
      id ^= id >> (scale_ + 1) / 2;
    }
    return id;
  }

  int scale_;
  random::Stream quadrants_;
  std::array<Word, 3> thresholds_;  ///< a, a + b and a + b + c, in units of 2^-32.
  std::array<random::Block, 3> permutation_keys_{};
};

template <class Launcher>
Coo draw_rmat_edges(Launcher launcher, const comm::Communicator& ranks, const Rmat& rmat) {
  const Index total = rmat.edge_factor << rmat.scale;
  const Index first = share(total, ranks.rank(), ranks.size());
  const Index size = share(total, ranks.rank() + 1, ranks.size()) - first;
  const int width = index_width(Index{1} << rmat.scale);
  Coo edges{Array(*launcher.device, size, width), Array(*launcher.device, size, width)};
  launcher.for_each_uneven(size, [first, draw = RmatEdges(rmat), rows = edges.rows.view(),
                                  columns = edges.columns.view()] LOCKSTEP_KERNEL(Index e) {
    const std::array<Index, 2> ends = draw(first + e);
    rows.set(e, ends[0]);
    columns.set(e, ends[1]);
  });
  return edges;
}

template Coo draw_rmat_edges(UnitLauncher, const comm::Communicator&, const Rmat&);

}  // namespace lockstep::sparse
