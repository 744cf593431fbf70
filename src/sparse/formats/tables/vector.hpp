/// Recognises a table that holds a vector: one column of numbers, or an id and a value on each
/// line.
#pragma once

#include "sparse/formats/tables/layout.hpp"

namespace lockstep::sparse {

/// Fills in the header and returns true if the sample is a vector's. If it could be a vector's as
/// well as an edge list's, this only sets `Header::may_be_vector`.
bool describe_vector(const Sample& sample, const ReadOptions& options, Header& header);

}  // namespace lockstep::sparse
