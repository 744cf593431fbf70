/// A run's sums on the device, in several copies so that no two threads add to one.
#pragma once

#include "lockstep/comm/context.hpp"
#include "lockstep/inflation/kernels/flight.hpp"
#include "reduce/wide_sum.hpp"

namespace lockstep::inflation {

using Totals = std::vector<reduce::WideSum>;

/// Copy k of sum i is at `first[k * stride + i]`.
struct Copies {
  reduce::WideSum* first;
  std::int64_t stride;
  std::int64_t count;
};

class Tally {
 public:
  /// `threads` is how many can add to one copy at a time.
  Tally(const comm::Context& context, std::int64_t size, std::int64_t threads);

  /// Of the sums from `first` on.
  [[nodiscard]] Copies copies(std::int64_t first = 0) const {
    return {sums_.data() + first, size_, copies_};
  }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Adds all ranks' sums to `totals`, and starts again from zero. Every rank calls it.
  void drain_into(Totals& totals) const;

 private:
  const comm::Context* context_;
  std::int64_t size_;
  std::int64_t copies_;
  exec::Buffer<reduce::WideSum> sums_;
  exec::Buffer<reduce::WideSum> folded_;
};

struct FoldCopies {
  Copies sums;
  reduce::WideSum* folded;

  [[nodiscard]] std::int64_t count() const { return sums.stride; }
  LOCKSTEP_HD void operator()(std::int64_t i) const {
    reduce::WideSum total;
    for (std::int64_t k = 0; k < sums.count; ++k) {
      total.merge(sums.first[k * sums.stride + i]);
      sums.first[k * sums.stride + i] = {};
    }
    folded[i] = total;
  }
};

/// Adds what a `Walk` left for each chunk.
struct AddPartials {
  Copies sums;
  const double* partials;
  std::int64_t chunks;
  std::int64_t records;
  int per_record;

  [[nodiscard]] std::int64_t count() const {
    return std::min(chunks, sums.count) * records * per_record;
  }
  LOCKSTEP_HD void operator()(std::int64_t i) const {
    constexpr auto kLargest = static_cast<double>(-detail::kMinExponent);
    const auto sum = static_cast<int>(i % per_record);
    const std::int64_t record = i / per_record % records;
    const std::int64_t copy = i / per_record / records;
    const int power = detail::weight_power(sum);
    reduce::WideSum& kept = sums.first[copy * sums.stride + record * per_record + sum];
    reduce::WideSum total = kept;
    for (std::int64_t chunk = copy; chunk < chunks; chunk += sums.count) {
      const double* row = partials + (chunk * records + record) * (per_record + 1);
      if (const double exponent = power * row[per_record]; exponent <= kLargest) {
        total.add(row[sum], static_cast<std::int64_t>(exponent));
      } else {
        total.add(power == 0 ? row[sum] : HUGE_VAL);
      }
    }
    kept = total;
  }
};

/// What each slot of a histogram sums over its runs, with w the weight and d the e-folds less those
/// of the first edge.
enum BinSum : std::uint8_t { kRuns, kBinW, kBinW2, kBinWD, kBinW2D, kBinWD2, kBinW2D2, kBinSums };

/// The slots before the bins.
enum Slot : std::uint8_t { kBelow, kAbove, kCapped, kFirstBin };

struct AddArrivals {
  Copies sums;
  const detail::Arrival* arrivals;
  std::int64_t runs;
  double least;
  double width;
  std::int64_t bins;

  [[nodiscard]] std::int64_t count() const { return std::min(runs, sums.count) * kBinSums; }
  LOCKSTEP_HD void operator()(std::int64_t i) const {
    const auto sum = static_cast<int>(i % kBinSums);
    const std::int64_t copy = i / kBinSums;
    for (std::int64_t run = copy; run < runs; run += sums.count) {
      const detail::Arrival arrival = arrivals[run];
      const double d = arrival.efolds - least;
      const double w = arrival.weight();
      double term = sum >= kBinW ? w : 1;
      term *= sum == kBinW2 || sum == kBinW2D || sum == kBinW2D2 ? w : 1;
      term *= sum >= kBinWD ? d : 1;
      term *= sum >= kBinWD2 ? d : 1;
      sums.first[copy * sums.stride + slot_of(arrival) * kBinSums + sum].add(term);
    }
  }

 private:
  [[nodiscard]] LOCKSTEP_HD std::int64_t slot_of(const detail::Arrival& arrival) const {
    const double place = (arrival.efolds - least) / width;
    if (arrival.is_capped) {
      return kCapped;
    }
    if (place >= 0 && place < static_cast<double>(bins)) {
      return kFirstBin + static_cast<std::int64_t>(place);
    }
    return place < 0 ? kBelow : kAbove;
  }
};

}  // namespace lockstep::inflation
