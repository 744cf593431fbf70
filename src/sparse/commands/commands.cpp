/// Lists the sparse commands. Each is a task's options, its function, and the report of its result.
#include "sparse/commands/commands.hpp"

#include <string>
#include <vector>

#include "sparse/commands/reports.hpp"
#include "sparse/formats/arrays.hpp"

namespace lockstep::sparse {
namespace {

constexpr const char* kFileHelp =
    "a Matrix Market file or a table such as an edge list, gzipped or not";

/// Calls a task's function, and describes its result.
template <auto Run, class Task>
io::Report run_and_describe(const comm::Context& context, const Task& task,
                            const io::Observer& observer) {
  return describe(Run(context, task, observer));
}

std::vector<io::Argument> graph_argument(GraphTask& task) {
  return {{.name = "FILE",
           .help = std::string("The graph: ") + kFileHelp,
           .value = &task.path,
           .holds = kGraphKind}};
}

io::Command multiply_command() {
  return io::make_command<ProductTask>(
      {.name = "sparse multiply",
       .help = "Compute the masked product C<M> = A'B over a semiring",
       .parameters = [](ProductTask& task) { return parameters_of(task); },
       .arguments = [](ProductTask& task) -> std::vector<io::Argument> {
         return {
             {.name = "A",
              .help = std::string("The left operand: ") + kFileHelp,
              .value = &task.a,
              .holds = kMatrixKind},
             {.name = "B", .help = "The right operand", .value = &task.b, .holds = kMatrixKind}};
       },
       .run = run_and_describe<run_multiply, ProductTask>});
}

/// A command that has only the options of a `GraphTask`. `contents` says what its output holds.
template <auto Run>
io::Command graph_command(const char* name, const char* help, const char* contents) {
  return io::make_command<GraphTask>(
      {.name = name,
       .help = help,
       .parameters = [contents](GraphTask& task) { return parameters_of(task, contents); },
       .arguments = graph_argument,
       .run = run_and_describe<Run, GraphTask>});
}

io::Command truss_command() {
  return io::make_command<TrussTask>(
      {.name = "sparse truss",
       .help = "Find a graph's k-truss, or its largest",
       .parameters = [](TrussTask& task) { return parameters_of(task); },
       .arguments = [](TrussTask& task) { return graph_argument(task.graph); },
       .run = run_and_describe<run_truss, TrussTask>});
}

io::Command generate_command() {
  return io::make_command<GenerateTask>(
      {.name = "sparse generate",
       .help = "Make a random R-MAT graph",
       .parameters = [](GenerateTask& task) { return parameters_of(task); },
       .run = run_and_describe<run_generate, GenerateTask>});
}

}  // namespace

io::CommandGroup commands() {
  return {"sparse",
          "Masked sparse products, and graph measures",
          {multiply_command(),
           graph_command<run_triangles>("sparse triangles", "Count a graph's triangles",
                                        "the number of triangles at each vertex"),
           truss_command(),
           graph_command<run_clustering>(
               "sparse clustering", "Compute a graph's clustering coefficients and transitivity",
               "each vertex's clustering coefficient"),
           graph_command<run_jaccard>("sparse jaccard",
                                      "Compute the Jaccard similarity of each edge's ends",
                                      "each edge's similarity"),
           generate_command()}};
}

}  // namespace lockstep::sparse
