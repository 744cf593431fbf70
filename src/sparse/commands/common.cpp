#include "sparse/commands/common.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <vector>

namespace lockstep::app {
namespace {

io::Binding titles(std::vector<std::string>& variable) {
  const auto read = [&variable](std::string_view text) {
    variable.clear();
    for (std::size_t begin = 0, end = 0; text != "auto" && end != std::string_view::npos;
         begin = end + 1) {
      end = text.find(',', begin);
      variable.emplace_back(text.substr(begin, end - begin));
    }
    return true;
  };
  return {.expected = "FROM,TO or FROM,TO,VALUE, or auto",
          .read = read,
          .value =
              [&variable] {
                return variable.empty() ? "auto" : fmt::format("{}", fmt::join(variable, ","));
              },
          .is_given = [&variable] { return !variable.empty(); }};
}

}  // namespace

io::Parameters input_parameters(sparse::ReadOptions& read, sparse::Sharing& sharing) {
  using Form = sparse::Sharing::Form;
  using sparse::Layout;
  constexpr std::uint64_t kLargestBatch = std::uint64_t{1} << 30;
  return {{"columns", "The titles of an edge list's columns, where they don't speak for themselves",
           titles(read.columns)},
          {"layout", "What the lines of a table are, where it doesn't show",
           io::choice_or_auto(read.layout, {{"edges", Layout::edges},
                                            {"adjacency", Layout::adjacency},
                                            {"matrix", Layout::matrix}})},
          {"ids", "What ids are, where they are a mixture",
           io::choice_or_auto(read.ids,
                              {{"numbers", sparse::Ids::numbers}, {"names", sparse::Ids::names}})},
          {"first-id", "The id of a matrix's first row, for an edge list that doesn't show it",
           io::choice_or_auto(read.first_id, {{"0", 0}, {"1", 1}})},
          {"form",
           "Whether each rank copies the operands, or fetches columns in batches; auto copies what "
           "fits",
           io::choice(sharing.form, {{"auto", Form::automatic},
                                     {"replicated", Form::replicated},
                                     {"distributed", Form::distributed}})},
          {"batch", "Entries of an operand that a rank fetches at a time; 0 for half its own share",
           io::whole(sharing.batch_entries, {0, kLargestBatch})}};
}

io::Parameters output_parameters(sparse::Output& output, const std::string& help) {
  using sparse::Format;
  return {{"output", help, io::text(output.path, "a file's name")},
          {"format", "Of the output; auto goes by the name's ending",
           io::choice_or_auto(output.format, {{"mtx", Format::matrix_market},
                                              {"tsv", Format::tsv},
                                              {"csv", Format::csv},
                                              {"hdf5", Format::hdf5}})},
          io::overwrite_parameter(output.overwrite)};
}

void add_graph(const sparse::Graph& graph, const std::string& edges_key, Report& report) {
  const sparse::Degrees degrees = graph.degrees();
  report.add("vertices", degrees.vertices);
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

void add_ending(const sparse::TaskResult& result, Report& report) {
  if (!result.output.empty()) {
    report.add("output", result.output);
  }
  report.add("digest", result.digest.hex());
}

}  // namespace lockstep::app
