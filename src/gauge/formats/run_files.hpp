/// Reads configurations from Lockstep's own HDF5 run files.
#pragma once

#include "lockstep/gauge/files.hpp"
#include "lockstep/io/run_file.hpp"

namespace lockstep::gauge {

/// The `application` attribute of gauge run files.
inline constexpr const char* kApplication = "gauge";

inline std::string describe_lattice(const FileSummary& file) {
  return describe_lattice(
      Theory{.group = file.group, .size = file.size, .geometry = {file.dimensions}});
}

Configuration read_links(const io::RunFileReader& file, Group group, const Geometry& geometry,
                         const comm::Decomposition& lattice);

}  // namespace lockstep::gauge
