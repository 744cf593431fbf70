/// Sorts a list's files into Markov chains, and finds the repeated and the discarded ones.
#include "gauge/ensemble/file_order.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <functional>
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
  for (const char* name : {"beta", "c0", "kappa", "csw", "twisted-mass", "kappa-strange"}) {
    std::optional<double> first;
    std::string first_path;
    for (std::size_t i = 0; i < files.size(); ++i) {
      // A file of Lockstep's states its whole action, but for the quarks that it doesn't have.
      const std::string text = stated(files[i].labels, name);
      const bool is_ours = !stated(files[i].labels, "seed").empty();
      const std::optional<double> value = text.empty() && is_ours ? 0 : io::parse_real(text);
      if (value && first && *value != *first) {
        throw InputError(fmt::format("{}: has {} {}, and {} has {}, so they aren't of one ensemble",
                                     paths[i], name, *value, first_path, *first));
      }
      if (value && !first) {
        first = value;
        first_path = paths[i];
      }
    }
  }
}

void require_one_kind_of_ends(const std::vector<std::string>& paths,
                              const std::vector<FileSummary>& files) {
  for (const char* name : {"boundary", "cg"}) {
    std::optional<std::size_t> first;
    for (std::size_t i = 0; i < files.size(); ++i) {
      if (stated(files[i].labels, "seed").empty()) {
        continue;
      }
      first = first.value_or(i);
      if (stated(files[i].labels, name) != stated(files[*first].labels, name)) {
        throw InputError(fmt::format("{}: has another {} than {}, so they aren't of one ensemble",
                                     paths[i], name, paths[*first]));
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

using Streams = std::vector<std::vector<std::size_t>>;

/// Puts indices with equal names together, in the order in which the names first come.
Streams by_name(const std::vector<std::size_t>& indices,
                const std::function<std::string(std::size_t)>& name_of) {
  std::map<std::string, std::size_t> places;
  Streams streams;
  for (const std::size_t index : indices) {
    const auto [place, is_new] = places.try_emplace(name_of(index), streams.size());
    (is_new ? streams.emplace_back() : streams[place->second]).push_back(index);
  }
  return streams;
}

/// Splits files that have no labels to order them, if their paths fall into long series that each
/// differ only in the last number of the file's name. openQCD names its streams like that.
Streams by_series_name(const std::vector<std::size_t>& indices,
                       const std::vector<std::string>& paths) {
  constexpr std::size_t kMinSeries = 4;
  const Streams streams = by_name(indices, [&](std::size_t index) {
    const std::filesystem::path path = std::filesystem::path(paths[index]).lexically_normal();
    constexpr std::string_view kDigits = "0123456789";
    std::string name = path.extension() == ".h5" ? path.stem() : path.filename();
    const std::size_t last = name.find_last_of(kDigits);
    name.resize(last == std::string::npos ? name.size() : name.find_last_not_of(kDigits, last) + 1);
    return (path.parent_path() / name).string();
  });
  const bool are_series =
      std::ranges::all_of(streams, [](const auto& stream) { return stream.size() >= kMinSeries; });
  return are_series ? streams : Streams{indices};
}

}  // namespace

FileOrder order_files(const comm::Context& context, const std::vector<std::string>& paths,
                      const std::vector<FileSummary>& files) {
  require_one_action(paths, files);
  require_one_kind_of_ends(paths, files);
  FileOrder order{.is_discarded = find_discarded(context, paths, files)};
  const auto number = [&](std::size_t index) { return sequence_number(files[index].labels); };

  // A rejected trajectory repeats its links under a new number, and counts. So only links that come
  // again under one number, or without numbers under one name, are repeats.
  std::map<std::string, std::size_t> seen;
  std::vector<std::size_t> distinct;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const std::string links = stated(files[i].labels, "links");
    const std::string identity =
        fmt::format("{} {}", links.empty() ? std::to_string(files[i].fingerprint) : links,
                    number(i) > 0 ? std::to_string(number(i))
                                  : std::filesystem::path(paths[i]).lexically_normal().string());
    if (const auto [original, is_new] = seen.try_emplace(identity, i); !is_new) {
      order.repeats.emplace_back(i, original->second);
    } else {
      distinct.push_back(i);
    }
  }
  // Numbers that are missing or come twice don't order a chain.
  const auto sort_by_number = [&](std::vector<std::size_t>& chain) {
    std::vector<std::size_t> sorted = chain;
    std::ranges::sort(sorted, {}, number);
    const bool is_numbered = number(sorted.front()) > 0 &&
                             std::ranges::adjacent_find(sorted, {}, number) == sorted.end();
    chain = is_numbered ? sorted : chain;
    return is_numbered;
  };
  for (auto& chain :
       by_name(distinct, [&](std::size_t i) { return chain_name(files[i].labels); })) {
    for (auto& stream : sort_by_number(chain) ? Streams{chain} : by_series_name(chain, paths)) {
      sort_by_number(stream);
      std::ranges::copy(stream, std::back_inserter(order.indices));
      order.lengths.push_back(stream.size());
    }
  }
  // One file from each of many chains makes one series of independent samples.
  if (order.lengths.size() == order.indices.size()) {
    order.lengths = {order.indices.size()};
  }
  return order;
}

}  // namespace lockstep::gauge
