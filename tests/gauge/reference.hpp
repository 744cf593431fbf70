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
/// Steps are +-(direction + 1).
using Path = std::vector<int>;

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

/// i / sqrt(2), or i/2 times the Pauli or Gell-Mann matrices.
std::vector<Matrix> generators(int n);
/// exp of the sum of `components[a]` T_a.
Matrix exponential(int n, const double* components);
/// exp of normal components with this width.
Matrix random_element(int n, double width, std::mt19937& random);

struct Shape {
  int dimensions = 4;  ///< Three leave out z, and two y as well.
  bool open = false;
};

/// A time slice's sums.
struct Slice {
  double plaquette_energy = 0;
  double energy = 0;
  double charge = 0;
};

/// It holds an element on every link, and looks along each loop for links that don't exist.
class Lattice {
 public:
  Lattice(int n, const Point& size, double width, unsigned seed, Shape shape = {});

  [[nodiscard]] int colours() const { return n_; }
  [[nodiscard]] const Point& size() const { return size_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] int sites() const { return size_[0] * size_[1] * size_[2] * size_[3]; }
  /// By direction, then site with x fastest.
  [[nodiscard]] std::vector<Matrix>& links() { return links_; }
  /// The links as real numbers, in the order of files, with zeros for those that don't exist.
  [[nodiscard]] std::vector<double> numbers() const;
  void set_numbers(const std::vector<double>& numbers);

  [[nodiscard]] int time(int site) const { return site / (sites() / size_[3]); }
  [[nodiscard]] bool is_end(int site) const;
  [[nodiscard]] int neighbour(int site, int step) const;
  [[nodiscard]] Matrix walk(int site, const Path& path) const;

  /// With the weights of the action.
  [[nodiscard]] double plaquette() const;
  [[nodiscard]] double rectangle() const;
  /// Over the loops with r steps along one of `first` and t along another, of `second`. Directions
  /// count from 1.
  [[nodiscard]] double wilson_loop(int r, int t, const Path& first, const Path& second) const;
  [[nodiscard]] std::vector<Slice> slices() const;
  [[nodiscard]] double link_trace() const;
  [[nodiscard]] Complex polyakov() const;
  [[nodiscard]] double action(double beta, double c0) const;
  /// Minus the action's derivative by each link's components, from every loop through the link.
  [[nodiscard]] std::vector<double> force(double beta, double c0) const;

  /// U -> exp(time P) U.
  void drift(const std::vector<double>& momenta, double time);
  void transform_gauge(unsigned seed);
  /// A Runge-Kutta step, as in appendix C of arXiv:1006.4518.
  void flow(double step, double c0, bool zeuthen);
  /// With the staples of the first `directions` alone.
  void stout(double rho, int directions);

 private:
  [[nodiscard]] bool exists(int site, int step) const;
  /// 0 if it takes a link that doesn't exist, and 1/2 within an end slice.
  [[nodiscard]] double weight(int site, const Path& path) const;
  [[nodiscard]] Matrix loops_through(int link, double c0, int directions) const;
  [[nodiscard]] std::vector<Matrix> velocity(double c0, int directions) const;
  [[nodiscard]] Matrix field_strength(int site, int m, int n) const;
  /// The sums of the weighted traces over N, and of the weights.
  [[nodiscard]] std::array<double, 2> loop_sums(int long_side) const;

  int n_;
  Point size_;
  Shape shape_;
  std::vector<Matrix> links_;
};

}  // namespace lockstep::test::reference
