/// Systems and states as data in memory.
#pragma once

#include <string>

#include "lockstep/io/data.hpp"
#include "lockstep/md/system.hpp"

namespace lockstep::md {

/// A system is the "text" that its file would hold.
inline constexpr const char* kSystemKind = "system";
/// Coordinates are such a text too, or else the array "positions" and perhaps "velocities", with a
/// row for each atom. The state's "box", clock and provenance may come with those.
inline constexpr const char* kCoordinatesKind = "coordinates";
/// A single array with a row of three for each atom.
inline constexpr const char* kVectorsKind = "array";

/// Returns values that are the x, y and z of one atom after another.
io::Tensor rows_of_three(std::vector<double> values);
/// Copies such an array of the data. `subject` begins any error.
std::vector<double> vectors_in(const comm::Context& context, const io::Data& data,
                               const std::string& array, const std::string& subject);

/// Returns the data that stand in for a file of coordinates if they are arrays, and otherwise null.
const io::Data* coordinate_arrays(const comm::Communicator& ranks, const std::string& path);

io::Data data_of(const State& state);
State state_in(const comm::Context& context, const io::Data& data, const std::string& subject);

}  // namespace lockstep::md
