/// Matrices as data in memory: the arrays "row", "column" and "value" of their entries, with
/// indices from 0, and the array "shape". The text "names" may name each index, with a NUL after
/// each name.
#pragma once

#include <string>

#include "lockstep/io/data.hpp"
#include "sparse/formats/header.hpp"
#include "sparse/matrix/assemble.hpp"

namespace lockstep::sparse {

/// The kinds of data that stand in for the file of a product's operand, and for that of a graph.
inline constexpr const char* kMatrixKind = "matrix";
inline constexpr const char* kGraphKind = "graph";
/// The kinds for a traversal's graph, without and with lengths. Each has both directions of an
/// undirected edge. The text "directed" makes that the default.
inline constexpr const char* kArcsKind = "arcs";
inline constexpr const char* kLengthsKind = "lengths";

/// Checks the arrays' lengths and types, and describes them. `name` begins any error.
Header header_of(const io::Data& data, const std::string& name);

/// Copies this rank's share of the entries to its device. Throws an `InputError` if an index is out
/// of range. No other rank takes part.
CooChunks share_of_entries(const comm::Context& context, const io::Data& data, const Header& header,
                           const std::string& name);

/// Returns this rank's entries as data, in device memory. The rows and the values are the matrix's
/// own arrays, where those have a type that a tensor can have. If the input's ids aren't positions,
/// the text "first_id" or "names" gives them. Every rank makes the call.
io::Data data_of(const Matrix& matrix, Content content, const FileInfo& input);

}  // namespace lockstep::sparse
