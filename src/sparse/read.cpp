/// Makes the ids of one or several files agree, and assembles their matrices.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "io/text/strings.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/trace.hpp"
#include "lockstep/sparse/files.hpp"
#include "sparse/engine.hpp"
#include "sparse/ids.hpp"
#include "sparse/reader.hpp"

namespace lockstep::sparse {
namespace {

/// A'B has three dimensions, each of which two of its matrices share.
enum Dimension : std::uint8_t { kInner, kRows, kColumns };

/// One of the matrices to be read: its file, and the dimensions of its rows and columns.
struct Role {
  std::size_t file;
  std::array<Dimension, 2> axes;
};

std::array<Word, 2> sides_of(Shape shape) { return {shape.rows, shape.columns}; }

void check_options(const ReadOptions& options) {
  if (options.first_id.value_or(0) != 0 && options.first_id != 1) {
    throw InputError("--first-id must be 0 or 1");
  }
  const std::vector<std::string>& columns = options.columns;
  if (!columns.empty() && (columns.size() < 2 || columns.size() > 3 || columns[0] == columns[1])) {
    throw InputError("--columns needs two or three different titles, as FROM,TO or FROM,TO,VALUE");
  }
}

void refuse_idle_options(const std::vector<Reader>& files, const ReadOptions& options) {
  const auto refuse = [&](bool is_given, const auto& has_use, std::string_view message) {
    if (is_given && std::ranges::none_of(files, has_use, [](const Reader& file) -> const Header& {
          return file.header();
        })) {
      throw InputError(std::string(message));
    }
  };
  refuse(
      options.first_id.has_value(), [](const Header& header) { return !header.is_market(); },
      "--first-id has no effect on Matrix Market, which counts from 1");
  refuse(
      options.ids.has_value(), [](const Header& header) { return !header.is_positional(); },
      "--ids has no effect on a matrix whose rows and columns go by their places");
  refuse(
      options.layout.has_value(), [](const Header& header) { return header.uses_layout; },
      "--layout has no effect on Matrix Market, or on a table whose titles name an edge's ends");
  refuse(
      !options.columns.empty(), [](const Header& header) { return header.uses_columns; },
      fmt::format("--columns has no effect: no input's first line has the titles {}",
                  fmt::join(options.columns, ", ")));
  refuse(
      options.columns.size() == 3,
      [&](const Header&) { return files[0].purpose() != Purpose::graph; },
      "the third title of --columns has no effect on a graph, whose edges have no values");
}

class FileSet {
 public:
  FileSet(const comm::Context& context, std::vector<Reader> files, std::vector<Role> roles,
          const ReadOptions& options)
      : context_(&context), files_(std::move(files)), roles_(std::move(roles)) {
    refuse_idle_options(files_, options);
    names_ = parse_with_one_numbering(context, files_, options);
    for (Reader& file : files_) {
      settle_extent(file);
    }
    settle_first_id(options);
  }

  /// Each can be taken once.
  MatrixFile take_matrix(std::size_t index, ParallelEdges parallel) {
    Reader& file = files_[index];
    const Header& header = file.header();
    const bool has_values = keeps_values(header, file.purpose()) &&
                            (!header.has_dictionaries || ranks().any(file.own().has_weights));
    const Type type = has_values && header.field == Header::Field::real ? Type::fp64 : Type::int64;
    Given given = Given::duplicates_to_sum;
    if (!header.is_market() && parallel != ParallelEdges::sum) {
      constexpr std::array kChoices{Given::least_of_duplicates, Given::greatest_of_duplicates,
                                    Given::nonzero_of_duplicates};
      given = has_values ? kChoices.at(static_cast<int>(parallel) - 1) : Given::duplicates_to_drop;
    }
    Entries entries = take_entries(index, has_values);
    const Word listed = ranks().sum(entries.size());
    try {
      Matrix matrix =
          engine_for(*context_)->assemble(std::move(entries), shape(index), type, given);
      if (matrix.entry_count() < listed && ranks().any(file.own().mirrored_upper) &&
          ranks().any(file.own().mirrored_lower)) {
        throw InputError(
            "has a symmetry, yet lists entries on both sides of the diagonal, so that they would "
            "count twice; list one triangle, or make the banner say general");
      }
      return {std::move(matrix), source(index)};
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", file.path(), error.what()));
    }
  }

  GraphFile take_graph() {
    Reader& file = files_[0];
    const Shape square = shape(0);
    if (square.rows != square.columns) {
      throw InputError(fmt::format("{}: is {} x {}, and a graph's matrix must be square",
                                   file.path(), square.rows, square.columns));
    }
    detail::GraphData data =
        engine_for(*context_)->graph(take_entries(0, false), square.rows).data();
    if (!file.header().is_positional()) {
      std::vector<Entry<bool>> others;
      for (const Word id : file.own().other_vertices) {
        others.push_back({0, id - first_id_, true});
      }
      data.other_vertices = Matrix::from_entries<bool>(*context_, {1, square.rows}, others);
    }
    return {Graph(std::move(data)), source(0)};
  }

