/// Turns the coefficients into sigma and epsilon where the mixing rules allow.
#include "md/formats/amber/prmtop_lennard_jones.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>

#include "md/formats/amber/units.hpp"

namespace lockstep::md {

SigmaEpsilon PrmtopLennardJones::Coefficients::well() const {
  return a == 0
             ? SigmaEpsilon{}
             : SigmaEpsilon{std::pow(a / b, 1.0 / 6) * kAngstrom, b * b / (4 * a) * kKilocalorie};
}

PrmtopLennardJones::Coefficients PrmtopLennardJones::between(int first, int second,
                                                             const std::string& table) const {
  const double pairs = types_ * (types_ + 1) / 2;
  const double number = sections_->exactly(
      "NONBONDED_PARM_INDEX", types_ * types_)[static_cast<std::size_t>(types_ * first + second)];
  if (number < 0) {  // A negative index marks a 10-12 pair, whose coefficients are zero.
    return {};
  }
  const int index = sections_->place("NONBONDED_PARM_INDEX", number, pairs);
  return {sections_->exactly(table + "_ACOEF", pairs)[index],
          sections_->exactly(table + "_BCOEF", pairs)[index]};
}

bool PrmtopLennardJones::mixes(int first, int second) const {
  const auto agree = [](double left, double right) {
    return std::abs(left - right) <= 1e-6 * std::max(left, right);
  };
  const SigmaEpsilon a = between(first, first).well();
  const SigmaEpsilon b = between(second, second).well();
  const SigmaEpsilon pair = between(first, second).well();
  return between(first, second).has_well() &&
         agree(pair.epsilon, std::sqrt(a.epsilon * b.epsilon)) &&
         (pair.epsilon == 0 || agree(pair.sigma, (a.sigma + b.sigma) / 2));
}

void PrmtopLennardJones::assign(const std::vector<int>& types, System& system) const {
  std::map<int, int> rows;
  for (const int type : types) {
    rows.emplace(type, 0);
  }
  LennardJonesTable table;
  bool all_mix = true;
  for (auto& [first, row] : rows) {
    row = table.size++;
    for (const auto& [second, column] : rows) {
      all_mix = all_mix && mixes(first, second);
      const auto [a, b] = between(first, second);
      table.repulsion.push_back(a * kKilocalorie * std::pow(kAngstrom, 12));
      table.attraction.push_back(b * kKilocalorie * std::pow(kAngstrom, 6));
    }
  }
  for (std::size_t atom = 0; atom < types.size(); ++atom) {
    const SigmaEpsilon own = all_mix ? between(types[atom], types[atom]).well() : SigmaEpsilon{};
    system.atoms[atom].sigma = own.sigma;
    system.atoms[atom].epsilon = own.epsilon;
    table.types.push_back(rows[types[atom]]);
  }
  system.lennard_jones_table = all_mix ? LennardJonesTable() : table;
}

SigmaEpsilon PrmtopLennardJones::of_1_4_pair(int first, int second) const {
  const std::string table =
      sections_->has("LENNARD_JONES_14_ACOEF") ? "LENNARD_JONES_14" : "LENNARD_JONES";
  const Coefficients pair = between(first, second, table);
  if (!pair.has_well()) {
    sections_->refuse(table + "_ACOEF",
                      fmt::format("and BCOEF hold {} and {} for a 1-4 pair, which no sigma and "
                                  "epsilon give",
                                  pair.a, pair.b));
  }
  return pair.well();
}

}  // namespace lockstep::md
