/// Files that hold a header and then one global array, of which each rank has a block.
#pragma once

#include <span>
#include <string>

#include "lockstep/reduce/digest.hpp"

namespace lockstep::io {

/// Reads this rank's block of the array that starts at byte `offset`. Every rank calls it.
void read_block(const comm::Communicator& ranks, const std::string& path, std::uint64_t offset,
                const reduce::Block& block, std::span<std::byte> bytes);

/// Writes the root's header and every rank's block, atomically. Every rank calls it.
void write_blocks(const comm::Communicator& ranks, const std::string& path,
                  const std::string& header, const reduce::Block& block,
                  std::span<const std::byte> bytes);

}  // namespace lockstep::io
