/// First passages of typed models, against exact means and densities.
#include <fmt/format.h>

#include <numbers>

#include "inflation/reference.hpp"
#include "lockstep/error.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

constexpr const char* kHilltop = "0.1*(1 - phi^2/16)^2";

inflation::BuiltInPassageResult typed_passage_of(const inflation::PassageProblem& problem) {
  return passage(world(), problem);
}

/// A GPU takes so many runs that a bias of a part in a thousand would show.
std::uint64_t runs_for_backend(std::uint64_t on_cpu) {
  return world().device().backend() == exec::Backend::cuda ? 400 * on_cpu : on_cpu;
}

/// A passage that is cut short, for the sake of its set-up alone.
inflation::BuiltInPassageResult set_up_of(inflation::PassageProblem problem) {
  problem.passage = {.dt = 0.02, .tail = 0.1, .plain = true, .max_steps = 1500, .sampling = {1}};
  return typed_passage_of(problem);
}

// The means are Vennin and Starobinsky's double integral, with the factor (y/x)^(D - 1) for D
// fields.
TEST_CASE("typed potentials meet their exact mean e-folds", "[.long]") {
  using Case = std::pair<inflation::PassageProblem, double>;
  auto [problem, mean] = GENERATE(values<Case>(
      {{{.potential = "phi^2", .phi0 = 6.5, .phi_end = 1.5, .phi_uv = 10}, 10.4917568},
       {{.potential = "(1 - exp(-sqrt(2/3)*phi))^2", .phi0 = 4, .phi_end = 1, .phi_uv = 6},
        16.5926602},
       {{.potential = kHilltop, .phi0 = 0.1, .phi_end = 2.8}, 12.8184837},
       {{.potential = "phi^2 + chi^2",
         .phi0 = {3.9, 5.2},
         .phi_end = 1.5,
         .phi_uv = 10,
         .formulas = {{"phi", "chi"}}},
        11.1310557}}));
  CAPTURE(problem.potential);
  problem.passage = {.dt = 0.025, .tail = 0.1, .plain = true, .sampling = {runs_for_backend(8000)}};
  const inflation::PassageResult result = typed_passage_of(problem);
  check_within_errors(result.mean, result.mean_error, mean);
  CHECK(result.mean_error < 0.07);
}

TEST_CASE("a table of a hilltop ends on both sides", "[inflation]") {
  const Scratch folder;
  std::string rows;
  for (int i = -60; i <= 60; ++i) {
    rows += fmt::format("{} {}\n", i / 20.0, 0.1 * std::pow(1 - i * i / 6400.0, 2));
  }
  folder.write("phi^2", rows);  // A file's name is a table's, even if it could be a formula.
  const auto result =
      typed_passage_of({.potential = folder / "phi^2",
                        .phi0 = 0.1,
                        .phi_end = 2.8,
                        .passage = {.dt = 0.05, .tail = 0.1, .plain = true, .sampling = {2000}}});
  REQUIRE(result.ends.size() == 2);
  check_near(result.ends[0], -2.8, 1e-9);
  check_within_errors(result.mean, result.mean_error, 12.8184837);
  CHECK(result.mean_error < 0.06);
}

TEST_CASE("inflation ends where epsilon is 1, or where the user says", "[inflation]") {
  using std::numbers::sqrt2;
  const auto check_ends = [](const inflation::PassageProblem& problem,
                             const std::vector<double>& ends, double tolerance = 1e-12) {
    CAPTURE(problem.potential, problem.formulas.end_when);
    const std::vector<double> found = set_up_of(problem).ends;
    REQUIRE(found.size() == ends.size());
    CHECK(largest_difference(found, ends) < tolerance);
  };
  check_ends({.potential = "m**2*phi**2/2", .phi0 = -4, .formulas = {.constants = {{"m", 0.1}}}},
             {-sqrt2});
  check_ends({.potential = kHilltop, .phi0 = 1}, {-2 * sqrt2, 2 * sqrt2});
  check_ends({.potential = "2 + cos(phi)", .phi0 = 0.5, .phi_end = 1}, {-1, 1});
  check_ends({.potential = kHilltop, .phi0 = 1, .phi_uv = 0}, {2 * sqrt2});
  check_ends({.potential = "0.01*φ^2", .phi0 = 4, .formulas = {.end_when = "epsilon >= 0.5"}}, {2});
  check_ends(
      {.potential = "0.01*a^2", .phi0 = 4, .formulas = {.fields = {"a"}, .end_when = "0.09 > V"}},
      {3});
  // With its momentum, a massive field has epsilon = 1 at this known value, and not at sqrt(2).
  check_ends(
      {.model = inflation::PassageModel::ultra_slow_roll, .potential = "0.01*phi^2", .phi0 = 5},
      {1.009}, 1e-3);
}

