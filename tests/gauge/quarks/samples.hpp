/// Sample quarks on sample lattices, in the library's terms and in the reference's.
#pragma once

#include "gauge/bridge.hpp"
#include "gauge/quarks/plain_dirac.hpp"
#include "lockstep/gauge/quarks.hpp"

namespace lockstep::test {

struct QuarkSample {
  reference::Lattice whole;
  reference::Quarks quarks;

  [[nodiscard]] gauge::QuarkAction action() const {
    using enum gauge::QuarkBoundary;
    return {quarks.kappa, quarks.csw, quarks.twisted_mass,
            quarks.time_sign < 0 ? antiperiodic : periodic, quarks.cf};
  }
};

inline constexpr int kQuarkSamples = 5;

/// Together the samples have both groups, every boundary, and each kind of diagonal term. Their
/// extents leave boxes of odd extents, and of extent 1, on two, three and four ranks.
inline QuarkSample quark_sample(int number) {
  struct Kind {
    int colours;
    comm::Coords size;
    bool open;
    reference::Quarks quarks;
  };
  const Kind kind =
      std::array<Kind, kQuarkSamples>{{{3, {6, 2, 2, 4}, false, {0.12, 1.5}},
                                       {3, {2, 6, 2, 4}, true, {0.125, 1.1, 0.2, -1, 1.3}},
                                       {3, {2, 2, 2, 12}, false, {0.14, 0, -0.1, 1}},
                                       {2, {4, 2, 6, 2}, false, {0.13}},
                                       {2, {2, 4, 2, 6}, true, {0.11, 2}}}}
          .at(number);
  return {{kind.colours, kind.size, 0.6, static_cast<unsigned>(number), {4, kind.open}},
          kind.quarks};
}

/// Splits that send every kind of face: each grid, in one stage or two, and to the rank itself.
inline std::vector<comm::Split> quark_splits(const comm::Coords& size) {
  std::vector<comm::Split> splits{{.halo_everywhere = true, .overlap_sites = 1},
                                  {.halo_everywhere = true, .remote_neighbours = true}};
  for (const comm::Coords& grid : all_grids(size)) {
    splits.push_back({.grid = grid, .overlap_sites = 1});
  }
  return splits;
}

inline std::vector<double> as_reals(const gauge::HostSpinors& psi) {
  std::vector<double> reals;
  for (const std::complex<double>& number : psi) {
    reals.insert(reals.end(), {number.real(), number.imag()});
  }
  return reals;
}

/// This rank's part of a quark field.
inline gauge::HostSpinors own_spinors(const reference::Spinors& whole,
                                      const comm::Decomposition& lattice) {
  const std::vector<double> reals = own_part(as_reals(whole), lattice);
  gauge::HostSpinors own;
  for (std::size_t i = 0; i < reals.size(); i += 2) {
    own.emplace_back(reals[i], reals[i + 1]);
  }
  return own;
}

inline double squared_norm(const gauge::HostSpinors& psi) {
  double sum = 0;
  for (const std::complex<double>& number : psi) {
    sum += std::norm(number);
  }
  return sum;
}

}  // namespace lockstep::test
