/// One rank's plan of an evaluation: its kernels and exchanges, in the order of the host's calls.
/// `objective/evaluation.hpp` runs a plan, and `costs.hpp` estimates its time.
#pragma once

#include <vector>

#include "potts/gemm/one_hot_products.hpp"
#include "potts/plan/messages.hpp"

namespace lockstep::potts {

struct Task {
  enum class Kind : std::uint8_t {
    // Exchanges run one at a time, in the order in which they are posted.
    mark,       ///< Later exchanges wait for the kernels so far.
    post,       ///< Starts exchange `index`.
    await,      ///< Later kernels wait for exchange `index`.
    penalties,  ///< Adds the L2 penalties to the objective.
    // These take a range of the boundary's slots.
    pack,
    pack_with_maxima,
    unpack,
    // These take panel `index`, and some of them an arc of the other columns.
    local_terms,  ///< The terms and maxima of the pairs that are not in the halo.
    scales,
    pair_terms,
    logit_maps,
    quantize,
    field_gradient,
    halo_gradient,
    own_gradient,
    // These take panel `index`, and the products an arc of grains.
    energies,         ///< Of the first batch.
    likelihood,       ///< Of the first batch.
    further_batches,  ///< From the first batch's moments to the last batch's likelihood.
    moments,          ///< Of the last batch.
    // These fill and empty the messages of panel `index` within a group.
    export_operand,
    import_operand,
    export_moments,
    import_moments
  };

  Kind kind;
  int index = 0;
  Piece piece{};
};

struct Plan {
  explicit Plan(Blocking blocking);

  Blocking blocking;
  std::vector<Exchange> exchanges;
  std::vector<Task> tasks;
  int boundary_blocks = 0;
  int halo_blocks = 0;

  /// The sizes of the buffers for maxima and for a group's messages, in 64-bit words.
  struct Words {
    std::size_t maxima = 0;
    std::size_t received_maxima = 0;
    std::size_t exported = 0;
    std::size_t imported = 0;
  };
  [[nodiscard]] Words words() const;

  /// Returns the objective's peak device memory, if the minimiser's vectors take `later_bytes`.
  [[nodiscard]] double device_bytes(double later_bytes = 0) const;
  /// Returns the host memory of a transport that stages the messages there.
  [[nodiscard]] double staged_bytes() const;
};

}  // namespace lockstep::potts
