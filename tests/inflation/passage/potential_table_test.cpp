/// Tabulated potentials: their formats, their splines and their passages.
#include "inflation/models/potential.hpp"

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
  const inflation::Spline spline(knots);
  const inflation::Potential& potential = spline.view();
  for (int i = 0; i <= 50; ++i) {
    const double x = std::lerp(knots[0].phi, phi, i / 50.0);
    check_near(potential.value(x) / cubic(x), 1, 1e-12);
    check_near(potential.value_and_log_slope(x)[1], (1 + x * (0.75 * x - 2)) / cubic(x), 1e-11);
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

TEST_CASE("a potential's titles say which columns are phi and V", "[inflation]") {
  const Scratch folder;
  const std::vector<double> expected =
      spline_numbers(folder.write("clean", "1 0.5\n2 2\n3.5 4.25\n4 8\n"));
  struct Form {
    const char* titles;
    const char* row;  ///< {0} is phi, {1} is V, and {2} counts from 0.
  };
  for (const auto& [titles, row] : {// pandas
                                    Form{",phi,V", "{2},{0},{1}"},
                                    {",V,phi", "{2},{1},{0}"},
                                    {",0,1", "{2},{0},{1}"},
                                    {"\t0\t1", "{2}\t{0}\t{1}"},
                                    {"\tV\tphi", "{2}\t{1}\t{0}"},
                                    {"Unnamed: 0,a,b", "{2},{0},{1}"},
                                    // R
                                    {R"("","V","phi")", R"("{2}",{1},{0})"},
                                    {R"("","V1","V2")", R"("{2}",{0},{1})"},
                                    {R"("V" "phi")", R"("{2}" {1} {0})"},
                                    // NumPy
                                    {"# V phi", "{1:.18e} {0:.18e}"},
                                    {"# V,phi", "{1:.18e} {0:.18e}"},
                                    {"# columns: dV V phi", "9,{1},{0}"},
                                    {"# potential table", "{0} {1}"},
                                    // People
                                    {"V [Mpl^4] phi [Mpl]", "{1} {0}"},
                                    {"Potential,Field value", "{1},{0}"},
                                    {"N,V(φ),V'(φ),φ,note", "{2},{1},,{0},slow roll"},
                                    {"phi;dV/dphi;V;note", "{0};7;{1};"},
                                    {"V,y", "{1},{0}"}}) {
    CAPTURE(titles);
    std::string text = std::string(titles) + "\n";
    int index = 0;
    for (const auto& [phi, value] : {std::pair{1.0, 0.5}, {2, 2}, {3.5, 4.25}, {4, 8}}) {
      text += fmt::format(fmt::runtime(row), phi, value, index++) + "\n";
    }
    CHECK(spline_numbers(folder.write("titled", text)) == expected);
  }
}

TEST_CASE("a first line of 0 and 1 is a row only if the table leads there", "[inflation]") {
  const Scratch folder;
  const auto rows = [&](const std::string& text) {
    return inflation::read_potential(world().ranks(), folder.write("v", "0,1\n" + text)).size();
  };
  CHECK(rows("0.5,1.25\n1,2\n1.5,3.25\n2,5\n") == 5);
  CHECK(rows("-1.0,2.0\n0.0,1.0\n1.0,2.0\n2.0,5.0\n") == 4);
  check_mentions(message_of<InputError>([&] { rows("1.0,0.01\n2.0,0.04\n3.0,0.09\n4.0,0.16\n"); }),
                 "v:1: 0 and 1 may be the columns' titles");
}

TEST_CASE("a potential is refused at the row that passes the limit", "[inflation]") {
  std::string text;
  for (int row = 1; row <= (1 << 20) + 1; ++row) {
    text += fmt::format("{} 1\n", row);
  }
  const Scratch folder;
  const std::string path = folder.write("v", text + "never read\n");
  check_mentions(message_of<InputError>([&] { inflation::read_potential(world().ranks(), path); }),
                 "v:1048577: a potential has at most 1048576 rows");
}

TEST_CASE("a bad potential is refused, with its line", "[inflation]") {
  const Scratch folder;
  const auto refusal = [&](const std::string& text, double phi0 = 3) {
    const inflation::PassageProblem problem{.model = inflation::PassageModel::slow_roll,
                                            .potential = folder.write("v", text),
                                            .phi0 = phi0,
                                            .phi_end = 1};
    return message_of<InputError>([&] { passage(world(), problem); });
  };
  check_mentions(refusal(""), "has 0 rows");
  check_mentions(refusal("1 1\n2 2 5\n"), "v:2: expected two columns");
  check_mentions(refusal("a,b,c\n1,1,1\n"), "v:2: the titles 'a, b, c' don't say");
  check_mentions(refusal("phi,V,V\n1,1,1\n"), "don't say which columns");
  check_mentions(refusal("phi,lnV\n1,1\n"), "don't say which columns");
  check_mentions(refusal("phi V\n0.5 1 7\n"), "v:2: expected two columns");
  check_mentions(refusal(",phi,V\n0,1,1\n1,,2\n"), "v:3: expected a finite number");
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
  const inflation::PassageProblem problem{
      .model = inflation::PassageModel::slow_roll,
      .potential = folder.write("hill.txt", text),
      .phi0 = 0.3,
      .phi_end = 1.9,
      .passage = {.dt = 0.02, .plain = true, .sampling = {10'000}}};
  const inflation::BuiltInPassageResult result = passage(world(), problem);
  CHECK(result.problem.phi_uv == 0.0);
  check_within_errors(result.mean, result.mean_error,
                      langevin::slow_roll_mean(hill, -0.3, -1.9, 0));
}

}  // namespace
}  // namespace lockstep::test
