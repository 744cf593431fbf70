/// The options and report lines that the sparse commands share.
#pragma once

#include <string>

#include "lockstep/sparse/tasks.hpp"
#include "tools/old_command.hpp"

namespace lockstep::app {

/// How input is read and shared among the ranks.
io::Parameters input_parameters(sparse::ReadOptions& read, sparse::Sharing& sharing);
io::Parameters output_parameters(sparse::Output& output, const std::string& help);

/// `edges_key` names the count of the graph's edges.
void add_graph(const sparse::Graph& graph, const std::string& edges_key, Report& report);
void add_workload(const sparse::Workload& workload, Report& report);
/// Ends a report with the output and the digest.
void add_ending(const sparse::TaskResult& result, Report& report);

}  // namespace lockstep::app
