/// Gauge configurations on the host, as files hold them, and their basic observables.
#pragma once

#include <complex>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "lockstep/comm/context.hpp"
#include "lockstep/comm/decomposition.hpp"
#include "lockstep/gauge/geometry.hpp"
#include "lockstep/reduce/digest.hpp"

namespace lockstep::gauge {

enum class Precision : std::uint8_t { fp64, fp32 };

/// A rank's part of a configuration, on the host.
struct Configuration {
  Group group;
  comm::Decomposition lattice;
  /// The full matrices. The indices, slowest first, are t, z, y, x, direction, row, column and (re,
  /// im).
  std::vector<double> links;
  /// The file's own metadata, such as ENSEMBLE_ID, which is passed on when the links are written
  /// again.
  std::map<std::string, std::string> labels;
  Geometry geometry;

  /// The position of `links` in the global array.
  [[nodiscard]] reduce::Block block() const;
  /// The digest of all ranks' links. Every rank calls it.
  [[nodiscard]] reduce::Digest digest(const comm::Context& context) const;
};

/// Lattice means of traces divided by the number of colours. A loop that a boundary cuts counts as
/// zero, and loops have their factors from the twist.
struct Observables {
  double plaquette = 0;
  double plaquette_spatial = 0;
  double plaquette_temporal = 0;
  double rectangle = 0;
  double link_trace = 0;
  std::complex<double> polyakov;
  /// The largest entry of |U adjoint(U) - 1| on any link that exists.
  double unitarity_deviation = 0;
  /// The mean over the plaquettes that exist, of which those within an end slice count half.
  double plaquette_weighted = 0;
};

/// Measures the links as they are, in double precision. Every rank calls it.
Observables measure(const comm::Context& context, const Configuration& configuration);

/// Throws an `InputError` about `subject` unless the links are group elements, to the rounding of
/// single precision. Every rank calls it.
void require_group_elements(const comm::Context& context, const Configuration& configuration,
                            const std::string& subject);

}  // namespace lockstep::gauge
