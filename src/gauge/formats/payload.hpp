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
  /// The position of this rank's sites in the file's array of sites.
  [[nodiscard]] reduce::Block block() const;

  /// The checksum of all the ranks' parts together. Every rank calls it.
  [[nodiscard]] std::string checksum(Checksum kind) const;

  /// Encodes a configuration's links as the payload's bytes.
  void fill(const Configuration& configuration);
  /// Decodes the payload to double precision, and reconstructs any missing last row.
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
