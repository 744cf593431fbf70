/// Moves an earlier run's files out of a new run's way, so that none is lost.
#pragma once

#include <filesystem>
#include <string>

namespace lockstep::io {

/// Moves the files into a new folder, STEM.earlier or else STEM.earlier-2 and so on, and returns
/// that folder.
template <class Paths>
std::string set_aside(const Paths& files, const std::filesystem::path& stem) {
  namespace fs = std::filesystem;
  const std::string usual = stem.string() + ".earlier";
  std::string folder = usual;
  for (int number = 2; fs::exists(fs::symlink_status(folder)); ++number) {
    folder = usual + '-' + std::to_string(number);
  }
  fs::create_directory(folder);
  for (const fs::path& file : files) {
    fs::rename(file, folder / file.filename());
  }
  return folder;
}

}  // namespace lockstep::io
