#include <fmt/format.h>

#include <cmath>

#include "inflation/commands/common.hpp"
#include "lockstep/inflation/ensemble.hpp"

namespace lockstep::app {
namespace {

using inflation::EnsembleResult;
using inflation::Verdict;

/// Unless the user chose the times, the table shows about this many of them.
constexpr std::size_t kShownTimes = 16;

/// Why a time has no weighted figures, or what they depend on.
std::string note_at(const EnsembleResult& result, std::size_t i) {
  switch (result.verdicts[i]) {
    case Verdict::collapsed:
      return "too few histories hold the weight";
    case Verdict::unsampled:
      return "the weight lies with unsampled histories";
    case Verdict::declined:
      return "the guide can't follow the weight";
    case Verdict::not_finite:
      return "the model or its grid overflows";
    case Verdict::extinct:
      return "no history survives";
    case Verdict::past_limit:
      return "too many steps to guide";
    case Verdict::reliable:
      break;
  }
  return result.at_cutoff[i] ? "the weight sits on the cut-off, r-min" : "";
}

std::vector<std::string> row_at(const EnsembleResult& result, std::size_t i) {
  const inflation::Moments& plain = result.plain.front();
  const inflation::Moments& efolds = result.plain.back();
  const inflation::Moments& weighted = result.weighted.front();
  const auto estimate = [](double value, double error) {
    return std::isnan(value) ? "-" : with_error(value, error);
  };
  return {fmt::format("{:.6g}", result.t[i]),
          estimate(plain.mean[i], plain.mean_error[i]),
          formatted("{:.4e}", plain.variance[i]),
          formatted("{:.8g}", efolds.mean[i]),
          formatted("{:.4g}", efolds.variance[i]),
          estimate(result.log_volume[i], result.log_volume_error[i]),
          estimate(weighted.mean[i], weighted.mean_error[i]),
          formatted("{:.4e}", weighted.variance[i]),
          formatted("{:.3g}", result.effective_samples[i]),
          note_at(result, i)};
}

void add_times(Report& report, const EnsembleResult& result, bool shows_all) {
  const std::size_t count = result.t.size();
  const std::size_t stride = shows_all ? 1 : (count + kShownTimes - 1) / kShownTimes;
  Rows& rows = report.grids.emplace_back();
  rows.push_back({"t", "mean r", "variance", "e-folds", "variance", "ln<volume>", "weighted mean r",
                  "variance", "effective samples", "note"});
  for (std::size_t i = 0; i < count; ++i) {
    // The last reliable time is always worth seeing.
    if ((i + 1) % stride == 0 || i + 1 == count ||
        (result.verdicts[i] == Verdict::reliable && result.verdicts[i + 1] != Verdict::reliable)) {
      rows.push_back(row_at(result, i));
    }
  }
  if (rows.size() <= count) {
    report.table.push_back({"times", fmt::format("{} of {} shown; --json and --output have all",
                                                 rows.size() - 1, count)});
  }
}

class InflationRun final : public Command {
 public:
  io::Parameters parameters() override { return parameters_of(settings_); }

  Report run(const Invocation& invocation) override {
    const inflation::EnsembleSettings& ensemble = settings_.ensemble;
    const EnsembleResult result =
        inflation::run(*invocation.context, settings_, invocation.console);
    Report report;
    add_columns(report, columns_of(result));
    add_times(report, result, !ensemble.times.empty() || ensemble.record_every.is_given());
    report.add("histories", ensemble.sampling.count->value_or(0));
    report.add("digest", result.digest.hex());
    report.add_run(result.effort, parameters());
    return report;
  }

 private:
  inflation::QuarticSettings settings_;
};

}  // namespace

std::unique_ptr<Command> make_inflation_run() { return std::make_unique<InflationRun>(); }

}  // namespace lockstep::app
