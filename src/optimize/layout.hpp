/// What of a layout bears on the bits, and how a run file records it.
#pragma once

#include <cstddef>
#include <string>

#include "lockstep/optimize/minimizer.hpp"

namespace lockstep::optimize {

/// Whether two layouts cut a vector into the same chunks, and so round its sums alike.
bool sum_alike(const Layout& left, const Layout& right);

/// The end of a saved minimiser's "kind", which `Layout::stored` reads back.
std::string describe_layout(const Layout& layout, std::size_t value_bits);

}  // namespace lockstep::optimize
