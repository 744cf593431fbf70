/// Plain files of which each rank has a part: a block of one global array, or a stretch of text.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "lockstep/reduce/digest.hpp"

namespace lockstep::io {

/// Reads this rank's block of the array that starts at byte `offset`. Every rank calls it, and
/// their blocks cover the array once.
void read_block(const comm::Communicator& ranks, const std::string& path, std::uint64_t offset,
                const reduce::Block& block, std::span<std::byte> bytes);

/// Writes the root's header, every rank's block and the root's trailer, atomically. Every rank
/// calls it.
void write_blocks(const comm::Communicator& ranks, const std::string& path,
                  const std::string& header, const reduce::Block& block,
                  std::span<const std::byte> bytes, const std::string& trailer = {});

/// The same for text: each rank's pieces follow those of the rank before it.
void write_pieces(const comm::Communicator& ranks, const std::string& path,
                  const std::string& header, std::span<const std::string> pieces);

using Put = std::function<void(std::string_view)>;

/// Writes, atomically, what each rank in its turn puts. For text too long to hold.
void write_in_turns(const comm::Communicator& ranks, const std::string& path,
                    const std::function<void(const Put&)>& write);

/// Writes the root's text, atomically. Only the root calls `text`.
void write_text(const comm::Communicator& ranks, const std::string& path,
                const std::function<std::string()>& text);

}  // namespace lockstep::io
