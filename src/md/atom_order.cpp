#include "md/atom_order.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace lockstep::md {
namespace {

/// How far the torn bonds are from their lengths in all, in nm.
double total_tear(const BondGraph& graph, std::span<const double> x) {
  double total = 0;
  for (const auto& [atoms, length] : torn_bonds(graph, x)) {
    total += std::abs(distance_between(x, atoms[0], atoms[1]) - length);
  }
  return total;
}

constexpr std::string_view kOrderAdvice =
    "write the coordinates from the topology that the system was made from";

void check_bond_lengths(const Text& file, const BondGraph& graph, std::span<const double> x,
                        const io::Log& log) {
  const std::vector<Constraint> torn = torn_bonds(graph, x);
  if (torn.empty()) {
    return;
  }
  constexpr std::size_t kFewestToJudge = 3;
  const std::size_t all = bonds_where(graph, x, [](double, double) { return true; }).size();
  const std::size_t wild = bonds_where(graph, x, [](double distance, double length) {
                             return distance > 2 * length || 2 * distance < length;
                           }).size();
  if (wild >= kFewestToJudge && 2 * wild > all) {
    file.refuse(
        fmt::format("{} of the {} bonds are over twice or under half their lengths, so the atoms "
                    "are in another "
                    "order than the system's, or the positions in other units; {}",
                    wild, all, kOrderAdvice));
  }
  if (const std::optional<Misplacement> found = find_misplacement(graph, x)) {
    const auto [a, b] = found->torn.atoms;
    file.refuse(fmt::format(
        "the atoms are in another order than the system's: atoms {} and {} (counted from 0) are "
        "{:.3g} nm apart and bonded at {:.3g}, and atom {} would fit where atom {} is; {}",
        a, b, distance_between(x, a, b), found->torn.length, found->atom, found->place,
        kOrderAdvice));
  }
  const auto [a, b] = torn[0].atoms;
  log.warn(fmt::format(
      "{}: atoms {} and {} (counted from 0) are {:.3g} nm apart, and bonded at {:.3g}; the "
      "structure is strained or broken in {} of its bonds",
      file.path, a, b, distance_between(x, a, b), torn[0].length, torn.size()));
}

/// By their masses, once hydrogens have given back what they took. Empty for an unknown one.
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

/// This also finds ions out of order, which have no bonds. Masses tell the elements only if they
/// give the file's formula: not for united atoms or isotopes.
void check_elements(const Text& file, const std::vector<std::string>& wanted,
                    const std::vector<AtomLabel>& labels, const AtomOrder& order) {
  std::map<std::string, int> surplus;
  std::optional<std::size_t> odd;
  for (std::size_t atom = wanted.size(); atom-- > 0;) {
    const std::string& stated = labels[order[atom]].element;
    ++surplus[wanted[atom]];
    --surplus[stated];
    odd = stated == wanted[atom] ? odd : atom;
  }
  if (odd && !surplus.contains("") &&
      std::ranges::all_of(surplus, [](const auto& count) { return count.second == 0; })) {
    file.refuse(fmt::format(
        "the atoms are in another order than the system's: atom {} (counted from 0) is {} here, "
        "and has the mass of {} there; {}",
        *odd, labels[order[*odd]].element, wanted[*odd], kOrderAdvice));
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

void put_in_order(const Text& file, const SystemFile& system, CoordinateFile& coordinates,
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
    const AtomOrder& best = *std::ranges::min_element(
        orders, {}, [&](const AtomOrder& order) { return total_tear(graph, reordered(x, order)); });
    check_elements(file, elements_of(system.system, graph), coordinates.labels, best);
    if (best != as_written) {
      x = reordered(x, best);
      log.note(file.path + ": its atoms are put into the system's order, by their names");
    }
  }
  check_bond_lengths(file, graph, x, log);
}

}  // namespace lockstep::md
