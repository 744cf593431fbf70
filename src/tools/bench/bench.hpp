/// The timers that the benchmarks share, and each application's benchmark.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lockstep/comm/context.hpp"
#include "lockstep/comm/layout.hpp"
#include "lockstep/gauge/configuration.hpp"
#include "lockstep/io/observer.hpp"
#include "lockstep/io/report.hpp"
#include "lockstep/reduce/digest.hpp"
#include "tools/steps/steps.hpp"

namespace lockstep::tools {

/// One row of the benchmark's table.
struct Result {
  std::string name;
  double value;
  std::string unit;
  /// The same figure for plain scalar code, where that is timed.
  std::optional<double> plain;
};

/// The rows that a user asks for.
struct RowChoice {
  std::string application;  ///< Empty for all applications.
  std::string only;         ///< The name of one row, or empty for all.

  [[nodiscard]] bool has_any_of(std::string_view name) const {
    return (application.empty() || application == name) &&
           (only.empty() || only.substr(0, only.find('.')) == name);
  }
  /// Whether any row whose name begins like this is wanted.
  [[nodiscard]] bool has_family(std::string_view start) const {
    return only.empty() ? has(start) : only.starts_with(start);
  }
  [[nodiscard]] bool has(std::string_view row) const {
    return only.empty() ? has_any_of(row.substr(0, row.find('.'))) : only == row;
  }
};

/// Whether the plain scalar code is timed too, which happens only on one rank of the CPU back end.
bool times_plain(const comm::Context& context);

/// Returns the median time of five calls, or of fewer calls once they have taken a second in all.
double plain_ms(const std::function<void()>& work);

/// Throws an `Error` unless a benchmark's result is within `tolerance` of the expected value.
void require_close(std::string_view what, double found, double expected, double tolerance);

/// Times `work`, with all that it queues, on the slowest rank. Returns the median of the samples,
/// after one warm-up call. Every rank makes the call.
double median_ms(const comm::Context& context, int samples, const std::function<void()>& work);

/// Returns the path of the file `name`, gzipped or not, in the folder `data` or in its subfolder
/// `application`. The path is empty if there is no such file. Every rank makes the call.
std::string find_data(const comm::Communicator& ranks, const std::string& data,
                      const std::string& application, const std::string& name);

/// The GPU's copy bandwidth and multiply-add rates.
std::vector<Result> measure_ceilings(const comm::Context& context);

/// Appends the gauge rows, and returns the digest of the final links.
reduce::Digest bench_gauge(const comm::Context& context, const comm::Coords& size,
                           std::vector<Result>& results);

/// The rows of the Wilson force of SU(4) and SU(8), as shares of the GPU's rate in TFLOP/s.
std::vector<Result> bench_large_groups(const comm::Context& context, const RowChoice& rows,
                                       double ceiling);

/// This rank's part of a file's links, repeated to fill the lattice.
gauge::Configuration tiled_links(const comm::Context& context, const std::string& path,
                                 const comm::Coords& size);

/// Appends the quark rows, for the configuration at `path` repeated to fill the lattice. If `path`
/// is empty, the links are generated, and the names of the solves' rows say so.
reduce::Digest bench_quark(const comm::Context& context, const comm::Coords& size,
                           const std::string& path, std::vector<Result>& results);

/// The updates a second of 32 heatbath replicas of SU(3) on 8^4, over those of one run.
Result bench_replicas(const comm::Context& context);

/// Appends the triangle-counting rows for R-MAT graphs of these scales, and the matrix product's
/// row for the first scale.
reduce::Digest bench_sparse(const comm::Context& context, const std::vector<int>& scales,
                            const RowChoice& rows, std::vector<Result>& results);

/// Appends the rows of the unmasked and the sampled product for the first scale, and those of the
/// product with a vector and of breadth-first search for the last.
reduce::Digest bench_general_sparse(const comm::Context& context, const std::vector<int>& scales,
                                    const RowChoice& rows, const io::Log& log,
                                    std::vector<Result>& results);

/// Appends the Potts rows for the alignment 5ptpA at `path`. If `path` is empty, the rows are for a
/// generated alignment, and their names say so.
reduce::Digest bench_potts(const comm::Context& context, const std::string& path,
                           std::vector<Result>& results);

/// Whether the folder `data` holds the systems for all molecular dynamics rows.
bool has_md_systems(const comm::Communicator& ranks, const std::string& data);

/// Appends the molecular dynamics rows. If `data` is empty, the rows are for generated systems, and
/// their names say so.
reduce::Digest bench_md(const comm::Context& context, const std::string& data,
                        const RowChoice& rows, std::vector<Result>& results);

/// Appends the row of the classic run, and returns its digest.
reduce::Digest bench_inflation(const comm::Context& context, const RowChoice& rows,
                               std::vector<Result>& results);

/// Adds the chosen rows of steps, and returns their digest.
reduce::Digest bench_steps(const comm::Context& context, const RowChoice& rows,
                           const StepSizes& sizes, io::Report& report);

}  // namespace lockstep::tools
