/// The options and report lines that the sparse commands share.
#pragma once

#include <optional>

#include "command.hpp"
#include "lockstep/sparse/files.hpp"

namespace lockstep::app {

/// How input is read and shared among the ranks.
struct SparseInput {
  sparse::ReadOptions read;
  sparse::Sharing sharing;

  void declare(io::Parameters& parameters);
};

/// The optional result file.
class SparseOutput {
 public:
  void declare(io::Parameters& parameters, const std::string& help);

  [[nodiscard]] bool is_wanted() const { return !path_.empty(); }
  /// Refuses what can't be written, or would replace an input. Call it before the work.
  void check(const Invocation& invocation, const std::vector<std::string>& inputs = {});
  /// In the format that was asked for, whatever `options` say.
  void write(const sparse::Matrix& matrix, sparse::WriteOptions options, Report& report) const;

 private:
  std::string path_;
  std::optional<sparse::Format> format_;
  bool overwrite_ = false;
};

/// Passes on a file's notices, and says what was read.
void announce(const Invocation& invocation, const std::string& path, const sparse::Source& source);

/// `edges_key` names the count of the graph's edges.
void add_graph(const sparse::Graph& graph, const std::string& edges_key, Report& report);
void add_workload(const sparse::Workload& workload, Report& report);
}  // namespace lockstep::app
