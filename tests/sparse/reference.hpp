/// Serial answers, computed on ordered maps and sets. They share no code with the library.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>

namespace lockstep::test::plain {

using Id = std::uint64_t;
/// A matrix's values by column, and then by row.
using Matrix = std::map<Id, std::map<Id, double>>;
using Operation = std::function<double(double, double)>;

/// C<mask> = A'B, with each sum taken by ascending row.
Matrix product(const Matrix& a, const Matrix& b, const Matrix& mask, const Operation& add,
               const Operation& multiply);
Matrix transposed(const Matrix& matrix);
Matrix mapped(const Matrix& matrix, const std::function<double(double)>& change);

/// Each vertex's neighbours.
using Graph = std::map<Id, std::set<Id>>;

Graph graph_of(const Matrix& matrix);
/// Each edge's number of triangles, in the column of the edge's smaller vertex.
Matrix supports(const Graph& graph);
/// Each vertex's number of triangles, in row 0, found from all pairs of its neighbours.
Matrix vertex_triangles(const Graph& graph);
/// Removes the edges of too little support and counts afresh, until none is left to remove.
Graph truss(Graph graph, int k);

}  // namespace lockstep::test::plain
