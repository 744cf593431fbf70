/// Plain files of which each rank has a part: a block of one global array, or a stretch of text.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "io/parallel/two_phase.hpp"
#include "lockstep/io/observer.hpp"
#include "lockstep/reduce/digest.hpp"

namespace lockstep::io {

/// Gives `take` this rank's blocks of the array that starts at byte `offset`, a part at a time, as
/// `stream_two_phase` does. Every rank makes the call.
void stream_blocks(const comm::Communicator& ranks, const std::string& path, std::uint64_t offset,
                   std::span<const reduce::Block> blocks, std::uint64_t element_bytes,
                   const TakePart& take);

/// Writes the root's header, every rank's block and the root's trailer, atomically. Every rank
/// makes the call.
void write_blocks(const comm::Communicator& ranks, const std::string& path,
                  const std::string& header, const reduce::Block& block,
                  std::span<const std::byte> bytes, const std::string& trailer = {});

/// Writes the root's header, and then each rank's pieces of text in rank order, atomically. Every
/// rank makes the call.
void write_pieces(const comm::Communicator& ranks, const std::string& path,
                  const std::string& header, std::span<const std::string> pieces,
                  const Observer& observer);

using Put = std::function<void(std::string_view)>;

/// Writes a text that is too long to hold in memory, atomically. One rank after another calls
/// `write`, and appends its text through the `Put`. Every rank makes the call.
void write_in_turns(const comm::Communicator& ranks, const std::string& path,
                    const std::function<void(const Put&)>& write);

/// Writes the root's text, atomically. Every rank makes the call, but only the root calls `text`.
void write_text(const comm::Communicator& ranks, const std::string& path,
                const std::function<std::string()>& text);

}  // namespace lockstep::io
