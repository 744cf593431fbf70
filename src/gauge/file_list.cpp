#include "gauge/file_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gauge/counts.hpp"
#include "gauge/run_files.hpp"
#include "io/text.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {
namespace {

std::vector<std::uint32_t> check_headers(const comm::Context& context,
                                         const EnsembleSettings& settings) {
  if (settings.paths.empty()) {
    throw InputError("there is no file to measure");
  }
  std::vector<std::uint32_t> fingerprints;
  FileSummary first;
  for (const std::string& path : settings.paths) {
    const FileSummary file = inspect(context, path, settings.hints);
    first = fingerprints.empty() ? file : first;
    if (file.group != first.group || file.size != first.size) {
      throw InputError(fmt::format("{}: holds {}, but {} holds {}", path, describe_lattice(file),
                                   settings.paths.front(), describe_lattice(first)));
    }
    fingerprints.push_back(file.fingerprint);
  }
  return fingerprints;
}

/// Its number in its chain; 0 if it doesn't say.
double sequence_number(const LoadedFile& file) {
  return static_cast<double>(io::parse_whole(label_of(file, kSequenceLabel)).value_or(0));
}

}  // namespace

FileList::FileList(const comm::Context& context, const EnsembleSettings& settings,
                   io::Notify notify)
    : context_(&context),
      settings_(&settings),
      notify_(std::move(notify)),
      fingerprints_(check_headers(context, settings)),
      loaded_(read_configuration(context, settings.paths.front(), settings.split, settings.hints)),
      theory_(theory_of(loaded_.configuration)),
      first_beta_(label_of(loaded_, kBetaLabel)) {}

double FileList::entry(std::uint64_t file, Entry which) const {
  return records_.after(0)[file * kEntries + which];
}

const Configuration& FileList::load_next() {
  const std::string& path = settings_->paths[done()];
  if (done() > 0) {
    loaded_.configuration.links = std::vector<double>();  // Before the next take as much.
    loaded_ = read_configuration(*context_, path, settings_->split, settings_->hints);
  }
  if (const Theory found = theory_of(loaded_.configuration); !same_lattice(found, theory_)) {
    throw InputError(fmt::format("{}: holds {}, but {} holds {}", path, describe_lattice(found),
                                 settings_->paths.front(), describe_lattice(theory_)));
  }
  require_group_elements(*context_, loaded_.configuration, path);
  warn_of_loaded();
  return loaded_.configuration;
}

void FileList::warn_of_loaded() const {
  const std::vector<std::string>& paths = settings_->paths;
  const std::string& path = paths[done()];
  std::ranges::for_each(loaded_.notices, notify_);
  if (const std::string beta = label_of(loaded_, kBetaLabel);
      !beta.empty() && !first_beta_.empty() && beta != first_beta_) {
    notify_(fmt::format("{} was made at beta {}, and {} at {}", path, beta, paths.front(),
                        first_beta_));
  }
  const Observables& found = loaded_.observables;
  for (std::uint64_t file = 0; file < done(); ++file) {
    if (entry(file, kPlaquette) == found.plaquette && entry(file, kLinkTrace) == found.link_trace) {
      notify_(fmt::format("{} repeats the configuration in {}, which so counts twice", path,
                          paths[file]));
      return;
    }
  }
  const double number = sequence_number(loaded_);
  if (done() > 0 && number > 0 && number < entry(done() - 1, kSequence)) {
    notify_(fmt::format(
        "{} is number {} of its chain, and follows number {}; errors need the chain's order", path,
        number, entry(done() - 1, kSequence)));
  }
}

void FileList::finish() {
  const Observables& found = loaded_.observables;
  records_.add(done() + 1,
               std::array{sequence_number(loaded_), found.plaquette, found.link_trace,
                          std::abs(found.polyakov), static_cast<double>(fingerprints_[done()])});
}

PolyakovResult FileList::polyakov() const {
  return summarise_polyakov(theory_, entries_of(records_.after(0), kEntries, {kModulus}));
}

void FileList::read(const io::RunFileReader& file) {
  records_.read(file, context_->ranks());
  for (std::uint64_t i = 0; i < done(); ++i) {
    if (i == size() || entry(i, kFingerprint) != fingerprints_[i]) {
      throw InputError(fmt::format(
          "{}: holds the measurements of {} files, and this list doesn't start with them: {}",
          file.path(), done(),
          i == size() ? "it is shorter"
                      : settings_->paths[i] + " is not the file that was measured in its place"));
    }
  }
}

}  // namespace lockstep::gauge
