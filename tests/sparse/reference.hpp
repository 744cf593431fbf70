/// Serial answers, computed on ordered maps and sets. They share no code with the library.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <random>
#include <set>

namespace lockstep::test::plain {

using Id = std::uint64_t;
/// A matrix's values by column, and then by row.
using Matrix = std::map<Id, std::map<Id, double>>;
using Operation = std::function<double(double, double)>;

/// C<mask> = A'B, with each sum taken by ascending row.
Matrix product(const Matrix& a, const Matrix& b, const Matrix& mask, const Operation& add,
               const Operation& multiply);
/// All of A'B.
Matrix product(const Matrix& a, const Matrix& b, const Operation& add, const Operation& multiply);
bool has(const Matrix& matrix, Id row, Id column);
/// The entries of which `holds(row, column, value)`.
Matrix filtered(const Matrix& matrix, const std::function<bool(Id, Id, double)>& holds);
/// The entries of either matrix, combined where both have one.
Matrix united(Matrix a, const Matrix& b, const Operation& combine);
Matrix transposed(const Matrix& matrix);
Matrix mapped(const Matrix& matrix, const std::function<double(double)>& change);

/// So many rows and columns, whose indices are multiples of `stride`.
struct Places {
  Id rows;
  Id columns;
  Id stride = 1;
};

/// A value between -1 and 1 whose sums round. One in ten is zero.
double random_value(std::mt19937_64& random);
/// Gives each place an entry with the probability `share`.
Matrix random_matrix(Places places, double share, std::mt19937_64& random);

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
