/// The checksum of a run file's array, for a reader that has the array in memory.
#pragma once

#include "lockstep/io/data.hpp"

namespace lockstep::io {

/// Returns the checksum of a tensor of float32, float64 or int64 on the host, without other ranks.
reduce::Digest checksum_of(const std::string& name, const Tensor& tensor);

}  // namespace lockstep::io
