/// Links on the device: what updates, flows and loop measurements share.
#pragma once

#include <complex>
#include <cstdint>

#include "lockstep/gauge/theory.hpp"

namespace lockstep::gauge {

/// Where a field's links are, until it is next changed.
struct DeviceLinks {
  void* data;
  comm::Layout layout;
  Precision precision;
  Theory theory;
};

enum class Unitarity : std::uint8_t {
  as_given,  ///< For what `GaugeField::links` gave, which is taken back exactly.
  restored   ///< For anything else.
};

/// Starts with unit links. Every rank makes every call.
class GaugeField {
 public:
  virtual ~GaugeField() = default;

  /// Draws each link from the Haar measure.
  virtual void randomise(std::uint64_t seed) = 0;
  /// Takes the links of a configuration with this group, geometry and decomposition.
  virtual void set_links(const Configuration& configuration, Unitarity unitarity) = 0;
  /// Takes another such field's links, of either precision, on the device. They are reunitarised.
  virtual void copy_links(const DeviceLinks& other) = 0;
  [[nodiscard]] virtual Configuration links() const = 0;
  [[nodiscard]] virtual DeviceLinks on_device() const = 0;

  /// These are computed in double precision. Plaquettes have their weights in the action.
  virtual double plaquette() = 0;
  virtual std::complex<double> polyakov() = 0;
};

}  // namespace lockstep::gauge
