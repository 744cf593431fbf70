/// The names, help and ranges of the tasks' options.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <limits>
#include <string>
#include <vector>

#include "lockstep/sparse/tasks.hpp"
#include "sparse/formats/arrays.hpp"

namespace lockstep::sparse {
namespace {

/// Binds a list of column titles, which commas separate. "auto" is the empty list.
io::Binding title_list(std::vector<std::string>& variable) {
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
          .is_given = [&variable] { return !variable.empty(); },
          .type = "TITLES"};
}

io::Parameters input_parameters(ReadOptions& read) {
  return io::in_group(
      "Input",
      {{"columns",
        "The titles of an edge list's source, target and value columns, if they aren't recognised",
        title_list(read.columns)},
       {"layout",
        "Whether a table is an edge list, an adjacency list, a dense matrix or a vector, if its "
        "content doesn't show",
        io::choice_or_auto(read.layout, {{"edges", Layout::edges},
                                         {"adjacency", Layout::adjacency},
                                         {"matrix", Layout::matrix},
                                         {"vector", Layout::vector}})},
       {"ids", "Whether vertex ids are numbers or names, if a file has a mixture",
        io::choice_or_auto(read.ids, {{"numbers", Ids::numbers}, {"names", Ids::names}})},
       {"first-id",
        "Whether an edge list's ids count from 0 or from 1, if its content doesn't show",
        io::choice_or_auto(read.first_id, {{"0", 0}, {"1", 1}})}});
}

io::Parameters sharing_parameters(Sharing& sharing) {
  using Form = Sharing::Form;
  using Partition = Sharing::Partition;
  constexpr std::uint64_t kMaxBatch = std::uint64_t{1} << 30;
  return io::in_group(
      "Distribution of the operands",
      {{"form",
        "Whether each rank copies the whole operands, or gets only some columns, in batches; auto "
        "is distributed on several ranks",
        io::choice(sharing.form, {{"auto", Form::automatic},
                                  {"replicated", Form::replicated},
                                  {"distributed", Form::distributed}})},
       {"partition",
        "Whether the distributed form divides the mask on a 2-D grid of ranks, or into ranges of "
        "columns; auto takes the one that moves fewer bytes",
        io::choice(sharing.partition, {{"auto", Partition::automatic},
                                       {"grid", Partition::grid},
                                       {"ranges", Partition::ranges}})},
       {"batch",
        "About how many entries of an operand a rank gets at a time; 0 chooses by the operand's "
        "size",
        io::whole(sharing.batch_entries, {0, kMaxBatch})}});
}

io::Parameters output_parameters(Output& output, const std::string& help) {
  return io::in_group("Output",
                      {{"output", help, io::file_name(output.path)},
                       {"format", "The output's format; auto goes by the ending of its name",
                        io::choice_or_auto(output.format, {{"mtx", Format::matrix_market},
                                                           {"tsv", Format::tsv},
                                                           {"csv", Format::csv},
                                                           {"hdf5", Format::hdf5}})},
                       io::overwrite_parameter(output.overwrite)});
}

io::Binding operator_binding(std::optional<Operator>& op) {
  return io::choice_or_auto(op, {{"plus", Operator::plus},
                                 {"minus", Operator::minus},
                                 {"times", Operator::times},
                                 {"divide", Operator::divide},
                                 {"min", Operator::min},
                                 {"max", Operator::max},
                                 {"first", Operator::first},
                                 {"second", Operator::second},
                                 {"or", Operator::logical_or},
                                 {"and", Operator::logical_and}});
}

io::Binding type_binding(std::optional<Type>& type) {
  return io::choice_or_auto(type, {{"bool", Type::boolean},
                                   {"int32", Type::int32},
                                   {"int64", Type::int64},
                                   {"float", Type::fp32},
                                   {"double", Type::fp64},
                                   {"fp32", Type::fp32},
                                   {"fp64", Type::fp64}});
}

io::Binding vertex_binding(std::string& id) {
  io::Binding binding = io::text(id, "a vertex's id or name");
  binding.type = "VERTEX";
  return binding;
}

/// A task's own options, and those of its files.
template <class Task>
io::Parameters with_files(const std::string& heading, const io::Parameters& own, Task& task,
                          const std::string& contents) {
  return io::joined(io::in_group(heading, own), input_parameters(task.read),
                    output_parameters(task.output, "The file for " + contents));
}

io::Parameters mask_parameters(ProductTask& task) {
  ProductOptions& options = task.options;
  return io::in_group(
      "Mask and accumulation",
      {{"mask", "The matrix M, at whose entries the product is computed; without one, all of it is",
        io::holding(kMatrixKind, io::file_name(task.mask))},
       {"mask-kind",
        "A structural mask selects all its stored entries, and a valued mask those that aren't "
        "zero",
        io::choice(options.mask_kind,
                   {{"structural", MaskKind::structural}, {"valued", MaskKind::valued}})},
       {"complement", "Select the places that the mask would leave out, and no others",
        io::on_off(options.complement)},
       {"into",
        "The matrix C that the product is written into; its file doesn't change, and the result "
        "goes to --output",
        io::holding(kMatrixKind, io::file_name(task.into))},
       {"accumulate",
        "The operator that combines C's entry with the product's, where both have one; auto has "
        "the product take the place of C's selected entries",
        operator_binding(options.accumulate)},
       {"replace", "Drop C's entries in the places that the mask doesn't select",
        io::on_off(options.replace)}});
}

io::Parameter parallel_edges_option(std::optional<ParallelEdges>& parallel) {
  return {"parallel-edges",
          "How the values of an edge that a list repeats are combined; auto keeps the edge once if "
          "the list has no values, and otherwise refuses it",
          io::choice_or_auto(parallel, {{"sum", ParallelEdges::sum},
                                        {"min", ParallelEdges::min},
                                        {"max", ParallelEdges::max}})};
}

}  // namespace

