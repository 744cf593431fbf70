/// The order-independent sums of a run on the device, and the kernels that add samples to them.
#pragma once

#include <algorithm>
#include <vector>

#include "lockstep/comm/context.hpp"
#include "lockstep/exec/buffer.hpp"
#include "lockstep/inflation/kernels/ensemble_batch.hpp"
#include "lockstep/inflation/kernels/passage_batch.hpp"
#include "reduce/wide_sum.hpp"

namespace lockstep::inflation {

/// The sums over all ranks, on the host.
using Totals = std::vector<reduce::WideSum>;

/// The standard error of the mean of n terms, from their sum and the sum of their squares.
double error_of_mean(double sum, double squares, double n);

/// The copies of a tally's sums. Copy k of sum i is `first[k * stride + i]`.
struct SumCopies {
  reduce::WideSum* first;
  std::int64_t stride;
  std::int64_t count;
};

/// A rank's sums on the device. They are kept in several copies, so that no two threads add to the
/// same word.
class Tally {
 public:
  /// The tally has `size` sums, and `threads_per_copy` threads can add to one copy at a time.
  Tally(const comm::Context& context, std::int64_t size, std::int64_t threads_per_copy);

  /// The copies of the sums from number `first` on.
  [[nodiscard]] SumCopies copies(std::int64_t first = 0) const {
    return {sums_.data() + first, size_, copies_};
  }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Adds the sums of all ranks to `totals`, and resets the tally to zero. Every rank calls it.
  void drain_into(Totals& totals) const;

 private:
  const comm::Context* context_;
  std::int64_t size_;
  std::int64_t copies_;
  exec::Buffer<reduce::WideSum> sums_;
  exec::Buffer<reduce::WideSum> merged_;
};

/// Merges the copies of each sum, and resets the copies to zero.
struct MergeCopies {
  SumCopies sums;
  reduce::WideSum* merged;

  [[nodiscard]] std::int64_t count() const { return sums.stride; }
  LOCKSTEP_HD void operator()(std::int64_t i) const {
    reduce::WideSum total;
    for (std::int64_t k = 0; k < sums.count; ++k) {
      total.merge(sums.first[k * sums.stride + i]);
      sums.first[k * sums.stride + i] = {};
    }
    merged[i] = total;
  }
};

/// Adds the chunks' sums that an `EnsembleBatch` wrote, each scaled by its power of two.
struct AddChunkSums {
  SumCopies sums;
  const double* partials;
  std::int64_t chunks;
  std::int64_t records;
  int per_record;

  [[nodiscard]] std::int64_t count() const {
    return std::min(chunks, sums.count) * records * per_record;
  }
  LOCKSTEP_HD void operator()(std::int64_t i) const {
    constexpr auto kMaxExponent = static_cast<double>(-detail::kMinExponent);
    const auto sum = static_cast<int>(i % per_record);
    const std::int64_t record = i / per_record % records;
    const std::int64_t copy = i / per_record / records;
    const int power = detail::weight_power(sum);
    reduce::WideSum& stored = sums.first[copy * sums.stride + record * per_record + sum];
    reduce::WideSum total = stored;
    for (std::int64_t chunk = copy; chunk < chunks; chunk += sums.count) {
      const double* row = partials + (chunk * records + record) * (per_record + 1);
      if (const double exponent = power * row[per_record]; exponent <= kMaxExponent) {
        total.add(row[sum], static_cast<std::int64_t>(exponent));
      } else {
        total.add(power == 0 ? row[sum] : HUGE_VAL);
      }
    }
    stored = total;
  }
};

/// The sums over the runs in one slot of a histogram. They are named by their powers of the weight
/// w, and of the distance d of the e-folds from the first edge.
enum BinSum : std::uint8_t { kRuns, kBinW, kBinW2, kBinWD, kBinW2D, kBinWD2, kBinW2D2, kBinSums };

/// The slots that precede the bins: runs that end below the range, above it, and at the cap.
enum Slot : std::uint8_t { kBelow, kAbove, kCapped, kFirstBin };

/// Adds the runs' outcomes to a histogram. A thread computes one kind of sum, in one copy.
struct AddToHistogram {
  SumCopies sums;
  const detail::PassageOutcome* outcomes;
  std::int64_t runs;
  double lower;
  double width;
  std::int64_t bins;

  [[nodiscard]] std::int64_t count() const { return std::min(runs, sums.count) * kBinSums; }
  LOCKSTEP_HD void operator()(std::int64_t i) const {
    const auto sum = static_cast<int>(i % kBinSums);
    const std::int64_t copy = i / kBinSums;
    for (std::int64_t run = copy; run < runs; run += sums.count) {
      const detail::PassageOutcome outcome = outcomes[run];
      const double d = outcome.efolds - lower;
      const double w = outcome.weight();
      double term = sum >= kBinW ? w : 1;
      term *= sum == kBinW2 || sum == kBinW2D || sum == kBinW2D2 ? w : 1;
      term *= sum >= kBinWD ? d : 1;
      term *= sum >= kBinWD2 ? d : 1;
      sums.first[copy * sums.stride + slot_of(outcome) * kBinSums + sum].add(term);
    }
  }

 private:
  [[nodiscard]] LOCKSTEP_HD std::int64_t slot_of(const detail::PassageOutcome& outcome) const {
    const double position = (outcome.efolds - lower) / width;
    if (outcome.is_capped) {
      return kCapped;
    }
    if (position >= 0 && position < static_cast<double>(bins)) {
      return kFirstBin + static_cast<std::int64_t>(position);
    }
    return position < 0 ? kBelow : kAbove;
  }
};

}  // namespace lockstep::inflation