TEST_CASE("a typed drift and noise have their exact density", "[inflation][kernels]") {
  const auto result =
      typed_passage_of({.x0 = 1,
                        .formulas = {.drift = "-x", .noise = "s*x; s=0.3", .end_when = "x < 0.5"},
                        .passage = {.dt = 0.02, .bins = 12, .tail = 1e-8, .sampling = {6000}}});
  check_bins(result, [](double from, double to) {
    return langevin::inverse_gaussian(std::numbers::ln2, 1.045, 0.3, from, to);
  });
}

TEST_CASE("two noises are steered into the tails, toward a slanted line", "[inflation][kernels]") {
  const auto result = typed_passage_of(
      {.phi0 = {1.5, 0.5},
       .formulas =
           {.fields = {"x", "y"}, .drift = "-1, -1", .noise = "0.3, 0.4", .end_when = "x + y < 0"},
       .passage = {.dt = 0.05, .bins = 16, .tail = 1e-12, .sampling = {runs_for_backend(8000)}}});
  CHECK(result.is_steered);
  CHECK(result.density.back() < 1e-10);
  check_bins(result, [](double from, double to) {
    return langevin::inverse_gaussian(2, 2, 0.5, from, to);
  });
}

TEST_CASE("three noises leave a sphere from its centre, in their exact mean time",
          "[inflation][kernels]") {
  const auto result = typed_passage_of({.phi0 = {0, 0, 0},
                                        .formulas = {.fields = {"x", "y", "z"},
                                                     .drift = "0, 0, 0",
                                                     .noise = "1, 1, 1",
                                                     .end_when = "sqrt(x^2 + y^2 + z^2) > 1"},
                                        .passage = {.tail = 0.01, .sampling = {4000}}});
  CHECK(!result.is_steered);  // There is no noiseless path to steer along.
  check_within_errors(result.mean, result.mean_error, 1.0 / 3);
}

TEST_CASE("two fields with momenta roll along a radius as one field does", "[inflation][kernels]") {
  inflation::PassageProblem problem{.model = inflation::PassageModel::ultra_slow_roll,
                                    .potential = "1e-4*phi^2",
                                    .phi0 = 3,
                                    .passage = {.dt = 0.004, .tail = 1e-3, .sampling = {1500}}};
  const inflation::PassageResult one = typed_passage_of(problem);
  problem.potential = "1e-4*(phi^2 + chi^2)";
  problem.phi0 = {1.8, 2.4};
  problem.formulas.fields = {"phi", "chi"};
  const inflation::PassageResult two = typed_passage_of(problem);
  CHECK(two.is_steered);
  check_within_errors(two.mean, two.mean_error, one.mean, one.mean_error);
  check_near(two.variance / one.variance, 1, 0.25);
}

TEST_CASE("with very little noise, a short step is steered by the solution for a long one",
          "[inflation]") {
  // The noise is so small that the passage time is Gaussian. Along x = exp(-t) it has the variance
  // 1e-8 (4 - 1) / 2, and the default step would shift it by many times its error.
  const auto result =
      typed_passage_of({.phi0 = 1,
                        .phi_end = 0.5,
                        .formulas = {.drift = "-x", .noise = "1e-4"},
                        .passage = {.dt = 2e-4, .bins = 24, .tail = 1e-7, .sampling = {2500}}});
  CHECK(result.is_steered);
  const auto above = [](double t) {
    return std::erfc((t - std::numbers::ln2) / std::sqrt(3e-8)) / 2;
  };
  const auto below = [&](double t) { return above(2 * std::numbers::ln2 - t); };
  check_bins(result, [&](double from, double to) {
    return from > std::numbers::ln2 ? above(from) - above(to) : below(to) - below(from);
  });
}

TEST_CASE("a slow start from a hilltop isn't taken for a trap", "[.long]") {
  // A run leaves as x = Z exp(t) s / sqrt(2), for a standard normal Z, so its mean time follows
  // from the mean of ln |Z|. The stiff term near the ends makes the default step very short.
  const auto result = typed_passage_of({.phi0 = 0,
                                        .formulas = {.drift = "x + 100*max(abs(x) - 0.999, 0)*x",
                                                     .noise = "1e-6",
                                                     .end_when = "abs(x) > 1"},
                                        .passage = {.tail = 0.1, .sampling = {40}}});
  check_within_errors(
      result.mean, result.mean_error,
      std::log(std::numbers::sqrt2 * 1e6) + (std::numbers::egamma + std::numbers::ln2) / 2);
}

TEST_CASE("a resumed run keeps its formulas, and refuses others", "[inflation]") {
  const Scratch folder;
  const inflation::PassageSettings settings{
      .dt = 0.05,
      .tail = 0.1,
      .plain = true,
      .sampling = {50, 1, {.output = folder / "a.h5", .resume = true}}};
  const inflation::PassageProblem first{.potential = "a*phi^2",
                                        .phi0 = 3,
                                        .formulas = {.constants = {{"a", 0.01}}},
                                        .passage = settings};
  const reduce::Digest digest = typed_passage_of(first).digest;
  const auto resumed = typed_passage_of({.passage = settings});
  CHECK(resumed.problem.potential == "a*phi^2");
  CHECK(resumed.digest == digest);
  CHECK(typed_passage_of({.potential = "a * phi^2", .passage = settings}).digest == digest);
  const auto refusal = [](const inflation::PassageProblem& problem) {
    return message_of<InputError>([&] { typed_passage_of(problem); });
  };
  check_mentions(refusal({.potential = "a*phi*phi", .passage = settings}),
                 "potential was a * phi^2 and is now a*phi*phi");
  check_mentions(refusal({.formulas = {.constants = {{"a", 0.02}}}, .passage = settings}),
                 "constants was a=0.01");
}

