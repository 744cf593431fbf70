/// Settles the ids and shapes that a set of files shares, and assembles their matrices.
#include "sparse/formats/file_set.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "io/text/strings.hpp"
#include "lockstep/error.hpp"
#include "sparse/formats/vertex_ids.hpp"
#include "sparse/graph/algorithms.hpp"
#include "sparse/matrix/primitives.hpp"

namespace lockstep::sparse {
namespace {

std::array<Index, 2> sides_of(Shape shape) { return {shape.rows, shape.columns}; }

/// Refuses any option that none of the files has a use for.
void refuse_idle_options(const std::vector<Reader>& files, const ReadOptions& options) {
  const auto refuse = [&](bool is_given, const auto& has_use, std::string_view message) {
    if (is_given && std::ranges::none_of(files, has_use, [](const Reader& file) -> const Header& {
          return file.header();
        })) {
      throw InputError(std::string(message));
    }
  };
  refuse(
      options.first_id || options.layout, [](const Header& header) { return !header.is_in_memory; },
      "--first-id and --layout have no effect on a matrix or a graph in memory");
  refuse(
      options.first_id.has_value(), [](const Header& header) { return !header.is_matrix_market(); },
      "--first-id has no effect on Matrix Market, which counts from 1, or on HDF5 that was made "
      "from it");
  refuse(
      options.ids.has_value(), [](const Header& header) { return !header.is_positional(); },
      "--ids has no effect on a matrix whose rows and columns go by their places");
  const auto uses_layout = [](const Header& header) { return header.uses_layout; };
  refuse(options.layout == Layout::vector, uses_layout,
         "--layout vector has no effect: it is for an operand that has a different id, and a "
         "value, on each line");
  refuse(options.layout.has_value(), uses_layout,
         "--layout has no effect on Matrix Market, or on a table whose titles name an edge's ends");
  refuse(
      !options.columns.empty(), [](const Header& header) { return header.uses_columns; },
      fmt::format("--columns has no effect: no input's first line has the titles {}",
                  fmt::join(options.columns, ", ")));
  refuse(
      options.columns.size() == 3, [&](const Header&) { return needs_values(files[0].purpose()); },
      "the third title of --columns has no effect here, since the edges' values are not used");
}

}  // namespace

FileSet::FileSet(const comm::Context& context, std::vector<Reader> files, std::vector<Role> roles,
                 const ReadOptions& options)
    : context_(&context), files_(std::move(files)), roles_(std::move(roles)) {
  refuse_idle_options(files_, options);
  names_ = parse_with_one_numbering(context, files_, options);
  for (Reader& file : files_) {
    settle_extent(file);
  }
  settle_first_id(options);
}

MatrixFile FileSet::take_matrix(std::size_t index, ParallelEdges parallel) {
  Reader& file = files_[index];
  const Header& header = file.header();
  const bool has_values = keeps_values(header, file.purpose()) &&
                          (!header.has_dictionaries || ranks().any(file.local().has_weights));
  const Type type = has_values && header.field == Header::Field::real ? Type::fp64 : Type::int64;
  Assembly assembly = Assembly::sum_duplicates;
  const bool lists_edges =
      (!header.is_matrix_market() && !header.stored_first_id) || header.has_parallel_edges;
  if (is_for_graph(file.purpose()) && !has_values) {
    assembly = Assembly::first_duplicate;
  } else if (lists_edges && parallel != ParallelEdges::sum) {
    constexpr std::array kChoices{Assembly::min_duplicate, Assembly::max_duplicate,
                                  Assembly::nonzero_duplicate};
    assembly = has_values ? kChoices.at(static_cast<int>(parallel) - 1) : Assembly::first_duplicate;
  }
  Coo entries = take_entries(index, has_values);
  const Index listed = ranks().sum(entries.size());
  try {
    Matrix matrix = assemble(*context_, std::move(entries), shape(index), type, assembly);
    if (assembly == Assembly::sum_duplicates && matrix.entry_count() < listed &&
        ranks().any(file.local().mirrored_upper) && ranks().any(file.local().mirrored_lower)) {
      throw InputError(
          "has a symmetry, yet lists entries on both sides of the diagonal, so that they would "
          "count twice; list one triangle, or make the banner say general");
    }
    FileInfo found = info(index);
    found.has_values = has_values;
    found.repeated_edges = lists_edges ? listed - matrix.entry_count() : 0;
    return {std::move(matrix), found};
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file.path(), error.what()));
  }
}

