/// Describes each task's result as JSON and as a table.
#pragma once

#include "lockstep/io/report.hpp"
#include "lockstep/sparse/tasks.hpp"

namespace lockstep::sparse {

io::Report describe(const ProductResult& result);
io::Report describe(const MatrixResult& result);
io::Report describe(const ReduceResult& result);
io::Report describe(const TraversalResult<Distances>& result);
io::Report describe(const TraversalResult<LargestComponents>& result);
io::Report describe(const TraversalResult<TopRanks>& result);
io::Report describe(const GraphResult<Triangles>& result);
io::Report describe(const GraphResult<ProfiledTruss>& result);
io::Report describe(const GraphResult<Clustering>& result);
io::Report describe(const GraphResult<Similarities>& result);
io::Report describe(const GenerateResult& result);

}  // namespace lockstep::sparse
