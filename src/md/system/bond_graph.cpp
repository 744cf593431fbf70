/// Builds the bond graph, and searches by backtracking for a permutation that mends broken bonds.
#include "md/system/bond_graph.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace lockstep::md {
namespace {

/// These strains are fractions of a bond's length. A bond to hydrogen that is laid over a bond
/// between heavy atoms is stretched by more than the first.
constexpr double kBrokenStrain = 0.3;
constexpr double kIntactStrain = 0.2;

constexpr double kMaxCovalentLength = 0.5;  // In nm, this covers a chain of alpha carbons.

/// A cell list that finds the points within a bond's length of each other.
class BondCells {
 public:
  BondCells(const BondGraph& graph, std::span<const double> x) : x_(x) {
    for (const std::vector<Neighbour>& neighbours : graph) {
      for (const Neighbour& bond : neighbours) {
        radius_ = std::max(radius_, (1 + kBrokenStrain) * bond.length);
      }
    }
    // No real structure is so dense, and the limit keeps the search linear.
    constexpr std::size_t kMaxInCell = 200;
    for (int point = 0; point < std::ssize(graph); ++point) {
      if (std::vector<int>& cell = cells_[cell_of(point)]; cell.size() < kMaxInCell) {
        cell.push_back(point);
      }
    }
  }

  /// Returns the search radius, in nm.
  [[nodiscard]] double radius() const { return radius_; }

  /// Returns the other points within the search radius.
  [[nodiscard]] std::vector<int> near(int point) const {
    const auto [i, j, k] = cell_of(point);
    std::vector<int> found;
    for (int n = 0; n < 27; ++n) {
      if (const auto cell = cells_.find({i + n % 3 - 1, j + n / 3 % 3 - 1, k + n / 9 - 1});
          cell != cells_.end()) {
        found.insert(found.end(), cell->second.begin(), cell->second.end());
      }
    }
    std::erase_if(found, [&](int other) {
      return other == point || distance_between(x_, point, other) > radius_;
    });
    return found;
  }

 private:
  using Cell = std::array<int, 3>;

  [[nodiscard]] Cell cell_of(int point) const {
    const auto along = [&](int c) {
      return static_cast<int>(std::floor(x_[3 * point + c] / radius_));
    };
    return {along(0), along(1), along(2)};
  }

  std::span<const double> x_;
  double radius_ = 0.1;
  std::map<Cell, std::vector<int>> cells_;
};

/// Estimates the standard deviation of bond lengths, whatever the order of the atoms. The sorted
/// distances to the nearest neighbours are compared with the sorted lengths of the shortest bonds.
double length_scatter_of(const BondGraph& graph, std::span<const double> x, const BondCells& grid) {
  std::vector<double> nearest(graph.size(), grid.radius());
  std::vector<double> shortest = nearest;
  for (int atom = 0; atom < std::ssize(graph); ++atom) {
    for (const int other : grid.near(atom)) {
      nearest[atom] = std::min(nearest[atom], distance_between(x, atom, other));
    }
    for (const Neighbour& bond : graph[atom]) {
      shortest[atom] = std::min(shortest[atom], bond.length);
    }
  }
  std::ranges::sort(nearest);
  std::ranges::sort(shortest);
  std::ranges::transform(nearest, shortest, nearest.begin(),
                         [](double found, double wanted) { return std::abs(found - wanted); });
  std::ranges::sort(nearest);
  constexpr double kDeviationPerMedian = 1.48;  // This ratio is that of a normal distribution.
  return kDeviationPerMedian * nearest[nearest.size() / 2];
}

bool is_intact_bond(double distance, double length) {
  return std::abs(distance - length) <= kIntactStrain * length;
}

/// A backtracking search for the right positions. The suspects, which are the ends of strained
/// bonds and their neighbours, may take each other's positions. All other atoms stay where they
/// are.
class PermutationSearch {
 public:
  PermutationSearch(const BondGraph& graph, std::span<const double> x, const BondCells& grid)
      : graph_(&graph), x_(x), grid_(&grid), place_(graph.size()), is_free_(graph.size()) {
    for (const Constraint& bond : bonds_where(graph, x, std::not_fn(is_intact_bond))) {
      for (const int end : bond.atoms) {
        for (const Neighbour& next : graph[end]) {
          is_free_[next.atom] = true;
        }
      }
    }
    for (int atom = 0; atom < std::ssize(graph); ++atom) {
      place_[atom] = is_free_[atom] ? kUnplaced : atom;
    }
  }

  /// Searches around one broken bond. After a success, the search can't be used again.
  std::optional<Misplacement> mend(const Constraint& broken) {
    constexpr int kMaxTrials = 50'000;
    trials_left_ = kMaxTrials;
    if (!place_all(in_search_order(suspects_around(broken)))) {
      return std::nullopt;
    }
    const int moved =
        place_[broken.atoms[0]] != broken.atoms[0] ? broken.atoms[0] : broken.atoms[1];
    return Misplacement{broken, moved, place_[moved]};
  }

 private:
  static constexpr int kUnplaced = -1;

  [[nodiscard]] std::vector<int> suspects_around(const Constraint& broken) const {
    // In a structure that is only strained, so many atoms don't fit by chance.
    constexpr std::size_t kEnoughAtoms = 24;
    std::vector<int> found(broken.atoms.begin(), broken.atoms.end());
    for (std::size_t next = 0; next < found.size(); ++next) {
      for (const Neighbour& bond : (*graph_)[found[next]]) {
        if (place_[bond.atom] == kUnplaced && found.size() < kEnoughAtoms &&
            std::ranges::count(found, bond.atom) == 0) {
          found.push_back(bond.atom);
        }
      }
    }
    return found;
  }

