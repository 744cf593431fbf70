/// The drift of a link by its momentum, on the rank that owns the link and in other nodes' halos.
#pragma once

#include "gauge/group/algebra.hpp"
#include "gauge/lattice/links.hpp"

namespace lockstep::gauge {

/// Returns U' = exp(time P) U, as a field stores it.
template <class Group, class Time>
LOCKSTEP_HD auto drifted_link(const Group& u, const typename Group::Algebra& p, Time time,
                              bool reunitarises) {
  const Group moved = exp_times(typename Group::Real(time) * p, u);
  return (reunitarises ? reunitarise(moved) : moved).pack();
}

/// Drifts the halo's links by the momenta that have come from other nodes. An SU(3) momentum has 8
/// real numbers where a link has 12, and the owner's formula gives the owner's bits.
///
/// A thread handles one link, and the kernel is bound by memory latency.
template <class Group>
struct DriftHalo {
  Box box;
  Links<Group> u;
  LinkView<Group> drifted;
  typename Group::Real time;
  bool reunitarises;
  comm::Arrivals arrivals;

  LOCKSTEP_HD void operator()(std::int64_t i) const {
    const comm::IndexPair pair = arrivals.pairs[i];
    const Site site = comm::site_of_value(pair.to, kDirections);
    const int mu = comm::component_of_value(pair.to, kDirections);
    if (const Coords slice = box.slice_of(site); box.has_link(slice, mu)) {
      const auto p = comm::FieldView<typename Group::Algebra>(arrivals.buffer)
                         .template load<comm::Access::once>(static_cast<Site>(pair.from));
      drifted.store(site, mu,
                    drifted_link(u(site, mu), p, time, reunitarises && !box.is_fixed(slice, mu)));
    }
  }
};

}  // namespace lockstep::gauge
