/// Box-constrained quadratics, non-negative least squares, the lasso and logistic regression.
#include "optimize/constrained_problems.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

namespace lockstep::test {
namespace {

using Rows = std::vector<Numbers>;

/// Uniform numbers between -1 and 1, from a generator that is simple to repeat for SciPy.
struct Lehmer {
  std::minstd_rand engine;

  double next() { return 2 * static_cast<double>(engine()) / std::minstd_rand::modulus - 1; }
  Numbers next(std::size_t count) {
    Numbers values(count);
    std::ranges::generate(values, [&] { return next(); });
    return values;
  }
  double one_of(const Numbers& choices) { return choices[engine() % choices.size()]; }
};

constexpr std::uint64_t kRecordedSeed = 7919;

double row_product(const Numbers& row, const Numbers& x) {
  return std::inner_product(row.begin(), row.end(), x.begin(), 0.0);
}

struct Regression {
  Rows rows;
  Numbers targets;
};

/// Returns noisy observations of a sparse model. Each column holds `overlap` times the one before.
Regression sparse_regression(Lehmer& random, std::size_t rows, std::size_t columns,
                             double overlap) {
  Regression data;
  for (std::size_t i = 0; i < rows; ++i) {
    Numbers& row = data.rows.emplace_back(random.next(columns));
    for (std::size_t j = 1; j < columns; ++j) {
      row[j] += overlap * row[j - 1];
    }
  }
  Numbers model = random.next(columns);
  std::ranges::replace_if(model, [](double value) { return std::abs(value) < 0.8; }, 0);
  for (const Numbers& row : data.rows) {
    data.targets.push_back(row_product(row, model) + random.next());
  }
  return data;
}

Function squared_error(const Regression& data) {
  return [data](const Numbers& x, Numbers& gradient) {
    double value = 0;
    for (std::size_t i = 0; i < data.rows.size(); ++i) {
      const double residual = row_product(data.rows[i], x) - data.targets[i];
      value += residual * residual / 2;
      for (std::size_t j = 0; j < x.size(); ++j) {
        gradient[j] += residual * data.rows[i][j];
      }
    }
    return value;
  };
}

/// The labels are the signs of the targets.
Function logistic_loss(const Regression& data) {
  return [data](const Numbers& x, Numbers& gradient) {
    double value = 0;
    for (std::size_t i = 0; i < data.rows.size(); ++i) {
      const double label = std::copysign(1.0, data.targets[i]);
      const double margin = label * row_product(data.rows[i], x);
      value += std::max(-margin, 0.0) + std::log1p(std::exp(-std::abs(margin)));
      const double derivative = -label / (1 + std::exp(margin));
      for (std::size_t j = 0; j < x.size(); ++j) {
        gradient[j] += derivative * data.rows[i][j];
      }
    }
    return value;
  };
}

/// Returns a quadratic whose Hessian has the cosine transform's eigenvectors and the given
/// condition number. Half of its centre's elements lie outside the box.
Constrained box_quadratic(double condition) {
  constexpr int kSize = 60;
  const Numbers centre = Lehmer{std::minstd_rand(kRecordedSeed)}.next(kSize);
  Regression data;
  for (int i = 0; i < kSize; ++i) {
    const double scale = std::sqrt(2.0 / kSize) * std::pow(condition, i / (kSize - 1.0) / 2 - 0.25);
    Numbers& row = data.rows.emplace_back();
    for (int j = 0; j < kSize; ++j) {
      row.push_back(scale * std::cos(std::numbers::pi * (i + 0.5) * (j + 0.5) / kSize));
    }
    data.targets.push_back(2 * row_product(row, centre));
  }
  return {squared_error(data), Numbers(kSize), {Numbers(kSize, -1), Numbers(kSize, 1)}};
}

Numbers staggered_upper_bounds(std::size_t length) {
  Numbers upper;
  for (std::size_t k = 0; k < length; ++k) {
    upper.push_back(0.5 + static_cast<double>(k % 7) / 8);
  }
  return upper;
}

}  // namespace

/// The counts are those of SciPy 1.17's L-BFGS-B, until the pseudo-gradient's norm is 1e-5, and the
/// minima are where it can go no further. With weights, SciPy solves for x = p - n, with p, n >= 0.
std::vector<Recorded> recorded_problems() {
  const Numbers corner{-1.2, 1};
  const Numbers far{HUGE_VAL, HUGE_VAL};
  std::vector<Recorded> problems{
      {"Rosenbrock, cut short", {rosenbrock, corner, {{-2, -2}, {0.5, 2}}}, 0.25, 30},
      {"Rosenbrock, raised", {rosenbrock, corner, {{-HUGE_VAL, 1.5}, far}}, 4.941229317989, 6},
      {"Rosenbrock, inside", {rosenbrock, corner, {{-2, -2}, {2, 2}}}, 0, 46},
      {"Rosenbrock, extended",
       {rosenbrock, rosenbrock_start(40), {Numbers(40, -1.5), staggered_upper_bounds(40)}},
       1.66233153305,
       114},
      {"quadratic of condition 1e4", box_quadratic(1e4), 3.670768165757, 213},
      {"quadratic of condition 1e6", box_quadratic(1e6), 3.547406203451, 844}};

  const auto add_regressions = [&](std::size_t rows, std::size_t columns, double overlap,
                                   const Numbers& minima, const std::vector<int>& counts) {
    Lehmer random{std::minstd_rand(kRecordedSeed)};
    const Regression data = sparse_regression(random, rows, columns, overlap);
    const auto all = [&](double value) { return Numbers(columns, value); };
    std::size_t index = 0;
    const auto add = [&](const std::string& name, const Constrained& problem) {
      problems.push_back(
          {name + " in " + std::to_string(columns), problem, minima[index], counts[index]});
      ++index;
    };
    add("non-negative least squares", {squared_error(data), all(0), {all(0), all(HUGE_VAL)}});
    add("lasso", {squared_error(data), all(0), {.weights = all(2)}});
    add("logistic regression", {logistic_loss(data), all(0), {.weights = all(0.5)}});
    add("bounded lasso", {squared_error(data), all(1), {all(-0.3), all(0.5), all(0.5)}});
  };
  add_regressions(80, 50, 0, {43.75827442048, 22.94718080531, 23.90227770813, 24.49439394208},
                  {19, 33, 43, 38});
  add_regressions(40, 60, 0.8, {168.6398165713, 18.97457600408, 7.545365718535, 8.316015026041},
                  {24, 169, 120, 165});
  return problems;
}

Constrained random_problem(std::uint32_t seed) {
  Lehmer random{std::minstd_rand(kRecordedSeed * (seed + 1))};
  const std::size_t size = 1 + random.engine() % 16;
  const Regression data = sparse_regression(random, 2 * size + 4, size, random.next());
  Constrained problem{squared_error(data)};
  Limits& limits = problem.limits;
  for (std::size_t k = 0; k < size; ++k) {
    const double lower = random.one_of({-HUGE_VAL, -1, -0.25, 0, 0, 0.125});
    const double width = random.one_of({0, 0x1p-20, 0.25, 1, 2, HUGE_VAL, HUGE_VAL});
    limits.lower.push_back(lower);
    limits.upper.push_back((std::isinf(lower) ? 0 : lower) + width);
    limits.weights.push_back(random.one_of({0, 0, 0x1p-10, 0.25, 2}));
    problem.start.push_back(random.one_of({-3, -0.5, -0x1p-90, 0, 0x1p-120, 0x1p-50, 0.5, 3}));
  }
  return problem;
}

Constrained constrained_rosenbrock(std::size_t length) {
  Constrained problem{rosenbrock,
                      rosenbrock_start(length),
                      {Numbers(length, -1.25), staggered_upper_bounds(length)}};
  for (std::size_t k = 0; k < length; ++k) {
    problem.limits.weights.push_back(static_cast<double>(k % 5 * (k % 3)) * 8);
  }
  return problem;
}

double kkt_residual(const Constrained& problem, const Numbers& x) {
  const Limits& limits = problem.limits;
  Numbers gradient(x.size());
  problem.function(x, gradient);
  double squares = 0;
  for (std::size_t k = 0; k < x.size(); ++k) {
    const double weight = limits.weights.empty() ? 0 : limits.weights[k];
    double least = gradient[k] + (x[k] > 0 ? weight : -weight);
    double most = gradient[k] + (x[k] < 0 ? -weight : weight);
    if (!limits.lower.empty()) {
      least = x[k] == limits.lower[k] ? -HUGE_VAL : least;
      most = x[k] == limits.upper[k] ? HUGE_VAL : most;
    }
    squares += std::pow(std::clamp(0.0, least, most), 2);
  }
  return std::sqrt(squares);
}

}  // namespace lockstep::test