void FileSet::require_square() const {
  if (const Shape found = shape(0); found.rows != found.columns) {
    throw InputError(fmt::format("{}: is {} x {}, and a graph's matrix must be square",
                                 files_[0].path(), found.rows, found.columns));
  }
}

std::optional<Vector> FileSet::other_vertices() const {
  if (files_[0].header().is_positional()) {
    return std::nullopt;
  }
  std::vector<VectorEntry<bool>> others;
  for (const Index id : files_[0].local().other_vertices) {
    others.push_back({id - first_id_, true});
  }
  return Vector::from_entries<bool>(*context_, shape(0).rows, others);
}

GraphFile FileSet::take_graph() {
  require_square();
  detail::GraphData data = make_graph(*context_, take_entries(0, false), shape(0).rows).data();
  if (const std::optional<Vector> others = other_vertices()) {
    data.other_vertices = others->row();
  }
  return {Graph(std::move(data)), info(0)};
}

Matrix FileSet::fitted(const Matrix& matrix, const Role& role) const {
  if (files_[role.file].header().is_positional()) {
    return matrix;
  }
  const auto side = [&](Dimension dimension) {
    Index max_needed = 0;
    for (const Role& other : roles_) {
      for (const int axis : {0, 1}) {
        max_needed =
            std::max(max_needed,
                     other.axes.at(axis) == dimension ? sides_of(shape(other.file)).at(axis) : 0);
      }
    }
    return stated(dimension).value_or(max_needed);
  };
  return reshaped(matrix, {side(role.axes[0]), side(role.axes[1])}, role.file);
}

void FileSet::settle_extent(Reader& file) {
  Header& header = file.header();
  const Shape max_ids{ranks().max_whole(file.local().max_ids.rows),
                      ranks().max_whole(file.local().max_ids.columns)};
  max_ids_.push_back(header.is_vector ? Shape{std::max(max_ids.rows, max_ids.columns), 0}
                                      : max_ids);
  if (header.kind == Header::Kind::dense_table) {
    header.shape = {file.lines(), static_cast<Index>(header.fields - header.value_field)};
  }
  if (const std::optional<SizeLine>& size = header.ambiguous_size_line;
      size && max_ids.rows <= size->shape.rows &&
      max_ids.columns <= std::max(size->shape.columns, header.fields == 2 ? size->entries : 0) &&
      (size->entries + 1 == file.lines() ||
       (header.fields == 3 && io::lower_case(file.path()).find(".mtx") != std::string::npos))) {
    throw InputError(fmt::format("{}: line {}: {}", file.path(), size->line, kSizeLineFault));
  }
}

std::optional<Index> FileSet::stated(Dimension dimension) const {
  for (const Role& role : roles_) {
    const Header& header = files_[role.file].header();
    for (const int axis : {0, 1}) {
      if (header.is_positional() && role.axes.at(axis) == dimension) {
        return sides_of(header.shape).at(axis);
      }
    }
    if (header.is_vector && role.axes[1] == dimension) {
      return 1;
    }
  }
  return std::nullopt;
}

bool FileSet::reaches_last_index() const {
  return std::ranges::any_of(roles_, [&](const Role& role) {
    const Shape max_ids = max_ids_[role.file];
    return !files_[role.file].header().is_positional() &&
           (max_ids.rows >= stated(role.axes[0]).value_or(~Index{0}) ||
            max_ids.columns >= stated(role.axes[1]).value_or(~Index{0}));
  });
}

