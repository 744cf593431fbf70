/// Every operation is a plain loop over entries.
#include "gauge/reference_matrix.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace lockstep::test::reference {
namespace {

template <class Entry>
Matrix build(int n, const Entry& entry) {
  Matrix m{n};
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) {
      m.entries[i][j] = entry(i, j);
    }
  }
  return m;
}

}  // namespace

Matrix Matrix::unit(int n) {
  return build(n, [](int i, int j) { return i == j ? 1.0 : 0.0; });
}

Matrix Matrix::dagger() const {
  return build(n, [&](int i, int j) { return std::conj(entries[j][i]); });
}

Complex Matrix::trace() const {
  Complex sum;
  for (int i = 0; i < n; ++i) {
    sum += entries[i][i];
  }
  return sum;
}

Matrix Matrix::operator*(const Matrix& other) const {
  return build(n, [&](int i, int j) {
    Complex sum;
    for (int k = 0; k < n; ++k) {
      sum += entries[i][k] * other.entries[k][j];
    }
    return sum;
  });
}

Matrix Matrix::operator*(Complex factor) const {
  return build(n, [&](int i, int j) { return entries[i][j] * factor; });
}

Matrix Matrix::operator+(const Matrix& other) const {
  return build(n, [&](int i, int j) { return entries[i][j] + other.entries[i][j]; });
}

std::vector<Matrix> generators(int n) {
  const Complex half_i(0, 0.5);
  std::vector<Matrix> all;
  if (n == 1) {
    all.push_back(Matrix::unit(1) * (half_i * std::numbers::sqrt2));
  }
  for (int j = 1; j < n; ++j) {
    Matrix diagonal{n};
    for (int i = 0; i < j; ++i) {
      Matrix symmetric{n};
      symmetric.entries[i][j] = symmetric.entries[j][i] = 1;
      Matrix antisymmetric{n};
      antisymmetric.entries[i][j] = {0, -1};
      antisymmetric.entries[j][i] = {0, 1};
      all.insert(all.end(), {symmetric * half_i, antisymmetric * half_i});
      diagonal.entries[i][i] = 1;
    }
    diagonal.entries[j][j] = -j;
    all.push_back(diagonal * (half_i * std::sqrt(2.0 / (j * (j + 1)))));
  }
  return all;
}

Matrix exponential(int n, const double* components) {
  Matrix x{n};
  double size = 0;
  for (const Matrix& generator : generators(n)) {
    size += std::abs(*components);
    x = x + generator * *components++;
  }
  // A Taylor series for a small part of X, and then the parts multiplied one by one.
  const int parts = 1 + static_cast<int>(size / 2);
  const Matrix part = taylor_exponential(x * (1.0 / parts));
  Matrix product = part;
  for (int i = 1; i < parts; ++i) {
    product = product * part;
  }
  return product;
}

Matrix random_element(int n, double width, std::mt19937& random) {
  std::vector<double> components(std::max(8, n * n - 1));
  std::normal_distribution<double> normal;
  std::ranges::generate(components, [&] { return width * normal(random); });
  return exponential(n, components.data());
}

Matrix algebra_part(const Matrix& m) {
  const Matrix part = (m + m.dagger() * -1.0) * 0.5;
  return m.n == 1 ? part : part + Matrix::unit(m.n) * (part.trace() / -static_cast<double>(m.n));
}

Matrix taylor_exponential(const Matrix& x) {
  Matrix sum = Matrix::unit(x.n);
  for (int k = 25; k > 0; --k) {
    sum = Matrix::unit(x.n) + x * sum * (1.0 / k);
  }
  return sum;
}

}  // namespace lockstep::test::reference
