/// Two-phase I/O: the ranks exchange an array's elements, so that each access to the file is long
/// and contiguous however the array is distributed.
///
/// MPI-IO's collective calls use the same method, but Open MPI's hang if a write fails, and their
/// counts are limited to 2 GiB.
#pragma once

#include <functional>
#include <span>

#include "lockstep/reduce/digest.hpp"

namespace lockstep::io {

/// How an array is cut into pieces. A piece is a block that is contiguous in the file.
struct Pieces {
  std::uint64_t element_bytes = 1;
  /// This bounds each access to the file, each message, and a rank's extra memory.
  std::uint64_t max_bytes = std::uint64_t{16} << 20;
  /// Whether the root takes all the pieces, in the file's order.
  bool root_only = false;
};

using WritePiece = std::function<void(const reduce::Block&, std::span<const std::byte>)>;
using ReadPiece = std::function<void(const reduce::Block&, std::span<std::byte>)>;

/// Gathers each piece on one rank, which calls `write`. Every rank makes the call, and the ranks'
/// blocks cover the array exactly once. If `write` throws, every rank throws that error.
void write_two_phase(const comm::Communicator& ranks, const reduce::Block& block,
                     std::span<const std::byte> bytes, const Pieces& pieces,
                     const WritePiece& write);

/// Calls `read` for each piece on one rank, and scatters the piece. Every rank makes the call, and
/// the ranks' blocks may overlap. If `read` throws, every rank throws that error.
void read_two_phase(const comm::Communicator& ranks, const reduce::Block& block,
                    std::span<std::byte> bytes, const Pieces& pieces, const ReadPiece& read);

/// Consecutive elements of one of a rank's blocks.
struct BlockPart {
  std::size_t block;    ///< The block's number among the rank's.
  std::uint64_t first;  ///< The number of the first element within the block.
  std::span<const std::byte> bytes;
};

using TakePart = std::function<void(const BlockPart&)>;

/// Like `read_two_phase`, but a rank holds only two pieces at a time. It gives `take` every element
/// of its blocks once, in no particular order. All ranks pass the same number of blocks, of which
/// some may be empty. `take` must not communicate, and if it throws, every rank throws that error.
void stream_two_phase(const comm::Communicator& ranks, std::span<const reduce::Block> blocks,
                      const Pieces& pieces, const ReadPiece& read, const TakePart& take);

}  // namespace lockstep::io
