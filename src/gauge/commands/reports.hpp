/// The parts of reports that several gauge commands share.
#pragma once

#include "lockstep/gauge/flow.hpp"
#include "lockstep/gauge/loops.hpp"
#include "lockstep/io/report.hpp"

namespace lockstep::gauge {

/// Adds the group, the size and the boundary.
void add_lattice(io::Report& report, const Theory& theory);

/// Adds the Polyakov loop's modulus and susceptibility.
/// A table's cell for an estimate times a factor.
std::string cell_of(const stats::Estimate& estimate, double factor = 1);

/// Adds `key`_agreement, which is the test of whether an estimate's replicas agree.
void add_agreement(io::Report& report, const std::string& key, const stats::Estimate& estimate);
void add_polyakov(io::Report& report, const PolyakovResult& polyakov);

/// Describes a flow by its scales, its digest and a grid of values against flow time.
io::Report flow_report(const FlowResult& flow, bool with_slices);

/// Describes Wilson loops by their digest and a grid of loops and Creutz ratios.
io::Report loop_report(const LoopResult& loops);

}  // namespace lockstep::gauge
