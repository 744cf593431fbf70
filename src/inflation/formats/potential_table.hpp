/// Reads a potential's table, as people, spreadsheets, pandas, R and NumPy write it.
#pragma once

#include <string>
#include <vector>

#include "inflation/models/potential.hpp"

namespace lockstep::inflation {

/// Returns the rows by ascending phi, with V as each cubic's constant term. Throws an `InputError`
/// that names the line if a row is bad, if there are too many rows, or if it isn't clear which
/// columns are phi and V.
std::vector<Knot> read_knots(const comm::Communicator& ranks, const std::string& path);

}  // namespace lockstep::inflation
