/// Gives a vertex the same index in several files, whether they have numbers or names for ids.
#pragma once

#include <vector>

#include "sparse/reader.hpp"

namespace lockstep::sparse {

/// Parses the files, and leaves their entries on the device. If one has names, all ids are names,
/// and become their places among those returned. Otherwise they stay as they are, and this returns
/// null. Every rank calls it.
VertexNames parse_with_one_numbering(const comm::Context& context, std::vector<Reader>& files,
                                     const ReadOptions& options);

}  // namespace lockstep::sparse
