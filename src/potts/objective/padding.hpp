/// Converts a model's fields and couplings to and from the padded alphabet of the kernels, which
/// `plan/kernel_states.hpp` describes.
#pragma once

#include <span>
#include <vector>

#include "lockstep/potts/model.hpp"
#include "potts/model/column_range.hpp"

namespace lockstep::potts {

/// Returns rows of `from` values, cut or filled with zeros to `to` values each.
std::vector<float> resized_rows(std::span<const float> values, int from, int to);

/// Returns the couplings of a panel's pairs i < j as blocks of `states` states. The gap's are left
/// zero if it is ignored.
std::vector<float> padded_couplings(const Model& model, Range panel, int states, bool ignores_gaps);

/// Sets the couplings of a panel's pairs from blocks of `states` states in device memory.
void download_couplings(exec::Device& device, std::span<const float> blocks, int states,
                        Range panel, Model& model);

}  // namespace lockstep::potts
