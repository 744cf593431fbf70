/// The names, help and ranges of the tasks' options.
#include <fmt/format.h>
#include <fmt/ranges.h>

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
        "Whether a table is an edge list, an adjacency list or a dense matrix, if its content "
        "doesn't show",
        io::choice_or_auto(read.layout, {{"edges", Layout::edges},
                                         {"adjacency", Layout::adjacency},
                                         {"matrix", Layout::matrix}})},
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

}  // namespace

io::Parameters parameters_of(ProductTask& task) {
  const io::Parameters product{
      {"mask", "The matrix M, at whose entries C is computed; it is required",
       io::holding(kMatrixKind, io::file_name(task.mask))},
      {"mask-kind",
       "A structural mask selects all its stored entries, and a valued mask those that aren't zero",
       io::choice(task.options.mask_kind,
                  {{"structural", MaskKind::structural}, {"valued", MaskKind::valued}})},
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
       "The type of C, to which A and B are cast first; auto is bool for or_and, double if A or B "
       "is real, and otherwise int64",
       io::choice_or_auto(task.type, {{"bool", Type::boolean},
                                      {"int32", Type::int32},
                                      {"int64", Type::int64},
                                      {"float", Type::fp32},
                                      {"double", Type::fp64},
                                      {"fp32", Type::fp32},
                                      {"fp64", Type::fp64}})},
      {"plain", "Compute AB instead of A'B", io::on_off(task.options.plain)}};
  return io::joined(io::joined(io::in_group("Product", product), input_parameters(task.read)),
                    output_parameters(task.output, "The file for C"),
                    sharing_parameters(task.options.sharing));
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
