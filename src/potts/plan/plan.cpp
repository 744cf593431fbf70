/// Orders an evaluation's kernels and exchanges so that the products hide the transfers.
///
/// While a panel is computed, the previous panel's gradient leaves and the next panel's couplings
/// arrive. That leaves the first panel's couplings and the last panel's gradient, which go in
/// pieces. A piece comes from a run of ranks, and so covers an arc of the ring of columns.
#include "potts/plan/plan.hpp"

#include <algorithm>
#include <utility>

namespace lockstep::potts {
namespace {

/// Moves an arc by whole turns, so that it begins within a ring of `size`.
Range normalized(Range arc, int size) {
  const int begin = size > 0 ? (arc.begin % size + size) % size : 0;
  return {begin, begin + arc.size()};
}

/// The grains of features around the ring of columns.
struct GrainRing {
  const Blocking* blocking;
  int grain;
  int size;

  /// These return the border of a grain next to the start of a column, which may lie on the turn
  /// before or after the ring.
  [[nodiscard]] int below(int column) const { return border(column, 0); }
  [[nodiscard]] int above(int column) const { return border(column, grain - 1); }

 private:
  [[nodiscard]] int border(int column, int rounding) const {
    const int length = blocking->shape.length;
    const int turn = (column + length) / length - 1;
    return turn * size +
           std::min(size, ((column - turn * length) * blocking->gap() + rounding) / grain);
  }
};

class Planner {
 public:
  explicit Planner(Plan& plan)
      : plan_(&plan),
        blocking_(&plan.blocking),
        messages_(plan.blocking),
        length_(plan.blocking.shape.length),
        own_(plan.blocking.partition.own) {}

  void plan_evaluation() {
    const int panels = blocking_->panels();
    const bool is_alone = blocking_->ranks == 1;
    plan_->boundary_blocks = messages_.boundary_slots({0, panels}).end;
    plan_->halo_blocks = messages_.halo_blocks();
    int fetched = is_alone ? 0 : pack_and_post();
    int returned = 0;
    int returned_before = 0;
    for (int p = 0; p < panels; ++p) {
      if (p == 0 && fetch_pieces() > 0) {
        energies_in_pieces(fetched);
      } else {
        if (!is_alone) {
          add(await, fetched);
        }
        whole_energies(p);
      }
      if (!is_alone && p + 1 < panels) {
        fetched = post_exchange(messages_.couplings(p + 1, {1, blocking_->ranks}));
      }
      add(likelihood, p);
      add(further_batches, p);
      returned_before = returned;
      returned = p + 1 == panels && return_pieces() > 0 ? gradient_in_pieces(p) : whole_gradient(p);
      add(own_gradient, p);
    }
    add(penalties);
    // The returned halves are added to the owners' halves, so they wait until all of those are set.
    if (!is_alone && panels > 1) {
      add(await, returned_before);
      add(unpack, 0, {messages_.boundary_slots({0, panels - 1})});
    }
    if (!is_alone) {
      add(await, returned);
      add(unpack, 0, {messages_.boundary_slots({panels - 1, panels})});
    }
  }

 private:
  using enum Task::Kind;

  [[nodiscard]] int fetch_pieces() const { return blocking_->pipeline.fetch_pieces; }
  [[nodiscard]] int return_pieces() const { return blocking_->pipeline.return_pieces; }

  void add(Task::Kind kind, int index = 0, Piece piece = {}) const {
    plan_->tasks.push_back({kind, index, piece});
  }

  int post_exchange(Exchange exchange) const {  // NOLINT(modernize-use-nodiscard)
    const auto index = static_cast<int>(plan_->exchanges.size());
    plan_->exchanges.push_back(std::move(exchange));
    add(post, index);
    return index;
  }

  void exchange_in_group(Exchange exchange) const {
    add(mark);
    add(await, post_exchange(std::move(exchange)));
  }

