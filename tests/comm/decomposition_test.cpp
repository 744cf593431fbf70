/// Tests the choice of the grid of ranks, and that the ranks' boxes tile the lattice.

#include "lockstep/comm/decomposition.hpp"

#include <algorithm>
#include <random>

#include "lockstep/error.hpp"
#include "support/catch.hpp"
#include "support/kernels.hpp"

namespace lockstep::test {
namespace {

using comm::Coords;
using comm::Decomposition;

Coords grid_for(const Coords& size, int ranks) { return Decomposition(size, {}, ranks, 0).grid(); }

TEST_CASE("the chosen grid has the least surface", "[comm]") {
  CHECK(grid_for({8, 8, 8, 8}, 1) == Coords{1, 1, 1, 1});
  CHECK(grid_for({8, 8, 8, 8}, 2) == Coords{1, 1, 1, 2});
  CHECK(grid_for({64, 8, 8, 8}, 4) == Coords{4, 1, 1, 1});
  CHECK(grid_for({16, 16, 16, 4}, 3) == Coords{1, 1, 3, 1});
  CHECK(grid_for({32, 32, 32, 32}, 256) == Coords{4, 4, 4, 4});
  // A large box keeps its rows whole, even at twice the surface.
  CHECK(grid_for({64, 32, 32, 32}, 2) == Coords{1, 1, 1, 2});
  CHECK(grid_for({2, 2, 2, 2}, 16) == Coords{2, 2, 2, 2});
}

TEST_CASE("the boxes of any grid hold each site once", "[comm]") {
  std::mt19937 random(2);
  for (int trial = 0; trial < 50; ++trial) {
    Coords size{};
    comm::Split split;
    for (int axis = 0; axis < comm::kAxes; ++axis) {
      split.grid[axis] = 1 + static_cast<int>(random() % 3);
      size[axis] = split.grid[axis] + static_cast<int>(random() % 5);
    }
    const auto ranks = static_cast<int>(exec::volume(split.grid));
    std::vector<int> owners(exec::volume(size));
    for (int rank = 0; rank < ranks; ++rank) {
      for (const auto site : global_indices(Decomposition(size, split, ranks, rank).layout(1))) {
        ++owners.at(site);
      }
    }
    CHECK(owners == std::vector<int>(owners.size(), 1));
  }
}

TEST_CASE("each node holds the block that sends least to other nodes", "[comm]") {
  // No node of eight boxes of 32^4 sites has a smaller surface.
  const Decomposition lattice({128, 128, 256, 256}, {}, {1024, 8}, 0);
  double surface = 0;
  for (int axis = 0; axis < comm::kAxes; ++axis) {
    const int width = lattice.extent()[axis] * lattice.node_block()[axis];
    surface += width < lattice.global()[axis] ? 1.0 / width : 0;
  }
  CHECK(surface == 2.5 / 32);
  // The nodes are cut apart across the long axis, whichever it is.
  CHECK(Decomposition({64, 8, 8, 8}, {{2, 1, 1, 2}}, {4, 2}, 0).node_block() == Coords{1, 1, 1, 2});
  CHECK(Decomposition({8, 8, 8, 64}, {{2, 1, 1, 2}}, {4, 2}, 0).node_block() == Coords{2, 1, 1, 1});
}

TEST_CASE("ranks and cells correspond on any nodes, and a block lies on one node", "[comm]") {
  std::mt19937 random(3);
  for (int trial = 0; trial < 50; ++trial) {
    std::vector<int> labels;
    const auto unit = 1 + random() % 4;
    for (int node = static_cast<int>(random() % 4); node >= 0; --node) {
      labels.insert(labels.end(), unit * (1 + random() % 2), node);
    }
    std::ranges::shuffle(labels, random);
    const comm::Topology topology(labels);
    for (int rank = 0; rank < topology.ranks(); ++rank) {
      const Decomposition lattice({8, 9, 10, 12}, {}, topology, rank);
      Coords corner = lattice.cell();
      std::ranges::transform(corner, lattice.node_block(), corner.begin(),
                             [](int cell, int block) { return cell / block * block; });
      CHECK(lattice.rank_of(lattice.cell()) == rank);
      CHECK(labels[lattice.rank_of(corner)] == labels[rank]);
      CHECK(exec::volume(lattice.node_block()) % unit == 0);
    }
  }
}

TEST_CASE("impossible lattices and grids are refused", "[comm]") {
  const auto refusal = [](const Coords& size, const Coords& grid, int ranks) {
    return message_of<InputError>([&] { return Decomposition(size, {grid}, ranks, 0).layout(1); });
  };
  check_mentions(refusal({4, 4, 4, 2}, {1, 1, 1, 3}, 3), "leaves a rank no site");
  check_mentions(refusal({2, 2, 2, 2}, {}, 3), "leaves a rank no site");
  check_mentions(refusal({4, 4, 4, 4}, {1, 1, 2, 2}, 2), "needs 4 ranks");
  check_mentions(refusal({4, 0, 4, 4}, {}, 1), "no sites");
  check_mentions(refusal({60000, 60000, 60000, 60000}, {}, 1), "too big");
  check_mentions(refusal({256, 256, 256, 256}, {}, 1), "2^31");
}

}  // namespace
}  // namespace lockstep::test
