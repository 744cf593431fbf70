/// Parses a list's lines into paths, and finds the shortest names that tell its files apart.
#include "potts/list/alignment_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <map>
#include <set>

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

/// Returns the list's paths as they lead from the working folder, one on each line.
std::string found_paths(const std::string& list) {
  const std::string text = io::read_text(list, kMaxListBytes);
  std::string_view rest = text;
  std::string paths;
  std::size_t count = 0;
  bool has_file = false;
  for (std::string_view line; !(line = io::trimmed(io::next_line(rest))).empty();) {
    if (line.starts_with('#')) {
      continue;
    }
    if (++count > io::kMaxReplicas) {
      throw InputError(
          fmt::format("{}: has more than the limit of {} lines", list, io::kMaxReplicas));
    }
    std::error_code unreadable;
    fs::path path = unquoted(line);
    if (const fs::path beside = fs::path(list).parent_path() / path;
        !fs::exists(path, unreadable) && fs::exists(beside, unreadable)) {
      path = beside;
    }
    has_file = has_file || fs::exists(path, unreadable);
    paths += path.string() + '\n';
  }
  if (!has_file) {
    throw InputError(fmt::format("{}: {}; a list has the path of one alignment on each line", list,
                                 count == 0
                                     ? "is empty"
                                     : "names no file that exists, beginning with " +
                                           io::in_quotes(paths.substr(0, paths.find('\n')))));
  }
  return paths;
}

/// A file's names, from the shortest to the longest: alone, and then with ever more of its
/// folders.
std::vector<std::string> names_for(const std::string& path, bool needs_extension) {
  const fs::path normal = fs::path(path).lexically_normal();
  const fs::path unpacked = normal.extension() == ".gz" ? normal.stem() : normal.filename();
  std::vector<std::string> names{needs_extension ? normal.filename() : unpacked.stem()};
  for (fs::path folder = normal.parent_path(); folder.has_filename();
       folder = folder.parent_path()) {
    names.push_back(folder.filename().string() + '-' + names.back());
  }
  return names;
}

void name_alignments(std::vector<ListedAlignment>& alignments, const std::string& list) {
  std::map<std::string, int> counts;
  for (const ListedAlignment& alignment : alignments) {
    for (const bool needs_extension : {false, true}) {
      std::vector<std::string> names = names_for(alignment.path, needs_extension);
      if (!needs_extension || names != names_for(alignment.path, false)) {
        std::ranges::for_each(names, [&](const std::string& name) { ++counts[name]; });
      }
    }
  }
  for (ListedAlignment& alignment : alignments) {
    std::vector<std::string> names = names_for(alignment.path, false);
    std::ranges::move(names_for(alignment.path, true), std::back_inserter(names));
    const auto unique =
        std::ranges::find_if(names, [&](const std::string& name) { return counts[name] == 1; });
    // A path that is the end of a longer one has no name of its own, but the longer one has.
    alignment.name = io::printable(unique != names.end() ? *unique : names.back());
    alignment.name = alignment.name.empty() ? "unnamed" : alignment.name;
  }
  std::map<std::string, std::string> paths;
  for (const ListedAlignment& alignment : alignments) {
    if (const auto [first, is_new] = paths.try_emplace(alignment.name, alignment.path); !is_new) {
      throw InputError(
          fmt::format("{}: the results of {} and {} would both be named {}; rename one", list,
                      first->second, alignment.path, alignment.name));
    }
  }
}

}  // namespace

std::vector<ListedAlignment> read_alignment_list(const comm::Communicator& ranks,
                                                 const std::string& path, const io::Log& log) {
  const std::string text = ranks.ask_root([&] { return found_paths(path); });
  std::string_view rest = text;
  std::set<fs::path> seen;
  std::vector<ListedAlignment> alignments;
  for (std::string_view line; !(line = io::next_word(rest, "\n")).empty();) {
    if (seen.insert(fs::path(line).lexically_normal()).second) {
      alignments.push_back({std::string(line)});
    } else {
      log.note(fmt::format("{} lists {} again, and it is fitted once", path, io::printable(line)));
    }
  }
  name_alignments(alignments, path);
  return alignments;
}

}  // namespace lockstep::potts
