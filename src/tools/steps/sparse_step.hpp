/// The input of the benchmark's masked product, which its row and its step share.
#pragma once

#include "lockstep/sparse/graph.hpp"

namespace lockstep::tools {

/// A graph's adjacency matrix in float, with unsymmetric values between 0.5 and 1.5.
sparse::Matrix product_operand(const sparse::Graph& graph);

/// The same values for any pattern.
sparse::Matrix with_random_values(const sparse::Matrix& pattern);

}  // namespace lockstep::tools
