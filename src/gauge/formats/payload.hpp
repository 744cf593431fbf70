/// The data of a NERSC, LIME or MILC file, as the file holds it. All three list their matrices in
/// the order of `Configuration::links`, so any run of sites can be handled on its own.
#pragma once

#include <span>

#include "gauge/formats/header.hpp"

namespace lockstep::gauge {

/// Encodes full matrices as a file's bytes.
void encode_links(exec::Device& device, const Encoding& encoding, std::span<const double> links,
                  std::span<std::byte> bytes);

/// Decodes a file's bytes to double precision, and reconstructs any missing last row.
void decode_links(exec::Device& device, const Encoding& encoding, std::span<const std::byte> bytes,
                  std::span<double> links);

/// A file's checksum, to which each rank adds its own sites in any order.
class PayloadChecksum {
 public:
  PayloadChecksum(const comm::Context& context, const Encoding& encoding, Checksum kind,
                  const comm::Decomposition& lattice);

  /// Adds the bytes of consecutive sites, from this rank's site number `first` on.
  void add(std::uint64_t first, std::span<const std::byte> bytes);
  /// The checksum of all the ranks' sites together. Every rank calls it.
  [[nodiscard]] std::string text() const;

 private:
  const comm::Context* context_;
  Encoding encoding_;
  Checksum kind_;
  reduce::Block sites_;
  std::uint64_t own_ = 0;  ///< NERSC's sum, or the two xors of the other kinds.
};

}  // namespace lockstep::gauge
