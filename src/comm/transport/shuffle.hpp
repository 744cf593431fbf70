/// Moves stretches of arrays between ranks. Every rank makes every call, with one width.
#pragma once

#include <functional>
#include <vector>

#include "exec/arrays/array.hpp"
#include "lockstep/comm/context.hpp"

namespace lockstep::comm {

/// Sends consecutive stretches of an array to the ranks in turn, and brings answers back.
class Shuffle {
 public:
  /// Rank r is to get the places from `sent[r]` to `sent[r + 1]`.
  Shuffle(const Context& context, std::vector<exec::Index> sent);

  /// What the ranks send here, in their order.
  [[nodiscard]] exec::Array forward(const exec::Array& words) const;
  /// From one word for each that was received, one for each that was sent.
  [[nodiscard]] exec::Array back(const exec::Array& words) const;

  [[nodiscard]] const std::vector<exec::Index>& sent() const { return sent_; }
  /// Where each rank's stretch lies in what `forward` returns.
  [[nodiscard]] const std::vector<exec::Index>& received() const { return received_; }

 private:
  const Context* context_;
  std::vector<exec::Index> sent_;
  std::vector<exec::Index> received_;
};

/// All the ranks' arrays, end to end.
exec::Array concatenate(const Context& context, const exec::Array& own);

/// Sends `outgoing` to rank `to`, while rank `from` fills `incoming`.
void pass(const Context& context, const exec::Array& outgoing, int to, const exec::Array& incoming,
          int from);

struct Destination {
  int rank;
  std::uint64_t index;
};

/// Moves each item of `width` host numbers to its `place`, and returns those that come here. The
/// places must fill every rank's array without gaps.
std::vector<double> permute(const Communicator& ranks, std::vector<double> items, int width,
                            const std::function<Destination(std::uint64_t)>& place);

}  // namespace lockstep::comm
