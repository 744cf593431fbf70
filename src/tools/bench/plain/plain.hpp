/// The benchmark's work in plain scalar code, which the CPU's kernels are measured against: one
/// thread, textbook formulas, and the library's compiler flags without the vectoriser.
#pragma once

#include <array>
#include <complex>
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
  /// Updates one link after another, by overrelaxation if `beta` is 0, and otherwise by the
  /// heatbath.
  void sweep(double beta);
  /// Sets the even sites of `out` to the quarks' hopping term, antiperiodic in time. The fields are
  /// ordered as `gauge::HostSpinors` are, and the extents must be even.
  void hop(std::span<const std::complex<T>> in, std::span<std::complex<T>> out) const;

 private:
  [[nodiscard]] const Matrix& u(int x, int mu) const { return links_[4 * x + mu]; }
  /// Returns the product of the links along a path from site `x`. Directions 4 to 7 lead backwards.
  [[nodiscard]] Matrix path(int x, std::initializer_list<int> directions) const;
  [[nodiscard]] Matrix staples(int x, int mu) const;
  [[nodiscard]] Matrix rectangle_staples(int x, int mu) const;
  [[nodiscard]] std::array<T, 4> thermal(T alpha);

  std::array<int, 4> size_;
  int sites_;
  std::vector<std::array<int, 8>> next_;
  std::vector<Matrix> links_;
  std::vector<Matrix> momenta_;
  std::mt19937_64 generator_;
};

/// A sparse matrix in compressed sparse column form, with ascending rows in each column.
struct Columns {
  std::vector<std::size_t> starts;
  std::vector<std::uint32_t> rows;
  std::vector<float> values;
};

/// Counts triangles, by orienting the edges by degree and merging neighbour lists. `edges` holds
/// each edge once, in the column of its lower end.
std::uint64_t triangles(const Columns& edges);

/// Returns the sum of the entries of the masked product C<A> = A'A. For each entry, the longer
/// column is searched for the shorter column's rows.
double masked_product_sum(const Columns& a);

/// A protein alignment's negative log pseudo-likelihood, without the penalties.
struct Potts {
  static constexpr std::size_t kStates = 21;

  std::size_t length;
  std::vector<std::uint8_t> sequences;
  std::vector<double> weights;
  /// J_ij(a, b) for all i and j, indexed by i, j, b and a. The blocks with j = i hold the fields,
  /// repeated for every b.
  std::vector<float> couplings;

  /// Returns the objective. `gradient` gets separate entries for the two copies, J_ij and J_ji, of
  /// a pair's couplings.
  double evaluate(std::vector<float>& gradient) const;
};

/// Returns the nonbonded forces with OBC2 implicit solvent, without a cut-off, in single precision.
/// An exception only excludes its pair.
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
