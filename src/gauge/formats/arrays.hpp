/// Configurations as data in memory: the complex array "links", with the axes of a run file's, and
/// the labels as texts.
#pragma once

#include <memory>

#include "lockstep/gauge/files.hpp"
#include "lockstep/io/data.hpp"

namespace lockstep::gauge {

inline constexpr const char* kConfigurationKind = "configuration";

/// Checks the array's shape, and returns what a file's header would say. `name` begins any error.
FileSummary inspect_array(const comm::Context& context, const io::Data& data,
                          const std::string& name);

/// Copies this rank's links into a configuration that has the lattice of `inspect_array`.
void copy_links(const comm::Context& context, const io::Data& data, Configuration& configuration);

/// Returns this rank's part of a configuration as data, which share its memory.
io::Data data_of(const std::shared_ptr<const Configuration>& configuration);

}  // namespace lockstep::gauge
