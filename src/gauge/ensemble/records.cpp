/// Stores and reads series of records, and estimates their means.
#include "gauge/ensemble/records.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <iterator>
#include <limits>
#include <numeric>

#include "gauge/boundary/boundary_condition.hpp"
#include "gauge/lattice/counts.hpp"
#include "lockstep/error.hpp"
#include "lockstep/stats/thermalisation.hpp"

namespace lockstep::gauge {
namespace {

/// The most numbers in a series. They take a gigabyte, which one broadcast can carry.
constexpr std::uint64_t kMaxRecorded = std::uint64_t{1} << 27;

}  // namespace

Records::Records(std::string name, std::vector<std::uint64_t> shape)
    : name_(std::move(name)),
      shape_(std::move(shape)),
      width_(std::accumulate(shape_.begin(), shape_.end(), std::uint64_t{1}, std::multiplies<>())) {
}

void Records::require_room(std::uint64_t more) const {
  if (count() + more > kMaxRecorded / width_) {
    throw InputError(
        fmt::format("the {} measurements would be {} times {} numbers, and the limit is 2^27 in "
                    "all; measure less often",
                    name_, count() + more, width_));
  }
}

void Records::add(std::uint64_t number, std::span<const double> record) {
  numbers_.push_back(static_cast<double>(number));
  values_.insert(values_.end(), record.begin(), record.end());
}

void Records::lengthen(std::uint64_t length) {
  const std::size_t width = width_ / shape_.front() * length;
  std::vector<double> values(count() * width, std::numeric_limits<double>::quiet_NaN());
  for (std::size_t index = 0; index < count(); ++index) {
    std::ranges::copy(at(index), &values[index * width]);
  }
  shape_.front() = length;
  width_ = width;
  values_ = std::move(values);
}

std::vector<std::size_t> Records::after(std::uint64_t number) const {
  const auto first = std::ranges::upper_bound(numbers_, static_cast<double>(number));
  std::vector<std::size_t> indices(numbers_.end() - first);
  std::iota(indices.begin(), indices.end(), first - numbers_.begin());
  return indices;
}

std::vector<double> Records::gather(const std::vector<std::size_t>& indices,
                                    std::size_t width) const {
  std::vector<double> chosen;
  chosen.reserve(indices.size() * width);
  for (const std::size_t index : indices) {
    std::ranges::copy(at(index).first(width), std::back_inserter(chosen));
  }
  return chosen;
}

void Records::write_averaged(io::RunFileWriter& file,
                             const std::vector<std::size_t>& indices) const {
  if (count() > 0) {
    std::vector<double> numbers(indices.size());
    std::ranges::transform(indices, numbers.begin(),
                           [&](std::size_t index) { return numbers_[index]; });
    file.write(name_ + "_averaged", numbers);
  }
}

reduce::Block Records::block(const comm::Communicator& ranks) const {
  reduce::Block block{.shape = shape_};
  block.shape.insert(block.shape.begin(), count());
  block.start.resize(block.shape.size());
  block.count = block.shape;
  block.count.front() = ranks.is_root() ? count() : 0;
  return block;
}

void Records::write(io::RunFileWriter& file, const comm::Communicator& ranks) const {
  if (count() > 0) {
    file.write(name_ + "_number", numbers_);
    file.write(name_, block(ranks), std::span(values_).first(block(ranks).size()));
  }
}

void Records::read(const io::RunFileReader& file, const comm::Communicator& ranks) {
  numbers_ = file.read(name_ + "_number");
  require_room(0);
  const std::vector<double> own = file.read(name_, block(ranks));
  const std::string bytes =
      ranks.broadcast({reinterpret_cast<const char*>(own.data()), own.size() * sizeof(double)});
  values_.resize(count() * width_);
  std::memcpy(values_.data(), bytes.data(), bytes.size());
}

reduce::Digest Records::digest() const {
  return reduce::Digest::of(name_ + "_number", numbers_) + reduce::Digest::of(name_, values_);
}

std::vector<std::span<const std::size_t>> Selection::chains() const {
  std::span rest = indices;
  if (lengths.empty()) {
    return {rest};
  }
  std::vector<std::span<const std::size_t>> parts;
  for (const std::size_t length : lengths) {
    parts.push_back(rest.first(length));
    rest = rest.subspan(length);
  }
  return parts;
}

std::uint64_t Samples::chains() const { return lengths.size() - std::ranges::count(lengths, 0); }

Selection without_transient(const Selection& selection,
                            const std::function<double(std::size_t)>& value) {
  Selection kept{.drops_transient = selection.drops_transient};
  for (std::span chain : selection.chains()) {
    if (selection.drops_transient) {
      std::vector<double> series(chain.size());
      std::ranges::transform(chain, series.begin(), value);
      chain = chain.subspan(stats::thermalisation(series).discard);
    }
    kept.indices.insert(kept.indices.end(), chain.begin(), chain.end());
    kept.lengths.push_back(chain.size());
  }
  return kept;
}

std::uint64_t emptied_chains(const Selection& before, const Selection& after) {
  const auto is_empty = [](std::span<const std::size_t> chain) { return chain.empty(); };
  return std::ranges::count_if(after.chains(), is_empty) -
         std::ranges::count_if(before.chains(), is_empty);
}

void warn_of_drift(const Samples& samples, std::string_view subject, std::string_view consequence,
                   const io::Log& log) {
  if (samples.drifting_chains > 0 && samples.values.empty()) {
    log.warn(fmt::format("{} still drifts, so {}", subject, consequence));
  } else if (samples.drifting_chains > 0) {
    log.warn(
        fmt::format("{} still drifts in {} of the chains, which its averages leave out; a number "
                    "for --discard keeps them",
                    subject, samples.drifting_chains));
  }
}

std::vector<double> entries_of(std::span<const double> records, std::size_t width,
                               const std::vector<std::size_t>& entries) {
  std::vector<double> chosen;
  for (std::size_t first = 0; first < records.size(); first += width) {
    for (const std::size_t entry : entries) {
      chosen.push_back(records[first + entry]);
    }
  }
  return chosen;
}

stats::Estimate entry_mean(std::span<const double> records, std::size_t width, std::size_t entry,
                           stats::Lengths chains) {
  return stats::estimate(
      entries_of(records, width, {entry}), 1,
      [](std::span<const double> means) { return means[0]; }, chains);
}

void warn_of_disagreement(const stats::Estimate& estimate, std::string_view subject,
                          const io::Log& log) {
  if (replicas_disagree(estimate)) {
    log.warn(fmt::format(
        "the replicas disagree about {} (p = {:.1g}), so some are not in equilibrium, or are stuck "
        "in a phase or a sector; its error is widened to their scatter",
        subject, estimate.agreement));
  }
}

PolyakovResult summarise_polyakov(const Theory& theory, std::span<const double> moduli,
                                  stats::Lengths chains) {
  if (!boundary_of(theory.geometry).has_polyakov_loop()) {
    return {};
  }
  PolyakovResult result{.modulus = entry_mean(moduli, 1, 0, chains)};
  // The moments are taken about the mean, so that nothing cancels.
  std::vector<double> moments;
  for (const double modulus : moduli) {
    const double deviation = modulus - result.modulus.mean;
    moments.insert(moments.end(), {deviation, deviation * deviation});
  }
  if (moduli.size() > 2) {
    result.susceptibility = stats::estimate(
        moments, 2,
        [&](std::span<const double> means) {
          return slice_sites(theory) * (means[1] - means[0] * means[0]);
        },
        chains);
  }
  return result;
}

}  // namespace lockstep::gauge
