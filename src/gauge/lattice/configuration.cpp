/// A configuration's place in the global array, its digest, and its links' distance from the group.
#include "lockstep/gauge/configuration.hpp"

#include <fmt/format.h>

#include <mutex>

#include "gauge/group/groups.hpp"
#include "gauge/lattice/counts.hpp"
#include "gauge/lattice/host_links.hpp"
#include "gauge/lattice/link_deviations.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/openmp.hpp"

namespace lockstep::gauge {
namespace {

/// The square root of the largest `deviation2(link)` on any rank, among the links that exist.
template <int N, class Deviation>
double largest_deviation(const comm::Context& context, const Configuration& configuration,
                         const Deviation& deviation2) {
  const Box box(configuration.lattice.layout(0), configuration.geometry);
  std::mutex merging;
  double largest = 0;
  const std::int64_t count = exec::volume(configuration.lattice.extent()) * comm::kAxes;
  exec::parallel_for(context.device(), count, [&](std::int64_t begin, std::int64_t end) {
    double own = 0;
    exec::run_native([&] {
      for (std::int64_t i = begin; i < end; ++i) {
        if (has_link(box, i)) {
          own = std::max(own, deviation2(link_at<N>(configuration.links, i)));
        }
      }
    });
    const std::scoped_lock lock(merging);
    largest = std::max(largest, own);
  });
  return std::sqrt(context.ranks().max(largest));
}

}  // namespace

reduce::Block site_block(const comm::Decomposition& lattice,
                         const std::vector<std::uint64_t>& site_shape) {
  const auto slowest_first = [](const comm::Coords& x, std::vector<std::uint64_t> within_site) {
    within_site.insert(within_site.begin(), x.rbegin(), x.rend());
    return within_site;
  };
  return {.shape = slowest_first(lattice.global(), site_shape),
          .start = slowest_first(lattice.origin(), std::vector<std::uint64_t>(site_shape.size())),
          .count = slowest_first(lattice.extent(), site_shape)};
}

reduce::Block Configuration::block() const {
  const auto n = static_cast<std::uint64_t>(colours(group));
  return site_block(lattice, {comm::kAxes, n, n, 2});
}

reduce::Digest Configuration::digest(const comm::Context& context) const {
  return reduce::Digest::of(context, "links", block(), links);
}

void require_link_count(const comm::Context& context, const Configuration& configuration) {
  require_valid_lattice(theory_of(configuration));
  if (context.ranks().any(configuration.links.size() != configuration.block().size())) {
    throw InputError("the configuration's links don't match its group and lattice in number");
  }
}

void require_group_elements(const comm::Context& context, const Configuration& configuration,
                            const std::string& subject) {
  require_link_count(context, configuration);
  const double deviation = with_group(configuration.group, [&]<class G>() {
    return largest_deviation<G::kColours>(context, configuration,
                                          [](const auto& u) { return group_deviation2<G>(u); });
  });
  require_near_group(configuration.group, deviation, subject);
}

void require_near_group(Group group, double deviation, const std::string& subject) {
  if (deviation > kGroupTolerance) {
    throw InputError(fmt::format("{}: a link is {:.2g} away from {}({}), and the limit is {}",
                                 subject, deviation, group == Group::u1 ? "U" : "SU",
                                 colours(group), kGroupTolerance));
  }
}

}  // namespace lockstep::gauge
