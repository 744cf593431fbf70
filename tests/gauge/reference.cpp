/// The serial reference's loops, forces and flows.
#include "gauge/reference.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace lockstep::test::reference {
namespace {

Path rectangle_path(int m, int r, int n, int t) {
  Path path;
  for (const auto& [step, count] : {std::pair{m, r}, {n, t}, {-m, r}, {-n, t}}) {
    path.insert(path.end(), count, step);
  }
  return path;
}

}  // namespace

Lattice::Lattice(int n, const Point& size, double width, unsigned seed, Shape shape)
    : n_(n), size_(size), shape_(std::move(shape)), links_(std::size_t{4} * sites()) {
  std::mt19937 random(seed);
  std::ranges::generate(links_, [&] { return random_element(n, width, random); });
  set_angles(shape_.angles);
}

void Lattice::set_angles(const std::array<std::vector<double>, 2>& angles) {
  shape_.angles = angles;
  for (int link = 0; link < 4 * sites(); ++link) {
    if (is_fixed(link)) {
      links_[link] = end_link(0, link % 4);
    }
  }
}

bool Lattice::is_fixed(int link) const {
  return shape_.fixed_ends == 2 && time(link / 4) == 0 && link % 4 < 3;
}

Matrix Lattice::end_link(int end, int direction) const {
  Matrix link{n_};
  for (int a = 0; a < n_; ++a) {
    link.entries[a][a] = std::polar(1.0, shape_.angles[end].at(a) / size_[direction]);
  }
  return link;
}

Point Lattice::point(int site) const {
  return {site % size_[0], site / size_[0] % size_[1], site / (size_[0] * size_[1]) % size_[2],
          time(site)};
}

std::vector<double> Lattice::numbers() const {
  std::vector<double> all;
  for (int index = 0; index < 4 * sites(); ++index) {
    const Matrix link = exists(index / 4, 1 + index % 4) ? links_[index] : Matrix{n_};
    for (int i = 0; i < n_ * n_; ++i) {
      all.insert(all.end(),
                 {link.entries[i / n_][i % n_].real(), link.entries[i / n_][i % n_].imag()});
    }
  }
  return all;
}

void Lattice::set_numbers(const std::vector<double>& numbers) {
  auto number = numbers.begin();
  for (Matrix& link : links_) {
    for (int i = 0; i < n_ * n_; ++i, number += 2) {
      link.entries[i / n_][i % n_] = {number[0], number[1]};
    }
  }
}

int Lattice::neighbour(int site, int step) const {
  const int direction = std::abs(step) - 1;
  int stride = 1;
  for (int d = 0; d < direction; ++d) {
    stride *= size_[d];
  }
  const int extent = size_[direction];
  const int x = site / stride % extent;
  return site + ((x + (step > 0 ? 1 : extent - 1)) % extent - x) * stride;
}

// By Stokes's theorem, the twisted plaquettes within a loop are counted on its edge: a step past
// x_m = 0 counts those that lie below it along each later axis n.
Matrix Lattice::walk(int site, const Path& path) const {
  constexpr std::array<std::array<int, 2>, 6> kPlanes{
      {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}}};
  Matrix product = Matrix::unit(n_);
  Point x = point(site);
  double twist = 0;
  for (const int step : path) {
    const int next = neighbour(site, step);
    const int m = std::abs(step) - 1;
    x[m] -= step < 0 ? 1 : 0;
    const bool is_last = shape_.fixed_ends > 0 && x[3] == size_[3] && m < 3;
    const Matrix link = is_last ? end_link(1, m) : links_[4 * (step > 0 ? site : next) + m];
    product = product * (step > 0 ? link : link.dagger());
    for (std::size_t i = 0; i < kPlanes.size(); ++i) {
      if (const int n = kPlanes[i][1]; kPlanes[i][0] == m && x[m] % size_[m] == 0) {
        twist -= (step > 0 ? 1 : -1) * shape_.twist[i] * std::ceil(1.0 * x[n] / size_[n]);
      }
    }
    x[m] += step > 0 ? 1 : 0;
    site = next;
  }
  return twist != 0 && x == point(site)
             ? product * std::polar(1.0, 2 * std::numbers::pi * twist / n_)
             : product;
}

