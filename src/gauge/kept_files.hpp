/// The files in which a run keeps configurations, and those of other runs beside them.
#pragma once

#include "lockstep/gauge/run.hpp"

namespace lockstep::gauge {

/// The format of those for other codes; nothing if they are run files.
std::optional<Format> kept_format(const RunSettings& settings);

/// run.h5 keeps its configurations as run.000010.h5 or run.000010.nersc, and so on.
std::string kept_path(const RunSettings& settings, std::uint64_t update);

/// The update in such a name. None for any other name.
std::optional<std::uint64_t> kept_number(const std::string& path);

/// The names that a kept configuration's run file may have. None if it isn't named as one is.
std::vector<std::string> run_files_beside(const std::string& kept);

/// Keeps a fresh run's configurations apart from an earlier run's of the same name. If it may
/// overwrite, it moves those into a folder; otherwise it refuses to add to them.
void set_aside_earlier_files(const comm::Communicator& ranks, const RunSettings& settings,
                             const io::Log& log);

/// Throws an `InputError` if a run that goes on from `done` updates would replace a configuration
/// of another chain, or add to such files. Its own may be ahead of its checkpoint.
void check_kept_files(const comm::Context& context, const RunSettings& settings, std::uint64_t key,
                      std::uint64_t done);

/// Throws an `InputError` if a file is there that holds neither these links nor this chain's.
void check_replaceable(const comm::Context& context, const std::string& path,
                       const Configuration& links, std::uint64_t key);

}  // namespace lockstep::gauge
