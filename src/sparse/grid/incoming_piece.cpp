/// Runs a piece's hops in the transfer stream.
#include "sparse/grid/incoming_piece.hpp"

#include <array>
#include <exception>
#include <utility>

#include "lockstep/exec/trace.hpp"

namespace lockstep::sparse {
namespace {

using exec::Stream;

/// A new array of `size` elements that begins with `own`.
Array beginning_with(exec::Device& device, const Array& own, Index size) {
  if (own.is_constant()) {
    return Array::constant(size, own.view().constant);
  }
  Array all(device, size, own.width());
  device.copy(all.data<void>(), own.data<void>(), own.bytes(), Stream::compute);
  return all;
}

}  // namespace

IncomingPiece::IncomingPiece(const comm::Context& context, const Stripe& stripe, const Csc& part,
                             Index piece, comm::Overlap overlap)
    : device_(&context.device()), prepared_(device_->make_event()) {
  exec::Device& device = *device_;
  const std::vector<Index> pointers = stripe.pointer_offsets();
  const std::vector<Index> entries = stripe.entry_offsets(piece);
  const Index width = stripe.cut().width;
  const auto [begin, end] = stripe.own_entries(piece);
  piece_.pointer_offsets = Array(device, pointers, kOffsetBytes);
  piece_.entry_offsets = Array(device, entries, kOffsetBytes);
  piece_.pointers = beginning_with(
      device, part.starts.slice(piece * width, (piece + 1) * width + 1), pointers.back());
  piece_.rows = beginning_with(device, part.rows.slice(begin, end), entries.back());
  piece_.values = beginning_with(device, part.values.slice(begin, end), entries.back());
  prepared_->record(Stream::compute);

  const std::array arrays{&piece_.pointers, &piece_.rows, &piece_.values};
  for (const PieceHop& hop : stripe.hops(piece, part.rows.width(), part.values.width())) {
    auto* bytes = arrays.at(hop.contents)->data<std::byte>();
    auto exchange = context.transport().connect({bytes, hop.sent},
                                                {bytes + hop.received_from, hop.received}, overlap);
    if (!hop.sent.empty() || !hop.received.empty()) {
      exchanges_.push_back(std::move(exchange));
    }
  }
}

IncomingPiece::~IncomingPiece() {
  // After an error the arrays must outlive any transfer that is under way.
  try {
    device_->synchronize(Stream::transfer);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the first error is reported.
  }
}

void IncomingPiece::transfer() {
  const exec::TraceRange range("sparse.piece");
  if (std::exchange(is_transferred_, true)) {
    return;
  }
  prepared_->hold(Stream::transfer);
  for (const auto& exchange : exchanges_) {
    exchange->start();
    exchange->finish();
  }
}

const ArrivedPiece& IncomingPiece::wait() {
  device_->synchronize(Stream::transfer);
  exchanges_.clear();
  return piece_;
}

}  // namespace lockstep::sparse
