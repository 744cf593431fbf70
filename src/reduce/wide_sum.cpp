/// Rounds wide sums, merges them over the ranks, and converts them for run files.

#include "reduce/wide_sum.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "lockstep/reduce/exact_sum.hpp"

namespace lockstep::reduce {
namespace {

std::array<double, 2> halves_of(std::int64_t word) {
  return {static_cast<double>(word >> kDigitBits), static_cast<double>(word & kDigitMask)};
}

}  // namespace

double Wide::scaled(std::int64_t power) const {
  constexpr std::int64_t kBeyondDoubles = 4096;
  return std::ldexp(
      mantissa, static_cast<int>(std::clamp(exponent - power, -kBeyondDoubles, kBeyondDoubles)));
}

Wide WideSum::value() const {
  if (top_ == kNotFinite) {
    return {std::numeric_limits<double>::quiet_NaN(), 0};
  }
  ExactSum sum;
  for (int i = 0; i < kBins; ++i) {
    const auto [high, low] = halves_of(bins_[i]);
    sum.add(std::ldexp(high, kDigitBits - i * kBinBits));
    sum.add(std::ldexp(low, -i * kBinBits));
  }
  int exponent = 0;
  const double mantissa = std::frexp(sum.value(), &exponent);
  return {mantissa, mantissa == 0 ? 0 : top_ * kBinBits - kZeroBit + exponent};
}

void WideSum::merge_ranks(const comm::Communicator& ranks, std::span<WideSum> sums) {
  std::vector<std::int64_t> tops(sums.size());
  std::ranges::transform(sums, tops.begin(), [](const WideSum& sum) { return sum.top_; });
  ranks.max_each(tops);
  std::vector<std::uint64_t> words(sums.size() * kBins);
  for (std::size_t k = 0; k < sums.size(); ++k) {
    sums[k].raise(tops[k]);
    std::ranges::copy(sums[k].bins_, &words[k * kBins]);
  }
  ranks.sum(words);
  for (std::size_t k = 0; k < sums.size(); ++k) {
    std::copy_n(&words[k * kBins], kBins, sums[k].bins_.begin());
  }
}

std::vector<double> WideSum::to_halves(std::span<const WideSum> sums) {
  std::vector<double> halves;
  const auto put = [&](std::int64_t word) {
    std::ranges::copy(halves_of(word), std::back_inserter(halves));
  };
  for (const WideSum& sum : sums) {
    put(sum.top_);
    std::ranges::for_each(sum.bins_, put);
  }
  return halves;
}

std::vector<WideSum> WideSum::from_halves(std::span<const double> halves) {
  std::vector<WideSum> sums(halves.size() / 2 / (kBins + 1));
  const auto next = [&] {
    const std::int64_t word = std::llround(halves[0]) << kDigitBits | std::llround(halves[1]);
    halves = halves.subspan(2);
    return word;
  };
  for (WideSum& sum : sums) {
    sum.top_ = next();
    std::ranges::generate(sum.bins_, next);
  }
  return sums;
}

}  // namespace lockstep::reduce
