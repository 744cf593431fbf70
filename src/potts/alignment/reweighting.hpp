/// Sequence reweighting, which keeps a family of similar sequences from dominating the fit.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "lockstep/potts/alignment.hpp"

namespace lockstep::potts {

struct SequenceWeights {
  /// For each sequence, one over the number of sequences that are similar to it, itself included.
  std::vector<double> values;
  double neff;  ///< The effective number of sequences, which is the sum of the weights.
};

/// Returns, for each sequence, this rank's part of the number of other sequences that agree with it
/// in more than `threshold` columns.
using CountNeighbours = std::function<std::vector<std::uint32_t>(int threshold)>;

/// Two sequences are similar if they agree in more than the fraction `identity` of the columns.
SequenceWeights reweight_sequences(const comm::Communicator& ranks, const Alignment& alignment,
                                   double identity, const CountNeighbours& count_neighbours);

}  // namespace lockstep::potts
