/// Gives a vertex the same index in several files, whether their ids are numbers or names.
#pragma once

#include <vector>

#include "sparse/formats/parallel_reader.hpp"

namespace lockstep::sparse {

/// Parses the files, and leaves their entries on the device. If any file has names, all ids are
/// taken as names, and each becomes its position in the returned list. Otherwise the ids stay as
/// they are, and the result is null. Every rank makes the call.
VertexNames parse_with_one_numbering(const comm::Context& context, std::vector<Reader>& files,
                                     const ReadOptions& options);

}  // namespace lockstep::sparse