  /// An edge list takes the dimensions that a matrix states, or else the largest that a list needs.
  [[nodiscard]] Matrix fitted(const Matrix& matrix, const Role& role) const {
    if (files_[role.file].header().is_positional()) {
      return matrix;
    }
    const auto side = [&](Dimension dimension) {
      Word most = 0;
      for (const Role& other : roles_) {
        for (const int axis : {0, 1}) {
          most = std::max(
              most, other.axes.at(axis) == dimension ? sides_of(shape(other.file)).at(axis) : 0);
        }
      }
      return stated(dimension).value_or(most);
    };
    return reshaped(matrix, {side(role.axes[0]), side(role.axes[1])}, role.file);
  }

 private:
  [[nodiscard]] const comm::Communicator& ranks() const { return context_->ranks(); }

  /// Finds the file's highest ids, or a grid's shape.
  void settle_extent(Reader& file) {
    Header& header = file.header();
    const Shape highest{ranks().max_whole(file.own().highest.rows),
                        ranks().max_whole(file.own().highest.columns)};
    highest_.push_back(highest);
    if (header.kind == Header::Kind::grid) {
      header.shape = {file.lines(), static_cast<Word>(header.fields - header.value_field)};
    }
    if (const std::optional<SizeLine>& size = header.doubtful_size;
        size && highest.rows <= size->shape.rows &&
        highest.columns <= std::max(size->shape.columns, header.fields == 2 ? size->entries : 0) &&
        (size->entries + 1 == file.lines() ||
         (header.fields == 3 && io::lower_case(file.path()).find(".mtx") != std::string::npos))) {
      throw InputError(fmt::format("{}: line {}: {}", file.path(), size->line, kSizeLineFault));
    }
  }

  [[nodiscard]] std::optional<Word> stated(Dimension dimension) const {
    for (const Role& role : roles_) {
      const Header& header = files_[role.file].header();
      for (const int axis : {0, 1}) {
        if (header.is_positional() && role.axes.at(axis) == dimension) {
          return sides_of(header.shape).at(axis);
        }
      }
    }
    return std::nullopt;
  }

  /// Whether an edge list has an id that fits a stated dimension only if ids count from 1.
  [[nodiscard]] bool reaches_last_index() const {
    return std::ranges::any_of(roles_, [&](const Role& role) {
      const Shape highest = highest_[role.file];
      return !files_[role.file].header().is_positional() &&
             (highest.rows >= stated(role.axes[0]).value_or(~Word{0}) ||
              highest.columns >= stated(role.axes[1]).value_or(~Word{0}));
    });
  }

  void settle_first_id(const ReadOptions& options) {
    given_first_id_ = options.first_id;
    const Reader* list = nullptr;
    const Reader* with_zero = nullptr;
    const Reader* matrix = nullptr;
    bool all_have_values = true;
    for (const Reader& file : files_) {
      const Header& header = file.header();
      (header.is_positional() ? matrix : list) = &file;
      with_zero =
          !header.is_positional() && ranks().any(file.own().has_id_zero) ? &file : with_zero;
      all_have_values &= header.field == Header::Field::real && !header.has_dictionaries;
    }
    if (with_zero != nullptr && options.first_id == 1) {
      throw InputError(with_zero->path() + ": its ids cannot count from 1, since it has id 0");
    }
    if (list == nullptr || names_ || with_zero != nullptr || options.first_id) {
      first_id_ = options.first_id.value_or(0);
    } else if (reaches_last_index()) {
      first_id_ = 1;
    } else if (matrix != nullptr) {
      throw InputError(fmt::format(
          "{}: has no id 0, so its ids may count from 0 or from 1, and that decides which rows of "
          "{} they mean; give --first-id 0 or --first-id 1",
          list->path(), matrix->path()));
    } else {
      // No value depends on it. The Graph Challenge's lists, which have values, count from 1, and
      // so have the digests of their Matrix Market twins.
      first_id_ = all_have_values ? 1 : 0;
      is_first_id_known_ = false;
    }
  }

  [[nodiscard]] Shape shape(std::size_t index) const {
    const Header& header = files_[index].header();
    const Word order =
        names_ ? names_->size()
               : std::max(highest_[index].rows, highest_[index].columns) + 1 - first_id_;
    return header.is_positional() ? header.shape : Shape{order, order};
  }

  Entries take_entries(std::size_t index, bool has_values) {
    const Header& header = files_[index].header();
    const int from_place = header.is_market() ? 1 : 0;
    return engine_for(*context_)->join(std::move(files_[index].own().pieces), shape(index),
                                       header.is_positional() ? from_place : first_id_,
                                       has_values ? sizeof(Word) : 0);
  }

