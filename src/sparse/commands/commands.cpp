/// Lists the sparse commands. Each is a task's options, its function, and the report of its result.
#include "sparse/commands/commands.hpp"

#include <string>
#include <vector>

#include "sparse/commands/reports.hpp"
#include "sparse/formats/arrays.hpp"

namespace lockstep::sparse {
namespace {

constexpr const char* kFileHelp =
    "Matrix Market or a table such as an edge list, gzipped or not, or Lockstep's HDF5";

/// Calls a task's function, and describes its result.
template <auto Run, class Task>
io::Report run_and_describe(const comm::Context& context, const Task& task,
                            const io::Observer& observer) {
  return describe(Run(context, task, observer));
}

std::vector<io::Argument> graph_file(std::string& path, const char* kind) {
  return {{.name = "FILE",
           .help = std::string("The graph: ") + kFileHelp,
           .value = &path,
           .holds = kind}};
}

std::vector<io::Argument> graph_argument(GraphTask& task) {
  return graph_file(task.path, kGraphKind);
}

template <class Task>
std::vector<io::Argument> one_matrix(Task& task) {
  return {{.name = "A",
           .help = std::string("The matrix: ") + kFileHelp,
           .value = &task.path,
           .holds = kMatrixKind}};
}

template <class Task>
std::vector<io::Argument> two_matrices(Task& task) {
  return {{.name = "A",
           .help = std::string("The left operand: ") + kFileHelp,
           .value = &task.a,
           .holds = kMatrixKind},
          {.name = "B", .help = "The right operand", .value = &task.b, .holds = kMatrixKind}};
}

/// A command whose options are those of `parameters_of`.
template <auto Run, class Task>
io::Command command(const char* name, const char* help,
                    std::vector<io::Argument> (*arguments)(Task&)) {
  return io::make_command<Task>({.name = name,
                                 .help = help,
                                 .parameters = [](Task& task) { return parameters_of(task); },
                                 .arguments = arguments,
                                 .run = run_and_describe<Run, Task>});
}

struct IntersectionTask : ElementwiseTask {
  IntersectionTask() { is_union = false; }
};

std::vector<io::Command> matrix_commands() {
  return {
      command<run_multiply>("sparse multiply",
                            "Compute A'B, or with --plain AB, over a semiring and under any mask",
                            two_matrices<ProductTask>),
      command<run_elementwise>("sparse ewise-add",
                               "Combine two matrices, entry by entry, where either has one",
                               two_matrices<ElementwiseTask>),
      command<run_elementwise>("sparse ewise-multiply",
                               "Combine two matrices, entry by entry, where both have one",
                               two_matrices<IntersectionTask>),
      command<run_select>("sparse select", "Keep the entries of a matrix that pass a test",
                          one_matrix<SelectTask>),
      command<run_reduce>("sparse reduce", "Reduce each row or column of a matrix to one value",
                          one_matrix<ReduceTask>),
      command<run_convert>("sparse convert",
                           "Write a matrix or a graph in another format, such as HDF5",
                           one_matrix<ConvertTask>)};
}

std::vector<io::Command> traversal_commands() {
  return {command<run_bfs, SearchTask>(
              "sparse bfs", "Count the edges from a source to each vertex, by breadth-first search",
              [](SearchTask& task) { return graph_file(task.graph.path, kArcsKind); }),
          command<run_shortest_paths, PathTask>(
              "sparse shortest-paths",
              "Find the distances from a source, with the edges' values as their lengths",
              [](PathTask& task) { return graph_file(task.search.graph.path, kLengthsKind); }),
          io::make_command<TraversalTask>(
              {.name = "sparse components",
               .help = "Find a graph's connected components, or with --directed its strong ones",
               .parameters =
                   [](TraversalTask& task) {
                     return parameters_of(task, "the number of each vertex's component");
                   },
               .arguments = [](TraversalTask& task) { return graph_file(task.path, kArcsKind); },
               .run = run_and_describe<run_components, TraversalTask>}),
          command<run_pagerank, PageRankTask>(
              "sparse pagerank", "Compute each vertex's PageRank",
              [](PageRankTask& task) { return graph_file(task.graph.path, kLengthsKind); })};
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

std::vector<io::Command> triangle_commands() {
  return {graph_command<run_triangles>("sparse triangles", "Count a graph's triangles",
                                       "the number of triangles at each vertex"),
          command<run_truss, TrussTask>("sparse truss", "Find a graph's k-truss, or its largest",
                                        [](TrussTask& task) { return graph_argument(task.graph); }),
          graph_command<run_clustering>(
              "sparse clustering", "Compute a graph's clustering coefficients and transitivity",
              "each vertex's clustering coefficient"),
          graph_command<run_jaccard>("sparse jaccard",
                                     "Compute the Jaccard similarity of each edge's ends",
                                     "each edge's similarity")};
}

}  // namespace

io::CommandGroup commands() {
  io::CommandGroup group{"sparse", "Sparse products, and graph algorithms", matrix_commands()};
  for (const std::vector<io::Command>& more : {traversal_commands(), triangle_commands()}) {
    group.commands.insert(group.commands.end(), more.begin(), more.end());
  }
  group.commands.push_back(io::make_command<GenerateTask>(
      {.name = "sparse generate",
       .help = "Make a random R-MAT graph",
       .parameters = [](GenerateTask& task) { return parameters_of(task); },
       .run = run_and_describe<run_generate, GenerateTask>}));
  return group;
}

}  // namespace lockstep::sparse
