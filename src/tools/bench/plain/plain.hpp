/// The benchmark's work in plain scalar code, which the CPU's kernels are measured against: one
/// thread, textbook formulas, and the library's compiler flags without the vectoriser.
#pragma once

#include <array>
#include <cstdint>
#include <random>
#include <span>
#include <vector>

#include "lockstep/md/system.hpp"

namespace lockstep::tools::plain {

/// SU(3) links as full matrices, on a periodic lattice with tables of neighbours.
template <class T>
class Lattice {
 public:
  struct Matrix {
    std::array<std::array<T, 3>, 3> re, im;
  };

  /// The links are listed as in `gauge::Configuration`.
  Lattice(const std::array<int, 4>& size, std::span<const double> links);

  [[nodiscard]] double plaquette() const;
  /// Sets the momenta to the force. Rectangles have the weight (1 - c0) / 8.
  void kick(double beta, double c0);
  [[nodiscard]] double kinetic_energy() const;
  /// A third-order step of the Wilson flow.
  void flow(double step);
  /// One link after another. It overrelaxes if `beta` is 0, and is otherwise a heatbath.
  void sweep(double beta);

 private:
  [[nodiscard]] const Matrix& u(int x, int mu) const { return links_[4 * x + mu]; }
  /// Directions 4 to 7 lead backwards.
  [[nodiscard]] Matrix path(int x, std::initializer_list<int> directions) const;
  [[nodiscard]] Matrix staples(int x, int mu) const;
  [[nodiscard]] Matrix rectangle_staples(int x, int mu) const;
  [[nodiscard]] std::array<T, 4> thermal(T alpha);

  int sites_;
  std::vector<std::array<int, 8>> next_;
  std::vector<Matrix> links_;
  std::vector<Matrix> momenta_;
  std::mt19937_64 generator_;
};

/// Compressed columns with ascending rows.
struct Columns {
  std::vector<std::size_t> starts;
  std::vector<std::uint32_t> rows;
  std::vector<float> values;
};

/// From each edge once, in the column of its lower end. It orients them by degree, and merges.
std::uint64_t triangles(const Columns& edges);

/// The sum of the entries of C<A> = A'A. Each searches the longer column for the shorter's rows.
double masked_product_sum(const Columns& a);

/// A protein alignment's negative log pseudo-likelihood, without the penalties.
struct Potts {
  static constexpr std::size_t kStates = 21;

  std::size_t length;
  std::vector<std::uint8_t> sequences;
  std::vector<double> weights;
  /// J_ij(a, b) for all i and j, by i, j, b and a. Those with j = i hold the fields, for every b.
  std::vector<float> couplings;

  /// The gradient has each copy of a pair apart.
  double evaluate(std::vector<float>& gradient) const;
};

/// The pairs' forces in OBC2, without a cut-off, in single precision. Exceptions only exclude.
std::vector<double> pair_forces(const md::System& system, std::span<const double> x);

/// dr = r dt + noise dW from r = 1, with a log-weight that grows at `rate` / r.
struct Langevin {
  int histories;
  int steps;
  float dt;
  float noise;
  float rate;
};

/// Records the plain and weighted moments at every second step, and returns the last variance.
double langevin_variance(const Langevin& run);

}  // namespace lockstep::tools::plain
