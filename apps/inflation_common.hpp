/// What the inflation commands share.
#pragma once

#include "command.hpp"
#include "lockstep/inflation/sampling.hpp"
#include "progress.hpp"

namespace lockstep::app {

/// Tells the library what is unset, and guards `inputs` from the run file. The observer refers to
/// `invocation` and `progress`.
inflation::Observer prepare(const Invocation& invocation, inflation::Sampling& sampling,
                            Progress& progress, std::vector<std::string> inputs = {});

/// To the JSON alone. "reliable" becomes true and false.
void add_columns(Report& report, const std::vector<inflation::Column>& columns);

void add_warnings(Report& report, const std::vector<std::string>& warnings);

/// Ends a report.
void add_record(Report& report, const inflation::Effort& effort, reduce::Digest digest,
                const io::Parameters& parameters);

}  // namespace lockstep::app
