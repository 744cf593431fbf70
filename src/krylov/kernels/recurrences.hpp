/// The scalars of the Krylov recurrences, and the steps that advance them on the device.
#pragma once

#include <array>
#include <cmath>

#include "lockstep/krylov/operator.hpp"

namespace lockstep::krylov {

using Scalar = Complex<double>;

/// The coefficients of the vector updates that begin an iteration, in this order:
///   x += x_by_p p + x_by_r r,   r += r_by_t t,   p = p_by_r r + p_by_p p + p_by_v v.
struct Coefficients {
  Scalar x_by_p, x_by_r, r_by_t, p_by_r, p_by_p, p_by_v;
};

/// One column's state. The norms are squared, and are those of the iterated residual.
struct Recurrence {
  Coefficients next;
  Scalar alpha;
  Scalar omega;
  /// (shadow, r) in BiCGStab and |r|^2 in CG, after the last iteration and before it.
  Scalar rho, rho_before;
  double beta;
  double norm2;
  double peak2;    ///< The largest norm since the last reliable update.
  double target2;  ///< The column pauses at this norm.
  /// For multi-shift CG: the shift above the smallest, and the last two ratios of this system's
  /// residual to that of the smallest.
  double extra_shift, zeta, zeta_before;
  int iterations;
  int last_iteration;  ///< The column pauses after this many.
  int is_broken;       ///< Whether a coefficient was not finite, or the curvature not positive.
};

/// All that the host and the device exchange at a pause.
struct Recurrences {
  std::array<int, kMaxColumns> paused;
  std::array<double, kMaxColumns> lengths;  ///< The step lengths of CG, for `CgStep`.
  std::array<Recurrence, kMaxColumns> columns;
};

/// The two coefficients of an iteration of CG, from which the Lanczos matrix follows.
struct CgCoefficients {
  double alpha, beta;
};
inline constexpr int kMaxRecordedIterations = 20'000;

/// Sets the coefficients of BiCGStab's p = r + beta (p - omega v).
LOCKSTEP_HD void turn_bicgstab(Recurrence& own) {
  const Scalar beta = (own.rho / own.rho_before) * (own.alpha / own.omega);
  own.next.p_by_r = {1, 0};
  own.next.p_by_p = beta;
  own.next.p_by_v = -(beta * own.omega);
}

/// The step that turns a column's sums into the coefficients of the next vector operation.
struct ScalarStep {
  enum class Kind : std::uint8_t { cg_length, cg_direction, bicgstab_length, bicgstab_direction };

  Kind kind;
  int sums;  ///< The number of sums for each column.
  double shift = 0;
  /// A column pauses for a reliable update when its squared norm is this share of the peak.
  double drop2 = 0;
  /// For multi-shift CG, the number of systems. Column 0 has the sums, and leads the others.
  int shifts = 0;
  Recurrences* all = nullptr;
  CgCoefficients* record = nullptr;

  LOCKSTEP_HD void operator()(int column, const double* totals) const {
    Recurrence& own = all->columns[column];
    bool is_sound = true;
    if (kind == Kind::cg_length) {
      const double length = own.rho.re / std::fma(shift, totals[1], totals[0]);
      all->lengths[column] = length;
      is_sound = length > 0 && std::isfinite(length);
    } else if (kind == Kind::cg_direction) {
      is_sound = cg_direction(own, all->lengths[column], totals);
    } else if (kind == Kind::bicgstab_length) {
      own.alpha = own.rho / Scalar{totals[0], totals[1]};
      own.next.r_by_t = -own.alpha;
      is_sound = std::isfinite(abs2(own.alpha));
    } else {
      is_sound = bicgstab_direction(own, totals);
    }
    own.is_broken = is_sound ? 0 : 1;
    const bool ends_iteration = kind == Kind::cg_direction || kind == Kind::bicgstab_direction;
    const bool pauses = (ends_iteration && count_iteration(own)) || !is_sound;
    for (int k = 1; pauses && k < shifts; ++k) {
      all->paused[k] = 1;
    }
    all->paused[column] = pauses ? 1 : 0;
  }

