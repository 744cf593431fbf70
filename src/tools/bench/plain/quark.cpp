/// The hopping term in plain scalar code.
#include <algorithm>

#include "tools/bench/plain/plain.hpp"

namespace lockstep::tools::plain {
namespace {

/// A complex number without the standard library's care for infinities, which isn't inlined.
template <class T>
struct Number {
  T re, im;

  Number operator+(Number b) const { return {re + b.re, im + b.im}; }
  Number operator*(Number b) const { return {re * b.re - im * b.im, re * b.im + im * b.re}; }
};

/// Row s < 2 of gamma_mu has its one entry, i to the power `kGammaPowers`, in column
/// `kGammaColumns`.
constexpr std::array<std::array<int, 2>, 4> kGammaColumns{{{3, 2}, {3, 2}, {2, 3}, {2, 3}}};
constexpr std::array<std::array<int, 2>, 4> kGammaPowers{{{3, 3}, {2, 0}, {3, 1}, {0, 0}}};

template <int kPower, class T>
Number<T> turned(Number<T> z) {
  return std::array<Number<T>, 4>{{z, {-z.im, z.re}, {-z.re, -z.im}, {z.im, -z.re}}}[kPower % 4];
}

/// Adds one spin's share of sign (1 - gamma_mu) U psi, or backwards of sign (1 + gamma_mu)
/// adjoint(U) psi.
template <int kMu, bool kBackwards, int kSpin, class M, class T>
void add_spin(const M& u, T sign, const std::complex<T>* psi, std::complex<T>* sum) {
  constexpr int kOther = kGammaColumns[kMu][kSpin];
  constexpr int kPower = kGammaPowers[kMu][kSpin] + (kBackwards ? 0 : 2);
  const auto at = [&](int i) { return Number<T>{psi[i].real(), psi[i].imag()}; };
  std::array<Number<T>, 3> half{};
  for (int a = 0; a < 3; ++a) {
    half[a] = at(3 * kSpin + a) + turned<kPower>(at(3 * kOther + a));
  }
  for (int a = 0; a < 3; ++a) {
    Number<T> product{};
    for (int b = 0; b < 3; ++b) {
      product = product + half[b] * (kBackwards ? Number<T>{u.re[b][a], -u.im[b][a]}
                                                : Number<T>{u.re[a][b], u.im[a][b]});
    }
    const Number<T> lower = turned<8 - kPower>(product);
    sum[3 * kSpin + a] += sign * std::complex(product.re, product.im);
    sum[3 * kOther + a] += sign * std::complex(lower.re, lower.im);
  }
}

}  // namespace

template <class T>
void Lattice<T>::hop(std::span<const std::complex<T>> in, std::span<std::complex<T>> out) const {
  constexpr std::size_t kEntries = 12;
  const int slice = sites_ / size_[3];
  for (int x = 0; x < sites_; ++x) {
    const int t = x / slice;
    if ((x + x / size_[0] + x / (size_[0] * size_[1]) + t) % 2 != 0) {
      continue;
    }
    std::array<std::complex<T>, kEntries> sum{};
    const auto add = [&]<int kMu>() {
      const int ahead = next_[x][kMu];
      const int behind = next_[x][kMu + 4];
      const T forwards = kMu == 3 && t == size_[3] - 1 ? -1 : 1;
      const T backwards = kMu == 3 && t == 0 ? -1 : 1;
      add_spin<kMu, false, 0>(u(x, kMu), forwards, &in[kEntries * ahead], sum.data());
      add_spin<kMu, false, 1>(u(x, kMu), forwards, &in[kEntries * ahead], sum.data());
      add_spin<kMu, true, 0>(u(behind, kMu), backwards, &in[kEntries * behind], sum.data());
      add_spin<kMu, true, 1>(u(behind, kMu), backwards, &in[kEntries * behind], sum.data());
    };
    add.template operator()<0>();
    add.template operator()<1>();
    add.template operator()<2>();
    add.template operator()<3>();
    std::ranges::copy(sum, &out[kEntries * x]);
  }
}

template void Lattice<double>::hop(std::span<const std::complex<double>>,
                                   std::span<std::complex<double>>) const;
template void Lattice<float>::hop(std::span<const std::complex<float>>,
                                  std::span<std::complex<float>>) const;

}  // namespace lockstep::tools::plain