  /// Returns the steps between ranks of piece k of `count`. Nearly all blocks travel at most half
  /// of the ring. Fetched pieces shrink, so that little is left to multiply when the last one
  /// arrives, and returned pieces grow, so that the first one leaves early.
  [[nodiscard]] Range steps_of(int k, int count, bool grows) const {
    const auto total = [](int n) { return n * (n + 3) / 2; };  // The sizes are as 2 : 3 : 4 ...
    const auto start = [&](int piece) {
      const int before = grows ? total(piece) : total(count) - total(count - piece);
      return piece == count ? blocking_->ranks
                            : 1 + exec::ceil_div(blocking_->ranks / 2 * before, total(count));
    };
    return {start(k), start(k + 1)};
  }

  /// Returns the columns from this rank's first one on, whose pairs with panel p are not in the
  /// halo. The rest of the ring lies just before them.
  [[nodiscard]] Range kept_columns(int p) const {
    const int reach = blocking_->own_panel(p, blocking_->rank).begin + (length_ + 1) / 2;
    return {own_.begin, std::min(reach, own_.begin + length_)};
  }

  /// Returns the columns of the ranks that lie `steps` behind, but for the kept ones.
  [[nodiscard]] Range columns_behind(int p, Range steps) const {
    const int lowest = kept_columns(p).end - length_;
    const auto start = [&](int step) {
      const int rank = blocking_->rank - step + 1;
      const int column = rank < 0 ? blocking_->held_by(rank + blocking_->ranks).begin - length_
                                  : blocking_->held_by(rank).begin;
      return step == blocking_->ranks ? lowest : std::max(column, lowest);
    };
    return {start(steps.end), start(steps.begin)};
  }

  /// Packs the boundary, and returns the first exchange of couplings.
  [[nodiscard]] int pack_and_post() const {
    add(fetch_pieces() > 0 ? pack_with_maxima : pack, 0, {messages_.boundary_slots({0, 1})});
    add(mark);
    if (fetch_pieces() > 0) {
      post_exchange(messages_.maxima());
    }
    const int first =
        post_exchange(messages_.couplings(0, steps_of(0, std::max(1, fetch_pieces()), false)));
    add(pack, 0, {messages_.boundary_slots({1, blocking_->panels()})});
    add(mark);
    return first;
  }

  void whole_energies(int p) const {
    add(pair_terms, p, {{0, length_}});
    add(logit_maps, p);
    if (blocking_->has_groups()) {
      add(export_operand, p);
      exchange_in_group(messages_.operand(p));
      add(import_operand, p);
    } else {
      add(quantize, p, {{0, length_}});
    }
    add(energies, p, {{0, blocking_->depth_grains()}});
  }

  /// The maxima fix the scale of the integers, so the kept columns can be multiplied while the
  /// others arrive. A grain is multiplied once all of its columns are there.
  void energies_in_pieces(int fetched) const {
    const GrainRing ring{blocking_, blocking_->depth_grain(), blocking_->depth_grains()};
    const Range kept = kept_columns(0);
    const int reach = blocking_->own_panel(0, blocking_->rank).end + length_ / 2;
    add(local_terms, 0,
        {normalized({own_.begin, std::clamp(reach, own_.end, own_.begin + length_)}, length_)});
    add(await, fetched - 1);
    add(scales);
    int top = ring.below(kept.end);
    const int bottom = top - ring.size;
    const auto multiply = [&](Range columns, bool is_first, bool is_last) {
      const int next = is_last ? bottom : std::clamp(ring.above(columns.begin), bottom, top);
      add(quantize, 0, {normalized(columns, length_)});
      add(energies, 0, {normalized({next, top}, ring.size), is_first, is_last});
      top = next;
    };
    multiply(kept, true, false);
    for (int k = 0; k < fetch_pieces(); ++k) {
      const bool is_last = k + 1 == fetch_pieces();
      add(await, fetched);
      if (!is_last) {
        fetched = post_exchange(messages_.couplings(0, steps_of(k + 1, fetch_pieces(), false)));
      }
      const Range columns = columns_behind(0, steps_of(k, fetch_pieces(), false));
      add(pair_terms, 0, {normalized(columns, length_)});
      multiply(columns, false, is_last);
    }
    add(logit_maps);
  }

