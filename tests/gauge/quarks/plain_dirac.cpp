#include "gauge/quarks/plain_dirac.hpp"

#include <algorithm>

namespace lockstep::test::reference {
namespace {

using SpinMatrix = std::array<std::array<Complex, 4>, 4>;

constexpr Complex kI{0, 1};
constexpr std::array kAllSteps{1, -1, 2, -2, 3, -3, 4, -4};

/// The gamma matrices of the library's header, with gamma_5 last.
constexpr std::array<SpinMatrix, 5> kGammas{
    {{{{0, 0, 0, -kI}, {0, 0, -kI, 0}, {0, kI, 0, 0}, {kI, 0, 0, 0}}},
     {{{0, 0, 0, -1}, {0, 0, 1, 0}, {0, 1, 0, 0}, {-1, 0, 0, 0}}},
     {{{0, 0, -kI, 0}, {0, 0, 0, kI}, {kI, 0, 0, 0}, {0, -kI, 0, 0}}},
     {{{0, 0, 1, 0}, {0, 0, 0, 1}, {1, 0, 0, 0}, {0, 1, 0, 0}}},
     {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, -1, 0}, {0, 0, 0, -1}}}}};

SpinMatrix spin_product(const SpinMatrix& a, const SpinMatrix& b) {
  SpinMatrix product{};
  for (int i = 0; i < 64; ++i) {
    product[i / 16][i % 4] += a[i / 16][i / 4 % 4] * b[i / 4 % 4][i % 4];
  }
  return product;
}

/// Adds factor times the Kronecker product of a spin matrix and a colour matrix.
void add_kronecker(std::vector<Complex>& block, Complex factor, const SpinMatrix& spin,
                   const Matrix& colour) {
  const int n = colour.n;
  for (int row = 0; row < 4 * n; ++row) {
    for (int column = 0; column < 4 * n; ++column) {
      block[4 * n * row + column] +=
          factor * spin[row / n][column / n] * colour.entries[row % n][column % n];
    }
  }
}

double dense_log_det(std::vector<Complex> m, int rows) {
  double log_det = 0;
  const auto row = [&](int i) { return m.begin() + std::ptrdiff_t{rows} * i; };
  for (int k = 0; k < rows; ++k) {
    int pivot = k;
    for (int i = k; i < rows; ++i) {
      pivot = std::norm(row(i)[k]) > std::norm(row(pivot)[k]) ? i : pivot;
    }
    if (pivot != k) {
      std::swap_ranges(row(k), row(k + 1), row(pivot));
    }
    log_det += std::log(std::abs(row(k)[k]));
    for (int i = k + 1; i < rows; ++i) {
      const Complex factor = row(i)[k] / row(k)[k];
      for (int j = k; j < rows && factor != 0.0; ++j) {
        row(i)[j] -= factor * row(k)[j];
      }
    }
  }
  return log_det;
}

int parity_of(int site, const Point& size) {
  int sum = 0;
  for (const int extent : size) {
    sum += site % extent;
    site /= extent;
  }
  return sum % 2;
}

}  // namespace

PlainDirac::Dense PlainDirac::diagonal(int site) const {
  Dense a(std::size_t{16} * n_ * n_);
  const bool meets_end =
      lattice_.is_end(lattice_.neighbour(site, 4)) || lattice_.is_end(lattice_.neighbour(site, -4));
  add_kronecker(a, 1 + (meets_end ? 2 * quarks_.kappa * (quarks_.cf - 1) : 0),
                spin_product(kGammas[4], kGammas[4]), Matrix::unit(n_));
  add_kronecker(a, 2 * quarks_.kappa * quarks_.twisted_mass * kI, kGammas[4], Matrix::unit(n_));
  for (int m = 1; m <= 4; ++m) {
    for (int n = m + 1; n <= 4; ++n) {
      const Matrix q = lattice_.walk(site, {m, n, -m, -n}) + lattice_.walk(site, {n, -m, -n, m}) +
                       lattice_.walk(site, {-m, -n, m, n}) + lattice_.walk(site, {-n, m, n, -m});
      add_kronecker(a, -quarks_.kappa * quarks_.csw / 8,
                    spin_product(kGammas[m - 1], kGammas[n - 1]), q + q.dagger() * -1);
    }
  }
  return a;
}

