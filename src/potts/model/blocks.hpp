/// Where a rank's part of a model lies in the whole arrays.
#pragma once

#include "lockstep/potts/model.hpp"

namespace lockstep::potts {

/// The fields have the shape (L, q - 1), and the couplings (L (L - 1) / 2, q, q).
reduce::Block field_block(const Model& model);
reduce::Block coupling_block(const Model& model);

}  // namespace lockstep::potts
