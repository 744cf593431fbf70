/// Each `lockstep sparse` command as one call, from its files to its result, with the command's
/// defaults, checks and digest. Every rank makes every call.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lockstep/io/observer.hpp"
#include "lockstep/io/parameters.hpp"
#include "lockstep/io/setting.hpp"
#include "lockstep/sparse/files.hpp"

namespace lockstep::sparse {

/// A task's output file, which is locked against other jobs from before the work until it has been
/// written.
struct Output {
  std::string path;  ///< If this is empty, nothing is written.
  /// By default, the file name's ending chooses the format.
  std::optional<Format> format;
  bool overwrite = false;
};

/// What the results of all tasks have.
struct TaskResult {
  std::string output;  ///< The file that was written, if any.
  reduce::Digest digest;
  std::vector<std::string> warnings;
};

/// The options of `lockstep sparse multiply`. `a`, `b`, `mask` and `into` are paths, of which the
/// last two may be empty.
struct ProductTask {
  std::string a;
  std::string b;
  std::string mask;
  BuiltIn semiring = BuiltIn::plus_times;
  std::optional<Type> type;  ///< The type of the result: see `multiply`.
  ProductOptions options;
  ReadOptions read;
  Output output;
  std::string into;
};

struct ProductResult : TaskResult {
  Product product;
  FileInfo info;               ///< The file whose ids or names the product has.
  std::uint64_t mask_entries;  ///< The entries of the mask that counted.
  double sum;                  ///< The exact sum of the product's values, rounded once.
  std::string formula;         ///< Such as "A'B".
  BuiltIn semiring;
  bool has_mask;
};

/// Reads the matrices, and computes their product.
ProductResult run_multiply(const comm::Context& context, const ProductTask& task,
                           const io::Observer& observer = {});

struct MatrixResult : TaskResult {
  Matrix matrix;
  FileInfo info;  ///< The file whose ids or names the matrix has.
  double sum;
};

/// The options of `lockstep sparse ewise-add`, and without `is_union` of `ewise-multiply`.
struct ElementwiseTask {
  std::string a;
  std::string b;
  bool is_union = true;
  std::optional<Operator> op;  ///< By default, plus for the union and times for the intersection.
  std::optional<Type> type;
  ReadOptions read;
  Output output;
};

MatrixResult run_elementwise(const comm::Context& context, const ElementwiseTask& task,
                             const io::Observer& observer = {});

/// The options of `lockstep sparse select`.
struct SelectTask {
  std::string path;
  Keep keep = Keep::nonzero;
  std::optional<double> value;  ///< A comparison needs one, and no other test takes one.
  std::optional<ParallelEdges> parallel_edges;  ///< As in `ConvertTask`.
  ReadOptions read;
  Output output;
};

MatrixResult run_select(const comm::Context& context, const SelectTask& task,
                        const io::Observer& observer = {});

enum class Axis : std::uint8_t { row, column };

/// The options of `lockstep sparse reduce`.
struct ReduceTask {
  std::string path;
  Axis each = Axis::row;
  Reduction reduction = Reduction::sum;
  ReadOptions read;
  Output output;
};

struct ReduceResult : TaskResult {
  Vector values;
  FileInfo info;
  Reduction reduction;
  double total;  ///< The reduction of all the entries.
};

ReduceResult run_reduce(const comm::Context& context, const ReduceTask& task,
                        const io::Observer& observer = {});

/// The options of `lockstep sparse convert`.
struct ConvertTask {
  std::string path;
  /// By default, a repeated edge is kept once if the list has no values, and is otherwise refused.
  std::optional<ParallelEdges> parallel_edges;
  ReadOptions read;
  Output output;
};

/// Writes a file's matrix in another format.
MatrixResult run_convert(const comm::Context& context, const ConvertTask& task,
                         const io::Observer& observer = {});

/// The options that the traversals share, which are all that `lockstep sparse components` has.
struct TraversalTask {
  std::string path;
  io::Setting<bool> directed;
  ReadOptions read;
  Output output;
};

/// The graph that a traversal read, and what it found. Its output has a value for each vertex.
template <class Measure>
struct TraversalResult : TaskResult {
  PartitionedFile file;
  Measure measure;
};

/// The options of `lockstep sparse bfs`.
struct SearchTask {
  TraversalTask graph;
  std::string source;  ///< An id or a name as the file has it. By default, the first vertex.
};

/// The options of `lockstep sparse shortest-paths`.
struct PathTask {
  SearchTask search;
  std::string target;  ///< A vertex to find a path to, or empty.
};

/// Vertices go by their indices here. `FileInfo::id_of` gives their ids.
struct Distances {
  std::uint64_t source;
  Vector values;  ///< Those of the vertices that are reached.
  double farthest;
  /// The vertices at distance 0, 1 and so on, if all distances are whole and less than their
  /// number.
  std::optional<std::vector<std::uint64_t>> levels;
  std::optional<std::uint64_t> target;
  std::vector<std::uint64_t> path;  ///< See `ShortestPaths`.
  std::optional<double> path_length;
};

TraversalResult<Distances> run_bfs(const comm::Context& context, const SearchTask& task,
                                   const io::Observer& observer = {});
TraversalResult<Distances> run_shortest_paths(const comm::Context& context, const PathTask& task,
                                              const io::Observer& observer = {});

struct LargestComponents {
  Components components;
  std::vector<VectorEntry<double>> largest;  ///< The labels and sizes of the ten largest.
};

TraversalResult<LargestComponents> run_components(const comm::Context& context,
                                                  const TraversalTask& task,
                                                  const io::Observer& observer = {});

/// The options of `lockstep sparse pagerank`.
struct PageRankTask {
  TraversalTask graph;
  PageRankOptions options;
  std::uint64_t top = 10;  ///< How many of the highest vertices to list.
  bool weighted = false;   ///< Whether the edges' values are their weights.
};

struct TopRanks {
  PageRank ranks;
  std::vector<VectorEntry<double>> top;
};

TraversalResult<TopRanks> run_pagerank(const comm::Context& context, const PageRankTask& task,
                                       const io::Observer& observer = {});

/// The options of the commands that start from a graph's triangles.
struct GraphTask {
  std::string path;
  ReadOptions read;
  Sharing sharing;
  Output output;
};

/// The graph that a task read, and what the task measured.
template <class Measure>
struct GraphResult : TaskResult {
  GraphFile file;
  Measure measure;
  Degrees degrees;
};

/// Counts a graph's triangles. The output has the number at each vertex.
GraphResult<Triangles> run_triangles(const comm::Context& context, const GraphTask& task,
                                     const io::Observer& observer = {});

/// Computes a graph's clustering coefficients, which the output has for each vertex.
GraphResult<Clustering> run_clustering(const comm::Context& context, const GraphTask& task,
                                       const io::Observer& observer = {});

struct Similarities {
  Matrix values;  ///< See `jaccard`.
  double sum;
};

/// Computes the Jaccard similarity of each edge's ends, which the output has.
GraphResult<Similarities> run_jaccard(const comm::Context& context, const GraphTask& task,
                                      const io::Observer& observer = {});

/// The options of `lockstep sparse truss`.
struct TrussTask {
  GraphTask graph;
  std::optional<std::uint64_t> k;  ///< See `TrussOptions`.
  bool profile = false;            ///< Whether to count the edges of every k-truss too.
};

struct ProfiledTruss {
  Truss truss;
  std::optional<std::vector<std::uint64_t>> profile;  ///< See `truss_profile`.
};

/// Finds a k-truss. The output has its edges, each with its support.
GraphResult<ProfiledTruss> run_truss(const comm::Context& context, const TrussTask& task,
                                     const io::Observer& observer = {});

/// The options of `lockstep sparse generate`.
struct GenerateTask {
  Rmat rmat;
  /// Without a path, the output is the first of rmatSCALE.mtx, rmatSCALE-2.mtx and so on that isn't
  /// taken, or none if the observer `takes_data`.
  Output output;
};

struct GenerateResult : TaskResult {
  Graph graph;
  Degrees degrees;
};

/// Draws an R-MAT graph, and writes its edges.
GenerateResult run_generate(const comm::Context& context, const GenerateTask& task,
                            const io::Observer& observer = {});

/// A task's options by name, with their help and their ranges. The task must outlive them.
io::Parameters parameters_of(ProductTask& task);
io::Parameters parameters_of(ElementwiseTask& task);
io::Parameters parameters_of(SelectTask& task);
io::Parameters parameters_of(ReduceTask& task);
io::Parameters parameters_of(ConvertTask& task);
io::Parameters parameters_of(SearchTask& task);
io::Parameters parameters_of(PathTask& task);
io::Parameters parameters_of(PageRankTask& task);
io::Parameters parameters_of(TrussTask& task);
io::Parameters parameters_of(GenerateTask& task);
/// `contents` says, for the help, what the output holds.
io::Parameters parameters_of(GraphTask& task, const std::string& contents = "the results");
io::Parameters parameters_of(TraversalTask& task, const std::string& contents = "the results");

}  // namespace lockstep::sparse
