/// Chooses the cells and the unit of fixed-point positions.
#include "md/forces/periodic/cell_list.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <vector>

#include "md/kernels/launch.hpp"

namespace lockstep::md {
namespace {

/// At the mean density, a cluster is a cube and a cell holds one or two atoms. A droplet in a
/// vacuum is far denser than the mean, so columns are kept narrow for as long as they don't
/// outnumber the atoms.
std::array<int, 3> cells_for(const System& system, double cutoff) {
  constexpr double kAtomsPerCell = 1.5;
  const Box& box = system.box;
  const auto atoms = static_cast<double>(system.atoms.size());
  const double width = std::max(std::min(std::cbrt(kClusterAtoms * box.volume() / atoms), cutoff),
                                std::sqrt(box.height(0) * box.height(1) / atoms));
  const auto whole = [](double count) { return std::max(static_cast<int>(std::lround(count)), 1); };
  const int nx = whole(box.height(0) / width);
  const int ny = whole(box.height(1) / width);
  return {nx, ny, whole(atoms / kAtomsPerCell / nx / ny)};
}

std::vector<int> tags_of(const System& system) {
  const LennardJonesTable& table = system.lennard_jones_table;
  std::vector<bool> has_row(table.size);
  for (std::size_t entry = 0; entry < table.repulsion.size(); ++entry) {
    if (table.repulsion[entry] != 0 || table.attraction[entry] != 0) {
      has_row[entry / table.size] = true;
    }
  }
  std::vector<int> tags(system.atoms.size());
  for (int atom = 0; atom < std::ssize(tags); ++atom) {
    const bool has_term =
        system.atoms[atom].epsilon != 0 || (table.size > 0 && has_row[table.types[atom]]);
    tags[atom] = has_term ? atom : ~atom;
  }
  return tags;
}

}  // namespace

template <class Real>
CellList<Real>::CellList(const ForceSetup& setup, double cutoff)
    : device_(&setup.context->device()),
      shard_(setup.shard()),
      atoms_(static_cast<int>(setup.system->atoms.size())),
      cutoff_(cutoff),
      cells_(cells_for(*setup.system, cutoff)),
      tags_(*device_, tags_of(*setup.system)),
      counts_(*device_, std::size_t{1} * cells_[0] * cells_[1] * (cells_[2] + 1)),
      starts_(*device_, counts_.size()),
      places_(*device_, atoms_),
      unsorted_(*device_, atoms_),
      sorted_(*device_, atoms_),
      clusters_(*device_, atoms_ / kClusterAtoms + cells_[0] * cells_[1]),
      groups_(*device_, atoms_ / kGroupAtoms + cells_[0] * cells_[1]),
      totals_(*device_, 1) {}

template <class Real>
CellGrid<Real> CellList<Real>::grid(const ForceRequest& request) const {
  // The margin is far above a float's rounding in the largest box, in nm.
  constexpr double kMargin = 1e-3;
  const double reach = cutoff_ + kMargin;
  // Separations are exact up to this power of two. At 2 nm, a float's unit is 1.2e-7 nm.
  const double range = std::exp2(std::ceil(std::log2(std::max(1.6 * reach, 2.0))));
  const double unit = std::ldexp(range, -std::numeric_limits<Real>::digits);
  return {.box = request.box,
          .cells = cells_,
          .unit = unit,
          .inverse_unit = 1 / unit,
          .reach = static_cast<float>(reach),
          .exact_span = static_cast<math::BitsOf<Real>>((range - reach - kMargin) / unit),
          .starts = starts_.data(),
          .sorted = sorted_.data(),
          .clusters = clusters_.data(),
          .groups = groups_.data(),
          .totals = totals_.data()};
}

template <class Real>
void CellList<Real>::sort(const ForceRequest& request) const {
  const CellGrid<Real> view = grid(request);
  launch(*device_, CountAtoms<Real>{.atoms = atoms_,
                                    .grid = view,
                                    .positions = request.positions,
                                    .tags = tags_.data(),
                                    .counts = counts_.data(),
                                    .unsorted = unsorted_.data(),
                                    .places = places_.data(),
                                    .clock = request.clock});
  launch(*device_, LayOutColumns<Real>{view, counts_.data(), shard_});
  launch(*device_, FillSlots<Real>{atoms_, view, unsorted_.data(), places_.data()});
}

template class CellList<float>;
template class CellList<double>;

}  // namespace lockstep::md
