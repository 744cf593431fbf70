/// Updates a link through its subgroups. The rule `choose` takes the part w of U adjoint(staples)
/// that a subgroup acts on, with that subgroup's number, and gives the element g that multiplies U.
#pragma once

#include "gauge/group/su2.hpp"
#include "gauge/group/su3.hpp"
#include "gauge/group/sun.hpp"

#ifdef __CUDACC__
#include "gauge/warp/warp_matrix.cuh"
#endif

namespace lockstep::gauge {

/// Updates a link of SU(2) or U(1), which is its own subgroup.
template <class Subgroup, class Choose>
LOCKSTEP_HD Subgroup updated_link(const Subgroup& u, const typename Subgroup::Sum& staples,
                                  const Choose& choose) {
  return choose(Subgroup::from_sum(u * adjoint(staples)), 0) * u;
}

/// Updates an SU(3) link in three SU(2) subgroups in turn (Cabibbo and Marinari, Phys. Lett. B 119
/// (1982) 387). Each subgroup acts on the first two rows, and then the rows are permuted
/// cyclically.
template <class T, class Choose>
LOCKSTEP_HD SU3<T> updated_link(const SU3<T>& link, const Matrix<T, 3>& staples,
                                const Choose& choose) {
  Matrix<T, 3> u = to_matrix(link);
  Matrix<T, 3> s = staples;
  LOCKSTEP_LANES
  for (int subgroup = 0; subgroup < 3; ++subgroup) {
    const Matrix<T, 3> w = u * adjoint(s);
    const SU2<T> g =
        choose(T(0.5) * SU2<T>{w(0, 0) + conj(w(1, 1)), w(0, 1) + -conj(w(1, 0))}, subgroup);
    u = Matrix<T, 3>::from_entries([&](int i, int j) {
      if (i == 1) {
        return u(2, j);
      }
      return i == 0 ? mul_add(conj(g.a), u(1, j), -conj(g.b) * u(0, j))
                    : mul_add(g.a, u(0, j), g.b * u(1, j));
    });
    s = {{s.rows[1], s.rows[2], s.rows[0]}};
  }
  return SU3<T>::from_sum(u);
}

/// A link of a larger group is updated in all its N (N - 1) / 2 subgroups, one for each pair of
/// rows. They meet in the rounds of a tournament, since subgroups on different rows are independent
/// and can be updated at once.
template <int N>
struct Tournament {
  static constexpr int kRounds = N + N % 2 - 1;

  /// The row that meets this one, which is N or more if it sits the round out.
  LOCKSTEP_HD static int partner(int row, int round) {
    if (row == round) {
      return kRounds;
    }
    return row == kRounds ? round : (2 * round + kRounds - row) % kRounds;
  }
};

/// Twice the part of U adjoint(staples) in the subgroup of two rows, from any columns of those.
template <class T, std::size_t Columns>
LOCKSTEP_HD SU2<T> subgroup_part(const std::array<Complex<T>, Columns>& u_low,
                                 const std::array<Complex<T>, Columns>& u_high,
                                 const std::array<Complex<T>, Columns>& s_low,
                                 const std::array<Complex<T>, Columns>& s_high) {
  return {overlap(u_low, s_low) + overlap(s_high, u_high),
          overlap(u_low, s_high) - overlap(s_low, u_high)};
}

template <class T, int N, class Choose>
LOCKSTEP_HD SUN<T, N> updated_link(const SUN<T, N>& link, const Matrix<T, N>& s,
                                   const Choose& choose) {
  SUN<T, N> u = link;
  LOCKSTEP_NO_UNROLL
  for (int turn = 0; turn < Tournament<N>::kRounds * N; ++turn) {
    const int low = turn % N;
    const int high = Tournament<N>::partner(low, turn / N);
    if (low < high && high < N) {
      const Row<T, N> a = u.rows[low];
      const Row<T, N> b = u.rows[high];
      const SU2<T> g =
          choose(T(0.5) * subgroup_part(a, b, s.rows[low], s.rows[high]), low * N + high);
      for (int j = 0; j < N; ++j) {
        u.rows[low][j] = mul_add(g.a, a[j], g.b * b[j]);
        u.rows[high][j] = mul_add(conj(g.a), b[j], -conj(g.b) * a[j]);
      }
    }
  }
  return u;
}

#ifdef __CUDACC__
/// The threads of both rows of a subgroup choose the same g, and each updates its own row.
template <int N, class Choose>
LOCKSTEP_HD WarpMatrix<N> updated_link(const WarpMatrix<N>& link, const WarpMatrix<N>& staples,
                                       const Choose& choose) {
  warp::Entries u = link.rows;
  const warp::Entries& s = staples.rows;
  const int row = warp::row();
  LOCKSTEP_NO_UNROLL
  for (int round = 0; round < Tournament<N>::kRounds; ++round) {
    const int partner = Tournament<N>::partner(row, round);
    const warp::Entries other_u = warp::from_row(u, partner);
    const warp::Entries other_s = warp::from_row(s, partner);
    const bool is_low = row < partner;
    const SU2<double> part = subgroup_part(is_low ? u : other_u, is_low ? other_u : u,
                                           is_low ? s : other_s, is_low ? other_s : s);
    const SU2<double> w{warp::sum_over<warp::kThreadsInRow>(part.a),
                        warp::sum_over<warp::kThreadsInRow>(part.b)};
    if (row < N && partner < N) {
      const SU2<double> g = choose(0.5 * w, is_low ? row * N + partner : partner * N + row);
      const SU2<double> own = is_low ? g : SU2<double>{conj(g.a), -conj(g.b)};
      u = {mul_add(own.a, u[0], own.b * other_u[0]), mul_add(own.a, u[1], own.b * other_u[1])};
    }
  }
  return WarpMatrix<N>::from_rows(u);
}
#endif

}  // namespace lockstep::gauge
