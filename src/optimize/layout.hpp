/// Which layouts give the same bits, and how a run file records a layout.
#pragma once

#include <cstddef>
#include <string>

#include "lockstep/optimize/minimizer.hpp"

namespace lockstep::optimize {

/// Returns whether two layouts cut a vector into the same chunks, and so round its dot products
/// alike.
bool have_same_chunks(const Layout& left, const Layout& right);

/// Returns the end of a saved minimiser's attribute "kind", which `Layout::stored` parses.
std::string describe_layout(const Layout& layout, std::size_t value_bits);

}  // namespace lockstep::optimize
