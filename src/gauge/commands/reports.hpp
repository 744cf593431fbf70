/// The parts of reports that several gauge commands share.
#pragma once

#include "lockstep/gauge/correlators.hpp"
#include "lockstep/gauge/flow.hpp"
#include "lockstep/gauge/loops.hpp"
#include "lockstep/gauge/measure.hpp"
#include "lockstep/gauge/run.hpp"
#include "lockstep/io/report.hpp"

namespace lockstep::gauge {

/// What a measurement's averages come from.
struct Measured {
  std::uint64_t configurations;
  std::uint64_t streams;
  reduce::Digest digest;
};

/// Starts the report of the measurement `name`.
io::Report measurement_report(const std::string& name, const std::string& description,
                              const io::Parameters& parameters, const Measured& measured);

/// Adds the array `key` to the JSON, and `key_error` if there is more than one configuration.
void add_series(io::Report& report, const std::string& key,
                const std::vector<stats::Estimate>& series, std::uint64_t configurations);

/// Adds the group, the size and the boundary.
void add_lattice(io::Report& report, const Theory& theory);

/// A table's cell for an estimate times a factor.
std::string cell_of(const stats::Estimate& estimate, double factor = 1);

/// Adds `key`_agreement, which is the test of whether an estimate's replicas agree.
void add_agreement(io::Report& report, const std::string& key, const stats::Estimate& estimate);
/// Adds the Polyakov loop's modulus and susceptibility.
void add_polyakov(io::Report& report, const PolyakovResult& polyakov);

/// Describes a flow by its scales, its digest and a grid of values against flow time.
io::Report flow_report(const FlowResult& flow, bool with_slices);

/// Describes Wilson loops by their digest and a grid of loops and Creutz ratios.
io::Report loop_report(const LoopResult& loops);

/// Describes meson correlators by their masses, their solves, and a grid of values against time.
io::Report correlator_report(const CorrelatorResult& result);
/// Describes quarks, as in "kappa 0.134, csw 1.769".
std::string describe_quarks(const QuarkAction& action);

/// Describes a configuration's smallest loops.
io::Report measure_report(const MeasureResult& result);

/// Describes a chain's averages, with its history and any links as data.
io::Report run_report(RunResult result);

/// Returns a chain's time series, under the names that they have in a run file.
io::Data data_of(const History& history);

}  // namespace lockstep::gauge
