/// Runs each sparse command's task through the library, for comparison with the program's digest.
#include "programs/library_calls.hpp"
#include "lockstep/error.hpp"
#include "lockstep/sparse/tasks.hpp"

namespace lockstep::test {

/// The words are the command's name and its files.
reduce::Digest call_sparse(const comm::Context& context, const Words& words) {
  const std::string& name = words.at(0);
  if (name == "generate") {
    return sparse::run_generate(context, {}).digest;
  }
  if (name == "multiply") {
    return sparse::run_multiply(context, {words.at(1), words.at(2), words.at(4)}).digest;
  }
  if (name == "bfs") {
    return sparse::run_bfs(context, {{words.at(1)}}).digest;
  }
  if (name == "pagerank") {
    return sparse::run_pagerank(context, {{words.at(1)}}).digest;
  }
  const sparse::GraphTask task{words.at(1)};
  if (name == "triangles") {
    return run_triangles(context, task).digest;
  }
  if (name == "truss") {
    return sparse::run_truss(context, {task}).digest;
  }
  if (name == "clustering") {
    return run_clustering(context, task).digest;
  }
  if (name == "jaccard") {
    return run_jaccard(context, task).digest;
  }
  throw Error("no such case: " + name);
}

}  // namespace lockstep::test
