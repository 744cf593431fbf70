/// Each rank takes a stretch of the file's bytes, and its threads parse that a piece at a time.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "lockstep/error.hpp"
#include "lockstep/exec/openmp.hpp"
#include "lockstep/exec/trace.hpp"
#include "lockstep/sparse/files.hpp"
#include "sparse/engine.hpp"
#include "sparse/lines.hpp"

namespace lockstep::sparse {
namespace {

using Kind = Header::Kind;
using io::TextFile;

/// A thread's text and numbers then stay in its cache.
constexpr std::size_t kLettersForPart = 1 << 19;

struct Contents {
  Entries entries;
  Shape shape;
  Type type;
  Source source;
};

class Reader {
 public:
  Reader(const comm::Context& context, std::string path, Purpose purpose)
      : context_(&context), path_(std::move(path)), purpose_(purpose) {}

  Contents read(const ReadOptions& options) {
    const exec::TraceRange range("sparse.read");
    std::unique_ptr<TextFile> file;
    ranks().together([&] {
      file = std::make_unique<TextFile>(path_, &context_->device());
      header_ = read_header(*file, path_);
      check_purpose();
    });
    const auto [begin, end] = own_stretch(*file);
    ranks().together([&, begin = begin, end = end] { parse(*file, begin, end); });
    const std::vector<Word> lines_before = ranks().offsets(lines_);
    check_count(lines_before.back());
    if (header_.kind == Kind::array) {
      place_array_values(lines_before[ranks().rank()]);
    }

    Source source{.is_edge_list = header_.kind == Kind::edge_list, .listed = lines_before.back()};
    if (source.is_edge_list) {
      settle_ids(options, source);
    }
    if (ranks().any(mirrored_upper_) && ranks().any(mirrored_lower_)) {
      header_.notices.emplace_back(
          "it has a symmetry, yet lists entries on both sides of the diagonal; each is mirrored, "
          "so a pair that is listed both ways counts twice");
    }
    for (const std::string& notice : header_.notices) {
      source.notices.push_back(fmt::format("{}: {}", path_, notice));
    }
    require_room_for(source.listed);
    const bool has_values = purpose_ == Purpose::matrix && header_.field != Header::Field::pattern;
    return {engine_for(*context_)->join(std::move(pieces_), header_.shape, source.first_id,
                                        has_values ? sizeof(Word) : 0),
            header_.shape, header_.field == Header::Field::real ? Type::fp64 : Type::int64, source};
  }

 private:
  [[nodiscard]] const comm::Communicator& ranks() const { return context_->ranks(); }

  void check_purpose() {
    const bool has_more_fields = header_.kind == Kind::edge_list && header_.fields > 3;
    if (purpose_ == Purpose::matrix && header_.field == Header::Field::complex) {
      throw InputError(path_ +
                       ": is complex, and products take real, integer and pattern matrices only");
    }
    if (purpose_ == Purpose::matrix && has_more_fields) {
      throw InputError(
          fmt::format("{}: has {} fields a line, and a matrix needs two ids and at most one value",
                      path_, header_.fields));
    }
    if (purpose_ == Purpose::graph && header_.shape.rows != header_.shape.columns) {
      throw InputError(fmt::format("{}: is {} x {}, and a graph's matrix must be square", path_,
                                   header_.shape.rows, header_.shape.columns));
    }
    if (purpose_ == Purpose::graph && header_.kind == Kind::array) {
      header_.notices.emplace_back("every entry of an array is an edge, zeros included");
    }
    if (has_more_fields) {
      header_.notices.push_back(
          fmt::format("the first two of its {} fields are taken as the edge", header_.fields));
    }
  }

  void require_room_for(Word lines) const {
    const bool mirrored =
        purpose_ == Purpose::graph || header_.symmetry != Header::Symmetry::general;
    require_room(*context_, static_cast<double>(lines) * (mirrored ? 2 : 1), header_.shape,
                 fmt::format("{}, with {} entries,", path_, lines));
  }

  /// Also refuses a count that the file may hold and memory can't.
  std::pair<Word, Word> own_stretch(TextFile& file) const {
    // A lone rank needs no cuts, so a bound saves it from unpacking the file twice.
    constexpr Word kBestPacking = 1032;
    Word size = 0;
    ranks().on_root([&] {
      size = ranks().size() == 1 && file.is_packed()
                 ? std::filesystem::file_size(path_) * kBestPacking
                 : file.size();
    });
    size = ranks().sum(size);
    if (header_.promised && *header_.promised <= size / 2) {
      require_room_for(*header_.promised);
    }
    const auto start = [&](int rank) {
      return rank < ranks().size()
                 ? header_.body + share(size - std::min(size, header_.body), rank, ranks().size())
                 : TextFile::kEnd;
    };
    return {start(ranks().rank()), start(ranks().rank() + 1)};
  }

