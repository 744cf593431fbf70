/// What each sparse command does, from its files to its result, with the command's defaults, checks
/// and digest. Every rank makes every call.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lockstep/io/observer.hpp"
#include "lockstep/sparse/files.hpp"

namespace lockstep::sparse {

/// It is locked against other jobs from before the work until it is written.
struct Output {
  std::string path;  ///< Empty: nothing is written.
  /// By default, what the name's ending stands for.
  std::optional<Format> format;
  bool overwrite = false;
};

struct TaskResult {
  std::string output;  ///< The file that was written, if any.
  reduce::Digest digest;
  std::vector<std::string> warnings;
};

struct ProductTask {
  std::string a;
  std::string b;
  std::string mask;
  BuiltIn semiring = BuiltIn::plus_times;
  std::optional<Type> type;
  ProductOptions options;
  ReadOptions read;
  Output output;
};

struct ProductResult : TaskResult {
  Product product;
  Source source;  ///< The mask's, whose ids or names are those of the product.
};

ProductResult run_multiply(const comm::Context& context, const ProductTask& task,
                           const io::Observer& observer = {});

struct GraphTask {
  std::string path;
  ReadOptions read;
  Sharing sharing;
  Output output;
};

/// The graph that a task read or made, and what it found.
template <class Measure>
struct GraphResult : TaskResult {
  GraphFile file;
  Measure measure;
};

/// The output has each vertex's triangles.
GraphResult<Triangles> run_triangles(const comm::Context& context, const GraphTask& task,
                                     const io::Observer& observer = {});

GraphResult<Clustering> run_clustering(const comm::Context& context, const GraphTask& task,
                                       const io::Observer& observer = {});

GraphResult<Matrix> run_jaccard(const comm::Context& context, const GraphTask& task,
                                const io::Observer& observer = {});

struct TrussTask {
  GraphTask graph;
  std::optional<std::uint64_t> k;  ///< See `TrussOptions`.
  bool profile = false;
};

struct ProfiledTruss {
  Truss truss;
  std::vector<std::uint64_t> profile;  ///< See `truss_profile`. Empty unless it was asked for.
};

GraphResult<ProfiledTruss> run_truss(const comm::Context& context, const TrussTask& task,
                                     const io::Observer& observer = {});

struct GenerateTask {
  Rmat rmat;
  /// Without a path, the first of rmatSCALE.mtx, rmatSCALE-2.mtx and so on that isn't taken.
  Output output;
};

struct GenerateResult : TaskResult {
  Graph graph;
};

GenerateResult run_generate(const comm::Context& context, const GenerateTask& task,
                            const io::Observer& observer = {});

}  // namespace lockstep::sparse
