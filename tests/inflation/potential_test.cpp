/// Tabulated potentials.
#include "inflation/potential.hpp"

#include <fmt/format.h>

#include <random>

#include "inflation/reference.hpp"
#include "lockstep/error.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

std::vector<double> spline_numbers(const std::string& path) {
  std::vector<double> numbers;
  for (const inflation::Knot& knot : inflation::read_potential(world().ranks(), path)) {
    numbers.push_back(knot.phi);
    numbers.insert(numbers.end(), knot.cubic.begin(), knot.cubic.end());
  }
  return numbers;
}

TEST_CASE("a spline through any points of a cubic is that cubic", "[inflation]") {
  std::mt19937_64 engine(GENERATE(1, 2, 3));
  const int rows = GENERATE(4, 5, 37);
  std::uniform_real_distribution<double> unit(0.1, 1);
  const auto cubic = [](double x) { return 9 + x * (1 + x * (x / 4 - 1)); };
  std::string text;
  double phi = 0;
  for (int row = 0; row < rows; ++row) {
    phi += unit(engine);
    text += fmt::format("{} {}\n", phi, cubic(phi));
  }
  const Scratch folder;
  const auto knots = inflation::read_potential(world().ranks(), folder.write("v.txt", text));
  const inflation::Potential potential{.knots = knots.data(), .count = rows};
  for (int i = 0; i <= 50; ++i) {
    const double x = std::lerp(knots[0].phi, phi, i / 50.0);
    check_near(potential.value(x) / cubic(x), 1, 1e-12);
    check_near(potential.log_slope(x), (1 + x * (0.75 * x - 2)) / cubic(x), 1e-11);
  }
}

TEST_CASE("a potential reads as people save it", "[inflation]") {
  const Scratch folder;
  const std::string clean = "1 0.5\n2 2\n3.5 4.25\n4 8\n";
  const std::vector<double> expected = spline_numbers(folder.write("clean", clean));
  for (const char* text : {"\xef\xbb\xbfphi,V\r\n1,0.5\r\n2, 2\r\n\r\n3.5 ,4.25\r\n4,8",
                           "# mine\n4\t8\n3.5\t4.25\n2\t2 # half\n1\t5D-1\n",
                           "\"Phi\";\"V\"\n1;0,5\n2;2\n3,5;4,25\n4;8\n;\n",
                           "My model\nV phi\n(Planck units)\n.5 +1\n2 2\n4.25 3.5\n8E0 4\n"}) {
    CAPTURE(text);
    CHECK(spline_numbers(folder.write("variant", text)) == expected);
  }
  CHECK(spline_numbers(folder.write_gzip("packed.gz", clean)) == expected);
}

TEST_CASE("a bad potential is refused, with its line", "[inflation]") {
  const Scratch folder;
  const auto refusal = [&](const std::string& text, double phi0 = 3) {
    inflation::PassageProblem problem{.model = inflation::PassageModel::slow_roll,
                                      .potential = folder.write("v", text),
                                      .phi0 = phi0,
                                      .phi_end = 1};
    return message_of<InputError>([&] { passage(world(), problem); });
  };
  check_mentions(refusal(""), "has 0 rows");
  check_mentions(refusal("1 1\n2 2 5\n"), "v:2: expected two columns");
  check_mentions(refusal("1 1\n\n2 nan\n"), "v:3: expected a finite number");
  check_mentions(refusal("1 1\n#N/A 2\n"), "v:2: expected a finite number");
  check_mentions(refusal("1 1\n2 2\n2 3\n"), "v:3: phi must rise or fall");
  check_mentions(refusal("1 1\n2 2\n1.5 3\n"), "v:3: phi must rise or fall");
  check_mentions(refusal("1 1\n2 -1\n3 3\n4 4\n"), "V must be positive");
  check_mentions(refusal("1 1\n2 2\n3 3\n4 4\n", 5), "not phi0 = 5");
}

TEST_CASE("slow roll down a table, to the right, meets its integral", "[inflation][kernels]") {
  const auto hill = [](double phi) { return 2 * (1 + std::cos(phi)); };
  std::string text;
  for (int row = 0; row <= 60; ++row) {
    text += fmt::format("{} {}\n", row * 0.05, hill(row * 0.05));
  }
  const Scratch folder;
  inflation::PassageProblem problem{.model = inflation::PassageModel::slow_roll,
                                    .potential = folder.write("hill.txt", text),
                                    .phi0 = 0.3,
                                    .phi_end = 1.9,
                                    .passage = {.dt = 0.02, .plain = true, .sampling = {10'000}}};
  const inflation::PassageResult result = passage(world(), problem);
  CHECK(problem.phi_uv == 0);
  check_within_errors(result.mean, result.mean_error,
                      langevin::slow_roll_mean(hill, -0.3, -1.9, 0));
}

}  // namespace
}  // namespace lockstep::test
