/// Plain serial answers, on ordered maps and sets. They share no code with the product.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>

namespace lockstep::test::plain {

using Id = std::uint64_t;
/// Values by column, and then by row.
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
/// In the column of each edge's smaller vertex, the number of neighbours that its ends share.
Matrix supports(const Graph& graph);
/// In row 0, from all pairs of each vertex's neighbours.
Matrix vertex_triangles(const Graph& graph);
/// Removes weak edges, and counts afresh, until none is left.
Graph truss(Graph graph, int k);

}  // namespace lockstep::test::plain