io::Parameters parameters_of(ProductTask& task) {
  const io::Parameters product{
      {"semiring", "The semiring, named by its addition and then its multiplication",
       io::choice(task.semiring, {{"plus_times", BuiltIn::plus_times},
                                  {"plus_pair", BuiltIn::plus_pair},
                                  {"plus_first", BuiltIn::plus_first},
                                  {"plus_second", BuiltIn::plus_second},
                                  {"min_plus", BuiltIn::min_plus},
                                  {"max_plus", BuiltIn::max_plus},
                                  {"max_min", BuiltIn::max_min},
                                  {"min_max", BuiltIn::min_max},
                                  {"or_and", BuiltIn::or_and},
                                  {"any_pair", BuiltIn::any_pair}})},
      {"type",
       "The type of the product, to which A and B are cast first; auto is bool for or_and, double "
       "if A or B "
       "is real, and otherwise int64",
       type_binding(task.type)},
      {"plain", "Take A as it is, and compute AB instead of A'B", io::on_off(task.options.plain)},
      {"transpose-b", "Take B' in place of B", io::on_off(task.options.transpose_b)},
      {"method",
       "One dot product for each entry, or Gustavson's sums of columns; both give the same bits, "
       "and "
       "auto takes the one that costs less",
       io::choice(
           task.options.method,
           {{"auto", Method::automatic}, {"dot", Method::dot}, {"gustavson", Method::gustavson}})}};
  return io::joined(io::joined(io::in_group("Product", product), mask_parameters(task),
                               input_parameters(task.read)),
                    output_parameters(task.output, "The file for the result"),
                    sharing_parameters(task.options.sharing));
}

io::Parameters parameters_of(ElementwiseTask& task) {
  return with_files(
      "Operation",
      {{"operator",
        fmt::format("The function of A's entry and B's, where both have one; auto is {}",
                    task.is_union ? "plus" : "times"),
        operator_binding(task.op)},
       {"type",
        "The type of the result, to which A and B are cast first; auto is double for divide or if "
        "A or B is real, and otherwise int64",
        type_binding(task.type)}},
      task, "the result");
}

io::Parameters parameters_of(SelectTask& task) {
  constexpr double kLargest = std::numeric_limits<double>::max();
  return with_files(
      "Selection",
      {{"keep",
        "The entries to keep: by their place, where lower and upper include the diagonal, or by "
        "their value",
        io::choice(task.keep, {{"lower", Keep::lower},
                               {"strictly-lower", Keep::strictly_lower},
                               {"upper", Keep::upper},
                               {"strictly-upper", Keep::strictly_upper},
                               {"diagonal", Keep::diagonal},
                               {"off-diagonal", Keep::off_diagonal},
                               {"nonzero", Keep::nonzero},
                               {"equal", Keep::equal},
                               {"unequal", Keep::unequal},
                               {"below", Keep::below},
                               {"at-most", Keep::at_most},
                               {"above", Keep::above},
                               {"at-least", Keep::at_least}})},
       {"value", "The number that equal, unequal, below, at-most, above and at-least compare with",
        io::real(task.value, {-kLargest, kLargest})},
       parallel_edges_option(task.parallel_edges)},
      task, "the entries that are kept");
}

