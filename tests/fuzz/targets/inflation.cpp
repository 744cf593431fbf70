/// The inflation application's parsers, with small valid files for mutations to start from.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "fuzz/targets/targets.hpp"
#include "inflation/models/potential.hpp"

namespace lockstep::test::fuzz {
namespace {

void try_potential(const Workspace& workspace, std::string_view /*bytes*/) {
  for (const auto& knot :
       inflation::read_potential(workspace.context().ranks(), workspace.path())) {
    insist(std::ranges::all_of(knot.cubic, [](double term) { return std::isfinite(term); }),
           "the spline is not finite");
  }
}

Seeds potential_seeds(const Workspace& /*workspace*/) {
  return {"# V = phi^2\nphi\tV\n1\t1\n2\t4\n3\t9\n4\t1.6D1\n5\t25\n",
          "V;phi\n16;4,0\n9;3\n4;2 # two\n1;1", "\"1\", 1\n2, 4\n3, 9\n4, 16\n"};
}

}  // namespace

std::vector<Parser> inflation_parsers() {
  return {{"potential", try_potential, potential_seeds, "#N/A|V(phi)|!"}};
}

}  // namespace lockstep::test::fuzz
