/// Brings a rank the pieces of its two stripes, as matrices for the dot-product kernels.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "sparse/grid/deal.hpp"
#include "sparse/grid/incoming_piece.hpp"
#include "sparse/matrix/primitives.hpp"

namespace lockstep::sparse {

/// Waits for a piece, and turns its slices' pointers into those of one matrix. Nothing may
/// read the length of a slice's spare slot.
template <class Launcher>
Csc take_piece(Launcher launcher, const Stripe& stripe, IncomingPiece& incoming) {
  const ArrivedPiece& piece = incoming.wait();
  const auto stride = static_cast<Offset>(stripe.cut().width + 1);
  const Index slots = stripe.parts() * stride;
  return {.starts = tabulate(
              launcher, slots + 2, kOffsetBytes,
              [slots, stride, pointers = piece.pointers.data(),
               pointer_offsets = piece.pointer_offsets.data(),
               entry_offsets = piece.entry_offsets.data()] LOCKSTEP_KERNEL(Index slot) -> Offset {
                if (slot >= slots) {
                  return 0;
                }
                const Index part = slot / stride;
                const Offset* slice = pointers + pointer_offsets[part];
                return entry_offsets[part] + slice[slot % stride] - slice[0];
              }),
          .rows = piece.rows,
          .values = piece.values};
}

/// A rank's two stripes, whose pieces come one at a time in the order of `GridPlan::arrivals`.
class Stripes {
 public:
  /// Allocates the first piece.
  Stripes(const comm::Context& context, const GridPlan& plan, const DealtOperand& a,
          const DealtOperand& b)
      : context_(&context),
        arrivals_(plan.arrivals()),
        parts_{&a.part, &b.part},
        stripes_{Stripe(plan, context.ranks().topology(), context.ranks().rank(), kStreamed,
                        a.slice_entries),
                 Stripe(plan, context.ranks().topology(), context.ranks().rank(), kKept,
                        b.slice_entries)},
        is_worth_hiding_(plan.is_worth_hiding) {
    prepare();
  }

  /// Transfers the piece that has been allocated, unless that has been done.
  void transfer() {
    if (incoming_) {
      incoming_->transfer();
    }
  }

  /// Takes the pieces that a tile needs.
  template <class Launcher>
  void advance_to(Launcher launcher, Index tile) {
    while (incoming_ && arrivals_[taken_].first_tile <= tile) {
      take(launcher);
    }
  }

  /// Waits for the piece that is on its way, and allocates the next.
  template <class Launcher>
  void take(Launcher launcher) {
    const StripeKind kind = arrivals_[taken_++].stripe;
    if (incoming_) {
      (kind == kKept ? kept_.emplace_back() : streamed_) =
          take_piece(launcher, stripes_.at(kind), *incoming_);
    }
    prepare();
  }

  [[nodiscard]] const Csc& streamed() const { return streamed_; }
  [[nodiscard]] const Csc& kept(Index piece) const { return kept_[piece]; }

 private:
  void prepare() {
    incoming_.reset();
    if (taken_ < arrivals_.size()) {
      const Arrival& next = arrivals_[taken_];
      const bool hides = is_worth_hiding_ && next.first_tile > 0;
      incoming_.emplace(*context_, stripes_.at(next.stripe), *parts_.at(next.stripe), next.piece,
                        hides ? comm::Overlap::with_kernels : comm::Overlap::none);
    }
  }

  const comm::Context* context_;
  std::vector<Arrival> arrivals_;
  std::array<const Csc*, 2> parts_;
  std::array<Stripe, 2> stripes_;
  bool is_worth_hiding_;
  Index taken_ = 0;
  std::optional<IncomingPiece> incoming_;
  Csc streamed_;
  std::vector<Csc> kept_;
};

}  // namespace lockstep::sparse
