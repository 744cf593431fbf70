/// The serial reference's matrices, generators and exponentials.
#pragma once

#include <array>
#include <complex>
#include <random>
#include <vector>

namespace lockstep::test::reference {

using Complex = std::complex<double>;

struct Matrix {
  int n = 0;
  std::array<std::array<Complex, 8>, 8> entries{};

  static Matrix unit(int n);
  [[nodiscard]] Matrix dagger() const;
  [[nodiscard]] Complex trace() const;
  Matrix operator*(const Matrix& other) const;
  Matrix operator*(Complex factor) const;
  Matrix operator+(const Matrix& other) const;
};

/// i / sqrt(2), or i/2 times the Pauli or Gell-Mann matrices.
std::vector<Matrix> generators(int n);
/// exp of the sum of `components[a]` T_a.
Matrix exponential(int n, const double* components);
/// exp of normal components with this width.
Matrix random_element(int n, double width, std::mt19937& random);

/// The antihermitian part, without its trace unless the group is U(1).
Matrix algebra_part(const Matrix& m);
/// For a small exponent.
Matrix taylor_exponential(const Matrix& x);

}  // namespace lockstep::test::reference
