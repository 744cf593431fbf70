/// Loads an ensemble's files in turn, and selects those that enter the averages.
#include "gauge/ensemble/file_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <utility>

#include "gauge/formats/run_files.hpp"
#include "gauge/lattice/counts.hpp"
#include "gauge/run/provenance.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {
namespace {

std::vector<FileSummary> check_headers(const comm::Context& context,
                                       const EnsembleSettings& settings) {
  if (settings.paths.empty()) {
    throw InputError("there is no file to measure");
  }
  std::vector<FileSummary> files;
  for (const std::string& path : settings.paths) {
    const FileSummary& file = files.emplace_back(inspect(context, path, settings.hints));
    const FileSummary& first = files.front();
    if (file.group != first.group || file.size != first.size) {
      throw InputError(fmt::format("{}: holds {}, but {} holds {}", path, describe_lattice(file),
                                   settings.paths.front(), describe_lattice(first)));
    }
  }
  return files;
}

}  // namespace

FileList::FileList(const comm::Context& context, const EnsembleSettings& settings, io::Log log)
    : context_(&context),
      settings_(&settings),
      log_(std::move(log)),
      paths_(settings.paths),
      summaries_(check_headers(context, settings)),
      order_(order_files(context, settings.paths, summaries_)) {}

void FileList::read_theory(const comm::Groups& groups) {
  context_->ranks().together([&] {
    if (groups.index() == 0) {
      const LoadedFile& file = loaded_.emplace(
          read_configuration(groups.context(), paths_.front(), settings_->split, settings_->hints));
      holds_first_ = true;
      theory_ = theory_of(file.configuration);
    }
  });
  using Bytes = std::array<char, sizeof(Theory)>;
  auto bytes = std::bit_cast<Bytes>(theory_);
  groups.broadcast({bytes.begin(), bytes.end()}, 0).copy(bytes.data(), bytes.size());
  theory_ = std::bit_cast<Theory>(bytes);
}

double FileList::entry(std::uint64_t file, Entry which) const { return records_.at(file)[which]; }

const LoadedFile& FileList::load(const comm::Context& group, std::uint64_t index) {
  const std::string& path = paths_[index];
  if (!std::exchange(holds_first_, false) || index > 0) {
    loaded_.reset();  // Two configurations need not be in memory at once.
  }
  const LoadedFile& file =
      loaded_
          ? *loaded_
          : loaded_.emplace(read_configuration(group, path, settings_->split, settings_->hints));
  if (const Theory found = theory_of(file.configuration); !same_lattice(found, theory_)) {
    throw InputError(fmt::format("{}: holds {}, but {} holds {}", path, describe_lattice(found),
                                 paths_.front(), describe_lattice(theory_)));
  }
  require_group_elements(group, file.configuration, path);
  return file;
}

void FileList::mark_done(const std::array<double, 3>& observables) {
  const auto [plaquette, link_trace, modulus] = observables;
  const FileSummary& summary = summaries_[done()];
  records_.add(done() + 1,
               std::array{static_cast<double>(sequence_number(summary.labels)), plaquette,
                          link_trace, modulus, static_cast<double>(summary.fingerprint)});
}

Selection FileList::selection(std::optional<std::uint64_t> discard) const {
  // One configuration is measured for its own sake, and is no average.
  const bool is_automatic = !discard && size() > 1;
  const Selection all{.indices = order_.indices, .lengths = order_.lengths};
  Selection selection{.drops_transient = is_automatic};
  for (const std::span stream : all.chains()) {
    std::size_t& length = selection.lengths.emplace_back();
    for (const std::size_t index : stream.subspan(std::min(discard.value_or(0), stream.size()))) {
      if (index < done() && !(is_automatic && order_.is_discarded[index])) {
        selection.indices.push_back(index);
        ++length;
      }
    }
  }
  return without_transient(selection, [&](std::size_t index) { return entry(index, kPlaquette); });
}

std::uint64_t FileList::report_exclusions(const Selection& selection) const {
  const std::vector<std::string>& paths = paths_;
  for (const auto& [repeat, original] : order_.repeats) {
    log_.note(fmt::format("{} repeats the configuration in {}, which counts once", paths[repeat],
                          paths[original]));
  }
  warn_of_equal_links(selection);
  if (order_.lengths.size() > 1) {
    log_.note(fmt::format("the files come from {} streams, which are analysed as replicas",
                          order_.lengths.size()));
  }
  const std::uint64_t discarded = order_.indices.size() - selection.indices.size();
  if (selection.indices.empty()) {
    log_.warn(
        "all the files are discarded as thermalisation, so there are no averages; --discard 0 "
        "takes them as they are");
  } else if (discarded > 0) {
    log_.note(fmt::format("the averages leave out {} file{} as thermalisation", discarded,
                          discarded == 1 ? "" : "s"));
  }
  return discarded;
}

/// Warns of files with equal links. A rejected trajectory repeats the links just before it, so
/// equal neighbours are expected if the files have sequence numbers.
void FileList::warn_of_equal_links(const Selection& selection) const {
  std::map<std::pair<double, double>, std::size_t> last_seen;
  for (std::size_t i = 0; i < selection.indices.size(); ++i) {
    const std::size_t index = selection.indices[i];
    const auto [last, is_new] =
        last_seen.try_emplace({entry(index, kPlaquette), entry(index, kLinkTrace)}, i);
    if (!is_new && (last->second + 1 < i || entry(index, kSequence) == 0)) {
      log_.warn(fmt::format("{} has the links of {}, which so count twice", paths_[index],
                            paths_[selection.indices[last->second]]));
    }
    last->second = i;
  }
}

PolyakovResult FileList::polyakov(const Selection& selection) const {
  return summarise_polyakov(
      theory_, entries_of(records_.gather(selection.indices, kEntries), kEntries, {kModulus}),
      selection.lengths);
}

void FileList::read(const io::RunFileReader& file) {
  if (file.has_array("files")) {
    records_.read(file, context_->ranks());
  }
  std::vector<std::size_t> measured;
  std::vector<std::size_t> others;
  for (std::size_t i = 0; i < size(); ++i) {
    const bool is_next = measured.size() < done() &&
                         entry(measured.size(), kFingerprint) == summaries_[i].fingerprint;
    (is_next ? measured : others).push_back(i);
  }
  if (measured.size() < done()) {
    const std::size_t place = measured.empty() ? 0 : measured.back() + 1;
    throw InputError(fmt::format(
        "{}: holds the measurements of {} files, and this list doesn't have them all, in their "
        "order: {}",
        file.path(), done(),
        place == size() ? "it is shorter"
                        : paths_[place] + " is not the file that was measured in its place"));
  }
  measured.insert(measured.end(), others.begin(), others.end());
  reorder(measured);
}

void FileList::reorder(const std::vector<std::size_t>& places) {
  const auto gathered = [&](const auto& values) {
    auto moved = values;
    for (std::size_t i = 0; i < places.size(); ++i) {
      moved[i] = values[places[i]];
    }
    return moved;
  };
  paths_ = gathered(paths_);
  summaries_ = gathered(summaries_);
  order_.is_discarded = gathered(order_.is_discarded);
  std::vector<std::size_t> new_places(places.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    new_places[places[i]] = i;
  }
  for (std::size_t& index : order_.indices) {
    index = new_places[index];
  }
  for (auto& [repeat, original] : order_.repeats) {
    repeat = new_places[repeat];
    original = new_places[original];
  }
}

}  // namespace lockstep::gauge
