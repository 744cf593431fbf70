/// Redistributes arrays among the ranks. Every rank makes every call, with the same element width.
#pragma once

#include <functional>
#include <vector>

#include "exec/arrays/array.hpp"
#include "lockstep/comm/context.hpp"

namespace lockstep::comm {

/// An all-to-all exchange (like MPI_Alltoallv) that sends consecutive ranges of an array to
/// consecutive ranks, and can bring replies back.
class Shuffle {
 public:
  /// Rank r is to get the elements from offset `sent[r]` up to `sent[r + 1]`.
  Shuffle(const Context& context, std::vector<exec::Index> sent);

  /// Sends the ranges, and returns the elements received, in the order of the sending ranks.
  [[nodiscard]] exec::Array forward(const exec::Array& words) const;
  /// Reverses `forward`: takes one reply for each element received, and returns one reply for each
  /// element sent.
  [[nodiscard]] exec::Array back(const exec::Array& words) const;

  [[nodiscard]] const std::vector<exec::Index>& sent() const { return sent_; }
  /// The offsets at which each rank's range begins in the result of `forward`, and then the total.
  [[nodiscard]] const std::vector<exec::Index>& received() const { return received_; }

 private:
  const Context* context_;
  std::vector<exec::Index> sent_;
  std::vector<exec::Index> received_;
};

/// Returns all ranks' arrays end to end, on every rank (an all-gather).
exec::Array concatenate(const Context& context, const exec::Array& own);

/// The same within groups of ranks. `group` lists this rank's group in ascending order.
exec::Array concatenate(const Context& context, const exec::Array& own,
                        const std::vector<int>& group);

/// Sends `outgoing` to rank `to`, while rank `from` fills `incoming`.
void pass(const Context& context, const exec::Array& outgoing, int to, const exec::Array& incoming,
          int from);

struct Destination {
  int rank;
  std::uint64_t index;
};

/// Sends item i, of `width` host numbers, to `destination_of(i)`, and returns the items that arrive
/// on this rank. The destinations must fill every rank's array without gaps.
std::vector<double> permute(const Communicator& ranks, std::vector<double> items, int width,
                            const std::function<Destination(std::uint64_t)>& destination_of);

}  // namespace lockstep::comm
