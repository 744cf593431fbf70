/// The inflation application's parsers, with small valid files for mutations to start from.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "fuzz/targets/targets.hpp"
#include "inflation/models/potential.hpp"
#include "inflation/typed/typed_process.hpp"
#include "io/text/strings.hpp"

namespace lockstep::test::fuzz {
namespace {

void try_potential(const Workspace& workspace, std::string_view /*bytes*/) {
  for (const auto& knot :
       inflation::read_potential(workspace.context().ranks(), workspace.path())) {
    insist(std::ranges::all_of(knot.cubic, [](double term) { return std::isfinite(term); }),
           "the spline is not finite");
  }
}

/// The input is a potential, a drift and a condition, each on a line of its own.
void try_formulas(const Workspace& /*workspace*/, std::string_view bytes) {
  const std::string potential(io::next_word(bytes, "\n"));
  inflation::Formulas formulas{.fields = {"phi", "chi"}, .noise = "1, 1"};
  formulas.drift = io::next_word(bytes, "\n");
  formulas.end_when = io::next_word(bytes, "\n");
  for (const std::string& text : {potential, std::string()}) {
    inflation::Equations equations({.formulas = &formulas, .potential = text});
    const inflation::Tapes tapes = surface_tapes(equations, equations.condition().value_or(0));
    std::array<double, 6> results{};
    tapes.coefficients.run(std::array{0.3, 2.0}.data(), results.data());
    insist(!tapes.coefficients.source().empty(), "the formulas have no source code");
  }
}

Seeds formula_seeds(const Workspace& /*workspace*/) {
  return {"m**2*(phi^2 + chi^2)/2; m=1e-6\n-chi, k*phi; k=2*pi\nphi^2 + chi^2 <= 2\n"};
}

Seeds potential_seeds(const Workspace& /*workspace*/) {
  return {"# V = phi^2\nphi\tV\n1\t1\n2\t4\n3\t9\n4\t1.6D1\n5\t25\n",
          "V;phi\n16;4,0\n9;3\n4;2 # two\n1;1", "\"1\", 1\n2, 4\n3, 9\n4, 16\n"};
}

}  // namespace

std::vector<Parser> inflation_parsers() {
  return {{"potential", try_potential, potential_seeds, "#N/A|V(phi)|!"},
          {"inflation-formulas", try_formulas, formula_seeds, "<|>=|**|,|epsilon|select("}};
}

}  // namespace lockstep::test::fuzz