 private:
  /// Returns whether the column is to pause.
  LOCKSTEP_HD bool count_iteration(Recurrence& own) const {
    ++own.iterations;
    own.peak2 = own.norm2 > own.peak2 ? own.norm2 : own.peak2;
    return own.norm2 <= own.target2 || own.norm2 < drop2 * own.peak2 ||
           own.iterations >= own.last_iteration;
  }

  /// Takes beta in the form of Polak and Ribiere, (r, r - r_old) / |r_old|^2, which forgives the
  /// loss of orthogonality in low precision (Clark et al., arXiv:2302.09224).
  LOCKSTEP_HD bool cg_direction(Recurrence& own, double alpha, const double* totals) const {
    own.norm2 = totals[0];
    const double change = -alpha * totals[1];
    const double beta = (change > 0 ? change : own.norm2) / own.rho.re;
    for (int k = 1; k < shifts; ++k) {
      if (all->paused[k] == 0) {
        follow(all->columns[k], own, {alpha, beta});
        all->paused[k] = all->columns[k].norm2 <= own.target2 ? 1 : 0;
      }
    }
    if (shifts > 0 && own.iterations < kMaxRecordedIterations) {
      record[own.iterations] = {alpha, beta};
    }
    own.next = {.x_by_p = {alpha, 0}, .p_by_r = {1, 0}, .p_by_p = {beta, 0}};
    own.alpha = {alpha, 0};
    own.beta = beta;
    own.rho_before = own.rho;
    own.rho = {own.norm2, 0};
    return std::isfinite(beta);
  }

  /// Advances a shifted system, whose residual is zeta times that of the leading one. `leader`
  /// still has the coefficients of the iteration before `now`.
  LOCKSTEP_HD static void follow(Recurrence& own, const Recurrence& leader,
                                 const CgCoefficients& now) {
    const double weight = own.zeta_before * leader.alpha.re;
    const double ratio = weight / (now.alpha * leader.beta * (own.zeta_before - own.zeta) +
                                   weight * std::fma(own.extra_shift, now.alpha, 1.0));
    own.zeta_before = own.zeta;
    own.zeta *= ratio;
    own.norm2 = own.zeta * own.zeta * leader.norm2;
    own.next = {.x_by_p = {now.alpha * ratio, 0},
                .p_by_r = {own.zeta, 0},
                .p_by_p = {now.beta * ratio * ratio, 0}};
  }

  /// The sums are those of t = A s, from which the norm of r = s - omega t and its product with the
  /// shadow follow without another pass.
  LOCKSTEP_HD static bool bicgstab_direction(Recurrence& own, const double* totals) {
    // Where s and t are nearly orthogonal, the omega of least residual is so small that rho loses
    // its digits. Sleijpen and van der Vorst, Numer. Algorithms 10 (1995) 203, lengthen it.
    constexpr double kLeastCosine = 0.7;
    const double tt = totals[0];
    const Scalar ts{totals[1], totals[2]};
    const double ss = totals[3];
    const double cosine = std::sqrt(abs2(ts) / (tt * ss));
    const double stretch = cosine < kLeastCosine ? kLeastCosine / cosine : 1;
    own.omega = ss > 0 ? (stretch / tt) * ts : Scalar{0, 0};
    own.norm2 = ss > 0 ? ss * std::abs(1 - cosine * cosine * stretch * (2 - stretch)) : ss;
    own.rho_before = own.rho;
    own.rho = mul_add(-own.omega, Scalar{totals[4], totals[5]}, Scalar{totals[6], totals[7]});
    own.next.x_by_p = own.alpha;
    own.next.x_by_r = own.omega;
    own.next.r_by_t = -own.omega;
    turn_bicgstab(own);
    return std::isfinite(abs2(own.omega) + own.norm2);
  }
};

}  // namespace lockstep::krylov
