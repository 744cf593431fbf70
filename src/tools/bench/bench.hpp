/// What the benchmarks share.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lockstep/comm/context.hpp"
#include "lockstep/comm/layout.hpp"
#include "lockstep/reduce/digest.hpp"

namespace lockstep::tools {

struct Result {
  std::string name;
  double value;
  std::string unit;
  /// The same figure for plain scalar code, where that is timed.
  std::optional<double> plain;
};

/// Whether the plain code runs too: on the CPU, and one rank.
bool times_plain(const comm::Context& context);

/// The median time of up to five calls, and of fewer if they take over a second.
double plain_ms(const std::function<void()>& work);

/// Throws unless a result is what it should be.
void require_close(std::string_view what, double found, double expected, double tolerance);

/// The median, after a warm-up, of the slowest rank's time for `work` and all that it queues.
double median_ms(const comm::Context& context, int samples, const std::function<void()>& work);

/// The file `name`, gzipped or not, in `data` or in its folder `application`. Empty if it is in
/// neither.
std::string find_data(const comm::Communicator& ranks, const std::string& data,
                      const std::string& application, const std::string& name);

/// The GPU's copy bandwidth and multiply-add rates.
std::vector<Result> measure_ceilings(const comm::Context& context);

/// Appends the gauge rows, and returns the digest of the links that they end on.
reduce::Digest bench_gauge(const comm::Context& context, const comm::Coords& size,
                           std::vector<Result>& results);

/// Appends the triangle rows for R-MAT graphs of these scales, and the product's for the first.
reduce::Digest bench_sparse(const comm::Context& context, const std::vector<int>& scales,
                            std::vector<Result>& results);

/// Appends the Potts rows for the alignment 5ptpA at `path`. Without it, they are for a generated
/// one, and named so.
reduce::Digest bench_potts(const comm::Context& context, const std::string& path,
                           std::vector<Result>& results);

/// Whether folder `data` holds the systems of all the rows of molecular dynamics.
bool has_md_systems(const comm::Communicator& ranks, const std::string& data);

/// Appends those rows. Without `data`, they are for generated systems, and named so.
reduce::Digest bench_md(const comm::Context& context, const std::string& data,
                        std::vector<Result>& results);

/// Appends the row of the classic run, and returns its digest.
reduce::Digest bench_inflation(const comm::Context& context, std::vector<Result>& results);

}  // namespace lockstep::tools
