#include "comm/shuffle.hpp"

#include <algorithm>
#include <numeric>

#include "lockstep/exec/trace.hpp"

namespace lockstep::comm {
namespace {

using exec::Array;
using exec::Stream;

/// A message for each rank, at the given places.
Parcel parcel_of(const Array& words, const std::vector<exec::Word>& bounds) {
  Parcel parcel{words.data<std::byte>()};
  const exec::Word width = words.width();
  for (int r = 0; r + 1 < std::ssize(bounds); ++r) {
    parcel.messages.push_back({r, bounds[r] * width, (bounds[r + 1] - bounds[r]) * width});
  }
  return parcel;
}

/// Removes the empty messages, and takes out the one that a rank has for itself.
Message take_own(Parcel& parcel, int rank) {
  const auto found = std::ranges::find(parcel.messages, rank, &Message::peer);
  const Message own = found != parcel.messages.end() ? *found : Message{};
  std::erase_if(parcel.messages, [&](const Message& m) { return m.peer == rank || m.bytes == 0; });
  return own;
}

void exchange(const Context& context, Parcel outgoing, Parcel incoming) {
  const exec::TraceRange range("comm.shuffle");
  exec::Device& device = context.device();
  const Message from = take_own(outgoing, context.ranks().rank());
  const Message to = take_own(incoming, context.ranks().rank());
  if (context.ranks().size() > 1) {
    device.synchronize(Stream::compute);
    const std::unique_ptr<Route> route = context.transport().connect(outgoing, incoming);
    route->start();
    route->finish();
    device.synchronize(Stream::transfer);
  }
  // Last, since a route may write to the gaps between its messages.
  device.copy(static_cast<std::byte*>(incoming.buffer) + to.offset,
              static_cast<const std::byte*>(outgoing.buffer) + from.offset, from.bytes,
              Stream::compute);
}

Array move_stretches(const Context& context, const Array& words,
                     const std::vector<exec::Word>& from, const std::vector<exec::Word>& to) {
  if (words.is_constant()) {
    return Array::constant(to.back(), words.view().constant);
  }
  if (context.ranks().size() == 1) {
    return words;
  }
  Array moved(context.device(), to.back(), words.width());
  exchange(context, parcel_of(words, from), parcel_of(moved, to));
  return moved;
}

}  // namespace

Shuffle::Shuffle(const Context& context, std::vector<exec::Word> sent)
    : context_(&context), sent_(std::move(sent)), received_(sent_.size()) {
  std::vector<exec::Word> counts(sent_.size());
  std::adjacent_difference(sent_.begin(), sent_.end(), counts.begin());
  counts = context.ranks().all_to_all(std::span(counts).subspan(1));
  std::partial_sum(counts.begin(), counts.end(), received_.begin() + 1);
}

Array Shuffle::forward(const Array& words) const {
  return move_stretches(*context_, words, sent_, received_);
}

Array Shuffle::back(const Array& words) const {
  return move_stretches(*context_, words, received_, sent_);
}

Array concatenate(const Context& context, const Array& own) {
  const std::vector<exec::Word> bounds = context.ranks().offsets(own.size());
  if (own.is_constant()) {
    return Array::constant(bounds.back(), own.view().constant);
  }
  Array all(context.device(), bounds.back(), own.width());
  Parcel outgoing{own.data<std::byte>()};
  for (int r = 0; r < context.ranks().size(); ++r) {
    outgoing.messages.push_back({r, 0, own.bytes()});
  }
  exchange(context, outgoing, parcel_of(all, bounds));
  return all;
}

void pass(const Context& context, const Array& outgoing, int to, const Array& incoming, int from) {
  if (!outgoing.is_constant()) {
    exchange(context, {outgoing.data<std::byte>(), {{to, 0, outgoing.bytes()}}},
             {incoming.data<std::byte>(), {{from, 0, incoming.bytes()}}});
  }
}

}  // namespace lockstep::comm
