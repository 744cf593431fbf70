/// Sums the free gauge field's modes.
///
/// A mode of momentum p has the propagator g0^2 / K, where the 4 x 4 matrix K is the action's
/// quadratic form. The flow multiplies it by exp(-t K_flow) on either side, and the clover's E is
/// half of another such form.
#include "gauge/ensemble/flow_coupling.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "gauge/boundary/background.hpp"
#include "gauge/lattice/box.hpp"
#include "gauge/lattice/counts.hpp"
#include "lockstep/exec/openmp.hpp"

namespace lockstep::gauge {
namespace {

using Momentum = std::array<double, kDirections>;
using Form = std::array<Momentum, kDirections>;

template <class Entry>
Form form_of(const Entry& entry) {
  Form form{};
  for (int mu = 0; mu < kDirections; ++mu) {
    for (int nu = 0; nu < kDirections; ++nu) {
      form[mu][nu] = entry(mu, nu);
    }
  }
  return form;
}

Form form_product(const Form& a, const Form& b) {
  return form_of([&](int i, int j) {
    return a[i][0] * b[0][j] + a[i][1] * b[1][j] + a[i][2] * b[2][j] + a[i][3] * b[3][j];
  });
}

/// The form of the sum over mu < nu of weight(mu, nu) (p_mu A_nu - p_nu A_mu)^2, for the lattice's
/// momentum p.
Form curl_form(const Momentum& p, const std::function<double(int, int)>& weight) {
  Form form{};
  for (int mu = 0; mu < kDirections; ++mu) {
    for (int nu = 0; nu < kDirections; ++nu) {
      const double w = mu == nu ? 0 : weight(mu, nu);
      form[mu][mu] += w * p[nu] * p[nu];
      form[mu][nu] -= w * p[mu] * p[nu];
    }
  }
  return form;
}

Form action_form(const Momentum& p, double c0) {
  const double c1 = Theory{.c0 = c0}.c1();
  return curl_form(p, [&](int mu, int nu) { return 1 - c1 * (p[mu] * p[mu] + p[nu] * p[nu]); });
}

/// The propagator in Feynman's gauge, by Gauss-Jordan elimination of a positive matrix.
Form propagator_of(const Momentum& p, double c0) {
  const Form action = action_form(p, c0);
  Form a = form_of([&](int mu, int nu) { return action[mu][nu] + p[mu] * p[nu]; });
  for (int k = 0; k < kDirections; ++k) {
    a = form_of([&](int i, int j) {
      if (i == k) {
        return (j == k ? 1 : a[k][j]) / a[k][k];
      }
      return j == k ? -a[i][k] / a[k][k] : a[i][j] - a[i][k] * a[k][j] / a[k][k];
    });
  }
  return a;
}

/// exp(-t K_flow), by scaling and squaring.
Form flow_of(const Momentum& p, FlowKernel kernel, double t) {
  constexpr int kSquarings = 8;
  constexpr int kDegree = 12;
  const Form force = action_form(p, kernel == FlowKernel::wilson ? kWilson : kSymanzik);
  const Form step = form_of([&](int mu, int nu) {
    const double zeuthen = kernel == FlowKernel::zeuthen ? 1 - p[mu] * p[mu] / 12 : 1;
    return std::ldexp(-t, -kSquarings) * zeuthen * force[mu][nu];
  });
  Form flow{};
  for (int k = kDegree; k > 0; --k) {
    const Form next = form_product(step, flow);
    flow = form_of([&](int mu, int nu) { return (mu == nu ? 1 : 0) + next[mu][nu] / k; });
  }
  for (int i = 0; i < kSquarings; ++i) {
    flow = form_product(flow, flow);
  }
  return flow;
}

/// A mode's 2 E / g0^2. Its electric planes count with the weight `electric`, and the magnetic ones
/// with `magnetic`.
double mode_energy(const Momentum& angles, double c0, FlowKernel kernel, double t, double electric,
                   double magnetic) {
  Momentum p{};
  std::ranges::transform(angles, p.begin(), [](double angle) { return 2 * std::sin(angle / 2); });
  const Form clover = curl_form(p, [&](int mu, int nu) {
    return (mu == kTime || nu == kTime ? electric : magnetic) * (1 - p[mu] * p[mu] / 4) *
           (1 - p[nu] * p[nu] / 4);
  });
  const Form flow = flow_of(p, kernel, t);
  const Form measured = form_product(clover, form_product(flow, propagator_of(p, c0)));
  double trace = 0;
  for (int mu = 0; mu < kDirections; ++mu) {
    for (int nu = 0; nu < kDirections; ++nu) {
      trace += measured[mu][nu] * flow[mu][nu];
    }
  }
  return trace;
}

/// Sums `term` over the momenta 2 pi (n + shift) / size but zero, as far as the flow leaves any of
/// them.
double sum_modes(const Coords& size, const Momentum& shift, double t,
                 const std::function<double(const Momentum&)>& term) {
  constexpr double kLargestExponent = 45;
  const auto exponent = [&](double angle) { return 8 * t * std::pow(std::sin(angle / 2), 2); };
  std::array<std::vector<double>, kDirections> angles;
  exec::Region modes;
  for (int mu = 0; mu < kDirections; ++mu) {
    for (int n = 0; n < size[mu]; ++n) {
      const double angle = 2 * std::numbers::pi * (n + shift[mu]) / size[mu];
      if (exponent(angle) < kLargestExponent) {
        angles[mu].push_back(angle);
      }
    }
    modes.extent[mu] = static_cast<int>(angles[mu].size());
  }
  double sum = 0;
  exec::visit_rows(modes, 0, exec::row_count(modes), [&](const Coords& n) {
    const Momentum p{angles[0][n[0]], angles[1][n[1]], angles[2][n[2]], angles[3][n[3]]};
    const double total = exponent(p[0]) + exponent(p[1]) + exponent(p[2]) + exponent(p[3]);
    sum += p != Momentum{} && total < kLargestExponent ? term(p) : 0;
  });
  return sum;
}

/// The fractions of a unit of momentum that a twist gives the colour matrices, times N. If there
/// are N^2 of them, the twist is irreducible, and only the unit matrix has a zero mode.
std::set<Coords> twisted_shifts(const Theory& theory) {
  const int n = colours(theory.group);
  const auto twist = theory.geometry.twist.tensor();
  std::set<Coords> shifts;
  const exec::Region powers{.extent = {n, n, n, n}};
  exec::visit_rows(powers, 0, exec::row_count(powers), [&](const Coords& s) {
    Coords shift{};
    for (int mu = 0; mu < kDirections; ++mu) {
      shift[mu] = (std::inner_product(s.begin(), s.end(), twist[mu].begin(), 0) % n + n) % n;
    }
    shifts.insert(shift);
  });
  return shifts;
}

bool has_twist_or_fixed_end(const Theory& theory) {
  return theory.geometry.twist != Twist() || boundary_of(theory.geometry).fixed_ends() > 0;
}

}  // namespace

std::string flow_coupling_obstacle(const Theory& theory) {
  if (!has_twist_or_fixed_end(theory)) {
    return "";
  }
  if (theory.geometry.dimensions != kDirections) {
    return "that is for four dimensions";
  }
  if (theory.geometry.twist == Twist()) {
    return end_angles(theory.group, theory.geometry) == EndAngles{}
               ? ""
               : "that needs fixed ends with --background zero";
  }
  if (!boundary_of(theory.geometry).has_polyakov_loop()) {
    return "that is for a twist or for fixed ends, and not for a twisted lattice with ends";
  }
  return std::cmp_equal(twisted_shifts(theory).size(),
                        colours(theory.group) * colours(theory.group))
             ? ""
             : "this twist leaves zero modes, or has no field of zero action";
}

bool has_flow_coupling(const Theory& theory) {
  return has_twist_or_fixed_end(theory) && flow_coupling_obstacle(theory).empty();
}

double coupling_time(const Theory& theory, double c) {
  const double radius = c * std::ranges::min(std::span(theory.size).first(kSpatialDirections));
  return radius * radius / 8;
}

double flow_coupling_norm(const Theory& theory, FlowKernel kernel, double t) {
  const int n = colours(theory.group);
  const int extent = theory.size[kTime];
  const double factor = t * t / (2 * slice_sites(theory) * extent);
  if (theory.geometry.twist != Twist()) {
    double sum = 0;
    for (const Coords& units : twisted_shifts(theory)) {
      Momentum shift{};
      std::ranges::transform(units, shift.begin(), [&](double k) { return k / n; });
      if (units != Coords{}) {
        sum += sum_modes(theory.size, shift, t, [&](const Momentum& p) {
          return mode_energy(p, theory.c0, kernel, t, 1, 1);
        });
      }
    }
    return factor * sum;
  }
  // The modes are those of a lattice of twice the extent in time whose spatial field is odd about
  // the fixed last end. If the first end is open, it is even about that one.
  Coords doubled = theory.size;
  doubled[kTime] *= 2;
  const double shift = boundary_of(theory.geometry).fixed_ends() == 1 ? 0.5 : 0;
  const int below_middle = extent / 2;
  return factor * (n * n - 1) * sum_modes(doubled, {0, 0, 0, shift}, t, [&](const Momentum& p) {
           const double magnetic = (std::pow(std::sin(p[kTime] * below_middle), 2) +
                                    std::pow(std::sin(p[kTime] * (extent - below_middle)), 2)) /
                                   2;
           return mode_energy(p, theory.c0, kernel, t, 1 - magnetic, magnetic);
         });
}

}  // namespace lockstep::gauge