  [[nodiscard]] Matrix reshaped(const Matrix& matrix, Shape wanted, std::size_t index) const {
    const Shape old = matrix.shape();
    if (wanted.rows >= old.rows && wanted.columns >= old.columns) {
      return matrix.enlarged(wanted);
    }
    const Shape highest = highest_[index];
    if (highest.rows >= wanted.rows + first_id_ || highest.columns >= wanted.columns + first_id_) {
      throw InputError(fmt::format(
          "mismatched shapes: {} has ids up to {} and {}, counted from {}, and the other files "
          "make it {} x {}",
          files_[index].path(), highest.rows, highest.columns, first_id_, wanted.rows,
          wanted.columns));
    }
    const auto engine = engine_for(*context_);
    const Entries own = engine->expand(matrix);
    Entries entries = engine->join({{own.rows}, {own.columns}}, wanted, 0, 0);
    entries.values = own.values;
    return engine->assemble(std::move(entries), wanted, matrix.type(), Given::in_order);
  }

  [[nodiscard]] Source source(std::size_t index) const {
    const Reader& file = files_[index];
    const Header& header = file.header();
    Source source{
        .is_edge_list = !header.is_positional(),
        .first_id = header.is_market() ? 1 : given_first_id_.value_or(header.first_number),
        .names = names_,
        .listed = file.lines(),
        .has_stored_zeros = ranks().any(file.own().has_zeros)};
    constexpr std::array kKinds{"Matrix Market", "a Matrix Market array", "an edge list",
                                "an adjacency list", "the rows of a matrix"};
    std::string how = kKinds.at(static_cast<int>(header.kind));
    if (source.is_edge_list) {
      source.first_id = first_id_;
      source.is_first_id_known = is_first_id_known_;
      if (names_) {
        how += ", with names for ids";
      } else if (is_first_id_known_) {
        how += fmt::format(", with ids from {}", first_id_);
      }
    }
    source.notices.push_back(
        fmt::format("{}: read {} lines, as {}", file.path(), file.lines(), how));
    for (const std::string& notice : header.notices) {
      source.notices.push_back(fmt::format("{}: {}", file.path(), notice));
    }
    return source;
  }

  const comm::Context* context_;
  std::vector<Reader> files_;
  std::vector<Role> roles_;
  std::vector<Shape> highest_;  ///< Each file's highest ids.
  VertexNames names_;
  std::optional<int> given_first_id_;
  int first_id_ = 0;  ///< Of the files that have ids.
  bool is_first_id_known_ = true;
};

FileSet read_alone(const comm::Context& context, const std::string& path, Purpose purpose,
                   const ReadOptions& options) {
  check_options(options);
  std::vector<Reader> files;
  files.emplace_back(context, path, purpose, options);
  return {context, std::move(files), {{0, {kRows, kColumns}}}, options};
}

}  // namespace

MatrixFile read_matrix(const comm::Context& context, const std::string& path,
                       const ReadOptions& options) {
  const exec::TraceRange range("sparse.read");
  return read_alone(context, path, Purpose::matrix, options).take_matrix(0, ParallelEdges::sum);
}

GraphFile read_graph(const comm::Context& context, const std::string& path,
                     const ReadOptions& options) {
  const exec::TraceRange range("sparse.read");
  return read_alone(context, path, Purpose::graph, options).take_graph();
}

Operands read_operands(const comm::Context& context, const OperandFiles& files,
                       const ReadOptions& options) {
  const exec::TraceRange range("sparse.read");
  check_options(options);
  const bool plain = files.product.plain;
  std::vector<Role> roles{{0, {plain ? kRows : kInner, plain ? kInner : kRows}},
                          {0, {kInner, kColumns}},
                          {0, {kRows, kColumns}}};
  const std::array paths{files.a, files.b, files.mask};
  std::vector<Reader> readers;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    roles[i].file = std::ranges::find(readers, paths.at(i), &Reader::path) - readers.begin();
    if (roles[i].file == readers.size()) {
      const bool is_structure = i == 2 && files.product.mask_kind == MaskKind::structural;
      readers.emplace_back(context, paths.at(i), is_structure ? Purpose::mask : Purpose::matrix,
                           options);
    }
  }
  const std::size_t count = readers.size();
  FileSet set(context, std::move(readers), roles, options);
  std::vector<MatrixFile> read;
  read.reserve(count);
  for (std::size_t index = 0; index < count; ++index) {
    read.push_back(set.take_matrix(index, files.parallel_edges));
  }
  const auto fitted = [&](const Role& role) {
    return MatrixFile{set.fitted(read[role.file].matrix, role), read[role.file].source};
  };
  return {fitted(roles[0]), fitted(roles[1]), fitted(roles[2])};
}

}  // namespace lockstep::sparse
