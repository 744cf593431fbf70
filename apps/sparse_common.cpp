#include "sparse_common.hpp"

#include <fmt/format.h>

#include "lockstep/error.hpp"
#include "lockstep/io/output.hpp"
#include "outputs.hpp"

namespace lockstep::app {

using sparse::Format;

void SparseInput::declare(io::Parameters& parameters) {
  using Form = sparse::Sharing::Form;
  constexpr std::uint64_t kLargestBatch = std::uint64_t{1} << 30;
  parameters.insert(
      parameters.end(),
      {{"first-id",
        "An edge list's first id; auto is 1 for three fields a line and no id 0, and else 0",
        io::choice_or_auto(read.first_id, {{"0", 0}, {"1", 1}})},
       {"form",
        "Whether each rank copies the operands, or fetches columns in batches; auto copies what "
        "fits",
        io::choice(sharing.form, {{"auto", Form::automatic},
                                  {"replicated", Form::replicated},
                                  {"distributed", Form::distributed}})},
       {"batch", "Entries of an operand that a rank fetches at a time; 0 for half its own share",
        io::whole(sharing.batch_entries, {0, kLargestBatch})}});
}

void SparseOutput::declare(io::Parameters& parameters, const std::string& help) {
  parameters.insert(parameters.end(), {{"output", help, io::text(path_, "a file's name")},
                                       {"format", "Of the output; auto goes by the name's ending",
                                        io::choice_or_auto(format_, {{"mtx", Format::matrix_market},
                                                                     {"tsv", Format::tsv},
                                                                     {"hdf5", Format::hdf5}})},
                                       io::overwrite_parameter(overwrite_)});
}

void SparseOutput::check(const Invocation& invocation, const std::vector<std::string>& inputs) {
  if (!is_wanted()) {
    if (format_) {
      throw InputError("--format needs --output");
    }
    return;
  }
  check_apart(invocation, inputs, {path_});
  format_ = format_ ? format_ : sparse::format_of_name(path_);
  if (!format_) {
    throw InputError(
        path_ +
        ": the name doesn't tell the format; end it in .mtx, .tsv or .h5, or give --format");
  }
  io::check_output(invocation.context->ranks(), path_, overwrite_);
}

void SparseOutput::write(const sparse::Matrix& matrix, sparse::WriteOptions options,
                         Report& report) const {
  if (format_) {
    options.format = format_;
    sparse::write(matrix, path_, options);
    report.add("output", path_);
  }
}

void announce(const Invocation& invocation, const std::string& path, const sparse::Source& source) {
  invocation.notify(fmt::format("{}: read {} entries, as {}", path, source.listed,
                                source.is_edge_list
                                    ? fmt::format("an edge list with ids from {}", source.first_id)
                                    : "Matrix Market"));
  for (const std::string& notice : source.notices) {
    invocation.notify(notice);
  }
}

void add_graph(const sparse::Graph& graph, const std::string& edges_key, Report& report) {
  const sparse::Degrees degrees = graph.degrees();
  report.add("vertices", graph.vertex_count());
  report.add("vertices_with_edges", degrees.values.entry_count());
  report.add(edges_key, graph.edge_count());
  report.add("max_degree", degrees.largest);
  report.add("loops_dropped", graph.loops());
  report.add("duplicates_dropped", graph.duplicates());
}

void add_workload(const sparse::Workload& workload, Report& report) {
  report.add("form", workload.replicated ? "replicated" : "distributed");
  report.json["batches"] = workload.batches;
  report.json["buckets"] = {{"empty", workload.empty},
                            {"both_short", workload.both_short},
                            {"merged", workload.merged},
                            {"looked_up", workload.looked_up}};
  report.json["work_imbalance"] = workload.imbalance;
}

}  // namespace lockstep::app
