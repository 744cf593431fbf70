/// Tests the expression language against closed forms and finite differences.
#include <fmt/format.h>

#include <numbers>
#include <random>

#include "lockstep/error.hpp"
#include "lockstep/expression/program.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

expression::Scope scope_with_tables() {
  std::vector<double> sine(65);
  for (std::size_t k = 0; k + 1 < sine.size(); ++k) {
    sine[k] = std::sin(2 * std::numbers::pi * static_cast<double>(k) / 64);
  }
  return {.variables = {"x", "y"},
          .constants = {{"k", 10}},
          .tables = {{"grid", {.values = {1, 2, 3, 4, 5, 6}, .extents = {3, 2}}},
                     {"hat", {.values = {0, 1, 0}, .min = 0, .max = 2}},
                     {"wave", {.values = sine, .max = 2 * std::numbers::pi, .is_periodic = true}}},
          .functions = {{"mean", {{"a", "b"}, "(a+b)/2"}}}};
}

/// Returns an expression's value, or its derivative of some order by x.
double formula_at(const std::string& text, double x, double y = 0, int order = 0) {
  expression::Graph graph(scope_with_tables());
  expression::NodeIndex root = graph.parse(text);
  for (int taken = 0; taken < order; ++taken) {
    root = graph.derivative(root, "x");
  }
  return compile(graph, {root})(std::array{x, y});
}

TEST_CASE("expressions follow the usual rules of precedence", "[expression]") {
  for (const auto& [text, expected] : std::initializer_list<std::pair<const char*, double>>{
           {"-x^2", -9},
           {"2^x^2", 512},
           {"2^-y*x", 0.75},
           {"x-y-1", 0},
           {"x/y/3 + 1.5e1", 15.5},
           {"k*d^2; d = e - y; e = x + 1;", 40},
           {"b; a = x; b = a*a; a = 7", 9},
           {"x; x = x + 1", 4},
           {"mean(x, y) + select(step(-y), 1, delta(0)*recip(4))", 2.75},
           {"min(x, y) * max(x, y) * abs(-2) + floor(2.5) + ceil(2.5)", 17},
           {"grid(1, 1) + grid(x + 7, -4)", 8},
           {"hat(0.5) + hat(x)", 0.6875}}) {
    CAPTURE(text);
    check_near(formula_at(text, 3, 2), expected, 1e-14);
  }
  check_near(formula_at("wave(x)", -20), std::sin(-20.0), 1e-6);
  check_near(formula_at("wave(x)", -20, 0, 1), std::cos(-20.0), 1e-4);
  check_near(formula_at("x^4*y", 2, 3, 3), 144, 1e-12);
  CHECK(std::isnan(formula_at("min(1, sqrt(x))", -1)));
}

TEST_CASE("the derivatives of random expressions are their slopes", "[expression]") {
  // Each form maps (0, 1) into itself, so that any of them may be nested.
  const std::vector<std::string> forms{"({0}+{1})/2",
                                       "(1+{0}-{1})/2",
                                       "{0}*{1}",
                                       "{0}/(1+{1})",
                                       "{0}^{1}",
                                       "{0}^3",
                                       "(1+{0})^-2",
                                       "sqrt({0})",
                                       "exp(-{0})",
                                       "log(1+{0})",
                                       "sin({0})",
                                       "cos({0})",
                                       "tan({0})/2",
                                       "asin({0})/2",
                                       "acos({0})/2",
                                       "atan({0})",
                                       "atan2({0},{1})/2",
                                       "sinh({0})/2",
                                       "cosh({0})/2",
                                       "tanh({0})",
                                       "erf({0})",
                                       "erfc({0})",
                                       "min({0},{1})",
                                       "max({0},{1})",
                                       "abs(-{0})",
                                       "sec({0})/2",
                                       "hat({0})",
                                       "wave({0})",
                                       "select(step({0}-.5),{0},{1})"};
  std::mt19937_64 random(11);
  std::uniform_real_distribution<double> inside(0.1, 0.9);
  for (std::size_t trial = 0; trial < 10 * forms.size(); ++trial) {
    std::vector<std::string> parts{"x", "y"};
    for (const std::size_t form :
         {random() % forms.size(), random() % forms.size(), trial % forms.size()}) {
      parts.push_back(fmt::format(fmt::runtime(fmt::format("({})", forms[form])),
                                  parts.back() == "y" ? "x" : parts.back(),
                                  parts[random() % parts.size()]));
    }
    const std::string& text = parts.back();
    const double x = inside(random);
    const double y = inside(random);
    CAPTURE(text, x, y);
    constexpr double kStep = 1e-6;
    check_near(formula_at(text, x, y, 1),
               (formula_at(text, x + kStep, y) - formula_at(text, x - kStep, y)) / (2 * kStep),
               1e-7);
  }
}

TEST_CASE("a mistake in an expression is named with its place", "[expression]") {
  for (const auto& [text, cause] : std::initializer_list<std::pair<std::string, const char*>>{
           {"k*(x-x0)^2", "at character 6, 'x0)^2': 'x0' has no value"},
           {"k*(x-1", "at its end: expected a closing parenthesis"},
           {"2 x", "at character 3, 'x': expected an operator"},
           {"x^^2", "expected a number, a name or a parenthesis\n  x^^2\n    ^"},
           {"θ+\tx; θ=1+", "parenthesis\n  θ+ x; θ=1+\n            ^"},
           {"", "expected a number"},
           {"ln(x)", "there is no function 'ln'"},
           {"grid(x)", "grid takes 2 arguments"},
           {"a; a=b; b=a", "is defined by itself"},
           {"x; y", "expected a definition"},
           {"1e999", "expected a finite number"},
           {std::string(5000, '(') + "x", "nested more than 200 deep"}}) {
    check_mentions(message_of<InputError>([&, own = text] { formula_at(own, 1); }), cause);
  }
  check_mentions(
      message_of<InputError>([] {
        const expression::Graph graph({.tables = {{"t", {.values = {1}, .extents = {2}}}}});
      }),
      "the table 't' has 1 values");
}

}  // namespace
}  // namespace lockstep::test
