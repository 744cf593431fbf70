/// The serial reference's matrices, loops, forces and flows.
#include "gauge/reference.hpp"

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

/// The antihermitian part, without its trace unless the group is U(1).
Matrix algebra_part(const Matrix& m) {
  const Matrix part = (m + m.dagger() * -1.0) * 0.5;
  return m.n == 1 ? part : part + Matrix::unit(m.n) * (part.trace() / -static_cast<double>(m.n));
}

/// For a small exponent.
Matrix taylor_exponential(const Matrix& x) {
  Matrix sum = Matrix::unit(x.n);
  for (int k = 25; k > 0; --k) {
    sum = Matrix::unit(x.n) + x * sum * (1.0 / k);
  }
  return sum;
}

Path rectangle_path(int m, int r, int n, int t) {
  Path path;
  for (const auto& [step, count] : {std::pair{m, r}, {n, t}, {-m, r}, {-n, t}}) {
    path.insert(path.end(), count, step);
  }
  return path;
}

}  // namespace

Matrix Matrix::unit(int n) {
  return build(n, [](int i, int j) { return i == j ? 1.0 : 0.0; });
}

Matrix Matrix::dagger() const {
  return build(n, [&](int i, int j) { return std::conj(entries[j][i]); });
}

Complex Matrix::trace() const { return entries[0][0] + entries[1][1] + entries[2][2]; }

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
  std::array<double, 8> components{};
  std::normal_distribution<double> normal;
  std::ranges::generate(components, [&] { return width * normal(random); });
  return exponential(n, components.data());
}

Lattice::Lattice(int n, const Point& size, double width, unsigned seed, Shape shape)
    : n_(n), size_(size), shape_(shape), links_(std::size_t{4} * sites()) {
  std::mt19937 random(seed);
  std::ranges::generate(links_, [&] { return random_element(n, width, random); });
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

Matrix Lattice::walk(int site, const Path& path) const {
  Matrix product = Matrix::unit(n_);
  for (const int step : path) {
    const int next = neighbour(site, step);
    product =
        product * (step > 0 ? links_[4 * site + step - 1] : links_[4 * next - step - 1].dagger());
    site = next;
  }
  return product;
}

bool Lattice::is_end(int site) const {
  return shape_.open && (time(site) == 0 || time(site) == size_[3] - 1);
}

bool Lattice::exists(int site, int step) const {
  if (std::abs(step) < 4) {
    return std::abs(step) < shape_.dimensions;
  }
  return !shape_.open || time(site) != (step > 0 ? size_[3] - 1 : 0);
}

double Lattice::weight(int site, const Path& path) const {
  double weight = is_end(site) ? 0.5 : 1;
  for (const int step : path) {
    if (!exists(site, step)) {
      return 0;
    }
    weight = std::abs(step) == 4 ? 1 : weight;
    site = neighbour(site, step);
  }
  return weight;
}

std::array<double, 2> Lattice::loop_sums(int long_side) const {
  long double sum = 0;
  double weights = 0;
  for (int site = 0; site < sites(); ++site) {
    for (int i = 0; i < 16; ++i) {
      const Path path = rectangle_path(1 + i / 4, long_side, 1 + i % 4, 1);
      const double w = i / 4 != i % 4 ? weight(site, path) : 0;
      sum += w > 0 ? w * walk(site, path).trace().real() : 0;
      weights += w;
    }
  }
  return {static_cast<double>(sum / n_), weights};
}

double Lattice::plaquette() const {
  const auto [traces, weights] = loop_sums(1);
  return traces / weights;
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
        if (weight(site, path) > 0) {
          sum += walk(site, path).trace().real() / n_;
          ++count;
        }
      }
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
  std::vector<Slice> all(size_[3]);
  for (int site = 0; site < sites(); ++site) {
    const auto f = [&](int m, int n) { return field_strength(site, m, n); };
    for (int n = 2; n <= 4; ++n) {
      for (int m = 1; m < n; ++m) {
        // A plaquette in time gives half to each of its slices.
        const Path path{m, n, -m, -n};
        const double half = weight(site, path) * (n_ - walk(site, path).trace().real());
        all[time(site)].plaquette_energy += half;
        all[time(neighbour(site, n))].plaquette_energy += half;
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
  const auto [plaquettes, squares] = loop_sums(1);
  const auto [rectangles, oblongs] = loop_sums(2);
  return beta * (c0 * (squares - plaquettes) / 2 + (1 - c0) / 8 * (oblongs - rectangles));
}

Matrix Lattice::loops_through(int link, double c0, int directions) const {
  const int m = 1 + link % 4;
  Matrix loops{n_};
  const auto add = [&](const Path& path, double coefficient) {
    if (const double factor = coefficient * weight(link / 4, path); factor != 0) {
      loops = loops + walk(link / 4, path) * factor;
    }
  };
  for (int n = -directions; n <= directions && m <= directions; ++n) {
    if (n != 0 && std::abs(n) != m) {
      add({m, n, -m, -n}, c0);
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
    const Matrix loops = loops_through(link, c0, 4);
    for (const Matrix& generator : basis) {
      all.push_back(beta / n_ * (generator * loops).trace().real());
    }
  }
  return all;
}

std::vector<Matrix> Lattice::velocity(double c0, int directions) const {
  std::vector<Matrix> z(links_.size());
  for (int link = 0; link < 4 * sites(); ++link) {
    z[link] = algebra_part(loops_through(link, c0, directions)) *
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
    std::array<double, 8> components{};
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
