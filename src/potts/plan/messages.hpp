/// The messages of an evaluation, as offsets in the buffers that they leave and reach.
///
/// A pair's couplings go from the rank that owns them to the rank of the pair's other column, and
/// that column's half of the gradient comes back. The owner packs such blocks into its boundary,
/// and the other rank holds them in its halo. Both order the blocks by the other column's panel,
/// then by the step from the owner's rank to the other rank, around the ring of ranks, and then by
/// the two columns. So any run of steps of one panel is contiguous at both ends.
#pragma once

#include <vector>

#include "lockstep/comm/transport.hpp"
#include "potts/plan/blocking.hpp"

namespace lockstep::potts {

struct Exchange {
  enum class Kind : std::uint8_t {
    maxima,     ///< The largest couplings of the first panel's features, ahead of the couplings.
    couplings,  ///< From the boundary to the halo.
    gradient,   ///< From the halo to the boundary.
    operand,    ///< The quantised couplings, to each rank of a group.
    moments     ///< The moments of a rank's sequences, to the ranks of its group that hold them.
  };

  Kind kind;
  std::vector<comm::Message> sent;
  std::vector<comm::Message> received;
};

/// Returns the bytes of a buffer from the start of the first message to the end of the last.
struct ByteRange {
  std::size_t begin = 0;
  std::size_t end = 0;
};
ByteRange covered_bytes(const std::vector<comm::Message>& messages);

/// In an operand's message, each feature has this many words for its logit map, before its
/// integers.
inline constexpr int kLogitWords = 4;

class MessageLists {
 public:
  explicit MessageLists(const Blocking& blocking);

  /// These return the exchange of panel p's blocks with the ranks that lie `steps` away.
  [[nodiscard]] Exchange couplings(int p, Range steps) const;
  [[nodiscard]] Exchange gradient(int p, Range steps) const;
  [[nodiscard]] Exchange maxima() const;
  [[nodiscard]] Exchange operand(int p) const;
  [[nodiscard]] Exchange moments(int p) const;

  /// Returns the boundary's blocks for a range of panels.
  [[nodiscard]] Range boundary_slots(Range panels) const;
  [[nodiscard]] int halo_blocks() const { return halo_starts_.back(); }

 private:
  [[nodiscard]] std::size_t index(int p, int step) const;

  const Blocking* blocking_;
  /// The first slot for each panel and step.
  std::vector<int> boundary_starts_{0};
  std::vector<int> halo_starts_{0};
};

/// The pair in each slot of the boundary, and `CouplingView::slots`.
struct SlotTables {
  std::vector<ColumnPair> boundary;
  std::vector<std::int32_t> halo;

  explicit SlotTables(const Blocking& blocking);
};

}  // namespace lockstep::potts
