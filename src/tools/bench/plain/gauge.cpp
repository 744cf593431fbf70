#include <cmath>
#include <numbers>

#include "tools/bench/plain/plain.hpp"

namespace lockstep::tools::plain {
namespace {

/// a b, with either factor's adjoint in its place if asked.
template <bool kLeftAdjoint = false, bool kRightAdjoint = false, class M>
M times(const M& a, const M& b) {
  M c{};
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      for (int k = 0; k < 3; ++k) {
        const auto ar = kLeftAdjoint ? a.re[k][i] : a.re[i][k];
        const auto ai = kLeftAdjoint ? -a.im[k][i] : a.im[i][k];
        const auto br = kRightAdjoint ? b.re[j][k] : b.re[k][j];
        const auto bi = kRightAdjoint ? -b.im[j][k] : b.im[k][j];
        c.re[i][j] += ar * br - ai * bi;
        c.im[i][j] += ar * bi + ai * br;
      }
    }
  }
  return c;
}

template <class M, class T>
void add_to(M& sum, T factor, const M& a) {
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      sum.re[i][j] += factor * a.re[i][j];
      sum.im[i][j] += factor * a.im[i][j];
    }
  }
}

/// Re tr(a adjoint(b)).
template <class M>
double inner(const M& a, const M& b) {
  double sum = 0;
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      sum += a.re[i][j] * b.re[i][j] + a.im[i][j] * b.im[i][j];
    }
  }
  return sum;
}

/// The traceless antihermitian part.
template <class M>
M algebra_part(const M& w) {
  const auto mean = (w.im[0][0] + w.im[1][1] + w.im[2][2]) / 3;
  M a{};
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      a.re[i][j] = (w.re[i][j] - w.re[j][i]) / 2;
      a.im[i][j] = (w.im[i][j] + w.im[j][i]) / 2 - (i == j ? mean : 0);
    }
  }
  return a;
}

/// Multiplies rows i and j by the SU(2) element g0 + i g.sigma.
template <class M, class T>
void rotate_rows(M& m, int i, int j, const std::array<T, 4>& g) {
  for (int k = 0; k < 3; ++k) {
    const T ar = m.re[i][k];
    const T ai = m.im[i][k];
    const T br = m.re[j][k];
    const T bi = m.im[j][k];
    m.re[i][k] = g[0] * ar - g[3] * ai + g[2] * br - g[1] * bi;
    m.im[i][k] = g[0] * ai + g[3] * ar + g[2] * bi + g[1] * br;
    m.re[j][k] = g[0] * br + g[3] * bi - g[2] * ar - g[1] * ai;
    m.im[j][k] = g[0] * bi - g[3] * br - g[2] * ai + g[1] * ar;
  }
}

}  // namespace

template <class T>
Lattice<T>::Lattice(const std::array<int, 4>& size, std::span<const double> links)
    : size_(size),
      sites_(size[0] * size[1] * size[2] * size[3]),
      next_(sites_),
      links_(links.size() / 18),
      momenta_(links_.size()) {
  for (int x = 0; x < sites_; ++x) {
    for (int mu = 0, stride = 1; mu < 4; stride *= size[mu++]) {
      const int here = x / stride % size[mu];
      next_[x][mu] = x + ((here + 1) % size[mu] - here) * stride;
      next_[next_[x][mu]][mu + 4] = x;
    }
  }
  for (std::size_t n = 0; n < links.size() / 2; ++n) {
    links_[n / 9].re[n / 3 % 3][n % 3] = static_cast<T>(links[2 * n]);
    links_[n / 9].im[n / 3 % 3][n % 3] = static_cast<T>(links[2 * n + 1]);
  }
}

template <class T>
auto Lattice<T>::path(int x, std::initializer_list<int> directions) const -> Matrix {
  const int* d = directions.begin();
  const int y = next_[x][d[0]];
  int z = next_[y][d[1]];
  const Matrix& first = d[0] < 4 ? u(x, d[0]) : u(y, d[0] - 4);
  const Matrix& second = d[1] < 4 ? u(y, d[1]) : u(z, d[1] - 4);
  Matrix m{};
  if (d[0] < 4) {
    m = d[1] < 4 ? times(first, second) : times<false, true>(first, second);
  } else {
    m = d[1] < 4 ? times<true>(first, second) : times<true, true>(first, second);
  }
  for (d += 2; d != directions.end(); z = next_[z][*d++]) {
    m = *d < 4 ? times(m, u(z, *d)) : times<false, true>(m, u(next_[z][*d], *d - 4));
  }
  return m;
}

template <class T>
auto Lattice<T>::staples(int x, int mu) const -> Matrix {
  Matrix sum{};
  for (int nu = 0; nu < 8; ++nu) {
    if (nu % 4 != mu) {
      add_to(sum, T{1}, path(x, {nu, mu, nu ^ 4}));
    }
  }
  return sum;
}

