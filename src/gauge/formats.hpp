/// The reader of each file format.
#pragma once

#include "gauge/nersc_header.hpp"
#include "lockstep/gauge/files.hpp"
#include "lockstep/io/run_file.hpp"

namespace lockstep::gauge {

/// A rank's sites in the order of files, t slowest, each an array of the given shape.
reduce::Block site_block(const comm::Decomposition& lattice,
                         const std::vector<std::uint64_t>& site_shape = {});

/// Throws a `DamagedFile` unless the file has the length that its header implies.
void check_nersc_length(const comm::Context& context, const std::string& path,
                        const NerscHeader& header);
LoadedFile read_nersc(const comm::Context& context, const std::string& path,
                      const NerscHeader& header, const comm::Decomposition& lattice);

/// The `application` attribute of our run files.
inline constexpr const char* kApplication = "gauge";

/// The label under which a configuration carries the seed of the chain that made it.
inline constexpr const char* kSeedLabel = "LOCKSTEP_SEED";

Configuration read_links(const io::RunFileReader& file, Group group,
                         const comm::Decomposition& lattice);

}  // namespace lockstep::gauge