bool Lattice::is_end(int site) const {
  return (shape_.has_ends() && time(site) == 0) || (shape_.open && time(site) == size_[3] - 1);
}

bool Lattice::exists(int site, int step) const {
  if (std::abs(step) < 4) {
    return std::abs(step) < shape_.dimensions;
  }
  return !shape_.open || time(site) != (step > 0 ? size_[3] - 1 : 0);
}

std::array<int, 2> Lattice::time_span(int site, const Path& path) const {
  int t = time(site);
  std::array<int, 2> span{t, t};
  for (const int step : path) {
    t += step / 4;
    span = {std::min(span[0], t), std::max(span[1], t)};
  }
  return span;
}

bool Lattice::meets_fixed_end(int site, const Path& path, int end) const {
  const auto [first, last] = time_span(site, path);
  return shape_.fixed_ends + end >= 2 && first < last && first >= 0 && last <= size_[3] &&
         (end == 0 ? first == 0 : last == size_[3]);
}

bool Lattice::is_folded(int site, const Path& plaquette) const {
  return shape_.orbifold && weight(site, plaquette) > 0 &&
         (meets_fixed_end(site, plaquette, 0) || meets_fixed_end(site, plaquette, 1));
}

double Lattice::weight(int site, const Path& path, const std::array<double, 2>& cg) const {
  if (std::ranges::any_of(path,
                          [&](int step) { return std::abs(step) < 4 && !exists(site, step); })) {
    return 0;
  }
  const auto [first, last] = time_span(site, path);
  if (!shape_.has_ends()) {
    return 1;
  }
  if (first < 0 || last > size_[3] - (shape_.open ? 1 : 0)) {
    return 0;
  }
  if (first == last && is_end(site)) {
    return shape_.fixed_ends == 2 ? 0 : cg[first == 0 ? 0 : 1] / 2;
  }
  for (int end = 0; end < 2; ++end) {
    if (meets_fixed_end(site, path, end) && last == first + 1) {
      const double rectangle = shape_.orbifold ? 1 : 1.5 * cg[end];
      return path.size() == 4 ? cg[end] : rectangle;
    }
  }
  return 1;
}

std::array<double, 2> Lattice::loop_sums(int long_side, const std::array<double, 2>& cg) const {
  long double sum = 0;
  double weights = 0;
  for (int site = 0; site < sites(); ++site) {
    for (int i = 0; i < 16; ++i) {
      const Path path = rectangle_path(1 + i / 4, long_side, 1 + i % 4, 1);
      const double w = i / 4 != i % 4 ? weight(site, path, cg) : 0;
      sum += w > 0 ? w * walk(site, path).trace().real() : 0;
      weights += w;
    }
  }
  return {static_cast<double>(sum / n_), weights};
}

double Lattice::plaquette() const {
  const auto [traces, weights] = loop_sums(1);
  const double fixed = 0.5 * shape_.fixed_ends * (shape_.dimensions - 1) * (shape_.dimensions - 2) *
                       sites() / size_[3];
  return (traces + fixed) / (weights + fixed);
}

double Lattice::rectangle() const {
  const auto [traces, weights] = loop_sums(2);
  return traces / weights;
}

double Lattice::wilson_loop(int r, int t, const Path& first, const Path& second) const {
  double sum = 0;
  double count = 0;
  for (const int m : first) {
    for (const int n : second) {
      const Path path = rectangle_path(m, r, n, t);
      for (int site = 0; site < sites() && m != n; ++site) {
        const bool fits = !shape_.has_ends() || time_span(site, path)[1] < size_[3];
        if (fits && (m == 4 || exists(site, m)) && (n == 4 || exists(site, n))) {
          sum += walk(site, path).trace().real() / n_;
          ++count;
        }
      }
    }
  }
  return sum / count;
}

