/// A plain serial gauge theory that shares no code with the product: full matrices, and loops
/// walked link by link.
#pragma once

#include <array>
#include <complex>
#include <random>
#include <vector>

namespace lockstep::test::reference {

using Complex = std::complex<double>;
using Point = std::array<int, 4>;

struct Matrix {
  int n = 0;
  std::array<std::array<Complex, 3>, 3> entries{};

  static Matrix unit(int n);
  [[nodiscard]] Matrix dagger() const;
  [[nodiscard]] Complex trace() const;
  Matrix operator*(const Matrix& other) const;
  Matrix operator*(Complex factor) const;
  Matrix operator+(const Matrix& other) const;
};

/// i/2 times the Pauli or Gell-Mann matrices.
std::vector<Matrix> generators(int n);
/// exp of the sum of `components[a]` T_a.
Matrix exponential(int n, const double* components);
/// exp of normal components with this width.
Matrix random_element(int n, double width, std::mt19937& random);

class Lattice {
 public:
  Lattice(int n, const Point& size, double width, unsigned seed);

  [[nodiscard]] int colours() const { return n_; }
  [[nodiscard]] const Point& size() const { return size_; }
  [[nodiscard]] int sites() const { return size_[0] * size_[1] * size_[2] * size_[3]; }
  /// By direction, then site with x fastest.
  [[nodiscard]] std::vector<Matrix>& links() { return links_; }
  /// The links as real numbers, in the order of files.
  [[nodiscard]] std::vector<double> numbers() const;

  [[nodiscard]] double plaquette() const;
  [[nodiscard]] double rectangle() const;
  [[nodiscard]] double link_trace() const;
  [[nodiscard]] Complex polyakov() const;
  [[nodiscard]] double action(double beta, double c0) const;
  /// Minus the action's derivative by each link's components, from every loop through the link.
  [[nodiscard]] std::vector<double> force(double beta, double c0) const;

  /// U -> exp(time P) U.
  void drift(const std::vector<double>& momenta, double time);
  void transform_gauge(unsigned seed);

 private:
  /// Steps are +-(direction + 1).
  using Path = std::vector<int>;

  [[nodiscard]] int neighbour(int site, int step) const;
  [[nodiscard]] Matrix walk(int site, const Path& path) const;
  [[nodiscard]] double mean_loop(int long_side) const;

  int n_;
  Point size_;
  std::vector<Matrix> links_;
};

}  // namespace lockstep::test::reference
