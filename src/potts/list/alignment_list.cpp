/// Parses a list's lines into paths, and finds the shortest names that tell its files apart.
#include "potts/list/alignment_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <map>
#include <set>

#include "io/files/canonical_name.hpp"
#include "io/text/strings.hpp"
#include "io/text/text_file.hpp"
#include "lockstep/error.hpp"
#include "lockstep/io/replica_set.hpp"

namespace lockstep::potts {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxListBytes = std::size_t{64} << 20;

/// A spreadsheet, and a file manager's "copy path", put quotes round a path.
std::string_view unquoted(std::string_view line) {
  const bool is_quoted =
      line.size() > 2 && line.front() == line.back() && (line[0] == '"' || line[0] == '\'');
  return is_quoted ? line.substr(1, line.size() - 2) : line;
}

/// People write paths from the working folder or from the list's, so a file is looked for in both.
fs::path located(const fs::path& path, const std::string& list) {
  std::error_code unreadable;
  fs::path beside = fs::path(list).parent_path() / path;
  if (!fs::exists(beside, unreadable) || fs::equivalent(path, beside, unreadable)) {
    return path;
  }
  if (fs::exists(path, unreadable)) {
    throw InputError(
        fmt::format("{}: {} may be the file in the working folder or {}; write its whole path",
                    list, io::in_quotes(path.string()), beside.string()));
  }
  return beside;
}

/// Returns the list's paths as they lead from the working folder.
std::vector<std::string> found_paths(const std::string& list) {
  const std::string text = io::read_text(list, kMaxListBytes);
  std::string_view rest = text;
  std::vector<std::string> paths;
  bool has_file = false;
  for (std::string_view line; !(line = io::trimmed(io::next_line(rest))).empty();) {
    if (line.starts_with('#')) {
      continue;
    }
    if (paths.size() == io::kMaxReplicas) {
      throw InputError(
          fmt::format("{}: has more than the limit of {} lines", list, io::kMaxReplicas));
    }
    std::error_code unreadable;
    const fs::path path = located(unquoted(line), list);
    has_file = has_file || fs::exists(path, unreadable);
    paths.push_back(path);
  }
  if (!has_file) {
    throw InputError(fmt::format("{}: {}; a list has the path of one alignment on each line", list,
                                 paths.empty() ? "is empty"
                                               : "names no file that exists, beginning with " +
                                                     io::in_quotes(paths.front())));
  }
  return paths;
}

/// A file's names, from the shortest to the longest: alone, and then with ever more of its
/// folders.
std::vector<std::string> names_for(const std::string& path, bool needs_extension) {
  fs::path normal = fs::path(path).lexically_normal();
  if (!normal.has_filename()) {
    normal /= "folder";
  }
  const fs::path unpacked = normal.extension() == ".gz" ? normal.stem() : normal.filename();
  std::vector<std::string> names{needs_extension ? normal.filename() : unpacked.stem()};
  for (fs::path folder = normal.parent_path(); folder.has_filename();
       folder = folder.parent_path()) {
    names.push_back(folder.filename().string() + '-' + names.back());
  }
  return names;
}

std::vector<std::string> all_names_for(const std::string& path) {
  std::vector<std::string> names = names_for(path, false);
  if (std::vector<std::string> longer = names_for(path, true); longer != names) {
    std::ranges::move(longer, std::back_inserter(names));
  }
  std::ranges::transform(names, names.begin(), io::printable);
  return names;
}

/// Names the alignments that have no name yet.
void name_alignments(std::vector<ListedAlignment>& alignments, const std::string& list) {
  std::map<std::string, int> counts;
  for (const ListedAlignment& alignment : alignments) {
    for (const std::string& name : all_names_for(alignment.path)) {
      ++counts[name];
    }
  }
  std::map<std::string, std::string> paths;
  for (ListedAlignment& alignment : alignments) {
    if (alignment.name.empty()) {
      const std::vector<std::string> names = all_names_for(alignment.path);
      const auto unique =
          std::ranges::find_if(names, [&](const std::string& name) { return counts[name] == 1; });
      // A path that is the end of a longer one has no name of its own, but the longer one has.
      alignment.name = unique != names.end() ? *unique : names.back();
    }
    if (const auto [first, is_new] = paths.try_emplace(alignment.name, alignment.path); !is_new) {
      throw InputError(
          fmt::format("{}: the results of {} and {} would both be named {}; rename one", list,
                      first->second, alignment.path, alignment.name));
    }
  }
}

}  // namespace

std::vector<ListedAlignment> read_alignment_list(const comm::Communicator& ranks,
                                                 const std::string& path,
                                                 const std::map<std::string, std::string>& named,
                                                 const io::Log& log) {
  // The root writes two lines for each entry: its path, and its name, or "/" for a repeat.
  const std::string text = ranks.ask_root([&] {
    std::map<std::string, std::string> names;
    for (const auto& [name, earlier] : named) {
      names[io::canonical_name(earlier)] = name;
    }
    std::set<std::string> seen;
    std::vector<ListedAlignment> alignments;
    std::string lines;
    for (const std::string& found : found_paths(path)) {
      if (const std::string place = io::canonical_name(found); seen.insert(place).second) {
        alignments.push_back({found, names[place]});
      } else {
        lines += found + "\n/\n";
      }
    }
    name_alignments(alignments, path);
    for (const ListedAlignment& alignment : alignments) {
      lines += alignment.path + '\n' + alignment.name + '\n';
    }
    return lines;
  });
  std::string_view rest = text;
  std::vector<ListedAlignment> alignments;
  for (std::string_view line; !(line = io::next_word(rest, "\n")).empty();) {
    if (const std::string_view name = io::next_word(rest, "\n"); name != "/") {
      alignments.push_back({std::string(line), std::string(name)});
    } else {
      log.note(fmt::format("{} lists {} again, and it is fitted once", path, io::printable(line)));
    }
  }
  return alignments;
}

}  // namespace lockstep::potts
