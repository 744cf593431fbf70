/// Divides a file among the ranks and their threads, and checks the counts and the memory.
#include "sparse/formats/parallel_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "exec/device/machine.hpp"
#include "io/files/input_file.hpp"
#include "io/files/progress_meter.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/openmp.hpp"
#include "sparse/formats/arrays.hpp"
#include "sparse/formats/matrix_market.hpp"

namespace lockstep::sparse {
namespace {

/// A chunk's text and numbers are small enough to stay in its thread's cache.
constexpr std::size_t kBytesPerChunk = 1 << 19;
constexpr std::size_t kChunksPerThread = 2;

/// The memory that an entry takes at least during assembly, and that a name takes beside its text.
constexpr Index kMinEntryBytes = 32;
constexpr Index kNameOverheadBytes = 160;

/// What a rank throws for a fault in a line. Only the file's first fault is worth the counting of
/// lines that its message needs.
std::string stand_in_for(const LineFault& fault) {
  return fmt::format("a fault at byte {} of the text", fault.offset);
}

}  // namespace

Reader::Reader(const comm::Context& context, const std::string& path, Purpose purpose,
               const ReadOptions& options, const io::Observer& observer)
    : context_(&context), observer_(&observer), path_(path), purpose_(purpose) {
  ranks().together([&] {
    if (const io::Data* data = io::in_memory(ranks(), path)) {
      header_ = header_of(*data, path);
    } else {
      file_ = std::make_unique<io::TextFile>(path, &context.device());
      if (!io::looks_like_hdf5(file_->signature())) {
        header_ = read_header(*file_, purpose, options);
      }
    }
  });
  if (file_ && io::looks_like_hdf5(file_->signature())) {
    file_.reset();
    hdf5_ = std::make_unique<Hdf5Matrix>(context, path);
    header_ = hdf5_->header();
  }
  check_purpose();
}

void Reader::check_purpose() const {
  if (header_.field == Header::Field::complex &&
      (!is_for_graph(purpose_) || needs_values(purpose_))) {
    throw InputError(
        path_ +
        ": is complex, and products and lengths take real, integer and pattern matrices only");
  }
  if (is_for_graph(purpose_) && header_.shape.rows != header_.shape.columns) {
    throw InputError(fmt::format("{}: is {} x {}, and a graph's matrix must be square", path_,
                                 header_.shape.rows, header_.shape.columns));
  }
}

void Reader::require_room_for(Index entries, bool is_mirrored) const {
  require_room(*context_, static_cast<double>(entries) * (is_mirrored ? 2 : 1), header_.shape,
               fmt::format("{}, with {} entries,", path_, entries));
}

bool Reader::parse() {
  const bool is_graph = is_for_graph(purpose_);
  local_ = {};
  if (const io::Data* data = io::in_memory(ranks(), path_)) {
    lines_ = header_.declared_entries.value_or(0);
    require_room_for(lines_, is_graph);
    ranks().together([&] { local_.chunks = share_of_entries(*context_, *data, header_, path_); });
    return true;
  }
  if (hdf5_) {
    lines_ = header_.declared_entries.value_or(0);
    require_room_for(lines_, is_graph || header_.symmetry != Header::Symmetry::general);
    local_ = hdf5_->read_share(header_, purpose_, *observer_);
    return true;
  }
  chunks_.resize(context_->device().threads() * kChunksPerThread);
  const Index limit = exec::address_space_limit().value_or(~Index{0});
  const bool is_host = context_->device().backend() == exec::Backend::cpu;
  free_device_bytes_ = std::min(context_->free_device_bytes(), is_host ? limit : ~Index{0});
  free_host_bytes_ = static_cast<Index>(1 / context_->memory_share({.host = 1}));
  const bool is_gzipped = file_->is_gzipped();
  Index size = 0;
  ranks().on_root([&] { size = std::filesystem::file_size(path_); });
  size = ranks().sum(size);
  // Refuse a declared count that the file is large enough to hold, but memory isn't.
  constexpr Index kMaxDeflateRatio = 1032;
  if (header_.declared_entries &&
      *header_.declared_entries <= size * (is_gzipped ? kMaxDeflateRatio : 1) / 2 &&
      (!is_graph || header_.kind != Header::Kind::array)) {
    require_room_for(*header_.declared_entries,
                     is_graph || header_.symmetry != Header::Symmetry::general);
  }

  if (!parse_share(size)) {
    return false;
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

bool Reader::parse_share(Index file_bytes) {
  const io::ByteRange own = file_->share(*context_, header_.body_offset, *observer_);
  bool has_begun = false;
  try {
    io::ProgressMeter(ranks(), *observer_, io::megabytes_of(path_, file_bytes, "read"))
        .run([&]() -> std::optional<Index> {
          if (!std::exchange(has_begun, true)) {
            file_->select(own.begin, own.end);  // Its errors take their turn among the others.
          }
          const io::TextFile::Piece piece = file_->next(chunks_.size() * kBytesPerChunk);
          if (piece.text.empty()) {
            return std::nullopt;
          }
          parse_piece(piece);
          return file_->share_bytes_read();
        });
  } catch (const InputError& error) {
    // Every rank has caught the file's first error.
    const std::optional<LineFault> first =
        local_.fault && stand_in_for(*local_.fault) == error.what() ? local_.fault : std::nullopt;
    if (!ranks().any(first.has_value())) {
      throw;
    }
    if (ranks().any(first && first->wants_names)) {
      return false;
    }
    // Damage to a gzip file would be the real cause, and is looked for if that takes little time.
    constexpr Index kQuickShareBytes = 1 << 24;
    if (file_bytes / ranks().size() <= kQuickShareBytes) {
      file_->verify_shares();
    }
    throw InputError(fmt::format("{}: {}", path_, describe_first(first)));
  }
  file_->verify_shares();
  return true;
}

std::string Reader::describe_first(const std::optional<LineFault>& own) const {
  const auto first = static_cast<int>(ranks().min(own ? ranks().rank() : ranks().size()));
  if (first == ranks().size()) {
    return "";
  }
  const LineFault fault = first == ranks().rank() && own ? *own : LineFault{};
  const Index line = file_->line_in_shares(ranks(), ranks().sum(fault.offset));
  return fmt::format("line {}: {}", line, ranks().broadcast(fault.cause, first));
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
    const auto in_file = [&](LineFault fault) {
      fault.offset += piece.offset + cut(chunk);
      return fault;
    };
    if (const std::optional<LineFault>& stray = chunks_[chunk].first_stray;
        stray && !local_.stray_fault) {
      local_.stray_fault = in_file(*stray);
    }
    const std::optional<LineFault>& fault = chunks_[chunk].fault;
    if (!fault) {
      add_chunk(chunks_[chunk]);
      continue;
    }
    local_.lines += chunks_[chunk].lines;
    const std::size_t at = cut(chunk) + fault->offset;
    const bool is_last = text.find_first_of("\r\n", at) == text.size() - 1;
    if (fault->wants_names || !piece.is_cut || !is_last) {
      throw InputError(stand_in_for(local_.fault.emplace(in_file(*fault))));
    }
    local_.cut_line = in_file(*fault);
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
  const Index on_device = held * kMinEntryBytes * (is_for_graph(purpose_) ? 2 : 1);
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
  const std::string cut_line = describe_first(local_.cut_line);
  const Index declared_entries = header_.declared_entries.value_or(lines_);
  if (lines_ < declared_entries && header_.kind != Header::Kind::adjacency_list) {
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
}

/// Stray words among numbers are names if there are many of them, or if one is on two lines.
/// Otherwise they are mistakes, and the first is refused.
bool Reader::has_names_among_numbers() const {
  if (!ranks().any(local_.stray_fault.has_value())) {
    return false;
  }
  Index uses = 0;
  for (const std::string& word : local_.strays.names()) {
    uses += local_.strays.uses(word);
  }
  uses = ranks().sum(uses);
  const std::size_t words =
      gather_names(ranks(), {local_.strays.names().begin(), local_.strays.names().end()}).size();
  if (words == uses && words <= kMaxStrays) {
    throw InputError(fmt::format("{}: {}", path_, describe_first(local_.stray_fault)));
  }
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