  /// Sets the halo's gradient for the ranks that lie `steps` behind, and returns its exchange.
  [[nodiscard]] int return_gradient(int p, Range steps) const {
    add(halo_gradient, p, {normalized(columns_behind(p, steps), length_)});
    add(mark);
    return post_exchange(messages_.gradient(p, steps));
  }

  [[nodiscard]] int whole_gradient(int p) const {
    add(moments, p, {{0, blocking_->row_grains()}});
    if (blocking_->has_groups()) {
      add(export_moments, p);
      exchange_in_group(messages_.moments(p));
      add(import_moments, p);
    }
    add(field_gradient, p);
    return blocking_->ranks > 1 ? return_gradient(p, {1, blocking_->ranks}) : 0;
  }

  /// Returns as many grains of rows of panel p's moments as fit in the waves that `rows` need.
  [[nodiscard]] int filling_waves(int p, int rows) const {
    constexpr int kWave = tiles::kPlannedMultiprocessors;
    const int across = blocking_->column_tiles(blocking_->own_panel(p, blocking_->rank).size());
    return blocking_->shape.on_gpu && across > 0 ? exec::round_up(rows * across, kWave) / across
                                                 : rows;
  }

  /// The other ranks' rows of the moments come first, so the kept rows hide the last piece.
  [[nodiscard]] int gradient_in_pieces(int p) const {
    const GrainRing ring{blocking_, blocking_->row_grain(), blocking_->row_grains()};
    int top = ring.above(own_.begin);
    const int bottom = top - ring.size;
    int returned = 0;
    for (int k = 0; k < return_pieces(); ++k) {
      const Range steps = steps_of(k, return_pieces(), true);
      const int totals = k == 0 ? 1 : 0;
      const int needed = std::max(0, top - ring.below(columns_behind(p, steps).begin));
      const int next = std::max(bottom, top + totals - filling_waves(p, needed + totals));
      add(moments, p, {normalized({next, top}, ring.size), k == 0, false});
      if (k == 0) {
        add(field_gradient, p);
      }
      returned = return_gradient(p, steps);
      top = next;
    }
    add(moments, p, {normalized({bottom, top}, ring.size), false, true});
    return returned;
  }

  Plan* plan_;
  const Blocking* blocking_;
  MessageLists messages_;
  int length_;
  Range own_;
};

}  // namespace

Plan::Plan(Blocking blocking) : blocking(std::move(blocking)) { Planner(*this).plan_evaluation(); }

Plan::Words Plan::words() const {
  const auto words_of = [](const std::vector<comm::Message>& messages) {
    return covered_bytes(messages).end / sizeof(std::uint64_t);
  };
  Words words;
  for (const Exchange& exchange : exchanges) {
    if (exchange.kind == Exchange::Kind::maxima) {
      words.maxima = blocking.features();
      words.received_maxima = words_of(exchange.received);
    } else if (exchange.kind == Exchange::Kind::operand ||
               exchange.kind == Exchange::Kind::moments) {
      words.exported = std::max(words.exported, words_of(exchange.sent));
      words.imported = std::max(words.imported, words_of(exchange.received));
    }
  }
  return words;
}

double Plan::device_bytes(double later_bytes) const {
  const Words small = words();
  const std::size_t block = blocking.partition.block_size() * sizeof(float);
  const std::size_t bytes = boundary_blocks * (block + sizeof(ColumnPair)) + halo_blocks * block +
                            sizeof(std::uint64_t) * (small.maxima + small.received_maxima +
                                                     small.exported + small.imported);
  return blocking.device_bytes(static_cast<double>(bytes), later_bytes);
}

double Plan::staged_bytes() const {
  std::size_t bytes = 0;
  for (const Exchange& exchange : exchanges) {
    for (const ByteRange range : {covered_bytes(exchange.sent), covered_bytes(exchange.received)}) {
      bytes += range.end - range.begin;
    }
  }
  return static_cast<double>(bytes);
}

}  // namespace lockstep::potts
