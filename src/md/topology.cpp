/// What follows from how a system's atoms are tied together.
#include <fmt/format.h>

#include <algorithm>

#include "exec/share.hpp"
#include "lockstep/error.hpp"
#include "md/clusters.hpp"
#include "md/tiles.hpp"

namespace lockstep::md {
namespace {

struct Link {
  int atom;
  double length;
};
using Links = std::vector<std::vector<Link>>;

bool is_fixed(const System& system, int atom) { return system.atoms[atom].mass == 0; }

/// Each atom's constraints. One between two fixed atoms has nothing to do.
Links links_of(const System& system) {
  Links links(system.atoms.size());
  for (const auto& [atoms, length] : system.constraints) {
    const auto [a, b] = atoms;
    if (is_fixed(system, a) != is_fixed(system, b)) {
      throw InputError(fmt::format(
          "a constraint ties atoms {} and {} (counted from 0), of which only one has a mass", a,
          b));
    }
    if (!is_fixed(system, a)) {
      links[a].push_back({b, length});
      links[b].push_back({a, length});
    }
  }
  return links;
}

/// The cluster that `centre` leads, or padding if another atom leads its cluster.
Cluster cluster_around(const Links& links, int centre) {
  const std::vector<Link>& own = links[centre];
  const auto degree = [&](const Link& link) { return links[link.atom].size(); };
  const bool is_first =
      std::ranges::all_of(own, [&](const Link& link) { return link.atom > centre; });
  if (own.size() == 1 && (degree(own[0]) > 1 || !is_first)) {
    return {};
  }
  Cluster cluster{.shape = static_cast<int>(own.size()) + 1, .atoms = {centre}};
  if (own.size() == 2 && degree(own[0]) == 2 && degree(own[1]) == 2) {
    const std::vector<Link>& second = links[own[0].atom];
    if (const auto base = std::ranges::find(second, own[1].atom, &Link::atom);
        base != second.end()) {
      cluster.shape = is_first ? Cluster::kTriangle : Cluster::kPadding;
      cluster.lengths[2] = base->length;
      if (2 * std::max({own[0].length, own[1].length, base->length}) >=
          own[0].length + own[1].length + base->length) {
        throw InputError(fmt::format(
            "the lengths of the three constraints around atom {} (counted from 0) make no triangle",
            centre));
      }
    }
  }
  const bool is_star = own.size() <= kMaxLinks && std::ranges::all_of(own, [&](const Link& link) {
                         return degree(link) == 1;
                       });
  if (!is_star && cluster.lengths[2] == 0) {
    throw InputError(
        fmt::format("the constraints around atom {} (counted from 0) form a chain or a larger "
                    "cluster, as AllBonds and HAngles do; "
                    "only bonds to hydrogen (HBonds) and rigid water are supported",
                    centre));
  }
  for (std::size_t k = 0; k < own.size(); ++k) {
    cluster.atoms[k + 1] = own[k].atom;
    cluster.lengths[k] = own[k].length;
  }
  return cluster;
}

}  // namespace

std::vector<Cluster> clusters_of(const System& system) {
  const Links links = links_of(system);
  std::array<std::vector<Cluster>, Cluster::kTriangle + 1> by_shape;
  for (int atom = 0; atom < std::ssize(links); ++atom) {
    Cluster cluster = cluster_around(links, atom);
    std::ranges::transform(cluster.atoms, cluster.inverse_masses.begin(), [&](int member) {
      return is_fixed(system, member) ? 0 : 1 / system.atoms[member].mass;
    });
    by_shape.at(cluster.shape).push_back(cluster);
  }
  std::vector<Cluster> clusters;
  for (int shape = Cluster::kTriangle; shape != Cluster::kPadding; --shape) {
    clusters.resize(exec::round_up(clusters.size(), kBlockAtoms));
    std::ranges::copy(by_shape.at(shape), std::back_inserter(clusters));
  }
  return clusters;
}

int degrees_of_freedom(const System& system) {
  const auto moving =
      std::ranges::count_if(system.atoms, [](const Atom& atom) { return atom.mass > 0; });
  const auto tied = std::ranges::count_if(
      system.constraints, [&](const Constraint& link) { return !is_fixed(system, link.atoms[0]); });
  return static_cast<int>(
      std::max<std::int64_t>(3 * moving - tied - (system.remove_motion_every > 0 ? 3 : 0), 0));
}

std::vector<bool> hydrogens(const System& system) {
  constexpr double kHeaviest = 4.5;
  std::vector<bool> found(system.atoms.size());
  for (std::size_t atom = 0; atom < found.size(); ++atom) {
    found[atom] = system.atoms[atom].mass > 0 && system.atoms[atom].mass <= kHeaviest;
  }
  for (const Angle& angle : system.angles) {
    found[angle.atoms[1]] = false;
  }
  return found;
}

}  // namespace lockstep::md
