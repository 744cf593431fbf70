/// Each `lockstep sparse` command as one call, from its files to its result, with the command's
/// defaults, checks and digest. Every rank makes every call.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lockstep/io/observer.hpp"
#include "lockstep/io/parameters.hpp"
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

/// The options of `lockstep sparse multiply`. `a`, `b` and `mask` are paths.
struct ProductTask {
  std::string a;
  std::string b;
  std::string mask;
  BuiltIn semiring = BuiltIn::plus_times;
  std::optional<Type> type;  ///< The type of the result: see `multiply`.
  ProductOptions options;
  ReadOptions read;
  Output output;
};

struct ProductResult : TaskResult {
  Product product;
  FileInfo info;               ///< The mask's file, whose ids or names the product has.
  std::uint64_t mask_entries;  ///< The entries of the mask that counted.
  double sum;                  ///< The exact sum of the product's values, rounded once.
};

/// Reads three matrices, and computes the masked product C<M> = A'B.
ProductResult run_multiply(const comm::Context& context, const ProductTask& task,
                           const io::Observer& observer = {});

/// The options of the commands that measure a graph.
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
io::Parameters parameters_of(TrussTask& task);
io::Parameters parameters_of(GenerateTask& task);
/// `contents` says, for the help, what the output holds.
io::Parameters parameters_of(GraphTask& task, const std::string& contents = "the results");

}  // namespace lockstep::sparse
