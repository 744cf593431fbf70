/// The names of the methods, line searches and stopping reasons, and the test of relative decrease.
#include "lockstep/optimize/settings.hpp"

#include <array>
#include <cmath>
#include <limits>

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

io::Parameters parameters_of(Settings& settings) {
  constexpr io::Range<double> kTolerance{0, std::numeric_limits<double>::max()};
  constexpr io::Range<std::uint64_t> kCount{0, std::numeric_limits<std::uint64_t>::max()};
  return {{"method", "L-BFGS, or a formula of conjugate gradients", bind(settings.method)},
          {"line-search", "The rule for the length of a step", bind(settings.line_search)},
          {"history", "The number of correction pairs that L-BFGS keeps",
           io::whole(settings.history, {1, Settings::kMaxHistory})},
          {"value-noise",
           "The largest relative rounding error of the value; 0 is 1e-6 in single precision, and "
           "1e-12 in double",
           io::real(settings.value_noise, {0, 1})},
          {"gradient-tolerance", "Stop once the gradient's Euclidean norm is at most this",
           io::real(settings.gradient_tolerance, kTolerance)},
          {"window", "The iterations over which a decrease is judged; 0 turns that test off",
           io::whole(settings.window, {0, Settings::kLongestWindow})},
          {"decrease-tolerance", "Stop once a window lowers the value by less than this fraction",
           io::real(settings.decrease_tolerance, kTolerance)},
          {"iterations", "The limit on the iterations", io::whole(settings.iterations, kCount)},
          {"evaluations", "The limit on the evaluations, or 0 for none",
           io::whole(settings.evaluations, kCount)}};
}

}  // namespace lockstep::optimize
