/// Judges the order of coordinates by their bond lengths and their elements.
#include "md/system/atom_order.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <map>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lockstep::md {
namespace {

/// Returns the summed deviation of the broken bonds from their lengths, in nm.
double total_deviation(const BondGraph& graph, std::span<const double> x) {
  double total = 0;
  for (const auto& [atoms, length] : broken_bonds(graph, x)) {
    total += std::abs(distance_between(x, atoms[0], atoms[1]) - length);
  }
  return total;
}

constexpr std::string_view kOrderAdvice =
    "write the coordinates from the topology that the system was made from";

void check_bond_lengths(const InputText& file, const BondGraph& graph, std::span<const double> x,
                        const io::Log& log) {
  const std::vector<Constraint> broken = broken_bonds(graph, x);
  if (broken.empty()) {
    return;
  }
  constexpr std::size_t kMinBondsToJudge = 3;
  const std::size_t all = bonds_where(graph, x, [](double, double) { return true; }).size();
  const std::size_t far_off = bonds_where(graph, x, [](double distance, double length) {
                                return distance > 2 * length || 2 * distance < length;
                              }).size();
  if (far_off >= kMinBondsToJudge && 2 * far_off > all) {
    file.refuse(
        fmt::format("{} of the {} bonds are over twice or under half their lengths, so the atoms "
                    "are in another "
                    "order than the system's, or the positions in other units; {}",
                    far_off, all, kOrderAdvice));
  }
  if (const std::optional<Misplacement> found = find_misplacement(graph, x)) {
    const auto [a, b] = found->broken.atoms;
    file.refuse(fmt::format(
        "the atoms are in another order than the system's: atoms {} and {} (counted from 0) are "
        "{:.3g} nm apart and bonded at {:.3g}, and atom {} would fit where atom {} is; {}",
        a, b, distance_between(x, a, b), found->broken.length, found->atom, found->place,
        kOrderAdvice));
  }
  const auto [a, b] = broken[0].atoms;
  log.warn(fmt::format(
      "{}: atoms {} and {} (counted from 0) are {:.3g} nm apart, and bonded at {:.3g}; the "
      "structure is strained or broken in {} of its bonds",
      file.path, a, b, distance_between(x, a, b), broken[0].length, broken.size()));
}

/// Infers each atom's element from its mass, after undoing hydrogen mass repartitioning. An unknown
/// element gives an empty name.
std::vector<std::string> elements_of(const System& system, const BondGraph& graph) {
  constexpr double kHydrogen = 1.008;
  constexpr std::array<std::pair<std::string_view, double>, 26> kMasses{
      {{"H", kHydrogen}, {"LI", 6.94},  {"B", 10.81},  {"C", 12.01},  {"N", 14.01},  {"O", 16.00},
       {"F", 19.00},     {"NA", 22.99}, {"MG", 24.31}, {"SI", 28.09}, {"P", 30.97},  {"S", 32.06},
       {"CL", 35.45},    {"K", 39.10},  {"CA", 40.08}, {"MN", 54.94}, {"FE", 55.85}, {"CO", 58.93},
       {"CU", 63.55},    {"ZN", 65.38}, {"SE", 78.97}, {"BR", 79.90}, {"RB", 85.47}, {"CD", 112.41},
       {"I", 126.90},    {"CS", 132.91}}};
  const std::vector<bool> is_hydrogen = hydrogens(system);
  std::vector<std::string> elements;
  for (std::size_t atom = 0; atom < graph.size(); ++atom) {
    double mass = system.atoms[atom].mass;
    for (const Neighbour& bond : graph[atom]) {
      mass += is_hydrogen[bond.atom] ? system.atoms[bond.atom].mass - kHydrogen : 0;
    }
    const auto miss = [own = is_hydrogen[atom] ? kHydrogen : mass](const auto& element) {
      return std::abs(element.second - own);
    };
    const auto nearest = std::ranges::min(kMasses, {}, miss);
    elements.emplace_back(miss(nearest) < 0.2 ? nearest.first : "");
  }
  return elements;
}

/// Refuses elements that are in the wrong order. This test also covers ions, which have no bonds.
/// Masses are trusted only if they give the file's chemical formula, which fails for united atoms
/// and isotopes.
void check_elements(const InputText& file, const std::vector<std::string>& wanted,
                    const std::vector<AtomLabel>& labels, const AtomOrder& order) {
  std::map<std::string, int> surplus;
  std::optional<std::size_t> first_wrong;
  for (std::size_t atom = wanted.size(); atom-- > 0;) {
    const std::string& stated = labels[order[atom]].element;
    ++surplus[wanted[atom]];
    --surplus[stated];
    first_wrong = stated == wanted[atom] ? first_wrong : atom;
  }
  if (first_wrong && !surplus.contains("") &&
      std::ranges::all_of(surplus, [](const auto& count) { return count.second == 0; })) {
    file.refuse(fmt::format(
        "the atoms are in another order than the system's: atom {} (counted from 0) is {} here, "
        "and has the mass of {} there; {}",
        *first_wrong, labels[order[*first_wrong]].element, wanted[*first_wrong], kOrderAdvice));
  }
}

std::vector<double> reordered(std::span<const double> x, const AtomOrder& order) {
  std::vector<double> result;
  for (const std::size_t place : order) {
    result.insert(result.end(), {x[3 * place], x[3 * place + 1], x[3 * place + 2]});
  }
  return result;
}

}  // namespace

void put_in_order(const InputText& file, const SystemFile& system, CoordinateFile& coordinates,
                  const io::Log& log) {
  const BondGraph graph = bond_graph_of(system.system);
  std::vector<double>& x = coordinates.state.positions;
  if (!coordinates.labels.empty()) {
    std::vector<AtomOrder> orders;
    if (!system.labels.empty()) {
      orders = orders_by_name(system.labels, graph, coordinates);
    }
    // Names can mislead, as when two programs number a ligand's atoms, so the bonds decide.
    AtomOrder& as_written = orders.emplace_back(graph.size());
    std::iota(as_written.begin(), as_written.end(), 0);
    const AtomOrder& best = *std::ranges::min_element(orders, {}, [&](const AtomOrder& order) {
      return total_deviation(graph, reordered(x, order));
    });
    check_elements(file, elements_of(system.system, graph), coordinates.labels, best);
    if (best != as_written) {
      x = reordered(x, best);
      log.note(file.path + ": its atoms are put into the system's order, by their names");
    }
  }
  check_bond_lengths(file, graph, x, log);
}

}  // namespace lockstep::md