io::Parameters parameters_of(ReduceTask& task) {
  return with_files("Reduction",
                    {{"each", "Whether each row or each column is reduced to one value",
                      io::choice(task.each, {{"row", Axis::row}, {"column", Axis::column}})},
                     {"reduction", "What is taken of the stored entries",
                      io::choice(task.reduction, {{"sum", Reduction::sum},
                                                  {"min", Reduction::min},
                                                  {"max", Reduction::max},
                                                  {"count", Reduction::count}})}},
                    task, "the value of each row or column that has entries");
}

io::Parameters parameters_of(ConvertTask& task) {
  return with_files("Conversion", {parallel_edges_option(task.parallel_edges)}, task,
                    "the matrix; HDF5, with the ending .h5, loads fastest");
}

io::Parameters parameters_of(TraversalTask& task, const std::string& contents) {
  return with_files(
      "Graph",
      {{"directed", "Take each edge to lead only from its source, or row, to its target, or column",
        io::on_off(task.directed)}},
      task, contents);
}

io::Parameters parameters_of(SearchTask& task) {
  return io::joined(
      io::in_group(
          "Search",
          {{"source",
            "The vertex to start from, by its id or name in the file; by default the first",
            vertex_binding(task.source)}}),
      parameters_of(task.graph, "the distance of each vertex that is reached"));
}

io::Parameters parameters_of(PathTask& task) {
  io::Parameters all = parameters_of(task.search);
  all.insert(all.begin() + 1,
             io::in_group("Search", {{"target", "A vertex to which a shortest path is reported",
                                      vertex_binding(task.target)}})[0]);
  return all;
}

io::Parameters parameters_of(PageRankTask& task) {
  constexpr std::uint64_t kMaxTop = 1'000'000;
  const io::Parameters own{
      {"damping", "The probability of following an edge, and not jumping to any vertex",
       io::real(task.options.damping, {0, PageRankOptions::kMaxDamping})},
      {"tolerance", "A bound on the sum of the absolute errors of all the values",
       io::real(task.options.tolerance, {PageRankOptions::kMinTolerance, 1})},
      {"weighted", "Follow the edges in proportion to their values, instead of evenly",
       io::on_off(task.weighted)},
      {"top", "How many of the highest vertices to report", io::whole(task.top, {0, kMaxTop})}};
  return io::joined(io::in_group("PageRank", own),
                    parameters_of(task.graph, "each vertex's PageRank"));
}

io::Parameters parameters_of(GraphTask& task, const std::string& contents) {
  return io::joined(input_parameters(task.read),
                    output_parameters(task.output, "A file for " + contents),
                    sharing_parameters(task.sharing));
}

io::Parameters parameters_of(TrussTask& task) {
  constexpr std::uint64_t kMaxK = std::uint64_t{1} << 31;
  const io::Parameters own{
      {"k",
       "Keep the edges that lie in at least k - 2 triangles of the truss; auto is the largest k "
       "that leaves an edge",
       io::whole(task.k, {2, kMaxK})},
      {"profile", "Also count the edges of every k-truss", io::on_off(task.profile)}};
  return io::joined(
      io::in_group("Truss", own),
      parameters_of(task.graph,
                    "the truss's edges, each with its support (its number of triangles)"));
}

io::Parameters parameters_of(GenerateTask& task) {
  constexpr std::uint64_t kMaxEdgeFactor = 1 << 15;
  Rmat& rmat = task.rmat;
  const io::Parameters own{
      {"scale", "The graph has 2^scale vertices", io::whole(rmat.scale, {1, Rmat::kMaxScale})},
      {"edge-factor",
       "The number of edges drawn for each vertex, before loops and duplicates are dropped",
       io::whole(rmat.edge_factor, {1, kMaxEdgeFactor})},
      {"a", "The probability of the upper left quadrant", io::real(rmat.a, {0, 1})},
      {"b", "The probability of the upper right quadrant", io::real(rmat.b, {0, 1})},
      {"c", "The probability of the lower left quadrant", io::real(rmat.c, {0, 1})},
      io::seed_parameter(rmat.seed)};
  return io::joined(
      io::in_group("R-MAT graph", own),
      output_parameters(
          task.output,
          "The file for the graph; by default rmatSCALE.mtx, numbered if that name is taken"));
}

}  // namespace lockstep::sparse
