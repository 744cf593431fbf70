/// A rank's part of the data of a NERSC, LIME or MILC file, as the file holds it. All three list
/// their matrices in the order of `Configuration::links`.
#pragma once

#include <span>

#include "gauge/formats/header.hpp"

namespace lockstep::gauge {

class Payload {
 public:
  Payload(const comm::Context& context, const Encoding& encoding,
          const comm::Decomposition& lattice);

  [[nodiscard]] std::span<std::byte> bytes() { return bytes_; }
  /// Of sites.
  [[nodiscard]] reduce::Block block() const;

  /// Of all the ranks' parts. Every rank calls it.
  [[nodiscard]] std::string checksum(Checksum kind) const;

  void fill(const Configuration& configuration);
  /// Widens the numbers, and rebuilds a missing row in double precision.
  [[nodiscard]] Configuration configuration() const;

 private:
  [[nodiscard]] std::uint32_t word(std::size_t index) const;
  template <class Visit>
  void each_link(const Visit& visit) const;
  template <class Visit>
  void each_real(const Visit& visit) const;

  const comm::Context* context_;
  Encoding encoding_;
  comm::Decomposition lattice_;
  std::vector<std::byte> bytes_;
};

}  // namespace lockstep::gauge
