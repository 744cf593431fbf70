/// A plain serial gauge theory that shares no code with the product: full matrices, and loops
/// walked link by link.
#pragma once

#include <array>
#include <vector>

#include "gauge/reference_matrix.hpp"

namespace lockstep::test::reference {

using Point = std::array<int, 4>;
/// Steps are +-(direction + 1).
using Path = std::vector<int>;

struct Shape {
  int dimensions = 4;  ///< Three leave out z, and two y as well.
  bool open = false;
  /// The ends that have fixed links: none, the last with an open first one, or both.
  int fixed_ends = 0;
  bool orbifold = false;
  std::array<double, 2> cg{1, 1};
  std::array<std::vector<double>, 2> angles;  ///< phi and phi', of each colour.
  std::array<int, 6> twist{};                 ///< Of the planes xy, xz, xt, yz, yt and zt.

  [[nodiscard]] bool has_ends() const { return open || fixed_ends > 0; }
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
  /// A closed path has the factor of the twist that it encloses.
  [[nodiscard]] Matrix walk(int site, const Path& path) const;

  /// With half the weight within an end slice, where a fixed plaquette counts as 1.
  [[nodiscard]] double plaquette() const;
  [[nodiscard]] double rectangle() const;
  /// Over the loops with r steps along one of `first` and t along another, of `second`. Directions
  /// count from 1.
  [[nodiscard]] double wilson_loop(int r, int t, const Path& first, const Path& second) const;
  /// Over the loops whose spatial side takes these steps, and which stay within a margin of the
  /// ends.
  [[nodiscard]] double static_loop(const Path& line, int t, int margin) const;
  [[nodiscard]] std::vector<Slice> slices() const;
  [[nodiscard]] double link_trace() const;
  [[nodiscard]] Complex polyakov() const;
  [[nodiscard]] double action(double beta, double c0) const;
  /// Minus the action's derivative by each link's components, from every loop through the link.
  [[nodiscard]] std::vector<double> force(double beta, double c0) const;

  /// U -> exp(time P) U.
  void drift(const std::vector<double>& momenta, double time);
  /// Gives the fixed ends other angles.
  void set_angles(const std::array<std::vector<double>, 2>& angles);
  void transform_gauge(unsigned seed);
  /// A Runge-Kutta step, as in appendix C of arXiv:1006.4518.
  void flow(double step, double c0, bool zeuthen);
  /// With the staples of the first `directions` alone.
  void stout(double rho, int directions);

 private:
  [[nodiscard]] bool exists(int site, int step) const;
  [[nodiscard]] Point point(int site) const;
  [[nodiscard]] bool is_fixed(int link) const;
  [[nodiscard]] Matrix end_link(int end, int direction) const;
  /// The first and the last time on a path, which are not taken modulo the extent.
  [[nodiscard]] std::array<int, 2> time_span(int site, const Path& path) const;
  /// Whether a loop is within the lattice, has extent in time, and meets this fixed end.
  [[nodiscard]] bool meets_fixed_end(int site, const Path& path, int end) const;
  /// A loop's factor in the action, which is 0 if it takes a link that doesn't exist.
  [[nodiscard]] double weight(int site, const Path& path,
                              const std::array<double, 2>& cg = {1, 1}) const;
  [[nodiscard]] bool is_folded(int site, const Path& plaquette) const;
  [[nodiscard]] Matrix loops_through(int link, double c0, int directions,
                                     const std::array<double, 2>& cg) const;
  [[nodiscard]] std::vector<Matrix> velocity(double c0, int directions) const;
  [[nodiscard]] Matrix field_strength(int site, int m, int n) const;
  /// The sums of the weighted traces over N, and of the weights.
  [[nodiscard]] std::array<double, 2> loop_sums(int long_side,
                                                const std::array<double, 2>& cg = {1, 1}) const;

  int n_;
  Point size_;
  Shape shape_;
  std::vector<Matrix> links_;
};

}  // namespace lockstep::test::reference
