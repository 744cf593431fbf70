/// Reads and writes the ranks' parts of a plain file, with MPI-IO for parallel writes.

#include "io/files/raw_file.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <optional>

#include "comm/mpi.hpp"
#include "io/files/input_file.hpp"
#include "io/files/pending_file.hpp"
#include "lockstep/error.hpp"

namespace lockstep::io {
namespace {

/// Calls `visit(byte offset in the array, bytes)` for each part of a block that is contiguous in
/// the file.
template <class Byte, class Visit>
void each_contiguous_run(const reduce::Block& block, std::span<Byte> bytes, const Visit& visit) {
  if (bytes.empty()) {
    return;
  }
  const std::uint64_t element_bytes = bytes.size() / block.size();
  const std::uint64_t run = block.run_length();
  for (std::uint64_t i = 0; i < block.size(); i += run) {
    visit(block.position(i) * element_bytes, bytes.subspan(i * element_bytes, run * element_bytes));
  }
}

void write_at(MPI_File file, const std::string& action, std::uint64_t offset,
              std::span<const std::byte> bytes) {
  constexpr std::size_t kPieceBytes = std::size_t{1} << 30;  // MPI counts are ints.
  for (std::size_t done = 0; done < bytes.size(); done += kPieceBytes) {
    const auto count = static_cast<int>(std::min(kPieceBytes, bytes.size() - done));
    const std::uint64_t position = offset + done;
    MPI_Status status{};
    comm::check_mpi(MPI_File_write_at(file, static_cast<MPI_Offset>(position), &bytes[done], count,
                                      MPI_BYTE, &status),
                    action);
    int written = 0;
    MPI_Get_count(&status, MPI_BYTE, &written);
    if (written != count) {
      throw Error(fmt::format("could not {}: the disk or the quota is full", action));
    }
  }
}

/// What the root writes before and after the ranks' bytes.
struct HeaderAndTrailer {
  std::string_view header;
  std::string_view trailer;
};

/// Writes bytes at an offset, which counts from the header's end.
using PutAt = std::function<void(std::uint64_t, std::span<const std::byte>)>;

void write_together(const comm::Communicator& ranks, const std::string& path,
                    const HeaderAndTrailer& ends, std::uint64_t own_bytes,
                    const std::function<void(const PutAt&)>& write_own) {
  const std::string action = "write " + path;
  const std::uint64_t offset = ranks.sum(ranks.is_root() ? ends.header.size() : 0);
  PendingFile pending(ranks, path);

  MPI_File file = MPI_FILE_NULL;
  ranks.together([&] {
    comm::check_mpi(MPI_File_open(comm::native(ranks), pending.temporary_path().c_str(),
                                  MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file),
                    action);
  });
  try {
    const std::uint64_t end = offset + ranks.sum(own_bytes);
    pending.reserve(end + ranks.sum(ranks.is_root() ? ends.trailer.size() : 0));
    ranks.together([&] {
      if (ranks.is_root()) {
        write_at(file, action, 0, std::as_bytes(std::span(ends.header)));
        write_at(file, action, end, std::as_bytes(std::span(ends.trailer)));
      }
      write_own([&](std::uint64_t at, std::span<const std::byte> run) {
        write_at(file, action, offset + at, run);
      });
    });
    ranks.together([&] { comm::check_mpi(MPI_File_sync(file), action); });
  } catch (...) {
    MPI_File_close(&file);
    throw;
  }
  ranks.together([&] { comm::check_mpi(MPI_File_close(&file), action); });
  pending.commit();
}

/// Reads a block from a gzip file, which can only be decompressed from its start. The root
/// decompresses and broadcasts one piece after another, and each rank copies out its own bytes.
void read_packed_block(const comm::Communicator& ranks, const std::string& path,
                       std::uint64_t offset, const reduce::Block& block,
                       std::span<std::byte> bytes) {
  constexpr std::uint64_t kPieceBytes = std::uint64_t{8} << 20;
  const std::uint64_t total = ranks.sum(bytes.size());
  std::optional<InputFile> file;
  std::string piece;
  std::uint64_t piece_start = 0;
  const auto next_piece = [&] {
    piece_start += piece.size();
    piece = ranks.ask_root([&] {
      std::string unpacked(std::min(kPieceBytes, total - piece_start), '\0');
      (file ? *file : file.emplace(path))
          .read_at(offset + piece_start, std::as_writable_bytes(std::span(unpacked)));
      return unpacked;
    });
  };
  each_contiguous_run(block, bytes, [&](std::uint64_t at, std::span<std::byte> run) {
    while (!run.empty()) {
      while (at >= piece_start + piece.size()) {
        next_piece();
      }
      const std::size_t count = std::min(run.size(), piece_start + piece.size() - at);
      std::memcpy(run.data(), &piece[at - piece_start], count);
      run = run.subspan(count);
      at += count;
    }
  });
  while (piece_start + piece.size() < total) {
    next_piece();
  }
}

}  // namespace

void read_block(const comm::Communicator& ranks, const std::string& path, std::uint64_t offset,
                const reduce::Block& block, std::span<std::byte> bytes) {
  bool is_gzipped = false;
  ranks.on_root([&] { is_gzipped = InputFile(path).is_gzipped(); });
  if (ranks.size() > 1 && ranks.any(is_gzipped)) {
    read_packed_block(ranks, path, offset, block, bytes);
    return;
  }
  ranks.together([&] {
    InputFile file(path);
    each_contiguous_run(block, bytes, [&](std::uint64_t at, std::span<std::byte> run) {
      file.read_at(offset + at, run);
    });
  });
}

void write_blocks(const comm::Communicator& ranks, const std::string& path,
                  const std::string& header, const reduce::Block& block,
                  std::span<const std::byte> bytes, const std::string& trailer) {
  write_together(ranks, path, {header, trailer}, bytes.size(),
                 [&](const PutAt& put) { each_contiguous_run(block, bytes, put); });
}

void write_pieces(const comm::Communicator& ranks, const std::string& path,
                  const std::string& header, std::span<const std::string> pieces) {
  std::uint64_t own_bytes = 0;
  for (const std::string& piece : pieces) {
    own_bytes += piece.size();
  }
  std::uint64_t at = ranks.offsets(own_bytes)[ranks.rank()];
  write_together(ranks, path, {header, {}}, own_bytes, [&](const PutAt& put) {
    for (const std::string& piece : pieces) {
      put(at, std::as_bytes(std::span(piece)));
      at += piece.size();
    }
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
