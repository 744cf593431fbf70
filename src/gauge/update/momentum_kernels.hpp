/// The kernels of HMC that involve no action. Each has a thread for each link, and is bound by
/// memory or by its random numbers.
#pragma once

#include <array>

#include "gauge/action/drift.hpp"
#include "gauge/group/algebra.hpp"
#include "gauge/lattice/links.hpp"
#include "lockstep/random/stream.hpp"

namespace lockstep::gauge {

/// The momentum heatbath: each component is standard normal, or zero if its link is fixed or
/// doesn't exist.
template <class Group>
struct DrawMomenta {
  static constexpr exec::Shape kShape = kStreaming;
  Box box;
  MomentumView<Group> momenta;
  random::Stream stream;
  std::uint64_t step;

  LOCKSTEP_HD void operator()(const Coords& x, int mu) const {
    constexpr int kGenerators = Group::Algebra::kGenerators;
    typename Group::Algebra p{};
    std::array<double, 2> pair{};
    const auto draw = [&](int a) {
      if (a % 2 == 0) {
        pair = stream.normals({box.link_index(x, mu), step, static_cast<std::uint16_t>(a / 2)});
      }
      p.x[a] = static_cast<typename Group::Real>(pair[a % 2]);
    };
    if constexpr (Group::kColours <= 3) {
      LOCKSTEP_UNROLL
      for (int a = 0; a < kGenerators; ++a) {
        draw(a);
      }
    } else {
      LOCKSTEP_NO_UNROLL
      for (int a = 0; a < kGenerators; ++a) {
        draw(a);
      }
    }
    const bool moves = box.has_link(x, mu) && !box.is_fixed(x, mu);
    momenta.store(box.site(x), mu, moves ? p : typename Group::Algebra{});
  }
};

/// Each link's kinetic energy, the sum of p_a^2 / 2.
template <class Group>
struct KineticTerms {
  static constexpr exec::Shape kShape = kStreaming;
  Layout layout;
  MomentumView<Group> momenta;

  LOCKSTEP_HD std::array<double, 1> operator()(const Coords& x, int mu) const {
    return {norm2<double>(momenta.template load<comm::Access::once>(layout.site(x), mu)) / 2};
  }
};

/// The drift U' = exp(time P) U by itself, for a term that can't fuse it with its kick. It rounds
/// as the drift of `KickDrift` does.
template <class Group>
struct DriftLinks {
  static constexpr exec::Shape kShape = kStreaming;
  Box box;
  Links<Group> u;
  MomentumView<Group> momenta;
  LinkView<Group> drifted;
  typename Group::Real time;
  bool reunitarises;
  comm::Routes routes;

  LOCKSTEP_HD void operator()(const Coords& x, int mu) const {
    if (box.has_link(x, mu)) {
      const Site site = box.site(x);
      const auto copies = find_copies(routes, site, mu);
      const auto p = load<comm::Access::once>(momenta, site, mu);
      const auto moved = drifted_link(u(site, mu), p, time, reunitarises && !box.is_fixed(x, mu));
      store(drifted, site, mu, moved);
      store_copies<Group>(routes, copies, moved, p);
    }
  }
};

}  // namespace lockstep::gauge
