/// Configurations in our own run files.
#pragma once

#include "lockstep/gauge/files.hpp"
#include "lockstep/io/run_file.hpp"

namespace lockstep::gauge {

/// The `application` attribute of our run files.
inline constexpr const char* kApplication = "gauge";

/// The labels under which a configuration carries its update's number, and its chain's seed.
inline constexpr const char* kSequenceLabel = "SEQUENCE_NUMBER";
inline constexpr const char* kSeedLabel = "LOCKSTEP_SEED";

Configuration read_links(const io::RunFileReader& file, Group group, const Geometry& geometry,
                         const comm::Decomposition& lattice);

}  // namespace lockstep::gauge
