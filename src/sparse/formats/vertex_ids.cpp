/// Tries to parse the files with numbers for ids, and parses them again with names if that fails.
#include "sparse/formats/vertex_ids.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "io/text/strings.hpp"
#include "lockstep/error.hpp"
#include "sparse/formats/parse/number_scanner.hpp"
#include "sparse/formats/parse/vertex_names.hpp"
#include "sparse/matrix/primitives.hpp"

namespace lockstep::sparse {
namespace {

bool has_names(const Header& header) {
  return header.id_kind == Header::IdKind::names ||
         std::ranges::any_of(header.labels, [&](const std::string& label) {
           return !is_digits(label) || (header.may_be_names && needs_name(label)) ||
                  io::parse_whole(label).value_or(kMaxDimension) >= kMaxDimension;
         });
}

/// A first line of two words is an edge if one of the words is a vertex elsewhere, in any of the
/// files. Otherwise the line might be titles, and is refused.
void refuse_ambiguous_titles(const comm::Communicator& ranks, const std::vector<Reader>& files) {
  const auto is_vertex = [&](const std::string& name) {
    Index uses = 0;
    Index uses_as_title = 0;
    for (const Reader& file : files) {
      uses +=
          ranks.sum(file.local().names.uses(name)) + std::ranges::count(file.header().labels, name);
      uses_as_title += std::ranges::count(file.header().ambiguous_titles, name);
    }
    return uses > uses_as_title;
  };
  for (const Reader& file : files) {
    const std::vector<std::string>& words = file.header().ambiguous_titles;
    if (!words.empty() && std::ranges::none_of(words, is_vertex)) {
      throw InputError(fmt::format(
          "{}: its first line may be titles or an edge, since neither {} nor {} comes again; give "
          "--columns with those titles, or --layout edges if it is an edge",
          file.path(), io::in_quotes(words[0]), io::in_quotes(words[1])));
    }
  }
}

/// NetworkX's adjacency lists don't quote a name that holds a blank, so its words look like
/// neighbours. Such words are detected by their having no line of their own.
void refuse_names_with_blanks(const comm::Communicator& ranks, const Reader& file) {
  const std::deque<std::string>& local = file.local().names.names();
  std::vector<std::string> listed_vertices;
  for (const HostEntries& entries : file.local().unnumbered) {
    for (const Index vertex : entries.listed_vertices) {
      listed_vertices.push_back(local[vertex]);
    }
  }
  listed_vertices = gather_names(ranks, std::move(listed_vertices));
  const auto begins_a_line = [&](const std::string& name) {
    return std::ranges::binary_search(listed_vertices, name, name_precedes);
  };
  if (listed_vertices.size() != file.lines() ||
      ranks.any(!std::ranges::all_of(local, begins_a_line))) {
    throw InputError(
        file.path() +
        ": doesn't have one line for each vertex, as NetworkX writes it, so it is cut short or its "
        "names hold blanks; write such names with delimiter=',', or give --layout adjacency if "
        "each word is a vertex");
  }
}

/// Parses the files with names for ids, and returns all the names in order.
VertexNames parse_names(const comm::Context& context, std::vector<Reader>& files,
                        const ReadOptions& options) {
  std::vector<std::string> local;
  for (Reader& file : files) {
    Header& header = file.header();
    if (header.stored_first_id && header.labels.empty()) {
      throw InputError(file.path() + ": has numbers for ids, and they can't be matched to names");
    }
    if (header.id_kind == Header::IdKind::numbers) {
      const bool is_text = header.has_text_ids || header.kind == Header::Kind::dense_table;
      header.id_kind = is_text ? Header::IdKind::names : Header::IdKind::digits;
    }
    header.ambiguous_size_line.reset();
    file.parse();
    if (header.has_line_per_vertex) {
      refuse_names_with_blanks(context.ranks(), file);
    }
    local.insert(local.end(), file.local().names.names().begin(), file.local().names.names().end());
    if (context.ranks().is_root()) {
      local.insert(local.end(), header.labels.begin(), header.labels.end());
    }
  }
  refuse_ambiguous_titles(context.ranks(), files);
  auto names = std::make_shared<const std::vector<std::string>>(
      gather_names(context.ranks(), std::move(local)));
  if (!options.ids) {
    refuse_twin_numbers(*names);
  }
  return names;
}

/// The final id of each text: its position among the names, or without names its value.
template <class Texts>
std::vector<Index> ids_of(const Texts& texts, const VertexNames& names) {
  std::vector<Index> ids;
  ids.reserve(texts.size());
  for (const std::string& text : texts) {
    ids.push_back(names ? std::ranges::lower_bound(*names, text, name_precedes) - names->begin()
                        : io::parse_whole(text).value_or(0));
  }
  return ids;
}

/// Replaces positions, which count from 1 and are already on the device, by their labels' ids.
void relabel(exec::Device& device, std::vector<Index> of_labels, CooChunks& chunks) {
  of_labels.insert(of_labels.begin(), 0);
  const Array table(device, of_labels, exec::width_for(std::ranges::max(of_labels)));
  exec::with_launcher(device, [&](auto launcher) {
    for (std::vector<Array>* axis : {&chunks.rows, &chunks.columns}) {
      for (Array& ids : *axis) {
        ids = ids.is_constant() ? ids : gather(launcher, table, ids);
      }
    }
  });
}

/// Gives the unnumbered entries their final ids, and uploads them.
void assign_indices(const comm::Context& context, Reader& file, const VertexNames& names) {
  const Header& header = file.header();
  LocalPart& local = file.local();
  const std::vector<Index> of_names = ids_of(local.names.names(), names);
  const std::vector<Index> of_labels = ids_of(header.labels, names);
  const bool is_dense_table = header.kind == Header::Kind::dense_table;
  const auto of_position = [&](Index position) {
    return of_labels.empty() ? position : of_labels[position];
  };
  const auto of_id = [&](Index id) {
    if (header.is_matrix_market()) {
      return of_labels.empty() ? id : of_labels[id - 1];
    }
    return names ? of_names[id] : id;
  };
  if (header.stored_first_id && !of_labels.empty()) {
    relabel(context.device(), of_labels, local.chunks);
  }
  NarrowEntries narrow;
  for (HostEntries& entries : local.unnumbered) {
    for (Index& row : entries.rows) {
      row = is_dense_table && !header.has_row_labels ? of_position(local.lines_before + row)
                                                     : of_id(row);
    }
    for (Index& column : entries.columns) {
      column = is_dense_table ? of_position(column) : of_id(column);
    }
    std::ranges::transform(entries.listed_vertices, entries.listed_vertices.begin(), of_id);
    narrow.assign(entries);
    local.upload(context.device(), entries, narrow);
    entries = {};
  }
  local.names = {};
  for (const Index label : of_labels) {
    local.max_ids.columns = std::max(local.max_ids.columns, label);
    local.has_id_zero |= label == 0;
  }
  if (context.ranks().is_root()) {
    local.other_vertices.insert(local.other_vertices.end(), of_labels.begin(), of_labels.end());
  }
}

/// Refuses a file of names if another file or an option requires numbers.
void refuse_names(const Reader& named, const Reader* positional, const ReadOptions& options) {
  if (positional != nullptr) {
    throw InputError(fmt::format(
        "{}: has names for ids, and they can't be matched to the rows of {}, which has none",
        named.path(), positional->path()));
  }
  if (options.first_id || options.ids == Ids::numbers) {
    throw InputError(fmt::format(
        "{}: has names for ids, so {}", named.path(),
        options.first_id ? "--first-id has no effect" : "it can't be read with --ids numbers"));
  }
}

}  // namespace

VertexNames parse_with_one_numbering(const comm::Context& context, std::vector<Reader>& files,
                                     const ReadOptions& options) {
  const auto found =
      std::ranges::find_if(files, [](const Reader& file) { return file.header().is_positional(); });
  const Reader* positional = found == files.end() ? nullptr : &*found;
  bool are_names = false;
  for (Reader& file : files) {
    Header& header = file.header();
    header.may_be_names = positional == nullptr && !options.first_id && options.ids != Ids::numbers;
    if (has_names(header) || (options.ids == Ids::names && !header.is_positional())) {
      refuse_names(file, positional, options);
      are_names = true;
    }
  }
  are_names = are_names || !std::ranges::all_of(files, [](Reader& file) { return file.parse(); });
  const VertexNames names = are_names ? parse_names(context, files, options) : nullptr;
  for (Reader& file : files) {
    const Header& header = file.header();
    if (header.kind == Header::Kind::dense_table && !header.has_row_labels &&
        !header.labels.empty() && header.labels.size() != file.lines()) {
      throw InputError(fmt::format("{}: has {} labelled columns, and {} rows without labels",
                                   file.path(), header.labels.size(), file.lines()));
    }
    context.ranks().together([&] { assign_indices(context, file, names); });
  }
  return names;
}

}  // namespace lockstep::sparse