void FileSet::settle_first_id(const ReadOptions& options) {
  given_first_id_ = options.first_id;
  const Reader* list = nullptr;
  const Reader* with_zero = nullptr;
  const Reader* matrix = nullptr;
  bool all_have_values = true;
  for (const Reader& file : files_) {
    const Header& header = file.header();
    (header.is_positional() ? matrix : list) = &file;
    with_zero =
        !header.is_positional() && ranks().any(file.local().has_id_zero) ? &file : with_zero;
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
    // No value depends on the choice. The Graph Challenge's lists, which have values, count from
    // 1, and so get the digests of their Matrix Market twins.
    first_id_ = list->header().stored_first_id.value_or(all_have_values ? 1 : 0);
    is_first_id_known_ = false;
  }
}

Shape FileSet::shape(std::size_t index) const {
  const Header& header = files_[index].header();
  const Index order = names_
                          ? names_->size()
                          : std::max(max_ids_[index].rows, max_ids_[index].columns) + 1 - first_id_;
  return header.is_positional() ? header.shape : Shape{order, header.is_vector ? 1 : order};
}

Coo FileSet::take_entries(std::size_t index, bool has_values) {
  const Header& header = files_[index].header();
  const int first_position = header.is_matrix_market() && !header.is_in_memory ? 1 : 0;
  CooChunks& chunks = files_[index].local().chunks;
  chunks.has_values = has_values;
  chunks.first_id = header.is_positional() ? first_position : first_id_;
  const Shape own = shape(index);
  if (!header.is_vector || header.is_positional()) {
    return join_chunks(context_->device(), std::move(chunks), own);
  }
  Coo entries = join_chunks(context_->device(), std::move(chunks), {own.rows, own.rows});
  entries.columns = exec::with_launcher(context_->device(), [&](auto launcher) {
    return filled(launcher, entries.size(), index_width(1), 0);
  });
  return entries;
}

Matrix FileSet::reshaped(const Matrix& matrix, Shape wanted, std::size_t index) const {
  const Shape old = matrix.shape();
  if (wanted.rows >= old.rows && wanted.columns >= old.columns) {
    return matrix.enlarged(wanted);
  }
  const Shape max_ids = max_ids_[index];
  if (max_ids.rows >= wanted.rows + first_id_ || max_ids.columns >= wanted.columns + first_id_) {
    throw InputError(fmt::format(
        "mismatched shapes: {} has ids up to {} and {}, counted from {}, and the other files "
        "make it {} x {}",
        files_[index].path(), max_ids.rows, max_ids.columns, first_id_, wanted.rows,
        wanted.columns));
  }
  return with_shape(matrix, wanted);
}

FileInfo FileSet::info(std::size_t index) const {
  const Reader& file = files_[index];
  const Header& header = file.header();
  if (header.is_in_memory) {
    return {.first_id = 0,
            .names = header.names_in_memory,
            .lines = file.lines(),
            .is_vector = header.is_vector};
  }
  FileInfo info{.is_edge_list = !header.is_positional(),
                .first_id = header.is_matrix_market()
                                ? header.stored_first_id.value_or(1)
                                : given_first_id_.value_or(header.first_number),
                .names = names_,
                .lines = file.lines(),
                .has_stored_zeros = ranks().any(file.local().has_zeros),
                .is_vector = header.is_vector,
                .may_be_vector = header.may_be_vector && header.kind == Header::Kind::edge_list};
  constexpr std::array kKinds{"Matrix Market", "a Matrix Market array", "an edge list",
                              "an adjacency list", "the rows of a matrix"};
  std::string how = header.is_vector ? "a vector" : kKinds.at(static_cast<int>(header.kind));
  if (header.stored_first_id) {
    how = "HDF5";
  }
  if (info.is_edge_list) {
    info.first_id = first_id_;
    info.is_first_id_known = is_first_id_known_;
    if (names_) {
      how += ", with names for ids";
    } else if (is_first_id_known_) {
      how += fmt::format(", with ids from {}", first_id_);
    }
  }
  info.notices.push_back(fmt::format("{}: read {} {}, as {}", file.path(), file.lines(),
                                     header.stored_first_id ? "entries" : "lines", how));
  for (const std::string& notice : header.notices) {
    info.notices.push_back(fmt::format("{}: {}", file.path(), notice));
  }
  return info;
}

}  // namespace lockstep::sparse
