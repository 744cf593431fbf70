#include "gauge/records.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <iterator>
#include <limits>
#include <numeric>

#include "gauge/counts.hpp"
#include "lockstep/error.hpp"
#include "lockstep/stats/thermalisation.hpp"

namespace lockstep::gauge {
namespace {

/// A gigabyte, which one broadcast carries.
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
  for (std::size_t place = 0; place < count(); ++place) {
    std::ranges::copy(at(place), &values[place * width]);
  }
  shape_.front() = length;
  width_ = width;
  values_ = std::move(values);
}

std::vector<std::size_t> Records::after(std::uint64_t number) const {
  const auto first = std::ranges::upper_bound(numbers_, static_cast<double>(number));
  std::vector<std::size_t> places(numbers_.end() - first);
  std::iota(places.begin(), places.end(), first - numbers_.begin());
  return places;
}

std::vector<double> Records::gather(const std::vector<std::size_t>& places,
                                    std::size_t width) const {
  std::vector<double> chosen;
  chosen.reserve(places.size() * width);
  for (const std::size_t place : places) {
    std::ranges::copy(at(place).first(width), std::back_inserter(chosen));
  }
  return chosen;
}

void Records::write_averaged(io::RunFileWriter& file,
                             const std::vector<std::size_t>& places) const {
  if (count() > 0) {
    std::vector<double> numbers(places.size());
    std::ranges::transform(places, numbers.begin(),
                           [&](std::size_t place) { return numbers_[place]; });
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

std::vector<std::size_t> without_drift(const Selection& selection,
                                       const std::function<double(std::size_t)>& value) {
  std::vector<std::size_t> places = selection.places;
  if (selection.drops_drift) {
    std::vector<double> series(places.size());
    std::ranges::transform(places, series.begin(), value);
    const auto drifting = static_cast<std::ptrdiff_t>(stats::thermalisation(series).discard);
    places.erase(places.begin(), places.begin() + drifting);
  }
  return places;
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

stats::Estimate entry_mean(std::span<const double> records, std::size_t width, std::size_t entry) {
  return stats::estimate(entries_of(records, width, {entry}), 1,
                         [](std::span<const double> means) { return means[0]; });
}

PolyakovResult summarise_polyakov(const Theory& theory, std::span<const double> moduli) {
  if (theory.geometry.boundary == Boundary::open) {
    return {};
  }
  PolyakovResult result{.modulus = entry_mean(moduli, 1, 0)};
  // About the mean, so that nothing cancels.
  std::vector<double> moments;
  for (const double modulus : moduli) {
    const double deviation = modulus - result.modulus.mean;
    moments.insert(moments.end(), {deviation, deviation * deviation});
  }
  if (moduli.size() > 2) {
    result.susceptibility = stats::estimate(moments, 2, [&](std::span<const double> means) {
      return slice_sites(theory) * (means[1] - means[0] * means[0]);
    });
  }
  return result;
}

}  // namespace lockstep::gauge
