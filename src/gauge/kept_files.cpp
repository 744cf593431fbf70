#include "gauge/kept_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "io/text.hpp"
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

bool is_kept_file(const fs::path& name, const fs::path& stem) {
  const std::string number = name.stem().extension().string();
  constexpr std::array kEndings{".h5", ".nersc", ".ildg", ".openqcd"};
  return std::ranges::count(kEndings, name.extension().string()) > 0 && number.size() > kDigits &&
         io::parse_whole(number.substr(1)) && name.stem().stem() == stem.filename();
}

/// The first by name, or nothing.
std::string first_kept_file(const fs::path& stem) {
  fs::path first;
  for (const auto& entry : fs::directory_iterator(stem.parent_path() / ".")) {
    const fs::path name = entry.path().filename();
    if (is_kept_file(name, stem) && (first.empty() || name < first)) {
      first = name;
    }
  }
  return first.empty() ? first : stem.parent_path() / first;
}

}  // namespace

std::optional<Format> kept_format(const RunSettings& settings) {
  constexpr std::array<std::optional<Format>, 4> kFormats{std::nullopt, Format::nersc, Format::ildg,
                                                          Format::openqcd};
  return kFormats.at(static_cast<std::size_t>(settings.save_format));
}

std::string kept_path(const RunSettings& settings, std::uint64_t update) {
  const std::optional<Format> format = kept_format(settings);
  return fmt::format("{}.{:0{}}.{}", stem_of(settings).string(), update, kDigits,
                     format ? to_string(*format) : "h5");
}

void check_earlier_kept_files(const comm::Communicator& ranks, const RunSettings& settings,
                              const io::Notify& notify) {
  if (settings.checkpoints.output.empty()) {
    return;
  }
  const std::string first = ranks.ask_root([&] { return first_kept_file(stem_of(settings)); });
  if (first.empty()) {
    return;
  }
  if (settings.save_every > 0 && !settings.checkpoints.overwrite) {
    throw InputError(first +
                     ": already exists, from an earlier run; move that run's configurations away, "
                     "or give --overwrite");
  }
  notify(first +
         " and any like it are an earlier run's; those that this run doesn't replace will stay");
}

}  // namespace lockstep::gauge
