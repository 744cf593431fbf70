/// The names of the methods, line searches and stopping reasons, and the test of relative decrease.
#include "lockstep/optimize/settings.hpp"

#include <array>
#include <cmath>

namespace lockstep::optimize {

bool Settings::has_levelled(double before, double now) const {
  return before - now < decrease_tolerance * std::abs(before);
}

std::string to_string(Stop stop) {
  constexpr std::array kNames{"none",     "gradient",    "decrease", "iterations", "evaluations",
                              "callback", "line_search", "stalled",  "not_finite"};
  return kNames.at(static_cast<int>(stop));
}

io::Binding bind(Method& method) {
  using enum Method;
  return io::choice(method, {{"lbfgs", lbfgs},
                             {"fletcher-reeves", fletcher_reeves},
                             {"polak-ribiere", polak_ribiere},
                             {"hager-zhang", hager_zhang},
                             {"l-bfgs", lbfgs},
                             {"fr", fletcher_reeves},
                             {"pr", polak_ribiere},
                             {"hz", hager_zhang},
                             {"cg", hager_zhang}});
}

io::Binding bind(LineSearch& line_search) {
  return io::choice(line_search,
                    {{"wolfe", LineSearch::wolfe}, {"backtracking", LineSearch::backtracking}});
}

}  // namespace lockstep::optimize
