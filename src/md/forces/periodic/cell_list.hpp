/// Owns the arrays of a `CellGrid`, and sorts the atoms into them.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "md/forces/force.hpp"
#include "md/forces/periodic/sort_kernels.hpp"

namespace lockstep::md {

/// The counts of cells suit the system's own box. In another box they are slower, but as right.
/// Every rank sorts all atoms, and the ranks take the columns in turn.
template <class Real>
class CellList {
 public:
  CellList(const ForceSetup& setup, double cutoff);

  /// Queues the sort of a request's positions.
  void sort(const ForceRequest& request) const;

  [[nodiscard]] CellGrid<Real> grid(const ForceRequest& request) const;

  /// These bound the lists, whose lengths only the device knows.
  [[nodiscard]] int max_clusters() const { return static_cast<int>(clusters_.size()); }
  [[nodiscard]] int max_groups() const { return static_cast<int>(groups_.size()); }

 private:
  exec::Device* device_;
  Shard shard_;
  int atoms_;
  double cutoff_;
  std::array<int, 3> cells_;
  exec::Buffer<int> tags_;
  exec::Buffer<std::uint32_t> counts_;
  exec::Buffer<int> starts_;
  exec::Buffer<CellPlace> places_;
  exec::Buffer<SortedAtom<Real>> unsorted_;
  exec::Buffer<SortedAtom<Real>> sorted_;
  exec::Buffer<SlotRun> clusters_;
  exec::Buffer<SlotRun> groups_;
  exec::Buffer<CellTotals> totals_;
};

}  // namespace lockstep::md
