/// Names the files in which a run keeps configurations, and protects those of other runs.
#pragma once

#include "lockstep/gauge/run.hpp"

namespace lockstep::gauge {

/// The format of the kept configurations, if it is another code's. It is empty for HDF5 run files.
std::optional<Format> kept_format(const RunSettings& settings);

/// The name of the configuration after an update: run.h5 keeps run.000010.h5 or run.000010.nersc,
/// and so on.
std::string kept_path(const RunSettings& settings, std::uint64_t update);

/// The number of the update in a kept configuration's name. It is empty for any other name.
std::optional<std::uint64_t> kept_number(const std::string& path);

/// The names that a kept configuration's run file may have. There are none if `kept` isn't named
/// like a kept configuration.
std::vector<std::string> run_files_beside(const std::string& kept);

/// Separates a new run's configurations from those of an earlier run of the same name. With
/// --overwrite it moves the earlier files into a folder, and otherwise it throws an `InputError`.
void set_aside_earlier_files(const comm::Communicator& ranks, const RunSettings& settings,
                             const io::Log& log);

/// Throws an `InputError` if a run that resumes after `done` updates would replace a configuration
/// of another chain, or add to such files. The run's own files may be ahead of its checkpoint.
void check_kept_files(const comm::Context& context, const RunSettings& settings, std::uint64_t key,
                      std::uint64_t done);

/// Throws an `InputError` if a file is there that holds neither these links nor this chain's.
void check_replaceable(const comm::Context& context, const std::string& path,
                       const Configuration& links, std::uint64_t key);

}  // namespace lockstep::gauge