PlainDirac::Dense PlainDirac::hop(int site, int step) const {
  const int t = lattice_.time(site);
  const bool wraps = (step == 4 && t == lattice_.size()[3] - 1) || (step == -4 && t == 0);
  const double factor = -quarks_.kappa * (wraps ? quarks_.time_sign : 1);
  Dense block(std::size_t{16} * n_ * n_);
  add_kronecker(block, factor, spin_product(kGammas[4], kGammas[4]), lattice_.walk(site, {step}));
  add_kronecker(block, step > 0 ? -factor : factor, kGammas[std::abs(step) - 1],
                lattice_.walk(site, {step}));
  return block;
}

Spinors PlainDirac::random(unsigned seed) const {
  std::mt19937 generator(seed);
  std::normal_distribution<double> normal;
  Spinors psi(std::size_t{4} * n_ * lattice_.sites());
  for (int i = 0; i < std::ssize(psi); ++i) {
    psi[i] = lattice_.is_end(i / (4 * n_)) ? 0 : Complex{normal(generator), normal(generator)};
  }
  return psi;
}

Spinors PlainDirac::apply(const Spinors& psi) const {
  const int rows = 4 * n_;
  Spinors product(psi.size());
  for (int site = 0; site < lattice_.sites(); ++site) {
    const auto add = [&](const Dense& block, int from) {
      for (int i = 0; i < rows * rows && !lattice_.is_end(site); ++i) {
        product[rows * site + i / rows] += block[i] * psi[rows * from + i % rows];
      }
    };
    add(diagonal(site), site);
    for (const int step : kAllSteps) {
      add(hop(site, step), lattice_.neighbour(site, step));
    }
  }
  return product;
}

Spinors PlainDirac::smear(const Spinors& psi, double weight) const {
  Spinors smeared = psi;
  for (int site = 0; site < lattice_.sites(); ++site) {
    for (const int step : {1, -1, 2, -2, 3, -3}) {
      const Matrix u = lattice_.walk(site, {step});
      for (int i = 0; i < 4 * n_; ++i) {
        Complex difference = -psi[4 * n_ * site + i];
        for (int b = 0; b < n_; ++b) {
          difference +=
              u.entries[i % n_][b] * psi[4 * n_ * lattice_.neighbour(site, step) + i - i % n_ + b];
        }
        smeared[4 * n_ * site + i] += weight * difference;
      }
    }
  }
  return smeared;
}

double PlainDirac::log_det_diagonal(int parity) const {
  double sum = 0;
  for (int site = 0; site < lattice_.sites(); ++site) {
    if (parity_of(site, lattice_.size()) == parity && !lattice_.is_end(site)) {
      sum += dense_log_det(diagonal(site), 4 * n_);
    }
  }
  return sum;
}

double PlainDirac::log_det() const {
  const int block_rows = 4 * n_;
  const int rows = block_rows * lattice_.sites();
  Dense d(static_cast<std::size_t>(rows) * rows);
  for (int site = 0; site < lattice_.sites(); ++site) {
    const auto add = [&](const Dense& block, int from) {
      for (int i = 0; i < block_rows * block_rows; ++i) {
        d[(block_rows * site + i / block_rows) * rows + block_rows * from + i % block_rows] +=
            block[i];
      }
    };
    add(diagonal(site), site);
    for (const int step : kAllSteps) {
      add(hop(site, step), lattice_.neighbour(site, step));
    }
  }
  return dense_log_det(d, rows);
}

}  // namespace lockstep::test::reference
