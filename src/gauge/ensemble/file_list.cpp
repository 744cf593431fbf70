/// Loads an ensemble's files in turn, and selects those that enter the averages.
#include "gauge/ensemble/file_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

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
      summaries_(check_headers(context, settings)),
      order_(order_files(context, settings.paths, summaries_)),
      loaded_(read_configuration(context, settings.paths.front(), settings.split, settings.hints)),
      theory_(theory_of(loaded_.configuration)) {}

double FileList::entry(std::uint64_t file, Entry which) const { return records_.at(file)[which]; }

const Configuration& FileList::load_next() {
  const std::string& path = settings_->paths[done()];
  if (done() > 0) {
    // Freeing these first keeps two configurations from being in memory at once.
    loaded_.configuration.links = std::vector<double>();
    loaded_ = read_configuration(*context_, path, settings_->split, settings_->hints);
  }
  if (const Theory found = theory_of(loaded_.configuration); !same_lattice(found, theory_)) {
    throw InputError(fmt::format("{}: holds {}, but {} holds {}", path, describe_lattice(found),
                                 settings_->paths.front(), describe_lattice(theory_)));
  }
  require_group_elements(*context_, loaded_.configuration, path);
  log_.warn(loaded_.warnings);
  return loaded_.configuration;
}

void FileList::mark_done() {
  const Observables& found = loaded_.observables;
  const FileSummary& summary = summaries_[done()];
  records_.add(done() + 1, std::array{static_cast<double>(sequence_number(summary.labels)),
                                      found.plaquette, found.link_trace, std::abs(found.polyakov),
                                      static_cast<double>(summary.fingerprint)});
}

Selection FileList::selection(std::optional<std::uint64_t> discard) const {
  // One configuration is measured for its own sake, and is no average.
  const bool is_automatic = !discard && size() > 1;
  Selection selection{.drops_transient = is_automatic};
  for (std::size_t i = discard.value_or(0); i < order_.indices.size(); ++i) {
    const std::size_t index = order_.indices[i];
    if (index < done() && !(is_automatic && order_.is_discarded[index])) {
      selection.indices.push_back(index);
    }
  }
  selection.indices =
      without_transient(selection, [&](std::size_t index) { return entry(index, kPlaquette); });
  return selection;
}

std::uint64_t FileList::report_exclusions(const Selection& selection) const {
  const std::vector<std::string>& paths = settings_->paths;
  for (const auto& [repeat, original] : order_.repeats) {
    log_.note(fmt::format("{} repeats the configuration in {}, which counts once", paths[repeat],
                          paths[original]));
  }
  warn_of_equal_links(selection);
  const std::uint64_t discarded = order_.indices.size() - selection.indices.size();
  if (selection.indices.empty()) {
    log_.warn(
        "all the files are discarded as thermalisation, so there are no averages; --discard 0 "
        "takes them as they are");
  } else if (discarded > 0) {
    log_.note(fmt::format("the averages leave out {} files as thermalisation", discarded));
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
      log_.warn(fmt::format("{} has the links of {}, which so count twice", settings_->paths[index],
                            settings_->paths[selection.indices[last->second]]));
    }
    last->second = i;
  }
}

PolyakovResult FileList::polyakov(const Selection& selection) const {
  return summarise_polyakov(
      theory_, entries_of(records_.gather(selection.indices, kEntries), kEntries, {kModulus}));
}

void FileList::read(const io::RunFileReader& file) {
  if (file.has_array("files")) {
    records_.read(file, context_->ranks());
  }
  for (std::uint64_t i = 0; i < done(); ++i) {
    if (i == size() || entry(i, kFingerprint) != summaries_[i].fingerprint) {
      throw InputError(fmt::format(
          "{}: holds the measurements of {} files, and this list doesn't start with them: {}",
          file.path(), done(),
          i == size() ? "it is shorter"
                      : settings_->paths[i] + " is not the file that was measured in its place"));
    }
  }
}

}  // namespace lockstep::gauge
