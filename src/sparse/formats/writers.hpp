/// The writers behind `write`. Each takes this rank's entries of the matrix, and options whose
/// format is set. Every rank makes the call.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "lockstep/sparse/files.hpp"
#include "sparse/matrix/storage.hpp"

namespace lockstep::sparse {

/// HDF5's attribute "content" for each `Content`, two values of its attribute "made_from", and the
/// dataset of `WriteOptions::other_vertices`.
inline constexpr std::array<std::string_view, 4> kContentNames{"matrix", "edges", "edge values",
                                                               "vertex values"};
inline constexpr const char* kMadeFromList = "edge list";
inline constexpr const char* kMadeFromArray = "array";
inline constexpr const char* kOtherVertices = "other_vertices";

/// One index of every entry, as a column of text or as an HDF5 dataset holds it.
struct IndexList {
  std::string name;
  Array indices;
};

/// The indices that the format gives for each entry, in the order in which it gives them.
std::vector<IndexList> index_lists(const Coo& entries, const WriteOptions& options);

/// Writes Matrix Market, TSV or CSV.
void write_text(const Matrix& matrix, const Coo& entries, const std::string& path,
                const WriteOptions& options, const io::Observer& observer);

void write_hdf5(const Matrix& matrix, const Coo& entries, const std::string& path,
                const WriteOptions& options, const io::Observer& observer);

}  // namespace lockstep::sparse
