/// What the gauge commands share: their options for files, and their reports.
#pragma once

#include "lockstep/gauge/ensemble.hpp"
#include "tools/old_command.hpp"

namespace lockstep::app {

inline constexpr const char* kGaugeFileHelp =
    "A NERSC, ILDG, SciDAC, LIME, MILC or openQCD file, gzip or not, or a run file";

/// `own`, and then `size`, `group` and `grid`.
io::Parameters with_file_parameters(io::Parameters own, gauge::FileHints& hints,
                                    comm::Split& split);

/// Group, size and boundary.
void add_lattice(Report& report, const gauge::Theory& theory);

void add_polyakov(Report& report, const gauge::PolyakovResult& polyakov);

/// Each has a grid, a table and a digest.
Report flow_report(const gauge::FlowResult& flow, bool with_slices);
Report loop_report(const gauge::LoopResult& loops);

}  // namespace lockstep::app
