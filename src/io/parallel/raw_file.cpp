/// Reads and writes the ranks' parts of a plain file.

#include "io/parallel/raw_file.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <fstream>
#include <optional>

#include "io/files/input_file.hpp"
#include "io/files/pending_file.hpp"
#include "io/files/progress_meter.hpp"
#include "io/parallel/shared_file.hpp"
#include "lockstep/error.hpp"

namespace lockstep::io {
namespace {

/// A rank with an empty block can't tell the size of an element, so the ranks agree on it.
Pieces pieces_of(const comm::Communicator& ranks, const reduce::Block& block, std::size_t bytes) {
  return {.element_bytes = ranks.max_whole(bytes == 0 ? 1 : bytes / block.size())};
}

/// What the root writes before and after the ranks' bytes.
struct HeaderAndTrailer {
  std::string_view header;
  std::string_view trailer;
};

/// Writes bytes at an offset, which counts from the header's end.
using PutAt = std::function<void(std::uint64_t, std::span<const std::byte>)>;

/// Every rank calls `write_own`, which must throw on all ranks or on none.
void write_together(const comm::Communicator& ranks, const std::string& path,
                    const HeaderAndTrailer& ends, std::uint64_t own_bytes,
                    const std::function<void(const PutAt&)>& write_own) {
  const std::uint64_t offset = ranks.sum(ranks.is_root() ? ends.header.size() : 0);
  const std::uint64_t end = offset + ranks.sum(own_bytes);
  const std::uint64_t file_bytes = end + ranks.sum(ranks.is_root() ? ends.trailer.size() : 0);
  PendingFile pending(ranks, path);
  SharedFile file(pending);
  ranks.on_root([&] { file.create(file_bytes); });
  pending.reserve(file_bytes);
  ranks.on_root([&] {
    file.write_at(0, std::as_bytes(std::span(ends.header)));
    file.write_at(end, std::as_bytes(std::span(ends.trailer)));
  });
  write_own(
      [&](std::uint64_t at, std::span<const std::byte> run) { file.write_at(offset + at, run); });
  ranks.together([&] { file.close(); });
  pending.commit();
}

}  // namespace

void stream_blocks(const comm::Communicator& ranks, const std::string& path, std::uint64_t offset,
                   std::span<const reduce::Block> blocks, std::uint64_t element_bytes,
                   const TakePart& take) {
  bool is_gzipped = false;
  ranks.on_root([&] { is_gzipped = InputFile(path).is_gzipped(); });
  std::optional<InputFile> file;
  const auto read = [&](const reduce::Block& piece, std::span<std::byte> memory) {
    (file ? *file : file.emplace(path)).read_at(offset + piece.position(0) * element_bytes, memory);
  };
  // The root unpacks a gzip file from its start.
  stream_two_phase(ranks, blocks,
                   {.element_bytes = element_bytes, .root_only = ranks.any(is_gzipped)}, read,
                   take);
}

void write_blocks(const comm::Communicator& ranks, const std::string& path,
                  const std::string& header, const reduce::Block& block,
                  std::span<const std::byte> bytes, const std::string& trailer) {
  const Pieces pieces = pieces_of(ranks, block, bytes.size());
  write_together(ranks, path, {header, trailer}, bytes.size(), [&](const PutAt& put) {
    write_two_phase(ranks, block, bytes, pieces,
                    [&](const reduce::Block& piece, std::span<const std::byte> memory) {
                      put(piece.position(0) * pieces.element_bytes, memory);
                    });
  });
}

void write_pieces(const comm::Communicator& ranks, const std::string& path,
                  const std::string& header, std::span<const std::string> pieces,
                  const Observer& observer) {
  std::uint64_t own_bytes = 0;
  for (const std::string& piece : pieces) {
    own_bytes += piece.size();
  }
  const std::vector<std::uint64_t> offsets = ranks.offsets(own_bytes);
  write_together(ranks, path, {header, {}}, own_bytes, [&](const PutAt& put) {
    std::size_t next = 0;
    std::uint64_t written = 0;
    ProgressMeter(ranks, observer, megabytes_of(path, offsets.back(), "written"))
        .run([&]() -> std::optional<std::uint64_t> {
          if (next == pieces.size()) {
            return std::nullopt;
          }
          const std::string& piece = pieces[next++];
          put(offsets[ranks.rank()] + written, std::as_bytes(std::span(piece)));
          return written += piece.size();
        });
  });
}

void write_in_turns(const comm::Communicator& ranks, const std::string& path,
                    const std::function<void(const Put&)>& write) {
  PendingFile pending(ranks, path);
  const auto append = [&] {
    std::ofstream file(pending.temporary_path(), std::ios::binary | std::ios::app);
    const auto check = [&] {
      if (!file) {
        throw Error(
            fmt::format("could not write {}: {}", path, std::generic_category().message(errno)));
      }
    };
    check();
    write([&](std::string_view text) {
      file << text;
      check();
    });
    file.close();
    check();
  };
  for (int turn = 0; turn < ranks.size(); ++turn) {
    ranks.together(turn == ranks.rank() ? std::function<void()>(append) : [] {});
  }
  pending.commit();
}

void write_text(const comm::Communicator& ranks, const std::string& path,
                const std::function<std::string()>& text) {
  write_in_turns(ranks, path, [&](const Put& put) { put(ranks.is_root() ? text() : ""); });
}

}  // namespace lockstep::io