  void parse(TextFile& file, Word begin, Word end) {
    constexpr std::size_t kPartsForThread = 2;
    std::vector<Parsed> parts(context_->device().threads() * kPartsForThread);
    file.select(begin, end);
    for (TextFile::Piece piece{};
         !(piece = file.next(parts.size() * kLettersForPart)).text.empty();) {
      const std::string_view text = piece.text;
      const auto cut = [&](Word part) {
        return part == 0
                   ? 0
                   : text.find_first_of("\r\n", share(text.size() - 1, part, parts.size())) + 1;
      };
      exec::in_grains(context_->device(), {parts.size(), 1}, [&](int, Word part, Word next) {
        parse_lines(header_, purpose_, text.substr(cut(part), cut(next) - cut(part)), parts[part]);
      });
      for (Word part = 0; part < parts.size(); ++part) {
        lines_ += parts[part].lines;
        if (const auto& fault = parts[part].fault) {
          const std::size_t at = cut(part) + fault->offset;
          const bool is_last = text.find_first_of("\r\n", at) == text.size() - 1;
          const std::string message =
              fmt::format("line {}: {}", file.line_at(piece.offset + at), fault->cause);
          if (!piece.is_cut || !is_last) {
            throw InputError(fmt::format("{}: {}", path_, message));
          }
          cut_line_ = message;
          return;
        }
        keep(parts[part].entries, parts[part].narrow);
      }
    }
  }

  void keep(const HostEntries& entries, const NarrowEntries& narrow) {
    if (entries.rows.empty()) {
      array_values_.insert(array_values_.end(), entries.values.begin(), entries.values.end());
      return;
    }
    highest_ = std::max(highest_, narrow.highest_id);
    has_id_zero_ |= narrow.has_id_zero;
    mirrored_upper_ |= entries.mirrored_upper;
    mirrored_lower_ |= entries.mirrored_lower;
    pieces_.rows.emplace_back(context_->device(), narrow.rows);
    pieces_.columns.emplace_back(context_->device(), narrow.columns);
    pieces_.values.emplace_back(context_->device(), narrow.values);
  }

  void check_count(Word found) const {
    ranks().together([&] {
      const Word promised = header_.promised.value_or(found);
      const bool is_edge_list = header_.kind == Kind::edge_list;
      const bool speaks = ranks().any(!cut_line_.empty()) == !cut_line_.empty();
      if (speaks && found < promised) {
        throw DamagedFile(fmt::format(
            "{}: truncated: its header promises {} entries, and {} were found{}{}", path_, promised,
            found, cut_line_.empty() ? "" : "; it ends in " + cut_line_,
            is_edge_list ? " (if that is meant, remove the comment that counts the edges)" : ""));
      }
      if (!cut_line_.empty()) {
        throw DamagedFile(
            fmt::format("{}: {}; the file ends there, and may be truncated", path_, cut_line_));
      }
      if (found > promised &&
          !is_edge_list) {  // SNAP counts an edge once where it lists both directions.
        throw InputError(fmt::format("{}: its header promises {} entries, but {} were found", path_,
                                     promised, found));
      }
    });
  }

  /// An array lists its columns in turn: with a symmetry, only from the diagonal or below it.
  void place_array_values(Word before) {
    const std::vector<Word> values = std::exchange(array_values_, {});
    if (values.empty()) {
      return;
    }
    const Word rows = header_.shape.rows;
    const auto top = [&](Word column) {
      return header_.symmetry == Header::Symmetry::general
                 ? 0
                 : column + (header_.symmetry == Header::Symmetry::skew ? 1 : 0);
    };
    HostEntries entries;
    Word column = 0;
    Word row = top(0) + before;
    for (const Word value : values) {
      while (row >= rows) {
        row = row - rows + top(++column);
      }
      entries.add(header_, purpose_, ++row, column + 1, value);
    }
    NarrowEntries narrow;
    narrow.assign(entries);
    keep(entries, narrow);
  }

  void settle_ids(const ReadOptions& options, Source& source) {
    const bool has_zero = ranks().any(has_id_zero_);
    source.first_id = options.first_id.value_or(
        header_.fields == 3 && header_.field == Header::Field::real && !has_zero ? 1 : 0);
    if (source.first_id != 0 && (source.first_id != 1 || has_zero)) {
      throw InputError(fmt::format("{}: its ids cannot count from {}{}", path_, source.first_id,
                                   has_zero ? ", since it has id 0" : ""));
    }
    const Word highest = ranks().max_whole(highest_);
    const Word order = source.listed > 0 ? highest + 1 - source.first_id : 0;
    header_.shape = {order, order};
  }

  const comm::Context* context_;
  std::string path_;
  Purpose purpose_;
  Header header_;

  EntryPieces pieces_;
  std::vector<Word> array_values_;
  Word lines_ = 0;
  Word highest_ = 0;
  bool has_id_zero_ = false;
  bool mirrored_upper_ = false;
  bool mirrored_lower_ = false;
  std::string cut_line_;  ///< What is wrong with the file's last line, if that has no end.
};

}  // namespace

MatrixFile read_matrix(const comm::Context& context, const std::string& path,
                       const ReadOptions& options) {
  Contents contents = Reader(context, path, Purpose::matrix).read(options);
  try {
    return {engine_for(context)->assemble(std::move(contents.entries), contents.shape,
                                          contents.type, Given::duplicates_to_sum),
            contents.source};
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
}

GraphFile read_graph(const comm::Context& context, const std::string& path,
                     const ReadOptions& options) {
  Contents contents = Reader(context, path, Purpose::graph).read(options);
  return {engine_for(context)->graph(std::move(contents.entries), contents.shape.rows),
          contents.source};
}

}  // namespace lockstep::sparse