TEST_CASE("a resumed passage finds the ends and the wall that it began with", "[inflation]") {
  using Problem = inflation::PassageProblem;
  const std::vector<std::string> both{"phi", "chi"};
  Problem problem = GENERATE_REF(
      values<Problem>({{.potential = kHilltop, .phi0 = 2},
                       {.potential = kHilltop, .phi0 = 2, .phi_end = 2.5},
                       {.potential = "0.01*phi^2", .phi0 = 3, .formulas = {.end_when = "V < 0.05"}},
                       {.potential = "0.01*(phi^2 + chi^2)", .phi0 = {2, 1}, .formulas = {both}},
                       {.potential = "0.01*(1 - (phi^2 + chi^2)/16)",
                        .phi0 = {1.5, 1},
                        .phi_end = 2.2,
                        .formulas = {both}}}));
  CAPTURE(problem.potential);
  const Scratch folder;
  problem.passage = {.tail = 0.1, .plain = true, .sampling = {40}};
  const reduce::Digest whole = typed_passage_of(problem).digest;
  problem.passage.sampling = {20, 1, {.output = folder / "a.h5", .resume = true}};
  CHECK(typed_passage_of(problem).digest != whole);
  problem.passage.sampling.count = 40;
  CHECK(typed_passage_of({.passage = problem.passage}).digest == whole);
  CHECK(typed_passage_of(problem).digest == whole);
}

TEST_CASE("a typed model that makes no sense is refused by name", "[inflation]") {
  const std::vector<std::string> both{"phi", "chi"};
  for (const auto& [problem, cause] :
       std::vector<std::pair<inflation::PassageProblem, std::string>>{
           {{.potential = "phi^2*(1 + g)", .phi0 = 5},
            "--fields phi\n  phi^2*(1 + g)\n             ^"},
           {{.potential = "np.exp(phi)", .phi0 = 5}, "without a module's name"},
           {{.potential = "phi^2"}, "--phi0 must give the start of phi"},
           {{.potential = "phi^2", .phi0 = {3, 4}}, "and is 3,4"},
           {{.potential = "phi^2", .phi0 = 1}, "epsilon is 2 at --phi0"},
           {{.potential = "1 - phi^2", .phi0 = 2}, "V must be positive, but is -3"},
           {{.potential = "exp(phi/10)", .phi0 = 2}, "epsilon reaches 1 on neither side"},
           {{.potential = "phi", .phi0 = 2, .phi_end = -1}, "V must be positive between"},
           {{.potential = "tables/none.txt", .phi0 = 2}, "tables/none.txt"},
           {{.potential = "phi^2", .phi0 = 5, .formulas = {.constants = {{"m", 1}}}},
            "'m' has no effect"},
           {{.potential = "phi^2", .phi0 = 5, .formulas = {.constants = {{"phi", 1}}}},
            "given twice"},
           {{.potential = "phi^2", .phi0 = 5, .formulas = {{"2x"}}}, "'2x' can't name a field"},
           {{.potential = "phi^2", .phi0 = 5, .formulas = {.end_when = "phi"}}, "expected < or >"},
           {{.potential = "phi^2", .phi0 = 5, .formulas = {.end_when = "phi < 6"}},
            "already holds"},
           {{.potential = "phi^2", .phi0 = 5, .phi_end = 2, .formulas = {.end_when = "phi < 3"}},
            "give one of them"},
           {{.potential = "phi^2", .phi0 = 5, .formulas = {.drift = "1"}}, "--drift has no effect"},
           {{.potential = "phi^2 + chi^2",
             .phi0 = {3, 4},
             .phi_end = 2,
             .phi_uv = 4,
             .formulas = {both}},
            "is a radius"},
           {{.phi0 = 1, .formulas = {.drift = "-1"}}, "both --drift and --noise"},
           {{.phi0 = 1, .formulas = {.drift = "-1", .noise = "1"}},
            "needs --phi-end or --end-when"},
           {{.phi0 = {1, 1}, .formulas = {.fields = both, .drift = "-1", .noise = "1, 1"}},
            "one formula for each"},
           {{.model = inflation::PassageModel::slow_roll, .formulas = {both}},
            "--fields has no effect"}}) {
    check_mentions(message_of<InputError>([&, own = problem] { typed_passage_of(own); }), cause);
  }
}

}  // namespace
}  // namespace lockstep::test
