/// Tests two-phase I/O against an array in memory, and the striping hints of a new file.

#include "io/parallel/two_phase.hpp"

#include <array>
#include <cstring>
#include <numeric>

#include "io/hdf5/hdf5.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

using FlatIndices = std::vector<std::uint64_t>;

constexpr std::uint64_t kSlabElements = 3UL * 5 * 7;

/// This rank's slab of a small array. With four ranks along axis 0, one rank gets nothing.
reduce::Block slab_along(int axis) {
  reduce::Block block{{3, 5, 7}, {0, 0, 0}, {3, 5, 7}};
  const auto bound = [&](int rank) { return block.shape[axis] * rank / world().ranks().size(); };
  block.start[axis] = bound(world().ranks().rank());
  block.count[axis] = bound(world().ranks().rank() + 1) - block.start[axis];
  return block;
}

FlatIndices positions_of(const reduce::Block& block) {
  FlatIndices positions(block.size());
  for (std::uint64_t i = 0; i < positions.size(); ++i) {
    positions[i] = block.position(i);
  }
  return positions;
}

/// Reads a block of an array whose elements are their own positions.
FlatIndices read_positions(const reduce::Block& block, const io::Pieces& pieces,
                           FlatIndices& visited) {
  FlatIndices values(block.size(), kSlabElements);
  io::read_two_phase(world().ranks(), block, std::as_writable_bytes(std::span(values)), pieces,
                     [&](const reduce::Block& piece, std::span<std::byte> memory) {
                       const FlatIndices positions = positions_of(piece);
                       CHECK(memory.size() <= pieces.max_bytes);
                       std::memcpy(memory.data(), positions.data(), memory.size());
                       visited.insert(visited.end(), positions.begin(), positions.end());
                     });
  return values;
}

TEST_CASE("two-phase I/O moves each element once, in bounded contiguous pieces", "[io]") {
  const comm::Communicator& ranks = world().ranks();
  for (const int axis : {0, 1, 2}) {
    for (const std::uint64_t elements : {1, 4, 7, 20, 35, 80, 1000}) {
      CAPTURE(axis, elements);
      const reduce::Block block = slab_along(axis);
      const FlatIndices own = positions_of(block);
      const io::Pieces pieces{.element_bytes = 8, .max_bytes = 8 * elements};
      FlatIndices writes(kSlabElements);
      io::write_two_phase(ranks, block, std::as_bytes(std::span(own)), pieces,
                          [&](const reduce::Block& piece, std::span<const std::byte> memory) {
                            FlatIndices expected(piece.size());
                            std::iota(expected.begin(), expected.end(), piece.position(0));
                            CHECK(piece.size() <= elements);
                            CHECK(std::ranges::equal(memory, std::as_bytes(std::span(expected))));
                            for (const std::uint64_t position : expected) {
                              ++writes.at(position);
                            }
                          });
      ranks.sum(writes);
      CHECK(writes == FlatIndices(kSlabElements, 1));

      FlatIndices visited;
      CHECK(read_positions(block, pieces, visited) == own);
      CHECK(ranks.sum(visited.size()) == kSlabElements);
    }
  }
}

TEST_CASE("two-phase I/O gives every rank a whole array, which the root may read alone", "[io]") {
  const reduce::Block whole{{3, 5, 7}, {0, 0, 0}, {3, 5, 7}};
  for (const bool root_only : {false, true}) {
    FlatIndices visited;
    CHECK(read_positions(whole, {8, 100, root_only}, visited) == positions_of(whole));
    if (root_only) {
      CHECK(visited == (world().ranks().is_root() ? positions_of(whole) : FlatIndices()));
    }
  }
}

TEST_CASE("a stream gives each element of each block once, in bounded parts", "[io]") {
  const auto read = [](const reduce::Block& piece, std::span<std::byte> memory) {
    std::memcpy(memory.data(), positions_of(piece).data(), memory.size());
  };
  const std::array blocks{slab_along(0), slab_along(2),
                          reduce::Block{{3, 5, 7}, {0, 4, 0}, {3, 1, 7}}};
  for (const std::uint64_t elements : {1, 4, 20, 80, 1000}) {
    const io::Pieces pieces{8, 8 * elements, elements == 20};
    std::array<FlatIndices, 3> found;
    io::stream_two_phase(world().ranks(), blocks, pieces, read, [&](const io::BlockPart& part) {
      FlatIndices values(part.bytes.size() / 8);
      std::memcpy(values.data(), part.bytes.data(), part.bytes.size());
      CHECK((values.size() <= elements &&
             values.at(0) == blocks.at(part.block).position(part.first)));
      found.at(part.block).insert(found.at(part.block).end(), values.begin(), values.end());
    });
    for (std::size_t block = 0; block < blocks.size(); ++block) {
      std::ranges::sort(found.at(block));
      CHECK(found.at(block) == positions_of(blocks.at(block)));
    }
  }
  const auto fail_on_root = [](const io::BlockPart& /*part*/) {
    if (world().ranks().is_root()) {
      throw Error("the device is lost");
    }
  };
  check_mentions(message_of<Error>([&] {
                   io::stream_two_phase(world().ranks(), blocks, {8, 80}, read, fail_on_root);
                 }),
                 "the device is lost");
}

TEST_CASE("a piece that can't be written stops every rank", "[io]") {
  const reduce::Block block = slab_along(2);
  const std::vector<std::byte> bytes(block.size());
  const auto fail_last = [](const reduce::Block& piece, std::span<const std::byte> /*memory*/) {
    if (piece.position(piece.size() - 1) == kSlabElements - 1) {
      throw Error("the disk is full");
    }
  };
  check_mentions(message_of<Error>([&] {
                   io::write_two_phase(world().ranks(), block, bytes, {.max_bytes = 7}, fail_last);
                 }),
                 "the disk is full");
}

TEST_CASE("a large file asks for a stripe for each GiB, and a small file for none", "[io]") {
  const Scratch scratch;
  const auto stripes = [&](std::uint64_t bytes) {
    const auto file = io::hdf5::File::create(world().ranks(), scratch / "run.h5", bytes);
    MPI_Info hints = MPI_INFO_NULL;
    H5Pget_fapl_mpio(io::hdf5::Handle(H5Fget_access_plist(file)), nullptr, &hints);
    std::array<char, MPI_MAX_INFO_VAL + 1> count{};
    if (hints != MPI_INFO_NULL) {
      for (const char* key : {"stripe_width", "striping_factor"}) {
        int found = 0;
        MPI_Info_get(hints, key, MPI_MAX_INFO_VAL, count.data(), &found);
      }
      MPI_Info_free(&hints);
    }
    return std::string(count.data());
  };
  CHECK(stripes(1'000'000).empty());
  CHECK(stripes(std::uint64_t{8} << 30) == "8");
  CHECK(stripes(618'000'000'000) == "64");
}

}  // namespace
}  // namespace lockstep::test
