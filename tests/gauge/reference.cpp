#include "gauge/reference.hpp"

#include <algorithm>
#include <cmath>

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
  Matrix part = Matrix::unit(n);
  for (int k = 25; k > 0; --k) {
    part = Matrix::unit(n) + x * part * (1.0 / (k * parts));
  }
  Matrix product = part;
  for (int i = 1; i < parts; ++i) {
    product = product * part;
  }
  return product;
}

Matrix random_element(int n, double width, std::mt19937& random) {
  std::array<double, 8> components{};
  std::normal_distribution<double> normal(0, width);
  std::ranges::generate(components, [&] { return normal(random); });
  return exponential(n, components.data());
}

Lattice::Lattice(int n, const Point& size, double width, unsigned seed)
    : n_(n), size_(size), links_(std::size_t{4} * sites()) {
  std::mt19937 random(seed);
  std::ranges::generate(links_, [&] { return random_element(n, width, random); });
}

std::vector<double> Lattice::numbers() const {
  std::vector<double> all;
  for (const Matrix& link : links_) {
    for (int i = 0; i < n_ * n_; ++i) {
      all.insert(all.end(),
                 {link.entries[i / n_][i % n_].real(), link.entries[i / n_][i % n_].imag()});
    }
  }
  return all;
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

double Lattice::mean_loop(int long_side) const {
  long double sum = 0;
  for (int site = 0; site < sites(); ++site) {
    for (int i = 0; i < 16; ++i) {
      const int m = 1 + i / 4;
      const int n = 1 + i % 4;
      if (m != n) {
        sum += walk(site, long_side == 1 ? Path{m, n, -m, -n} : Path{m, m, n, -m, -m, -n})
                   .trace()
                   .real();
      }
    }
  }
  return static_cast<double>(sum / (12 * sites() * n_));
}

double Lattice::plaquette() const { return mean_loop(1); }
double Lattice::rectangle() const { return mean_loop(2); }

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
  return beta * sites() * (6 * c0 * (1 - plaquette()) + 12 * (1 - c0) / 8 * (1 - rectangle()));
}

std::vector<double> Lattice::force(double beta, double c0) const {
  std::vector<double> all;
  for (int link = 0; link < 4 * sites(); ++link) {
    const int m = 1 + link % 4;
    Matrix loops{n_};
    for (int n = -4; n <= 4; ++n) {
      if (n != 0 && std::abs(n) != m) {
        loops = loops + walk(link / 4, {m, n, -m, -n}) * c0;
        for (const Path& path :
             {Path{m, m, n, -m, -m, -n}, Path{m, n, -m, -m, -n, m}, Path{m, n, n, -m, -n, -n}}) {
          loops = loops + walk(link / 4, path) * ((1 - c0) / 8);
        }
      }
    }
    for (const Matrix& generator : generators(n_)) {
      all.push_back(beta / n_ * (generator * loops).trace().real());
    }
  }
  return all;
}

void Lattice::drift(const std::vector<double>& momenta, double time) {
  auto next = momenta.begin();
  for (Matrix& link : links_) {
    std::array<double, 8> components{};
    std::generate_n(components.begin(), n_ * n_ - 1, [&] { return time * *next++; });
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