double Lattice::static_loop(const Path& line, int t, int margin) const {
  Path path = line;
  path.insert(path.end(), t, 4);
  for (std::size_t i = line.size(); i-- > 0;) {
    path.push_back(-line[i]);
  }
  path.insert(path.end(), t, -4);
  double sum = 0;
  double count = 0;
  for (int site = 0; site < sites(); ++site) {
    if (!shape_.has_ends() || (time(site) >= margin && time(site) + t < size_[3] - margin)) {
      sum += walk(site, path).trace().real() / n_;
      ++count;
    }
  }
  return sum / count;
}

Matrix Lattice::field_strength(int site, int m, int n) const {
  Matrix clover{n_};
  if (!is_end(site) && exists(site, m) && exists(site, n)) {
    for (const Path& leaf :
         {Path{m, n, -m, -n}, Path{n, -m, -n, m}, Path{-m, -n, m, n}, Path{-n, m, n, -m}}) {
      clover = clover + walk(site, leaf);
    }
  }
  return algebra_part(clover) * 0.25;
}

std::vector<Slice> Lattice::slices() const {
  std::vector<Slice> all(size_[3] + (shape_.fixed_ends > 0 ? 1 : 0));
  for (int site = 0; site < sites(); ++site) {
    const auto f = [&](int m, int n) { return field_strength(site, m, n); };
    for (int n = 2; n <= 4; ++n) {
      for (int m = 1; m < n; ++m) {
        // A plaquette in time gives half to each of its slices.
        const Path path{m, n, -m, -n};
        const double half = weight(site, path) * (n_ - walk(site, path).trace().real());
        all[time(site)].plaquette_energy += half;
        all[time_span(site, path)[1] % all.size()].plaquette_energy += half;
        all[time(site)].energy -= (f(m, n) * f(m, n)).trace().real();
      }
    }
    const Matrix products = f(1, 2) * f(3, 4) + f(1, 3) * f(2, 4) * -1.0 + f(2, 3) * f(1, 4);
    all[time(site)].charge -= products.trace().real() / (4 * std::numbers::pi * std::numbers::pi);
  }
  return all;
}

double Lattice::link_trace() const {
  double sum = 0;
  for (const Matrix& link : links_) {
    sum += link.trace().real();
  }
  return sum / (4 * sites() * n_);
}

Complex Lattice::polyakov() const {
  const int lines = sites() / size_[3];
  Complex sum;
  for (int site = 0; site < lines; ++site) {
    sum += walk(site, Path(size_[3], 4)).trace();
  }
  return sum / static_cast<double>(lines * n_);
}

double Lattice::action(double beta, double c0) const {
  // Both orders of two directions give the same plaquette.
  const auto [plaquettes, squares] = loop_sums(1, shape_.cg);
  auto [rectangles, oblongs] = loop_sums(2, shape_.cg);
  for (int link = 0; link < 4 * sites(); ++link) {
    if (const Path path{1 + link % 4, 4, -1 - link % 4, -4};
        link % 4 < 3 && is_folded(link / 4, path)) {
      const Matrix loop = walk(link / 4, path);
      rectangles += (loop * loop).trace().real() / (2 * n_);
      oblongs += 0.5;
    }
  }
  return beta * (c0 * (squares - plaquettes) / 2 + (1 - c0) / 8 * (oblongs - rectangles));
}

