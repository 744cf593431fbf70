/// Gauge configurations as files hold them, and what is measured on them.
#pragma once

#include <complex>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "lockstep/comm/context.hpp"
#include "lockstep/comm/decomposition.hpp"
#include "lockstep/reduce/digest.hpp"

namespace lockstep::gauge {

enum class Group : std::uint8_t { su2, su3, u1 };
enum class Precision : std::uint8_t { fp64, fp32 };

constexpr int colours(Group group) {
  return group == Group::u1 ? 1 : 2 + static_cast<int>(group == Group::su3);
}
inline std::string to_string(Group group) {
  return (group == Group::u1 ? "u" : "su") + std::to_string(colours(group));
}

/// In time. Space is always periodic.
enum class Boundary : std::uint8_t {
  periodic,
  open  ///< No time link leaves the last slice, and spatial loops on both end slices count half.
};

/// Which of a site's four links exist. Zero matrices stand in for the others.
struct Geometry {
  /// Three leave out z, and two y as well. Those axes have extent 1.
  int dimensions = comm::kAxes;
  Boundary boundary = Boundary::periodic;

  bool operator==(const Geometry&) const = default;
};

/// A rank's part of a configuration, on the host.
struct Configuration {
  Group group;
  comm::Decomposition lattice;
  /// Full matrices. Slowest to fastest: t, z, y, x, direction, row, column, (re, im).
  std::vector<double> links;
  /// What the file said of itself, such as ENSEMBLE_ID, to pass on when it is written again.
  std::map<std::string, std::string> labels;
  Geometry geometry;

  /// Where `links` lies in the global array.
  [[nodiscard]] reduce::Block block() const;
  /// Every rank calls it.
  [[nodiscard]] reduce::Digest digest(const comm::Context& context) const;
};

/// Means over the lattice, of traces divided by the number of colours. What an open boundary cuts
/// counts as zero.
struct Observables {
  double plaquette = 0;
  double plaquette_spatial = 0;
  double plaquette_temporal = 0;
  double rectangle = 0;
  double link_trace = 0;
  std::complex<double> polyakov;
  /// The largest entry of |U adjoint(U) - 1| on any link that exists.
  double unitarity_deviation = 0;
  /// Over the plaquettes that exist, with their weights in the action.
  double plaquette_weighted = 0;
};

/// Measures the links as they are, in double precision. Every rank calls it.
Observables measure(const comm::Context& context, const Configuration& configuration);

/// Throws an `InputError` about `subject` unless the links are group elements, to the rounding of
/// single precision. Every rank calls it.
void require_group_elements(const comm::Context& context, const Configuration& configuration,
                            const std::string& subject);

}  // namespace lockstep::gauge
