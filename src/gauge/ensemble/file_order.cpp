/// Sorts a list's files into Markov chains, and finds the repeated and the discarded ones.
#include "gauge/ensemble/file_order.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <map>

#include "gauge/run/kept_files.hpp"
#include "gauge/run/provenance.hpp"
#include "io/text/strings.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {
namespace {

void require_one_action(const std::vector<std::string>& paths,
                        const std::vector<FileSummary>& files) {
  for (const char* name : {"beta", "c0"}) {
    std::optional<double> first;
    std::string first_path;
    for (std::size_t i = 0; i < files.size(); ++i) {
      const std::optional<double> value = io::parse_real(stated(files[i].labels, name));
      if (value && first && *value != *first) {
        throw InputError(
            fmt::format("{}: was made at {} {}, and {} at {}; they are no one ensemble", paths[i],
                        name, *value, first_path, *first));
      }
      if (value && !first) {
        first = value;
        first_path = paths[i];
      }
    }
  }
}

/// A name that the files of one run share. A chain may consist of several runs.
std::string run_name(const Labels& labels) {
  const std::string first_update = stated(labels, "first-update");
  return fmt::format("{} {}", chain_name(labels), first_update.empty() ? "0" : first_update);
}

/// The number of updates that a kept configuration's run discarded, according to the run file
/// beside it. The text is empty if there is no such file.
std::string discarded_by_run_file(const comm::Context& lone, const std::string& kept,
                                  const Labels& labels) {
  for (const std::string& path : run_files_beside(kept)) {
    if (std::error_code unreadable; !std::filesystem::is_regular_file(path, unreadable)) {
      continue;
    }
    try {
      const Labels own = inspect(lone, path).labels;
      const std::optional<Provenance> run = stated_provenance(own);
      // An openQCD file has no labels, and a run keeps no other's files under its name.
      if (run && (labels.empty() || run_name(own) == run_name(labels))) {
        return std::to_string(run->discarded);
      }
    } catch (const InputError&) {
      continue;  // The file isn't a gauge run file.
    }
  }
  return "";
}

/// Finds for each file whether its run discarded it. A kept configuration knows only of the updates
/// before it, so a later one knows better, and the run file knows best.
std::vector<bool> find_discarded(const comm::Context& context,
                                 const std::vector<std::string>& paths,
                                 const std::vector<FileSummary>& files) {
  std::map<std::string, Provenance> latest;
  for (const FileSummary& file : files) {
    if (const std::optional<Provenance> provenance = stated_provenance(file.labels)) {
      Provenance& known = latest[run_name(file.labels)];
      known = provenance->updates_done >= known.updates_done ? *provenance : known;
    }
  }
  const comm::Context lone = context.alone();
  std::map<std::vector<std::string>, std::optional<std::uint64_t>> by_run_file;
  std::vector<bool> is_discarded;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const Labels& labels = files[i].labels;
    std::vector<std::string> source = run_files_beside(paths[i]);
    source.push_back(run_name(labels));
    const auto [entry, is_new] = by_run_file.try_emplace(source);
    if (is_new) {
      entry->second = io::parse_whole(
          context.ranks().ask_root([&] { return discarded_by_run_file(lone, paths[i], labels); }));
    }
    const std::optional<Provenance> own = stated_provenance(labels);
    const std::optional<std::uint64_t> update = own ? own->updates_done : kept_number(paths[i]);
    const std::uint64_t discarded =
        entry->second.value_or(own ? latest[source.back()].discarded : 0);
    is_discarded.push_back(discarded > 0 && update && *update <= discarded);
  }
  return is_discarded;
}

}  // namespace

FileOrder order_files(const comm::Context& context, const std::vector<std::string>& paths,
                      const std::vector<FileSummary>& files) {
  require_one_action(paths, files);
  FileOrder order{.is_discarded = find_discarded(context, paths, files)};
  const auto number = [&](std::size_t index) { return sequence_number(files[index].labels); };

  // A rejected trajectory repeats its links under a new number, and counts. So only links that come
  // again under one number, or without numbers under one name, are repeats.
  std::map<std::string, std::size_t> seen;
  std::vector<std::string> names;
  std::map<std::string, std::vector<std::size_t>> chains;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const std::string links = stated(files[i].labels, "links");
    const std::string identity =
        fmt::format("{} {}", links.empty() ? std::to_string(files[i].fingerprint) : links,
                    number(i) > 0 ? std::to_string(number(i))
                                  : std::filesystem::path(paths[i]).lexically_normal().string());
    if (const auto [original, is_new] = seen.try_emplace(identity, i); !is_new) {
      order.repeats.emplace_back(i, original->second);
      continue;
    }
    const std::string name = chain_name(files[i].labels);
    if (!chains.contains(name)) {
      names.push_back(name);
    }
    chains[name].push_back(i);
  }
  for (const std::string& name : names) {
    std::vector<std::size_t> indices = chains[name];
    std::ranges::sort(indices, {}, number);
    // Numbers that are missing or come twice don't order a chain.
    const bool is_numbered = number(indices.front()) > 0 &&
                             std::ranges::adjacent_find(indices, {}, number) == indices.end();
    std::ranges::copy(is_numbered ? indices : chains[name], std::back_inserter(order.indices));
  }
  return order;
}

}  // namespace lockstep::gauge
