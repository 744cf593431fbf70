/// R-MAT edges, each a function of the seed and its own number.
#pragma once

#include "lockstep/random/stream.hpp"
#include "lockstep/sparse/graph.hpp"
#include "sparse/parallel.hpp"

namespace lockstep::sparse {

class RmatEdges {
 public:
  explicit RmatEdges(const Rmat& rmat)
      : scale_(rmat.scale),
        quadrants_(rmat.seed, "sparse.rmat.quadrants"),
        limits_{limit(rmat.a), limit(rmat.a + rmat.b), limit(rmat.a + rmat.b + rmat.c)} {
    const random::Stream stream(rmat.seed, "sparse.rmat.ids");
    for (Word round = 0; round < scramblers_.size(); ++round) {
      scramblers_.at(round) = stream.bits({.index = round});
    }
  }

  /// Row and column. Each level picks a quadrant, with 32 random bits.
  LOCKSTEP_HD std::array<Word, 2> operator()(Word edge) const {
    Word row = 0;
    Word column = 0;
    random::Block block{};
    for (int level = 0; level < scale_; ++level) {
      if (level % 4 == 0) {
        block = quadrants_.bits({.index = edge, .draw = static_cast<std::uint16_t>(level / 4)});
      }
      const Word draw = (level % 4 < 2 ? block[0] : block[1]) >> level % 2 * 32 & 0xffffffff;
      const bool lower = draw >= limits_[1];
      row = 2 * row + (lower ? 1 : 0);
      column = 2 * column + (draw >= (lower ? limits_[2] : limits_[0]) ? 1 : 0);
    }
    return {scrambled(row), scrambled(column)};
  }

 private:
  static Word limit(double chance) { return static_cast<Word>(chance * 0x1p32); }

  /// A permutation of the ids: every step can be undone modulo 2^scale.
  [[nodiscard]] LOCKSTEP_HD Word scrambled(Word id) const {
    for (const random::Block& key : scramblers_) {
      id = (id * (key[0] | 1) + key[1]) & ((Word{1} << scale_) - 1);
      id ^= id >> (scale_ + 1) / 2;
    }
    return id;
  }

  int scale_;
  random::Stream quadrants_;
  std::array<Word, 3> limits_;
  std::array<random::Block, 3> scramblers_{};
};

/// This rank's share of the edges.
template <class On>
Entries draw_edges(const On& on, const Rmat& rmat) {
  const comm::Communicator& ranks = on.context->ranks();
  const Word total = rmat.edge_factor << rmat.scale;
  const Word first = share(total, ranks.rank(), ranks.size());
  const Word size = share(total, ranks.rank() + 1, ranks.size()) - first;
  const int width = index_width(Word{1} << rmat.scale);
  Entries edges{Array(on.context->device(), size, width), Array(on.context->device(), size, width)};
  on.for_each(size, [first, draw = RmatEdges(rmat), rows = edges.rows.view(),
                     columns = edges.columns.view()] LOCKSTEP_KERNEL(Word e) {
    const std::array<Word, 2> ends = draw(first + e);
    rows.set(e, ends[0]);
    columns.set(e, ends[1]);
  });
  return edges;
}

}  // namespace lockstep::sparse
