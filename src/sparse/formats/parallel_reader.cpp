/// Divides a file among the ranks and their threads, and checks the counts and the memory.
#include "sparse/formats/parallel_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include "exec/device/machine.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/openmp.hpp"
#include "sparse/formats/matrix_market.hpp"

namespace lockstep::sparse {
namespace {

/// A chunk's text and numbers are small enough to stay in its thread's cache.
constexpr std::size_t kBytesPerChunk = 1 << 19;
constexpr std::size_t kChunksPerThread = 2;

/// The memory that an entry takes at least during assembly, and that a name takes beside its text.
constexpr Index kMinEntryBytes = 32;
constexpr Index kNameOverheadBytes = 160;

}  // namespace

void LocalPart::upload(exec::Device& device, const HostEntries& host, const NarrowEntries& narrow) {
  max_ids = {std::max(max_ids.rows, narrow.max_ids.rows),
             std::max(max_ids.columns, narrow.max_ids.columns)};
  has_id_zero |= narrow.has_id_zero;
  for (const Index vertex : host.listed_vertices) {
    max_ids.rows = std::max(max_ids.rows, vertex);
    has_id_zero |= vertex == 0;
  }
  other_vertices.insert(other_vertices.end(), host.listed_vertices.begin(),
                        host.listed_vertices.end());

  if (!host.rows.empty()) {
    chunks.rows.emplace_back(device, narrow.rows);
    chunks.columns.emplace_back(device, narrow.columns);
    chunks.values.emplace_back(device, narrow.values);
  }
}

Reader::Reader(const comm::Context& context, const std::string& path, Purpose purpose,
               const ReadOptions& options)
    : context_(&context), path_(path), purpose_(purpose) {
  ranks().together([&] {
    file_ = std::make_unique<io::TextFile>(path, &context.device());
    header_ = read_header(*file_, purpose, options);
    check_purpose();
  });
}

void Reader::check_purpose() const {
  if (purpose_ != Purpose::graph && header_.field == Header::Field::complex) {
    throw InputError(path_ +
                     ": is complex, and products take real, integer and pattern matrices only");
  }
  if (purpose_ == Purpose::graph && header_.shape.rows != header_.shape.columns) {
    throw InputError(fmt::format("{}: is {} x {}, and a graph's matrix must be square", path_,
                                 header_.shape.rows, header_.shape.columns));
  }
}

bool Reader::parse() {
  const auto require_room_for = [&](Index entries, bool is_mirrored) {
    require_room(*context_, static_cast<double>(entries) * (is_mirrored ? 2 : 1), header_.shape,
                 fmt::format("{}, with {} entries,", path_, entries));
  };
  const bool is_graph = purpose_ == Purpose::graph;
  local_ = {};
  chunks_.resize(context_->device().threads() * kChunksPerThread);
  const bool is_gzipped = file_->is_gzipped();
  Index size = 0;
  ranks().on_root([&] { size = is_gzipped ? std::filesystem::file_size(path_) : file_->size(); });
  size = ranks().sum(size);
  // Refuse a declared count that the file is large enough to hold, but memory isn't.
  constexpr Index kMaxDeflateRatio = 1032;
  if (header_.declared_entries &&
      *header_.declared_entries <= size * (is_gzipped ? kMaxDeflateRatio : 1) / 2 &&
      (!is_graph || header_.kind != Header::Kind::array)) {
    require_room_for(*header_.declared_entries,
                     is_graph || header_.symmetry != Header::Symmetry::general);
  }
  const Index limit = exec::address_space_limit().value_or(~Index{0});
  const bool is_host = context_->device().backend() == exec::Backend::cpu;
  free_device_bytes_ = std::min(context_->free_device_bytes(), is_host ? limit : ~Index{0});
  free_host_bytes_ = is_host ? free_device_bytes_ : std::min(exec::free_host_bytes(), limit);

  try {
    if (is_gzipped && ranks().size() > 1) {
      parse_gzip_from_root(size);
    } else {
      ranks().together([&] { parse_local_range(size); });
    }
  } catch (const InputError& error) {
    // Every rank has caught the file's first error.
    if (ranks().any(local_.names_fault == error.what())) {
      return false;
    }
    throw;
  }
  chunks_.clear();
  const std::vector<Index> before = ranks().offsets(local_.lines);
  local_.lines_before = before[ranks().rank()];
  lines_ = before.back();
  check_count();
  if (has_names_among_numbers() && header_.id_kind == Header::IdKind::numbers) {
    header_.has_text_ids = true;
    return false;
  }
  ranks().together([&] { place_array_values(); });
  require_room_for(ranks().sum(local_.entries), is_graph);
  return true;
}

void Reader::parse_local_range(Index size) {
  const auto start = [&](int rank) {
    return rank < ranks().size()
               ? header_.body_offset +
                     share(size - std::min(size, header_.body_offset), rank, ranks().size())
               : io::TextFile::kEnd;
  };
  file_->select(start(ranks().rank()), start(ranks().rank() + 1));
  for (io::TextFile::Piece piece{};
       !(piece = file_->next(chunks_.size() * kBytesPerChunk)).text.empty();) {
    parse_piece(piece);
  }
}

/// A gzip file can be decompressed only from its start, so the root does that once. Each piece goes
/// to the rank in whose share of the compressed bytes it begins. That rank parses the piece while
/// the root decompresses the next.
void Reader::parse_gzip_from_root(Index packed_size) {
  ranks().on_root([&] { file_->select(header_.body_offset); });
  io::TextFile::Piece mine{};
  std::string text;
  for (Index gzip_offset = 0;;) {
    io::TextFile::Piece next{};
    Index owner = 0;
    ranks().together([&] {
      if (!mine.text.empty()) {
        parse_piece(mine);
      }
      if (ranks().is_root()) {
        next = file_->next(chunks_.size() * kBytesPerChunk);
        owner = std::min<Index>(gzip_offset * ranks().size() / packed_size, ranks().size() - 1);
        gzip_offset = file_->gzip_offset();
      }
    });
    std::array<Index, 4> message_header{owner, next.offset, next.text.size(),
                                        next.is_cut ? Index{1} : 0};
    ranks().sum(message_header);
    const auto [to, begin, length, is_cut] = message_header;
    if (length == 0) {
      return;
    }
    text = to == 0 ? std::string(next.text) : ranks().broadcast(std::string(next.text));
    mine = {begin, std::cmp_equal(to, ranks().rank()) ? std::string_view(text) : "", is_cut != 0};
  }
}

/// Cuts a piece of text into chunks of whole lines, and parses them on all threads.
void Reader::parse_piece(const io::TextFile::Piece& piece) {
  const std::string_view text = piece.text;
  const auto cut = [&](Index chunk) {
    return chunk == 0
               ? 0
               : text.find_first_of("\r\n", share(text.size() - 1, chunk, chunks_.size())) + 1;
  };
  exec::in_grains(context_->device(), {chunks_.size(), 1}, [&](int, Index chunk, Index next) {
    parse_lines(header_, purpose_, text.substr(cut(chunk), cut(next) - cut(chunk)), chunks_[chunk]);
  });
  for (Index chunk = 0; chunk < chunks_.size(); ++chunk) {
    if (const std::optional<LineFault>& stray = chunks_[chunk].first_stray;
        stray && local_.stray_fault.empty()) {
      // Counting lines in `file_` would lose its position.
      const Index line = io::TextFile(path_, &context_->device())
                             .line_at(piece.offset + cut(chunk) + stray->offset);
      local_.stray_fault = fmt::format("{}: line {}: {}", path_, line, stray->cause);
    }
    const std::optional<LineFault>& fault = chunks_[chunk].fault;
    if (!fault) {
      add_chunk(chunks_[chunk]);
      continue;
    }
    local_.lines += chunks_[chunk].lines;
    const std::size_t at = cut(chunk) + fault->offset;
    const bool is_last = text.find_first_of("\r\n", at) == text.size() - 1;
    if (fault->wants_names) {
      local_.names_fault = fmt::format("line at {} has a name", piece.offset + at);
      throw InputError(local_.names_fault);
    }
    const std::string message =
        fmt::format("line {}: {}", file_->line_at(piece.offset + at), fault->cause);
    if (!piece.is_cut || !is_last) {
      throw InputError(fmt::format("{}: {}", path_, message));
    }
    local_.cut_line = message;
    return;
  }
}

void Reader::add_chunk(ParsedChunk& chunk) {
  HostEntries& entries = chunk.entries;
  const Index lines_before = std::exchange(local_.lines, local_.lines + chunk.lines);
  local_.entries += entries.rows.size();
  local_.has_weights |= chunk.has_weights;
  if (local_.strays.names().size() <= kMaxStrays) {
    local_.strays.add(chunk.strays);
  }
  local_.mirrored_upper |= entries.mirrored_upper;
  local_.mirrored_lower |= entries.mirrored_lower;
  check_memory();
  if (header_.kind == Header::Kind::array) {
    local_.array_values.insert(local_.array_values.end(), entries.values.begin(),
                               entries.values.end());
    return;
  }
  if (has_final_ids(header_)) {
    local_.upload(context_->device(), entries, chunk.narrow);
    return;
  }
  const bool is_dense_table = header_.kind == Header::Kind::dense_table;
  if (is_dense_table && !header_.has_row_labels) {
    std::ranges::for_each(entries.rows, [&](Index& row) { row += lines_before; });
  } else if (header_.id_kind != Header::IdKind::numbers && !header_.is_matrix_market()) {
    const std::vector<Index> numbers = local_.names.add(chunk.names);
    const auto renumber = [&](Index& id) { id = numbers[id]; };
    std::ranges::for_each(entries.rows, renumber);
    std::ranges::for_each(entries.listed_vertices, renumber);
    std::ranges::for_each(
        std::span(entries.columns).first(is_dense_table ? 0 : entries.columns.size()), renumber);
  }
  local_.unnumbered.push_back(entries);
}

/// Memory is checked as the entries arrive, since most files don't declare their length, and a gzip
/// file can hold a thousand times its size.
void Reader::check_memory() const {
  const bool is_dense =
      header_.kind == Header::Kind::array || header_.kind == Header::Kind::dense_table;
  const Index held = is_dense ? local_.entries : std::max(local_.entries, local_.lines);
  const Index on_device = held * kMinEntryBytes * (purpose_ == Purpose::graph ? 2 : 1);
  const Index on_host = 2 * local_.array_values.size() * sizeof(Word) +
                        (has_final_ids(header_) ? 0 : held * kMinEntryBytes) +
                        local_.names.names().size() * kNameOverheadBytes + 3 * local_.names.bytes();
  if (local_.names.bytes() > kMaxNameBytes) {
    throw InputError(fmt::format("{}: its names are past the limit of {} bytes in all; number them",
                                 path_, kMaxNameBytes));
  }
  if (held > exec::kMaxArraySize) {
    throw InputError(
        fmt::format("{} is too big: a rank would hold more than the limit of {} entries; "
                    "use more ranks",
                    path_, exec::kMaxArraySize));
  }
  if (on_device > free_device_bytes_ || on_host > free_host_bytes_) {
    throw InputError(fmt::format(
        "{} is too big for memory: {} of its lines already need more than the {} that a rank has; "
        "use more nodes or GPUs",
        path_, local_.lines,
        exec::in_units(static_cast<double>(on_host > free_host_bytes_ ? free_host_bytes_
                                                                      : free_device_bytes_))));
  }
}

/// Refuses a file that is truncated, or that has more entries than it declares.
void Reader::check_count() const {
  const std::string& cut_line = local_.cut_line;
  const bool reports = ranks().any(!cut_line.empty()) == !cut_line.empty();
  ranks().together([&] {
    const Index declared_entries = header_.declared_entries.value_or(lines_);
    if (reports && lines_ < declared_entries && header_.kind != Header::Kind::adjacency_list) {
      throw DamagedFile(
          fmt::format("{}: truncated: its header promises {} entries, and {} were found{}{}", path_,
                      declared_entries, lines_, cut_line.empty() ? "" : "; it ends in " + cut_line,
                      header_.is_matrix_market()
                          ? ""
                          : " (if that is meant, remove the comment that counts the edges)"));
    }
    if (!cut_line.empty()) {
      throw DamagedFile(
          fmt::format("{}: {}; the file ends there, and may be truncated", path_, cut_line));
    }
    // Only Matrix Market's count is exact: SNAP counts an edge once where it lists both directions.
    if (lines_ > declared_entries && header_.is_matrix_market()) {
      throw InputError(fmt::format("{}: its header promises {} entries, but {} were found", path_,
                                   declared_entries, lines_));
    }
  });
}

/// Stray words among numbers are names if there are many of them, or if one is on two lines.
/// Otherwise they are mistakes, and the first is refused.
bool Reader::has_names_among_numbers() const {
  if (!ranks().any(!local_.stray_fault.empty())) {
    return false;
  }
  Index uses = 0;
  for (const std::string& word : local_.strays.names()) {
    uses += local_.strays.uses(word);
  }
  uses = ranks().sum(uses);
  const std::size_t words =
      gather_names(ranks(), {local_.strays.names().begin(), local_.strays.names().end()}).size();
  ranks().together([&] {
    if (words == uses && words <= kMaxStrays && !local_.stray_fault.empty()) {
      throw InputError(local_.stray_fault);
    }
  });
  return true;
}

void Reader::place_array_values() {
  const std::vector<Word> values = std::exchange(local_.array_values, {});
  if (values.empty()) {
    return;
  }
  HostEntries entries;
  local_.has_zeros = add_array_entries(header_, purpose_, values, local_.lines_before, entries);
  local_.entries = entries.rows.size();
  check_memory();
  local_.unnumbered.push_back(std::move(entries));
}

}  // namespace lockstep::sparse
