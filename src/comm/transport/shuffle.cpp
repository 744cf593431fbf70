/// Implements the redistribution of device arrays with a transport, and of host items with
/// MPI_Alltoallv.

#include "comm/transport/shuffle.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "comm/mpi.hpp"
#include "comm/transport/channel.hpp"
#include "comm/transport/meter.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/trace.hpp"

namespace lockstep::comm {
namespace {

using exec::Array;
using exec::Stream;

void exchange(const Context& context, MessageList outgoing, MessageList incoming) {
  const exec::TraceRange range("comm.shuffle");
  exec::Device& device = context.device();
  const Message from = extract_self_message(outgoing, context.ranks().rank());
  const Message to = extract_self_message(incoming, context.ranks().rank());
  if (context.ranks().size() > 1) {
    device.synchronize(Stream::compute);
    const std::unique_ptr<PersistentExchange> channel =
        context.transport().connect(outgoing, incoming);
    channel->start();
    channel->finish();
    device.synchronize(Stream::transfer);
  }
  // The local copy comes last, since an exchange may write to the gaps between its messages.
  device.copy(static_cast<std::byte*>(incoming.buffer) + to.offset,
              static_cast<const std::byte*>(outgoing.buffer) + from.offset, from.bytes,
              Stream::compute);
}

Array all_to_all_ranges(const Context& context, const Array& words,
                        const std::vector<exec::Index>& from, const std::vector<exec::Index>& to) {
  if (words.is_constant()) {
    return Array::constant(to.back(), words.view().constant);
  }
  if (context.ranks().size() == 1) {
    return words;
  }
  Array moved(context.device(), to.back(), words.width());
  exchange(context, ranges_for_ranks(words.data(), from, words.width()),
           ranges_for_ranks(moved.data(), to, moved.width()));
  return moved;
}

/// MPI's counts and offsets, in items.
struct ItemCounts {
  explicit ItemCounts(const std::vector<std::uint64_t>& items) {
    for (const std::uint64_t count : items) {
      counts.push_back(static_cast<int>(count));
      starts.push_back(static_cast<int>(std::exchange(total, total + count)));
    }
  }

  std::vector<int> counts;
  std::vector<int> starts;
  std::uint64_t total = 0;
};

}  // namespace

Shuffle::Shuffle(const Context& context, std::vector<exec::Index> sent)
    : context_(&context), sent_(std::move(sent)), received_(sent_.size()) {
  std::vector<exec::Index> counts(sent_.size());
  std::adjacent_difference(sent_.begin(), sent_.end(), counts.begin());
  counts = context.ranks().all_to_all(std::span(counts).subspan(1));
  std::partial_sum(counts.begin(), counts.end(), received_.begin() + 1);
}

Array Shuffle::forward(const Array& words) const {
  return all_to_all_ranges(*context_, words, sent_, received_);
}

Array Shuffle::back(const Array& words) const {
  return all_to_all_ranges(*context_, words, received_, sent_);
}

Array concatenate(const Context& context, const Array& own) {
  std::vector<int> everyone(context.ranks().size());
  std::iota(everyone.begin(), everyone.end(), 0);
  return concatenate(context, own, everyone);
}

Array concatenate(const Context& context, const Array& own, const std::vector<int>& group) {
  const std::vector<exec::Index> bounds = context.ranks().offsets(own.size());
  MessageList outgoing{own.data<std::byte>()};
  MessageList incoming;
  exec::Index size = 0;
  for (const int rank : group) {
    const exec::Index part = bounds[rank + 1] - bounds[rank];
    outgoing.messages.push_back({rank, 0, own.bytes()});
    incoming.messages.push_back({rank, size * own.width(), part * own.width()});
    size += part;
  }
  if (own.is_constant()) {
    return Array::constant(size, own.view().constant);
  }
  Array all(context.device(), size, own.width());
  incoming.buffer = all.data();
  exchange(context, outgoing, incoming);
  return all;
}

void pass(const Context& context, const Array& outgoing, int to, const Array& incoming, int from) {
  if (!outgoing.is_constant()) {
    exchange(context, {outgoing.data<std::byte>(), {{to, 0, outgoing.bytes()}}},
             {incoming.data<std::byte>(), {{from, 0, incoming.bytes()}}});
  }
}

std::vector<double> permute(const Communicator& ranks, std::vector<double> items, int width,
                            const std::function<Destination(std::uint64_t)>& destination_of) {
  std::vector<std::uint64_t> counts(ranks.size());
  std::vector<Destination> destinations(items.size() / width);
  for (std::uint64_t i = 0; i < destinations.size(); ++i) {
    destinations[i] = destination_of(i);
    ++counts[destinations[i].rank];
  }
  const ItemCounts sent(counts);
  const ItemCounts received(ranks.all_to_all(counts));
  if (ranks.any(std::max(sent.total, received.total) > std::numeric_limits<int>::max())) {
    throw InputError("a rank would have to exchange 2^31 items or more; use more ranks");
  }

  // Each item is sent after its destination index. At most two copies of the items are held at a
  // time.
  const std::uint64_t stride = width + 1;
  std::vector<double> outgoing(sent.total * stride);
  std::vector<int> next = sent.starts;
  for (std::uint64_t i = 0; i < destinations.size(); ++i) {
    double* to = &outgoing[next[destinations[i].rank]++ * stride];
    *to = static_cast<double>(destinations[i].index);
    std::copy_n(&items[i * width], width, to + 1);
  }
  items = std::vector<double>();
  std::vector<double> incoming(received.total * stride);
  const Metered metered(ranks, outgoing.size() * sizeof(double));
  MPI_Datatype item = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(width + 1, MPI_DOUBLE, &item);
  MPI_Type_commit(&item);
  const int status =
      MPI_Alltoallv(outgoing.data(), sent.counts.data(), sent.starts.data(), item, incoming.data(),
                    received.counts.data(), received.starts.data(), item, native(ranks));
  MPI_Type_free(&item);
  check_messages(status, "exchange items");

  outgoing = std::vector<double>();
  items.resize(received.total * width);
  for (std::uint64_t at = 0; at < incoming.size(); at += stride) {
    std::copy_n(&incoming[at + 1], width, &items[static_cast<std::uint64_t>(incoming[at]) * width]);
  }
  return items;
}

}  // namespace lockstep::comm
