/// Samples an element g of SU(2) or U(1) exactly, by rejection, with weight exp(alpha Re tr g / N)
/// for alpha >= 0.
#pragma once

#include <cmath>

#include "gauge/group/su2.hpp"
#include "gauge/group/u1.hpp"
#include "lockstep/random/quick.hpp"

namespace lockstep::gauge {

/// The limit on attempts. Each succeeds with probability 0.65 or more, so only NaN ever reaches it.
inline constexpr int kMaxAttempts = 255;

using Words = std::array<std::uint32_t, 4>;

/// The random numbers for sampling one element on one link.
template <class Index = std::uint64_t>
struct LinkRandom {
  random::Stream stream;
  Index link;
  std::uint64_t step;
  int first_draw = 0;  ///< The sample uses this draw and the `kMaxAttempts` after it.

  [[nodiscard]] LOCKSTEP_HD Words words(int attempt) const {
    return random::four_words(
        stream.bits({link, step, static_cast<std::uint16_t>(first_draw + attempt)}));
  }
};

/// The cosine and sine of a uniformly distributed angle.
template <class T>
LOCKSTEP_HD std::array<T, 2> random_cos_sin(std::uint32_t word) {
  return math::fast::cos_sin_pi<T>(static_cast<std::int32_t>(word));
}

/// A proposed distance d = 1 - Re tr g / 2 in SU(2). The accepted ones have the density sqrt(d (2 -
/// d)) exp(-alpha d).
template <class T>
struct Proposal {
  T distance;
  bool is_rejected;
};

/// The method of Creutz, Phys. Rev. D 21 (1980) 2308, which proposes d from the exponential and
/// accepts it by the square root.
template <class T>
LOCKSTEP_HD Proposal<T> creutz(T alpha, const Words& words) {
  const T test = random::uniform_of<T>(words[0]);
  const T u = random::uniform_of<T>(words[1]);
  const T d = alpha > 0 ? -math::log1p(u * math::expm1(-2 * alpha)) / alpha : 2 * u;
  return {d, test * test > d * (2 - d)};
}

/// The method of Kennedy and Pendleton, Phys. Lett. B 156 (1985) 393, which proposes d from sqrt(d)
/// exp(-alpha d).
template <class T>
LOCKSTEP_HD Proposal<T> kennedy_pendleton(T alpha, const Words& words) {
  const T test = random::uniform_of<T>(words[0]);
  const T cosine = random_cos_sin<T>(words[1])[0];
  const T d = std::fma(cosine * cosine, random::exponential_of<T>(words[2]),
                       random::exponential_of<T>(words[3])) /
              alpha;
  return {d, 2 * test * test > 2 - d};
}

/// The alpha at which both methods accept 71%. Creutz's is better below it.
template <class T>
inline constexpr T kCrossover = T(1.7);

template <class T>
LOCKSTEP_HD T sample_distance(T alpha, const LinkRandom<>& rng) {
  T d = 0;
  bool rejected = true;
  LOCKSTEP_NO_UNROLL
  for (int attempt = 1; rejected && attempt <= kMaxAttempts; ++attempt) {
    const Words words = rng.words(attempt);
    const Proposal<T> tried =
        alpha < kCrossover<T> ? creutz(alpha, words) : kennedy_pendleton(alpha, words);
    d = tried.distance;
    rejected = tried.is_rejected;
  }
  return d;
}

/// Draws uniformly from the elements with 1 - Re tr g / 2 = d.
template <class T>
LOCKSTEP_HD SU2<T> su2_at_distance(T d, const Words& words) {
  const T u = random::uniform_of<T>(words[0]);
  const auto [cosine, sine] = random_cos_sin<T>(words[1]);
  const T radius = math::fast::sqrt(d * (2 - d));
  const T across = 2 * radius * math::fast::sqrt(u * (1 - u));
  return {{1 - d, radius * (2 * u - 1)}, {across * cosine, across * sine}};
}

template <class T>
LOCKSTEP_HD SU2<T> sample_su2(T alpha, const LinkRandom<>& rng) {
  const T d = sample_distance(alpha, rng);
  return su2_at_distance(d, rng.words(0));
}

/// Samples the von Mises distribution by the method of Best and Fisher, Appl. Statist. 28 (1979)
/// 152. The proposal is a wrapped Cauchy distribution, which is a uniform half angle with its
/// tangent squeezed. In this form nothing cancels, at any alpha.
template <class T>
LOCKSTEP_HD U1<T> sample_u1(T alpha, const LinkRandom<>& rng) {
  const T offset = (1 + 1 / (math::fast::sqrt(std::fma(4 * alpha, alpha, T(1))) + 2 * alpha)) / 2;
  const T squeeze = math::fast::sqrt(offset / (offset + 2 * alpha));
  Complex<T> z{};
  bool rejected = true;
  LOCKSTEP_NO_UNROLL
  for (int attempt = 1; rejected && attempt <= kMaxAttempts; ++attempt) {
    const auto words = rng.words(attempt);
    const auto [cosine, sine] = random_cos_sin<T>(words[0]);
    const Complex<T> half{cosine, squeeze * sine};
    const T scale = 1 / re_dot_add(half, half, T(0));
    z = scale * (half * half);
    const T c = std::fma(2 * alpha * scale, half.im * half.im, offset);
    rejected = random::uniform_of<T>(words[1]) > c * math::exp(1 - c);
  }
  return U1<T>::of(z);
}

}  // namespace lockstep::gauge