template <class T>
auto Lattice<T>::rectangle_staples(int x, int mu) const -> Matrix {
  Matrix sum{};
  for (int nu = 0; nu < 8; ++nu) {
    if (nu % 4 != mu) {
      add_to(sum, T{1}, path(x, {nu, nu, mu, nu ^ 4, nu ^ 4}));
      add_to(sum, T{1}, path(x, {nu, mu, mu, nu ^ 4, mu ^ 4}));
      add_to(sum, T{1}, path(x, {mu ^ 4, nu, mu, mu, nu ^ 4}));
    }
  }
  return sum;
}

template <class T>
double Lattice<T>::plaquette() const {
  double sum = 0;
  for (int x = 0; x < sites_; ++x) {
    for (int mu = 1; mu < 4; ++mu) {
      for (int nu = 0; nu < mu; ++nu) {
        sum += inner(path(x, {mu, nu}), path(x, {nu, mu}));
      }
    }
  }
  return sum / (3 * 6.0 * sites_);
}

template <class T>
void Lattice<T>::kick(double beta, double c0) {
  for (int link = 0; link < 4 * sites_; ++link) {
    Matrix sum{};
    add_to(sum, static_cast<T>(c0), staples(link / 4, link % 4));
    if (c0 != 1) {
      add_to(sum, static_cast<T>((1 - c0) / 8), rectangle_staples(link / 4, link % 4));
    }
    momenta_[link] = {};
    add_to(momenta_[link], static_cast<T>(-beta / 6),
           algebra_part(times<false, true>(links_[link], sum)));
  }
}

template <class T>
double Lattice<T>::kinetic_energy() const {
  double sum = 0;
  for (const Matrix& p : momenta_) {
    sum += inner(p, p);
  }
  return sum;
}

/// Luscher, arXiv:1006.4518, appendix C. Each exponential is Taylor's series.
template <class T>
void Lattice<T>::flow(double step) {
  constexpr int kTerms = 8;
  constexpr std::array<std::array<double, 2>, 3> kOldAndNew{
      {{0, 1.0 / 4}, {-17.0 / 9, 8.0 / 9}, {-1, 3.0 / 4}}};
  for (const auto& [of_old, of_new] : kOldAndNew) {
    for (int link = 0; link < 4 * sites_; ++link) {
      Matrix exponent{};
      add_to(exponent, static_cast<T>(of_old), momenta_[link]);
      add_to(exponent, static_cast<T>(-step * of_new),
             algebra_part(times<false, true>(links_[link], staples(link / 4, link % 4))));
      momenta_[link] = exponent;
    }
    for (int link = 0; link < 4 * sites_; ++link) {
      Matrix moved = links_[link];
      for (int n = kTerms; n > 0; --n) {
        const Matrix higher = times(momenta_[link], moved);
        moved = links_[link];
        add_to(moved, 1 / static_cast<T>(n), higher);
      }
      links_[link] = moved;
    }
  }
}

/// Kennedy and Pendleton's draw of g0 + i g.sigma, with weight exp(alpha g0).
template <class T>
std::array<T, 4> Lattice<T>::thermal(T alpha) {
  constexpr T kTurn = 2 * std::numbers::pi_v<T>;
  const auto uniform = [&] {
    return static_cast<T>(static_cast<double>(generator_() | 1) * 0x1p-64);
  };
  T d = 0;
  for (T test = 2; 2 * test * test > 2 - d; test = uniform()) {
    const T cosine = std::cos(kTurn * uniform());
    d = -(std::log(uniform()) + cosine * cosine * std::log(uniform())) / alpha;
  }
  const T radius = std::sqrt(d * (2 - d));
  const T z = 2 * uniform() - 1;
  const T across = radius * std::sqrt(1 - z * z);
  const T angle = kTurn * uniform();
  return {1 - d, across * std::cos(angle), across * std::sin(angle), radius * z};
}

template <class T>
void Lattice<T>::sweep(double beta) {
  for (int link = 0; link < 4 * sites_; ++link) {
    Matrix w = times<false, true>(links_[link], staples(link / 4, link % 4));
    for (int i = 0; i < 3; ++i) {
      const int j = (i + 1) % 3;
      std::array back{w.re[i][i] + w.re[j][j], -w.im[i][j] - w.im[j][i], w.re[j][i] - w.re[i][j],
                      w.im[j][j] - w.im[i][i]};
      const T size =
          std::sqrt(back[0] * back[0] + back[1] * back[1] + back[2] * back[2] + back[3] * back[3]);
      for (T& component : back) {
        component /= size;
      }
      for (const auto& g : {back, beta > 0 ? thermal(static_cast<T>(beta / 3) * size) : back}) {
        rotate_rows(links_[link], i, j, g);
        rotate_rows(w, i, j, g);
      }
    }
  }
}

template class Lattice<double>;
template class Lattice<float>;

}  // namespace lockstep::tools::plain