  /// An atom that is bonded to placed ones has the fewest choices, so it comes first. Atoms with
  /// one bond constrain no others, so they come last.
  [[nodiscard]] std::vector<int> in_search_order(std::vector<int> atoms) const {
    for (auto next = atoms.begin(); next != atoms.end(); ++next) {
      const auto urgency = [&](int atom) {
        const std::vector<Neighbour>& bonds = (*graph_)[atom];
        const auto anchors = std::ranges::count_if(bonds, [&](const Neighbour& bond) {
          return place_[bond.atom] != kUnplaced ||
                 std::find(atoms.begin(), next, bond.atom) != next;
        });
        return std::pair{bonds.size() > 1, anchors};
      };
      std::iter_swap(next, std::ranges::max_element(next, atoms.end(), {}, urgency));
    }
    return atoms;
  }

  /// Returns the candidate points for an atom: those beside a neighbour that is placed, or else
  /// those of the atoms before and after this atom in the file.
  [[nodiscard]] std::vector<int> choices_for(int atom) const {
    for (const Neighbour& bond : (*graph_)[atom]) {
      if (place_[bond.atom] != kUnplaced) {
        return grid_->near(place_[bond.atom]);
      }
    }
    constexpr int kMaxIndexGap = 2000;
    std::vector<int> points;
    for (int point = std::max(atom - kMaxIndexGap, 0);
         point < std::min(atom + kMaxIndexGap, static_cast<int>(place_.size())); ++point) {
      points.push_back(point);
    }
    std::ranges::sort(points, {},
                      [&](int point) { return std::pair{std::abs(point - atom), point}; });
    return points;
  }

  [[nodiscard]] bool fits(int atom, int point) const {
    const std::vector<Neighbour>& bonds = (*graph_)[atom];
    const auto holds = [&](const Neighbour& bond) {
      return place_[bond.atom] == kUnplaced ||
             is_intact_bond(distance_between(x_, point, place_[bond.atom]), bond.length);
    };
    if (!is_free_[point] || !std::ranges::all_of(bonds, holds)) {
      return false;
    }
    // A hydrogen's position has too few points around it for a carbon.
    const double longest = std::ranges::max(bonds, {}, &Neighbour::length).length;
    return std::ranges::count_if(grid_->near(point), [&](int other) {
             return distance_between(x_, point, other) <= (1 + kIntactStrain) * longest;
           }) >= std::ssize(bonds);
  }

  /// Places the atoms recursively. A failure leaves the assignment as it was.
  bool place_all(std::span<const int> atoms) {  // NOLINT(misc-no-recursion): 24 deep at most.
    if (atoms.empty()) {
      return true;
    }
    const int atom = atoms[0];
    // NOLINTNEXTLINE(readability-use-anyofallof): each trial places atoms, and takes that back.
    for (const int point : choices_for(atom)) {
      if (trials_left_ > 0 && fits(atom, point)) {
        --trials_left_;
        place_[atom] = point;
        is_free_[point] = false;
        if (place_all(atoms.subspan(1))) {
          return true;
        }
        place_[atom] = kUnplaced;
        is_free_[point] = true;
      }
    }
    return false;
  }

  const BondGraph* graph_;
  std::span<const double> x_;
  const BondCells* grid_;
  std::vector<int> place_;     ///< The point that each atom has been given.
  std::vector<bool> is_free_;  ///< Whether each point is still unassigned.
  int trials_left_ = 0;
};

}  // namespace

bool is_covalent(const Bond& bond) {
  constexpr double kMinStiffness = 500;  // A C-H bond has k length^2 = 3,400 kJ/mol.
  return bond.length <= kMaxCovalentLength && bond.k * bond.length * bond.length >= kMinStiffness;
}

BondGraph bond_graph_of(const System& system) {
  BondGraph graph(system.atoms.size());
  const auto add = [&](std::array<int, 2> atoms, double length) {
    if (length <= kMaxCovalentLength) {
      graph[atoms[0]].push_back({atoms[1], length});
      graph[atoms[1]].push_back({atoms[0], length});
    }
  };
  for (const Bond& bond : system.bonds) {
    if (is_covalent(bond)) {
      add(bond.atoms, bond.length);
    }
  }
  for (const auto& [atoms, length] : system.constraints) {
    add(atoms, length);
  }
  for (std::vector<Neighbour>& neighbours : graph) {
    std::ranges::sort(neighbours, {},
                      [](const Neighbour& next) { return std::pair{next.atom, next.length}; });
  }
  return graph;
}

std::vector<Constraint> broken_bonds(const BondGraph& graph, std::span<const double> x,
                                     double scatter) {
  constexpr double kFarDeviations = 6;
  return bonds_where(graph, x, [&](double distance, double length) {
    return std::abs(distance - length) > std::max(kBrokenStrain * length, kFarDeviations * scatter);
  });
}

std::optional<Misplacement> find_misplacement(const BondGraph& graph, std::span<const double> x) {
  const BondCells grid(graph, x);
  const std::vector<Constraint> broken = broken_bonds(graph, x, length_scatter_of(graph, x, grid));
  PermutationSearch search(graph, x, grid);
  // If very many bonds are broken, a sample from all over the molecule bounds the work.
  constexpr std::size_t kMaxSearches = 100;
  for (std::size_t next = 0; next < broken.size(); next += 1 + broken.size() / kMaxSearches) {
    if (const std::optional<Misplacement> found = search.mend(broken[next])) {
      return found;
    }
  }
  return std::nullopt;
}

}  // namespace lockstep::md
