#include "sparse/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include "exec/device/machine.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/openmp.hpp"

namespace lockstep::sparse {
namespace {

/// A thread's text and numbers then stay in its cache.
constexpr std::size_t kLettersForPart = 1 << 19;
constexpr std::size_t kPartsForThread = 2;

/// The least that an entry takes while a matrix is assembled, and that a name takes in its table.
constexpr Word kMinEntryBytes = 32;
constexpr Word kNameOverheadBytes = 160;

}  // namespace

void Stretch::keep(exec::Device& device, const HostEntries& host, const NarrowEntries& narrow) {
  highest = {std::max(highest.rows, narrow.highest.rows),
             std::max(highest.columns, narrow.highest.columns)};
  has_id_zero |= narrow.has_id_zero;
  for (const Word head : host.heads) {
    highest.rows = std::max(highest.rows, head);
    has_id_zero |= head == 0;
  }
  other_vertices.insert(other_vertices.end(), host.heads.begin(), host.heads.end());

  if (!host.rows.empty()) {
    pieces.rows.emplace_back(device, narrow.rows);
    pieces.columns.emplace_back(device, narrow.columns);
    pieces.values.emplace_back(device, narrow.values);
  }
}

Reader::Reader(const comm::Context& context, const std::string& path, Purpose purpose,
               const ReadOptions& options)
    : context_(&context), path_(path), purpose_(purpose) {
  ranks().together([&] {
    text_ = std::make_unique<SourceText>(path, context.device());
    header_ = read_header(*text_, purpose, options);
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
  const auto require_room_for = [&](Word entries, bool is_mirrored) {
    require_room(*context_, static_cast<double>(entries) * (is_mirrored ? 2 : 1), header_.shape,
                 fmt::format("{}, with {} entries,", path_, entries));
  };
  const bool is_graph = purpose_ == Purpose::graph;
  own_ = {};
  parts_.resize(context_->device().threads() * kPartsForThread);
  const bool is_packed = text_->file().is_packed();
  Word size = 0;
  ranks().on_root(
      [&] { size = is_packed ? std::filesystem::file_size(path_) : text_->file().size(); });
  size = ranks().sum(size);
  // This refuses a count that the file may hold and memory can't.
  constexpr Word kBestPacking = 1032;
  if (header_.promised && *header_.promised <= size * (is_packed ? kBestPacking : 1) / 2 &&
      (!is_graph || header_.kind != Header::Kind::array)) {
    require_room_for(*header_.promised, is_graph || header_.symmetry != Header::Symmetry::general);
  }
  const Word limit = exec::address_space_limit().value_or(~Word{0});
  const bool is_host = context_->device().backend() == exec::Backend::cpu;
  device_room_ = std::min(context_->free_device_bytes(), is_host ? limit : ~Word{0});
  host_room_ = is_host ? device_room_ : std::min(exec::free_host_bytes(), limit);

  try {
    if (is_packed && ranks().size() > 1) {
      parse_scattered(size);
    } else {
      ranks().together([&] { parse_own_stretch(size); });
    }
  } catch (const InputError& error) {
    // All ranks have the file's first error.
    if (ranks().any(own_.names_fault == error.what())) {
      return false;
    }
    throw;
  }
  parts_.clear();
  const std::vector<Word> before = ranks().offsets(own_.lines);
  own_.lines_before = before[ranks().rank()];
  lines_ = before.back();
  check_count();
  if (has_names_among_numbers() && header_.spelling == Header::Spelling::numbers) {
    header_.has_text_ids = true;
    return false;
  }
  ranks().together([&] { place_array_values(); });
  require_room_for(ranks().sum(own_.entries), is_graph);
  return true;
}

void Reader::parse_own_stretch(Word size) {
  const auto start = [&](int rank) {
    return rank < ranks().size()
               ? header_.body + share(size - std::min(size, header_.body), rank, ranks().size())
               : io::TextFile::kEnd;
  };
  text_->file().select(start(ranks().rank()), start(ranks().rank() + 1));
  for (SourceText::Piece piece;
       !(piece = text_->next(parts_.size() * kLettersForPart)).text.empty();) {
    parse_piece(piece);
  }
}

/// A gzip file can only be unpacked from its start, so the root does that once. Each piece goes to
/// the rank in whose share of the packed bytes it begins, and which parses it while the root
/// unpacks the next.
void Reader::parse_scattered(Word packed_size) {
  ranks().on_root([&] { text_->file().select(header_.body); });
  SourceText::Piece mine;
  std::string text;
  for (Word packed_offset = 0;;) {
    SourceText::Piece next;
    Word owner = 0;
    ranks().together([&] {
      if (!mine.text.empty()) {
        parse_piece(mine);
      }
      if (ranks().is_root()) {
        next = text_->next(parts_.size() * kLettersForPart);
        owner = std::min<Word>(packed_offset * ranks().size() / packed_size, ranks().size() - 1);
        packed_offset = text_->file().packed_offset();
      }
    });
    std::array<Word, 4> facts{owner, next.begin, next.text.size(), next.is_cut ? Word{1} : 0};
    ranks().sum(facts);
    const auto [to, begin, length, is_cut] = facts;
    if (length == 0) {
      return;
    }
    text = to == 0 ? std::string(next.text) : ranks().broadcast(std::string(next.text));
    mine = {begin, begin + length, std::cmp_equal(to, ranks().rank()) ? std::string_view(text) : "",
            is_cut != 0};
  }
}

void Reader::parse_piece(const SourceText::Piece& piece) {
  const std::string_view text = piece.text;
  const auto cut = [&](Word part) {
    return part == 0 ? 0
                     : text.find_first_of("\r\n", share(text.size() - 1, part, parts_.size())) + 1;
  };
  exec::in_grains(context_->device(), {parts_.size(), 1}, [&](int, Word part, Word next) {
    parse_lines(header_, purpose_, text.substr(cut(part), cut(next) - cut(part)), parts_[part]);
  });
  for (Word part = 0; part < parts_.size(); ++part) {
    if (const std::optional<Fault>& stray = parts_[part].first_stray;
        stray && own_.stray_fault.empty()) {
      // The file's own reader would lose its place.
      const Word line =
          SourceText(path_, context_->device()).line_at(piece, cut(part) + stray->offset);
      own_.stray_fault = fmt::format("{}: line {}: {}", path_, line, stray->cause);
    }
    const std::optional<Fault>& fault = parts_[part].fault;
    if (!fault) {
      keep(parts_[part]);
      continue;
    }
    own_.lines += parts_[part].lines;
    const std::size_t at = cut(part) + fault->offset;
    const bool is_last = text.find_first_of("\r\n", at) == text.size() - 1;
    if (fault->wants_names) {
      own_.names_fault = fmt::format("line at {} has a name", piece.begin + at);
      throw InputError(own_.names_fault);
    }
    const std::string message = fmt::format("line {}: {}", text_->line_at(piece, at), fault->cause);
    if (!piece.is_cut || !is_last) {
      throw InputError(fmt::format("{}: {}", path_, message));
    }
    own_.cut_line = message;
    return;
  }
}

void Reader::keep(Parsed& part) {
  HostEntries& entries = part.entries;
  const Word lines_before = std::exchange(own_.lines, own_.lines + part.lines);
  own_.entries += entries.rows.size();
  own_.has_weights |= part.has_weights;
  if (own_.strays.names().size() <= kMaxStrays) {
    own_.strays.add(part.strays);
  }
  own_.mirrored_upper |= entries.mirrored_upper;
  own_.mirrored_lower |= entries.mirrored_lower;
  check_room();
  if (header_.kind == Header::Kind::array) {
    own_.array_values.insert(own_.array_values.end(), entries.values.begin(), entries.values.end());
    return;
  }
  if (has_final_ids(header_)) {
    own_.keep(context_->device(), entries, part.narrow);
    return;
  }
  const bool is_grid = header_.kind == Header::Kind::grid;
  if (is_grid && !header_.has_row_labels) {
    std::ranges::for_each(entries.rows, [&](Word& row) { row += lines_before; });
  } else if (header_.spelling != Header::Spelling::numbers && !header_.is_market()) {
    const std::vector<Word> numbers = own_.names.add(part.names);
    const auto renumber = [&](Word& id) { id = numbers[id]; };
    std::ranges::for_each(entries.rows, renumber);
    std::ranges::for_each(entries.heads, renumber);
    std::ranges::for_each(std::span(entries.columns).first(is_grid ? 0 : entries.columns.size()),
                          renumber);
  }
  own_.waiting.push_back(entries);
}

/// Most files don't say how long they are, and a gzip file can be a thousand times its size.
void Reader::check_room() const {
  const bool is_dense = header_.kind == Header::Kind::array || header_.kind == Header::Kind::grid;
  const Word held = is_dense ? own_.entries : std::max(own_.entries, own_.lines);
  const Word on_device = held * kMinEntryBytes * (purpose_ == Purpose::graph ? 2 : 1);
  const Word on_host = 2 * own_.array_values.size() * sizeof(Word) +
                       (has_final_ids(header_) ? 0 : held * kMinEntryBytes) +
                       own_.names.names().size() * kNameOverheadBytes + 3 * own_.names.bytes();
  if (own_.names.bytes() > kMaxNameBytes) {
    throw InputError(fmt::format("{}: its names are past the limit of {} bytes in all; number them",
                                 path_, kMaxNameBytes));
  }
  if (held > exec::kMaxArraySize) {
    throw InputError(
        fmt::format("{} is too big: a rank would hold more than the limit of {} entries; "
                    "use more ranks",
                    path_, exec::kMaxArraySize));
  }
  if (on_device > device_room_ || on_host > host_room_) {
    throw InputError(fmt::format(
        "{} is too big for memory: {} of its lines already need more than the {} that a rank has; "
        "use more nodes or GPUs",
        path_, own_.lines,
        exec::in_units(static_cast<double>(on_host > host_room_ ? host_room_ : device_room_))));
  }
}

void Reader::check_count() const {
  const std::string& cut_line = own_.cut_line;
  const bool speaks = ranks().any(!cut_line.empty()) == !cut_line.empty();
  ranks().together([&] {
    const Word promised = header_.promised.value_or(lines_);
    if (speaks && lines_ < promised && header_.kind != Header::Kind::adjacency_list) {
      throw DamagedFile(fmt::format(
          "{}: truncated: its header promises {} entries, and {} were found{}{}", path_, promised,
          lines_, cut_line.empty() ? "" : "; it ends in " + cut_line,
          header_.is_market() ? ""
                              : " (if that is meant, remove the comment that counts the edges)"));
    }
    if (!cut_line.empty()) {
      throw DamagedFile(
          fmt::format("{}: {}; the file ends there, and may be truncated", path_, cut_line));
    }
    // SNAP counts an edge once where it lists both directions.
    if (lines_ > promised && header_.is_market()) {
      throw InputError(fmt::format("{}: its header promises {} entries, but {} were found", path_,
                                   promised, lines_));
    }
  });
}

/// Words among numbers are names if there are many, or if one is on two lines. Otherwise this
/// refuses the first.
bool Reader::has_names_among_numbers() const {
  if (!ranks().any(!own_.stray_fault.empty())) {
    return false;
  }
  Word uses = 0;
  for (const std::string& word : own_.strays.names()) {
    uses += own_.strays.uses(word);
  }
  uses = ranks().sum(uses);
  const std::size_t words =
      all_names(ranks(), {own_.strays.names().begin(), own_.strays.names().end()}).size();
  ranks().together([&] {
    if (words == uses && words <= kMaxStrays && !own_.stray_fault.empty()) {
      throw InputError(own_.stray_fault);
    }
  });
  return true;
}

/// An array lists its columns in turn: with a symmetry, only from the diagonal or below it.
void Reader::place_array_values() {
  const std::vector<Word> values = std::exchange(own_.array_values, {});
  if (values.empty()) {
    return;
  }
  const Word rows = header_.shape.rows;
  const auto top = [&](Word column) {
    return header_.symmetry == Header::Symmetry::general
               ? 0
               : column + (header_.symmetry == Header::Symmetry::skew ? 1 : 0);
  };
  const bool is_whole = header_.field == Header::Field::integer && purpose_ != Purpose::graph;
  HostEntries entries;
  Word column = 0;
  Word row = top(0) + own_.lines_before;
  for (const Word value : values) {
    while (row >= rows) {
      row = row - rows + top(++column);
    }
    ++row;
    const bool is_zero = is_whole ? value == 0 : detail::from_bits<double>(value) == 0;
    own_.has_zeros |= is_zero;
    if (!is_zero || purpose_ != Purpose::graph) {
      entries.add(header_, purpose_, row, column + 1, value);
    }
  }
  own_.entries = entries.rows.size();
  check_room();
  own_.waiting.push_back(std::move(entries));
}

}  // namespace lockstep::sparse
