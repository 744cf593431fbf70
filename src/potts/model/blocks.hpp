/// Where a rank's part of a model lies in the whole arrays, and how parts are joined.
#pragma once

#include "lockstep/potts/model.hpp"

namespace lockstep::potts {

/// The fields have the shape (L, q - 1), and the couplings (L (L - 1) / 2, q, q).
reduce::Block field_block(const Model& model);
reduce::Block coupling_block(const Model& model);

/// Returns a zero model for a file's reader to fill, or throws an `InputError` if memory is short.
Model model_to_read(const comm::Context& context, const Alphabet& alphabet, int length,
                    const std::string& path);

/// Returns every rank's values in rank order, on every rank. Every rank makes the call.
std::vector<double> concatenated(const comm::Communicator& ranks, std::span<const double> own);

}  // namespace lockstep::potts
