/// The gauge field on the device, which is the common base of updates, flows and loop measurements.
#pragma once

#include <complex>
#include <cstdint>

#include "lockstep/gauge/theory.hpp"

namespace lockstep::gauge {

/// The address and layout of a field's links. It is valid until the field next changes.
struct DeviceLinks {
  void* data;
  comm::Layout layout;
  Precision precision;
  Theory theory;
};

/// Says whether links are projected onto the group as they are taken in.
enum class Unitarity : std::uint8_t {
  as_given,  ///< No projection: links from `GaugeField::links` are taken back exactly.
  restored   ///< The links are reunitarised, which suits those from any other source.
};

/// A field of links, which start as unit matrices, or between two fixed ends as the classical
/// background field. The links of a fixed end always keep their values. Every rank makes every
/// call.
class GaugeField {
 public:
  virtual ~GaugeField() = default;

  /// Draws each link from the Haar measure.
  virtual void randomise(std::uint64_t seed) = 0;
  /// Takes the links of a configuration with this group, geometry and decomposition.
  virtual void set_links(const Configuration& configuration, Unitarity unitarity) = 0;
  /// Copies and reunitarises the links of another field on this lattice, of either precision,
  /// without leaving the device.
  virtual void copy_links(const DeviceLinks& other) = 0;
  /// Copies this rank's links to the host.
  [[nodiscard]] virtual Configuration links() const = 0;
  [[nodiscard]] virtual DeviceLinks on_device() const = 0;

  /// The mean of Re tr P / N over the plaquettes, of which those within an end slice count half.
  /// It is computed in double precision.
  virtual double plaquette() = 0;
  /// The mean over space of the Polyakov loop's trace, divided by N, in double precision.
  virtual std::complex<double> polyakov() = 0;
  /// dS/d eta, the derivative of the theory's action by the parameter of the standard SF
  /// background. It is NaN on any other lattice.
  virtual double action_derivative() = 0;
};

}  // namespace lockstep::gauge
