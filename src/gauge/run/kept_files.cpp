/// Finds kept configurations on disk, and tells by their labels which chain they belong to.
#include "gauge/run/kept_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>
#include <utility>

#include "gauge/run/provenance.hpp"
#include "gauge/run/start_file.hpp"
#include "io/files/set_aside.hpp"
#include "io/text/strings.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kDigits = 6;

fs::path stem_of(const RunSettings& settings) {
  fs::path stem = settings.checkpoints.output;
  if (stem.extension() == ".h5" || stem.extension() == ".hdf5") {
    stem.replace_extension();
  }
  return stem;
}

/// The kept configurations that are named after the run file, in the order of their names.
std::set<fs::path> kept_files(const RunSettings& settings) {
  const fs::path stem = stem_of(settings);
  std::set<fs::path> files;
  for (const auto& entry : fs::directory_iterator(stem.parent_path() / ".")) {
    const fs::path name = entry.path().filename();
    if (kept_number(name) && name.stem().stem() == stem.filename()) {
      files.insert(stem.parent_path() / name);
    }
  }
  return files;
}

/// Throws an `InputError` unless `is_own`. A file that can't be read as a configuration is somebody
/// else's.
void require_own(const std::string& path, const std::function<bool()>& is_own) {
  bool answer = false;
  try {
    answer = is_own();
  } catch (const InputError&) {
    answer = false;
  }
  if (!answer) {
    throw InputError(path + ": already exists, and is not this run's; move it away");
  }
}

}  // namespace

std::optional<Format> kept_format(const RunSettings& settings) {
  constexpr std::array<std::optional<Format>, 5> kFormats{std::nullopt, Format::nersc, Format::ildg,
                                                          Format::openqcd, Format::milc};
  return kFormats.at(static_cast<std::size_t>(*settings.save_format));
}

std::string kept_path(const RunSettings& settings, std::uint64_t update) {
  const std::optional<Format> format = kept_format(settings);
  return fmt::format("{}.{:0{}}.{}", stem_of(settings).string(), update, kDigits,
                     format ? to_string(*format) : "h5");
}

std::optional<std::uint64_t> kept_number(const std::string& path) {
  const fs::path name = fs::path(path).filename();
  const std::string number = name.stem().extension().string();
  constexpr std::array kEndings{".h5", ".nersc", ".ildg", ".openqcd", ".milc"};
  if (std::ranges::count(kEndings, name.extension().string()) == 0 || number.size() <= kDigits) {
    return std::nullopt;
  }
  return io::parse_whole(number.substr(1));
}

std::vector<std::string> run_files_beside(const std::string& kept) {
  if (!kept_number(kept)) {
    return {};
  }
  const std::string stem = fs::path(kept).replace_extension().replace_extension().string();
  return {stem + ".h5", stem + ".hdf5", stem};
}

void set_aside_earlier_files(const comm::Communicator& ranks, const RunSettings& settings,
                             const io::Log& log) {
  const bool may_overwrite = settings.checkpoints.overwrite;
  if (settings.checkpoints.output.empty() || (settings.save_every == 0 && !may_overwrite)) {
    return;
  }
  const std::string notice = ranks.ask_root([&] {
    const std::set<fs::path> files = kept_files(settings);
    if (files.empty()) {
      return std::string();
    }
    if (!may_overwrite) {
      throw InputError(files.begin()->string() +
                       ": already exists, from an earlier run; move that run's configurations "
                       "away, or give --overwrite");
    }
    const std::string folder = io::set_aside(files, stem_of(settings));
    return fmt::format("an earlier run's {} kept configurations are moved to {}/", files.size(),
                       folder);
  });
  if (!notice.empty()) {
    log.note(notice);
  }
}

void check_kept_files(const comm::Context& context, const RunSettings& settings, std::uint64_t key,
                      std::uint64_t done) {
  if (settings.save_every == 0 || settings.updates <= done) {
    return;
  }
  const comm::Context lone = context.alone();
  context.ranks().on_root([&] {
    // The first file is checked on behalf of all that the run won't write again.
    bool is_first = true;
    for (const fs::path& file : kept_files(settings)) {
      // An openQCD or MILC file has no labels, so only its links can tell, once the run has made
      // them again.
      if (file.extension() != ".openqcd" && file.extension() != ".milc" &&
          (std::exchange(is_first, false) || kept_number(file) > done)) {
        require_own(file,
                    [&] { return chain_name(inspect(lone, file).labels) == std::to_string(key); });
      }
    }
  });
}

void check_replaceable(const comm::Context& context, const std::string& path,
                       const Configuration& links, std::uint64_t key) {
  if (io::exists(context.ranks(), path)) {
    require_own(path, [&] {
      const FileSummary file = inspect(context, path);
      if (chain_name(file.labels) == std::to_string(key)) {
        return true;
      }
      Configuration stored = links;
      if (file.format == "milc") {
        std::ranges::transform(stored.links, stored.links.begin(),
                               [](double number) { return static_cast<float>(number); });
      }
      return read_configuration(context, path, {}, hints_of(theory_of(links)))
                 .configuration.digest(context) == stored.digest(context);
    });
  }
}

}  // namespace lockstep::gauge
