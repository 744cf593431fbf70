/// The paths of a job's output files.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "lockstep/io/long_run.hpp"
#include "lockstep/md/run.hpp"

namespace lockstep::md {

/// Throws an `InputError` if an output's extension promises one of these other formats.
void refuse_extensions(const std::string& path, std::initializer_list<std::string_view> others,
                       std::string_view instead);

/// Returns the path that a run file records for one of its outputs, relative to the working folder.
/// The path is empty if `file` is null or records no such output.
std::string stored_output(const comm::Communicator& ranks, const io::RunFileReader* file,
                          const std::string& name);

/// Claims the job's State XML, and stores the file's path in `job.state`.
void claim_state(const comm::Communicator& ranks, io::LongRun& long_run, Job& job,
                 const io::RunFileReader* resumed);

}  // namespace lockstep::md
