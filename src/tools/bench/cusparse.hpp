/// Times cuSPARSE on the sparse benchmark's matrices. The library is loaded at run time, and
/// nothing else in Lockstep uses it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "lockstep/sparse/vector.hpp"

namespace lockstep::tools {

/// The time of cuSPARSE's best algorithm, and what it computed.
struct PeerResult {
  double ms;
  std::string algorithm;
  std::uint64_t entries;
  double sum;
};

/// The matrices and vectors are floats that aren't all equal, on one rank's GPU.
class SparsePeer {
 public:
  virtual ~SparsePeer() = default;

  /// AA, with all its phases and allocations.
  virtual PeerResult square(const sparse::Matrix& a) = 0;
  /// A'B under a mask, for full A and B. The preprocessing is not timed.
  virtual PeerResult sampled_product(const sparse::Matrix& a, const sparse::Matrix& b,
                                     const sparse::Matrix& mask) = 0;
  /// A'x, for a full x. The preprocessing is not timed.
  virtual PeerResult vector_product(const sparse::Matrix& a, const sparse::Vector& x) = 0;
};

/// Throws an `Error` that says why, if cuSPARSE can't be used. The context must outlive the peer.
std::unique_ptr<SparsePeer> load_cusparse(const comm::Context& context);

}  // namespace lockstep::tools
