/// Exact draws of an element g of SU(2) or U(1), with weight exp(alpha Re tr g / N) for alpha >= 0.
#pragma once

#include <cmath>

#include "gauge/su2.hpp"
#include "gauge/u1.hpp"
#include "lockstep/random/quick.hpp"

namespace lockstep::gauge {

/// Each attempt succeeds with probability 0.65 or more, so this is never reached but by NaN.
inline constexpr int kMaxAttempts = 255;

using Words = std::array<std::uint32_t, 4>;

/// The random numbers of one draw.
template <class Index = std::uint64_t>
struct Dice {
  random::Stream stream;
  Index link;
  std::uint64_t step;
  int first_draw = 0;  ///< `kMaxAttempts` more follow it.

  [[nodiscard]] LOCKSTEP_HD Words words(int attempt) const {
    return random::four_words(
        stream.bits({link, step, static_cast<std::uint16_t>(first_draw + attempt)}));
  }
};

template <class T>
LOCKSTEP_HD std::array<T, 2> random_point(std::uint32_t word) {
  return math::fast::cos_sin_pi<T>(static_cast<std::int32_t>(word));
}

/// At d = 1 - Re tr g / 2, whose density is sqrt(d (2 - d)) exp(-alpha d).
template <class T>
struct Attempt {
  T distance;
  bool is_rejected;
};

/// Creutz, Phys. Rev. D 21 (1980) 2308: draw from the exponential, and test the root.
template <class T>
LOCKSTEP_HD Attempt<T> creutz(T alpha, const Words& words) {
  const T test = random::uniform_of<T>(words[0]);
  const T u = random::uniform_of<T>(words[1]);
  const T d = alpha > 0 ? -std::log1p(u * std::expm1(-2 * alpha)) / alpha : 2 * u;
  return {d, test * test > d * (2 - d)};
}

/// Kennedy and Pendleton, Phys. Lett. B 156 (1985) 393: draw from sqrt(d) exp(-alpha d).
template <class T>
LOCKSTEP_HD Attempt<T> kennedy_pendleton(T alpha, const Words& words) {
  const T test = random::uniform_of<T>(words[0]);
  const T cosine = random_point<T>(words[1])[0];
  const T d = std::fma(cosine * cosine, random::exponential_of<T>(words[2]),
                       random::exponential_of<T>(words[3])) /
              alpha;
  return {d, 2 * test * test > 2 - d};
}

/// The alpha at which both methods accept 71%.
template <class T>
inline constexpr T kCrossover = T(1.7);

template <class T>
LOCKSTEP_HD T thermal_distance(T alpha, const Dice<>& dice) {
  T d = 0;
  bool rejected = true;
  LOCKSTEP_NO_UNROLL
  for (int attempt = 1; rejected && attempt <= kMaxAttempts; ++attempt) {
    const Words words = dice.words(attempt);
    const Attempt<T> tried =
        alpha < kCrossover<T> ? creutz(alpha, words) : kennedy_pendleton(alpha, words);
    d = tried.distance;
    rejected = tried.is_rejected;
  }
  return d;
}

/// A uniform draw from the elements with 1 - Re tr g / 2 = d.
template <class T>
LOCKSTEP_HD SU2<T> at_distance(T d, const Words& words) {
  const T u = random::uniform_of<T>(words[0]);
  const auto [cosine, sine] = random_point<T>(words[1]);
  const T radius = math::fast::sqrt(d * (2 - d));
  const T across = 2 * radius * math::fast::sqrt(u * (1 - u));
  return {{1 - d, radius * (2 * u - 1)}, {across * cosine, across * sine}};
}

template <class T>
LOCKSTEP_HD SU2<T> thermal_su2(T alpha, const Dice<>& dice) {
  const T d = thermal_distance(alpha, dice);
  return at_distance(d, dice.words(0));
}

/// Best and Fisher, Appl. Statist. 28 (1979) 152: draw from a wrapped Cauchy distribution, which is
/// a uniform half angle with its tangent squeezed. In this form nothing cancels, at any alpha.
template <class T>
LOCKSTEP_HD U1<T> thermal_u1(T alpha, const Dice<>& dice) {
  const T least = (1 + 1 / (math::fast::sqrt(std::fma(4 * alpha, alpha, T(1))) + 2 * alpha)) / 2;
  const T squeeze = math::fast::sqrt(least / (least + 2 * alpha));
  Complex<T> z{};
  bool rejected = true;
  LOCKSTEP_NO_UNROLL
  for (int attempt = 1; rejected && attempt <= kMaxAttempts; ++attempt) {
    const auto words = dice.words(attempt);
    const auto [cosine, sine] = random_point<T>(words[0]);
    const Complex<T> half{cosine, squeeze * sine};
    const T scale = 1 / overlap_add(half, half, T(0));
    z = scale * (half * half);
    const T c = std::fma(2 * alpha * scale, half.im * half.im, least);
    rejected = random::uniform_of<T>(words[1]) > c * std::exp(1 - c);
  }
  return U1<T>::of(z);
}

}  // namespace lockstep::gauge
