/// Fourier transforms of a bundle of lines in a team's shared memory, by Stockham's algorithm.
///
/// One code transforms every line whole, with operations that IEEE 754 fixes. A line's result
/// therefore doesn't depend on which rank holds it, on its neighbours, or on the back end.
#pragma once

#include <array>
#include <cstddef>

#include "exec/team.hpp"
#include "lockstep/exec/complex.hpp"

namespace lockstep::fft {

/// A complex number that moves in one load.
template <class Real>
struct alignas(2 * sizeof(Real)) Point : math::Complex<Real> {
  Point() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): it is only the number's storage.
  LOCKSTEP_HD Point(math::Complex<Real> value) : math::Complex<Real>(value) {}
};

/// The longest line. Two copies of it and its roots of unity fill a team's memory.
inline constexpr int kMaxLength = 1024;

/// A kernel's view of a `Plan`.
template <class Real>
struct Factors {
  int length;
  int lane_bits;  ///< A bundle has 2^`lane_bits` lines.
  int pitch;      ///< The distance between a line's points, padded against bank conflicts.
  int stages;
  std::array<short, 10> radices;
  const Point<Real>* roots;  ///< exp(-2 pi i k / length), for each k.

  [[nodiscard]] LOCKSTEP_HD int lanes() const { return 1 << lane_bits; }

  [[nodiscard]] std::size_t shared_bytes() const {
    return sizeof(Point<Real>) * length * (2 * pitch + 1);
  }
};

/// The lines that one team transforms together.
template <class Real>
class Bundle {
 public:
  using Complex = math::Complex<Real>;

  LOCKSTEP_HD Bundle(const Factors<Real>& factors, exec::Team team)
      : factors_(&factors),
        length_(factors.length),
        pitch_(factors.pitch),
        roots_(static_cast<Point<Real>*>(team.shared)),
        in_(roots_ + length_),
        out_(in_ + length_ * pitch_) {}

  [[nodiscard]] LOCKSTEP_HD Point<Real>& at(int index, int lane) const {
    return in_[index * pitch_ + lane];
  }

  /// Storage of the same shape, which the next transform overwrites.
  [[nodiscard]] LOCKSTEP_HD Point<Real>& spare(int index, int lane) const {
    return out_[index * pitch_ + lane];
  }

  /// Calls `work(index, lane)` for the first points of all lines, with the lanes side by side.
  template <int kUnroll = 1, class Work>
  LOCKSTEP_HD void each(int points, const Work& work) const {
    exec::Team::each<kUnroll>(points, factors_->lanes(), factors_->lane_bits, work);
  }

  /// Must precede the first transform.
  LOCKSTEP_HD void load_roots() const {
    exec::Team::each(length_, [&](int k) { roots_[k] = factors_->roots[k]; });
  }

  /// Replaces each line x by the sums over j of x_j exp(-2 pi i j k / length). The inverse
  /// transform is the conjugate of the transform of the conjugate.
  LOCKSTEP_HD void transform() {
    int done = 1;
    LOCKSTEP_NO_UNROLL
    for (int stage = 0; stage < factors_->stages; ++stage) {
      const int radix = factors_->radices[stage];
      switch (radix) {
        case 2:
          butterflies<2>(done);
          break;
        case 3:
          butterflies<3>(done);
          break;
        case 4:
          butterflies<4>(done);
          break;
        case 5:
          butterflies<5>(done);
          break;
        case 7:
          butterflies<7>(done);
          break;
        default:
          plain_stage(radix, done);
      }
      done *= radix;
      Point<Real>* const result = out_;
      out_ = in_;
      in_ = result;
    }
  }

 private:
  [[nodiscard]] LOCKSTEP_HD Complex root_of_unity(int power) const { return roots_[power]; }

  /// Joins transforms of length `done` into transforms that are `kRadix` times as long.
  template <int kRadix>
  LOCKSTEP_HD void butterflies(int done) const {
    const int count = length_ / kRadix;
    const int root_step = count / done;
    std::array<Complex, kRadix> unity{};
    LOCKSTEP_UNROLL
    for (int t = 1; t <= kRadix / 2; ++t) {
      unity[t] = root_of_unity(t * count);
      unity[kRadix - t] = conj(unity[t]);
    }
    each(count, [&](int j, int lane) {
      const int k = j % done;
      std::array<Complex, kRadix> x{at(j, lane)};
      LOCKSTEP_UNROLL
      for (int t = 1; t < kRadix; ++t) {
        x[t] = at(j + t * count, lane) * root_of_unity(t * k * root_step);
      }
      const std::array<Complex, kRadix> y = short_transform(x, unity);
      LOCKSTEP_UNROLL
      for (int t = 0; t < kRadix; ++t) {
        spare((j - k) * kRadix + k + t * done, lane) = y[t];
      }
    });
  }

  /// A transform of 2 or 4 points needs no product. One of odd length pairs opposite points.
  template <std::size_t N>
  static LOCKSTEP_HD std::array<Complex, N> short_transform(
      const std::array<Complex, N>& x, [[maybe_unused]] const std::array<Complex, N>& unity) {
    if constexpr (N == 2) {
      return {x[0] + x[1], x[0] - x[1]};
    } else if constexpr (N == 4) {
      const Complex turned = times_i(x[3] - x[1]);
      return {(x[0] + x[2]) + (x[1] + x[3]), (x[0] - x[2]) + turned, (x[0] + x[2]) - (x[1] + x[3]),
              (x[0] - x[2]) - turned};
    } else {
      std::array<Complex, N> y{x[0]};
      LOCKSTEP_UNROLL
      for (std::size_t u = 1; u <= N / 2; ++u) {
        Complex even = x[0];
        Complex odd = unity[u].im * (x[1] - x[N - 1]);
        LOCKSTEP_UNROLL
        for (std::size_t t = 1; t <= N / 2; ++t) {
          even = mul_add(unity[t * u % N].re, x[t] + x[N - t], even);
          odd = t > 1 ? mul_add(unity[t * u % N].im, x[t] - x[N - t], odd) : odd;
        }
        y[0] = y[0] + (x[u] + x[N - u]);
        y[u] = even + times_i(odd);
        y[N - u] = even - times_i(odd);
      }
      return y;
    }
  }

  /// The stage of any other prime, in which each result is a plain sum.
  LOCKSTEP_HD void plain_stage(int radix, int done) const {
    const int count = length_ / radix;
    each(length_, [&](int index, int lane) {
      const int frequency = index % (done * radix);
      const int j = (index - frequency) / radix + frequency % done;
      const int root_step = frequency * (count / done);
      Complex sum = at(j, lane);
      for (int t = 1, root = root_step; t < radix; ++t) {
        sum = mul_add<Real>(at(j + t * count, lane), roots_[root], sum);
        root += root + root_step < length_ ? root_step : root_step - length_;
      }
      spare(index, lane) = sum;
    });
  }

  const Factors<Real>* factors_;
  int length_;
  int pitch_;
  Point<Real>* roots_;
  Point<Real>* in_;
  Point<Real>* out_;
};

}  // namespace lockstep::fft