Matrix Lattice::loops_through(int link, double c0, int directions,
                              const std::array<double, 2>& cg) const {
  const int m = 1 + link % 4;
  Matrix loops{n_};
  const auto add = [&](const Path& path, double coefficient) {
    if (const double factor = coefficient * weight(link / 4, path, cg); factor != 0) {
      loops = loops + walk(link / 4, path) * factor;
    }
  };
  for (int n = -directions; n <= directions && m <= directions && !is_fixed(link); ++n) {
    if (n != 0 && std::abs(n) != m) {
      add({m, n, -m, -n}, c0);
      if (is_folded(link / 4, {m, n, -m, -n})) {
        loops = loops + walk(link / 4, {m, n, -m, -n, m, n, -m, -n}) * ((1 - c0) / 8);
      }
      for (const Path& path :
           {Path{m, m, n, -m, -m, -n}, Path{m, n, -m, -m, -n, m}, Path{m, n, n, -m, -n, -n}}) {
        add(path, (1 - c0) / 8);
      }
    }
  }
  return loops;
}

std::vector<double> Lattice::force(double beta, double c0) const {
  const std::vector<Matrix> basis = generators(n_);
  std::vector<double> all;
  for (int link = 0; link < 4 * sites(); ++link) {
    const Matrix loops = loops_through(link, c0, 4, shape_.cg);
    for (const Matrix& generator : basis) {
      all.push_back(beta / n_ * (generator * loops).trace().real());
    }
  }
  return all;
}

std::vector<Matrix> Lattice::velocity(double c0, int directions) const {
  std::vector<Matrix> z(links_.size());
  for (int link = 0; link < 4 * sites(); ++link) {
    z[link] = algebra_part(loops_through(link, c0, directions, {1, 1})) *
              (is_end(link / 4) && link % 4 < 3 ? -2.0 : -1.0);
  }
  return z;
}

void Lattice::flow(double step, double c0, bool zeuthen) {
  constexpr std::array<std::array<double, 3>, 3> kWeights{
      {{1.0 / 4, 0, 0}, {-17.0 / 36, 8.0 / 9, 0}, {17.0 / 36, -8.0 / 9, 3.0 / 4}}};
  std::vector<std::vector<Matrix>> stages;
  for (const auto& weights : kWeights) {
    const std::vector<Matrix> z = velocity(c0, 4);
    stages.push_back(z);
    for (int link = 0; link < 4 * sites() && zeuthen; ++link) {
      const int mu = link % 4;
      const int ahead = 4 * neighbour(link / 4, mu + 1) + mu;
      const int behind = 4 * neighbour(link / 4, -mu - 1) + mu;
      if (mu < 3 || !(is_end(link / 4) || is_end(ahead / 4))) {
        const Matrix second_difference = links_[link] * z[ahead] * links_[link].dagger() +
                                         links_[behind].dagger() * z[behind] * links_[behind] +
                                         z[link] * -2.0;
        stages.back()[link] = z[link] + second_difference * (1.0 / 12);
      }
    }
    for (int link = 0; link < 4 * sites(); ++link) {
      Matrix exponent{n_};
      for (std::size_t i = 0; i < stages.size(); ++i) {
        exponent = exponent + stages[i][link] * (step * weights[i]);
      }
      links_[link] = taylor_exponential(exponent) * links_[link];
    }
  }
}

void Lattice::stout(double rho, int directions) {
  const std::vector<Matrix> z = velocity(1, directions);
  for (int link = 0; link < 4 * sites(); ++link) {
    links_[link] = taylor_exponential(z[link] * rho) * links_[link];
  }
}

void Lattice::drift(const std::vector<double>& momenta, double time) {
  auto next = momenta.begin();
  for (Matrix& link : links_) {
    std::vector<double> components(static_cast<std::size_t>(n_) * n_);
    std::generate_n(components.begin(), std::max(1, n_ * n_ - 1), [&] { return time * *next++; });
    link = exponential(n_, components.data()) * link;
  }
}

void Lattice::transform_gauge(unsigned seed) {
  std::mt19937 random(seed);
  std::vector<Matrix> g(sites());
  std::ranges::generate(g, [&] { return random_element(n_, 2, random); });
  for (int link = 0; link < 4 * sites(); ++link) {
    links_[link] = g[link / 4] * links_[link] * g[neighbour(link / 4, 1 + link % 4)].dagger();
  }
}

}  // namespace lockstep::test::reference
