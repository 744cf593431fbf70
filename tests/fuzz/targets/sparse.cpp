/// The sparse application's parsers, with small valid files for mutations to start from.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "fuzz/targets/targets.hpp"
#include "lockstep/sparse/files.hpp"

namespace lockstep::test::fuzz {
namespace {

void try_sparse(const Workspace& workspace, std::string_view /*bytes*/) {
  attempt([&] { sparse::read_matrix(workspace.context(), workspace.path()); });
  sparse::read_graph(workspace.context(), workspace.path());
}

Seeds matrix_seeds(const Workspace& /*workspace*/) {
  const std::string banner = "%%MatrixMarket matrix ";
  return {example("sparse/roads.mtx"),
          gzipped(example("sparse/roads.mtx"), 0),
          banner + "coordinate pattern general\r\n3 3 2\r\n1 2\r\n+3 1.0\r\n",
          banner + "coordinate integer skew-symmetric\n3 3 3\n2 1 -7\n3 1 2e1\n3 1 \"4\"\n",
          banner + "coordinate complex hermitian\n2 2 1\n2 1 1.5D+03 -1e-400\n",
          banner + "array real symmetric\n2 2\n1\n2\n3\n",
          banner + "array integer general\n2 2\n1\n2\n3\n4"};
}

Seeds edge_seeds(const Workspace& /*workspace*/) {
  return {"# Nodes: 3 Edges: 3\n0\t1\n1\t2\n2\t0\n",
          "1 2 1\n2 3 0.5 % a comment\n",
          "source,target,weight\n\"1\",2,3\n2,3,4\n",
          "0 1 {}\n1 2 {'weight': 3}\n",
          "1;2;3;4\n5000000000;1;3;4\n",
          ",to,from,note\n0,\"a, \"\"b\"\"\",#c,\n1,007,(d),e\n",
          "\"a\" \"b\"\n\"a\" 0 1\n\"b\" TRUE NA\n",
          "#a.py\n# GMT now\n0 1 2\n1\n"};
}

void try_vector(const Workspace& workspace, std::string_view /*bytes*/) {
  sparse::read_matrix(workspace.context(), workspace.path());
}

Seeds vector_seeds(const Workspace& /*workspace*/) {
  return {",x\nann,0.5\nbob,-2\n", "x\n1.5\n0\nTRUE\n", "1\t0.5\n9\t2\n",
          "%%MatrixMarket matrix coordinate real general\n%Lockstep name 1 \"a\"\n"
          "%Lockstep name 2 \"b\"\n2 1 1\n2 1 3\n"};
}

}  // namespace

std::vector<Parser> sparse_parsers() {
  return {{"matrix-market", try_sparse, matrix_seeds, "double|unsigned-integer|#N/A|MATLAB"},
          {"edge-list", try_sparse, edge_seeds, "src|#REF!|1.23457E+11|ustar"},
          {"vector", try_vector, vector_seeds, "vertex|value|NA"}};
}

}  // namespace lockstep::test::fuzz
