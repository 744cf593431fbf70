#include "sparse/ids.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "io/text/strings.hpp"
#include "lockstep/error.hpp"
#include "sparse/fields.hpp"
#include "sparse/names.hpp"

namespace lockstep::sparse {
namespace {

bool has_names(const Header& header) {
  return header.spelling == Header::Spelling::names ||
         std::ranges::any_of(header.labels, [&](const std::string& label) {
           return !is_digits(label) || (header.may_be_names && needs_name(label)) ||
                  io::parse_whole(label).value_or(kLargestDimension) >= kLargestDimension;
         });
}

/// A line of two words is an edge if one of them is a vertex elsewhere, in any of the files.
void refuse_doubtful_titles(const comm::Communicator& ranks, const std::vector<Reader>& files) {
  const auto is_vertex = [&](const std::string& name) {
    Word uses = 0;
    Word doubtful_uses = 0;
    for (const Reader& file : files) {
      uses +=
          ranks.sum(file.own().names.uses(name)) + std::ranges::count(file.header().labels, name);
      doubtful_uses += std::ranges::count(file.header().doubtful_titles, name);
    }
    return uses > doubtful_uses;
  };
  for (const Reader& file : files) {
    const std::vector<std::string>& words = file.header().doubtful_titles;
    if (!words.empty() && std::ranges::none_of(words, is_vertex)) {
      throw InputError(fmt::format(
          "{}: its first line may be titles or an edge, since neither {} nor {} comes again; give "
          "--columns with those titles, or --layout edges if it is an edge",
          file.path(), io::in_quotes(words[0]), io::in_quotes(words[1])));
    }
  }
}

/// NetworkX doesn't quote a name that holds a blank, so its words look like neighbours.
void refuse_names_with_blanks(const comm::Communicator& ranks, const Reader& file) {
  const std::deque<std::string>& own = file.own().names.names();
  std::vector<std::string> heads;
  for (const HostEntries& entries : file.own().waiting) {
    for (const Word head : entries.heads) {
      heads.push_back(own[head]);
    }
  }
  heads = all_names(ranks, std::move(heads));
  const auto begins_a_line = [&](const std::string& name) {
    return std::ranges::binary_search(heads, name, name_precedes);
  };
  if (heads.size() != file.lines() || ranks.any(!std::ranges::all_of(own, begins_a_line))) {
    throw InputError(
        file.path() +
        ": doesn't have one line for each vertex, as NetworkX writes it, so it is cut short or its "
        "names hold blanks; write such names with delimiter=',', or give --layout adjacency if "
        "each word is a vertex");
  }
}

VertexNames parse_names(const comm::Context& context, std::vector<Reader>& files,
                        const ReadOptions& options) {
  std::vector<std::string> own;
  for (Reader& file : files) {
    Header& header = file.header();
    if (header.spelling == Header::Spelling::numbers) {
      const bool is_text = header.has_text_ids || header.kind == Header::Kind::grid;
      header.spelling = is_text ? Header::Spelling::names : Header::Spelling::digits;
    }
    header.doubtful_size.reset();
    file.parse();
    if (header.has_line_per_vertex) {
      refuse_names_with_blanks(context.ranks(), file);
    }
    own.insert(own.end(), file.own().names.names().begin(), file.own().names.names().end());
    if (context.ranks().is_root()) {
      own.insert(own.end(), header.labels.begin(), header.labels.end());
    }
  }
  refuse_doubtful_titles(context.ranks(), files);
  auto names =
      std::make_shared<const std::vector<std::string>>(all_names(context.ranks(), std::move(own)));
  if (!options.ids) {
    refuse_twin_numbers(*names);
  }
  return names;
}

template <class Texts>
std::vector<Word> ids_of(const Texts& texts, const VertexNames& names) {
  std::vector<Word> ids;
  ids.reserve(texts.size());
  for (const std::string& text : texts) {
    ids.push_back(names ? std::ranges::lower_bound(*names, text, name_precedes) - names->begin()
                        : io::parse_whole(text).value_or(0));
  }
  return ids;
}

/// Gives the entries that wait for them their final ids.
void number_waiting(const comm::Context& context, Reader& file, const VertexNames& names) {
  const Header& header = file.header();
  Stretch& own = file.own();
  const std::vector<Word> of_names = ids_of(own.names.names(), names);
  const std::vector<Word> of_labels = ids_of(header.labels, names);
  const bool is_grid = header.kind == Header::Kind::grid;
  const auto of_place = [&](Word place) { return of_labels.empty() ? place : of_labels[place]; };
  const auto of_id = [&](Word id) {
    if (header.is_market()) {
      return of_labels.empty() ? id : of_labels[id - 1];
    }
    return names ? of_names[id] : id;
  };
  NarrowEntries narrow;
  for (HostEntries& entries : own.waiting) {
    for (Word& row : entries.rows) {
      row = is_grid && !header.has_row_labels ? of_place(own.lines_before + row) : of_id(row);
    }
    for (Word& column : entries.columns) {
      column = is_grid ? of_place(column) : of_id(column);
    }
    std::ranges::transform(entries.heads, entries.heads.begin(), of_id);
    narrow.assign(entries);
    own.keep(context.device(), entries, narrow);
    entries = {};
  }
  own.names = {};
  for (const Word label : of_labels) {
    own.highest.columns = std::max(own.highest.columns, label);
    own.has_id_zero |= label == 0;
  }
  if (context.ranks().is_root()) {
    own.other_vertices.insert(own.other_vertices.end(), of_labels.begin(), of_labels.end());
  }
}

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
    if (header.kind == Header::Kind::grid && !header.has_row_labels && !header.labels.empty() &&
        header.labels.size() != file.lines()) {
      throw InputError(fmt::format("{}: has {} labelled columns, and {} rows without labels",
                                   file.path(), header.labels.size(), file.lines()));
    }
    context.ranks().together([&] { number_waiting(context, file, names); });
  }
  return names;
}

}  // namespace lockstep::sparse
