/// The source code of a typed model's kernels for the GPU.
#pragma once

#include <string>

#include "inflation/typed/tapes.hpp"

namespace lockstep::inflation {

/// The first argument of every typed kernel. The second is the kernel's batch.
struct TypedArguments {
  const double* coefficient_tables;
  const double* margin_tables;
  std::array<double, kMaxComponents> start;
  SurfaceGeometry geometry;
};

/// The kernel of an `EnsembleBatch`, for a block of `kChunkThreads` on each chunk.
std::string history_source(const Tapes& tapes, bool is_single_precision, bool is_guided);

/// The threads in a block of the following kernels, each of which takes one run.
inline constexpr int kRunThreads = 256;

/// The kernels of a `PassageBatch` and of a `BranchBatch`.
std::string passage_source(const Tapes& tapes, bool ends_on_surface);
std::string branch_source(const Tapes& tapes, bool ends_on_surface);

}  // namespace lockstep::inflation
