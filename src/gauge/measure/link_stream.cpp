/// Examines each batch of links on the host's threads, and passes it on to the device.
#include "gauge/measure/link_stream.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numbers>
#include <numeric>

#include "gauge/backends/factories.hpp"
#include "gauge/lattice/counts.hpp"
#include "gauge/lattice/host_links.hpp"
#include "gauge/lattice/link_deviations.hpp"
#include "reduce/digest_terms.hpp"

namespace lockstep::gauge {
namespace {

constexpr int kLastTimeLinks = kDirections;

template <int N>
bool is_diagonal(const Matrix<double, N>& u) {
  for (int i = 0; i < N; ++i) {
    for (int j = 0; j < N; ++j) {
      if (i != j && abs2(u(i, j)) > kEndTolerance * kEndTolerance) {
        return false;
      }
    }
  }
  return true;
}

std::int64_t reals_of_link(Group group) {
  return std::int64_t{2} * colours(group) * colours(group);
}

}  // namespace

void LinkStream::Findings::merge(const Findings& other) {
  for (std::size_t kind = 0; kind < from_unitary.size(); ++kind) {
    from_unitary[kind] = std::max(from_unitary[kind], other.from_unitary[kind]);
    from_group[kind] = std::max(from_group[kind], other.from_group[kind]);
  }
  has_last_time_links |= other.has_last_time_links;
  digest += other.digest;
  rough_directions |= other.rough_directions;
  diagonal_elsewhere |= other.diagonal_elsewhere;
  for (int side = 0; side < 2; ++side) {
    for (int mu = 0; mu < kSpatialDirections; ++mu) {
      std::ranges::transform(extremes[side][mu], other.extremes[side][mu],
                             extremes[side][mu].begin(), std::ranges::max);
    }
  }
}

LinkStream::LinkStream(const comm::Context& context, Group group,
                       const comm::Decomposition& lattice, const StreamOptions& options)
    : context_(&context), group_(group), layout_(lattice.layout(0)), options_(options) {
  context.ranks().together([&] {
    field_ = with_engine_types(context, group, [&]<class Launcher, class G>() {
      return FullMatrixFactory<Launcher, G>::create(context, lattice);
    });
  });
}

template <class G>
LinkStream::Findings LinkStream::examine(const LinkBatch& batch, std::int64_t begin,
                                         std::int64_t end) const {
  constexpr int kReals = kMatrixReals<G::kColours>;
  const reduce::DigestTerms terms("links");
  Findings found;
  for (std::int64_t i = begin; i < end; ++i) {
    const std::int64_t index = batch.indices[i];
    const Coords x = site_of_link(layout_, index);
    const auto mu = static_cast<int>(index % kDirections);
    const auto reals = std::span(batch.links).subspan(i * kReals, kReals);
    const auto u = link_at<G::kColours>(reals, 0);
    const bool is_last = mu == kTime && layout_.global_site(x)[kTime] + 1 == layout_.global[kTime];
    const int kind = is_last ? kLastTimeLinks : mu;
    found.has_last_time_links |= is_last && std::ranges::count(reals, 0.0) < kReals;
    found.from_unitary[kind] = std::max(found.from_unitary[kind], unitarity_deviation2(u));
    if (options_.checks_group) {
      found.from_group[kind] = std::max(found.from_group[kind], group_deviation2<G>(u));
    }
    if (mu != kTime && layout_.global_site(x)[kTime] > 0) {
      found.diagonal_elsewhere |= static_cast<int>(is_diagonal(u)) << mu;
    } else if (mu != kTime && !is_diagonal(u)) {
      found.rough_directions |= 1 << mu;
    } else if (mu != kTime) {
      for (int a = 0; a < G::kColours; ++a) {
        const double angle = std::atan2(u(a, a).im, u(a, a).re);
        found.extremes[0][mu][a] = std::max(found.extremes[0][mu][a], std::numbers::pi + angle);
        found.extremes[1][mu][a] = std::max(found.extremes[1][mu][a], std::numbers::pi - angle);
      }
    }
    if (options_.digests) {
      found.digest += terms.of((layout_.global_index(x) * kDirections + mu) * kReals, reals);
    }
    if (!options_.copy.empty()) {
      set_link(options_.copy, index, u);
    }
  }
  return found;
}

void LinkStream::add(const LinkBatch& batch) {
  std::mutex merging;
  exec::parallel_for(context_->device(), std::ssize(batch.indices),
                     [&](std::int64_t begin, std::int64_t end) {
                       Findings found;
                       with_group(group_, [&]<class G>() {
                         exec::run_native([&] { found = examine<G>(batch, begin, end); });
                       });
                       const std::scoped_lock lock(merging);
                       findings_.merge(found);
                     });
  field_->store(batch);
}

void LinkStream::add_range(std::int64_t first, std::int64_t count, const Fill& fill) {
  for (std::int64_t offset = 0; offset < count; offset += kBatchLinks) {
    const std::int64_t size = std::min(kBatchLinks, count - offset);
    range_batch_.indices.resize(size);
    std::iota(range_batch_.indices.begin(), range_batch_.indices.end(), first + offset);
    range_batch_.links.resize(size * reals_of_link(group_));
    fill(offset, range_batch_.links);
    add(range_batch_);
  }
}

void LinkStream::add_range(std::int64_t first, std::span<const double> links) {
  const std::int64_t reals = reals_of_link(group_);
  add_range(first, std::ssize(links) / reals, [&](std::int64_t offset, std::span<double> batch) {
    std::ranges::copy(links.subspan(offset * reals, batch.size()), batch.begin());
  });
}

bool LinkStream::is_open() const {
  return !context_->ranks().any(findings_.has_last_time_links) && layout_.global[kTime] > 1;
}

std::optional<DiagonalAngles> LinkStream::first_slice(int dimensions) const {
  const comm::Communicator& ranks = context_->ranks();
  if (ranks.any((findings_.rough_directions & ((1 << (dimensions - 1)) - 1)) != 0)) {
    return std::nullopt;
  }
  DiagonalAngles angles{};
  for (int mu = 0; mu < dimensions - 1; ++mu) {
    for (int a = 0; a < colours(group_); ++a) {
      angles[mu][a] = ranks.max(findings_.extremes[0][mu][a]) - std::numbers::pi;
      if (angles[mu][a] + ranks.max(findings_.extremes[1][mu][a]) - std::numbers::pi >
          kEndTolerance) {
        return std::nullopt;
      }
    }
  }
  return angles;
}

bool LinkStream::is_rough_elsewhere(int dimensions) const {
  return layout_.global[kTime] > 1 && !context_->ranks().any((findings_.diagonal_elsewhere &
                                                              ((1 << (dimensions - 1)) - 1)) != 0);
}

double LinkStream::largest(const Deviations& deviations, const Geometry& geometry) const {
  const int slices = layout_.global[kTime];
  const bool wraps = boundary_of(geometry).time_slices(slices).with_time_links == slices;
  double square = wraps ? deviations[kLastTimeLinks] : 0;
  for (int mu = 0; mu < kDirections; ++mu) {
    square = std::max(square, has_axis(geometry, mu) ? deviations[mu] : 0);
  }
  return std::sqrt(context_->ranks().max(square));
}

Observables LinkStream::observables(const Geometry& geometry) {
  const Theory theory{.group = group_, .size = layout_.global, .geometry = geometry};
  require_valid_lattice(theory);
  Observables observables = field_->measure(theory);
  observables.unitarity_deviation = largest(findings_.from_unitary, geometry);
  return observables;
}

reduce::Digest LinkStream::digest() const { return {context_->ranks().sum(findings_.digest)}; }

void LinkStream::require_group_elements(const Geometry& geometry,
                                        const std::string& subject) const {
  require_near_group(group_, largest(findings_.from_group, geometry), subject);
}

}  // namespace lockstep::gauge
