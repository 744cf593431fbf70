/// How far a stored matrix is from being unitary, and from being a group element.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "gauge/group/groups.hpp"

namespace lockstep::gauge {

/// The largest squared modulus of an entry of a - b, or infinity if an entry is NaN.
template <int N>
double distance2(const Matrix<double, N>& a, const Matrix<double, N>& b) {
  double largest = 0;
  for (const auto& row : mul_add(-1.0, b, a).rows) {
    for (const Complex<double>& entry : row) {
      const double square = re_dot_add(entry, entry, 0.0);
      largest =
          std::isnan(square) ? std::numeric_limits<double>::infinity() : std::max(largest, square);
    }
  }
  return largest;
}

template <int N>
double unitarity_deviation2(const Matrix<double, N>& u) {
  return distance2(u * adjoint(u), Matrix<double, N>::identity());
}

template <class G>
double group_deviation2(const Matrix<double, G::kColours>& u) {
  return distance2(u, to_matrix(reunitarise(G::from_matrix(u))));
}

/// Throws an `InputError` about `subject` if the links' largest deviation from the group is more
/// than the rounding of single precision explains.
void require_near_group(Group group, double deviation, const std::string& subject);

}  // namespace lockstep::gauge
