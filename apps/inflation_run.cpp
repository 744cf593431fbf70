#include <fmt/format.h>

#include <set>

#include "inflation_common.hpp"
#include "lockstep/inflation/ensemble.hpp"

namespace lockstep::app {
namespace {

using inflation::EnsembleResult;
using inflation::Verdict;

/// Unless the user chose the times, the table shows about this many of them.
constexpr std::size_t kShownTimes = 16;

std::vector<std::string> row_at(const EnsembleResult& result, std::size_t i) {
  const inflation::Moments& plain = result.plain.front();
  const inflation::Moments& efolds = result.plain.back();
  const inflation::Moments& weighted = result.weighted.front();
  const Verdict verdict = result.verdicts[i];
  // An unreliable figure's error would only lend it credit.
  const auto judged = [&](double value, double error) {
    return verdict == Verdict::reliable ? with_error(value, error) : in_form("{:.7g}", value);
  };
  return {fmt::format("{:.6g}", result.t[i]),
          with_error(plain.mean[i], plain.mean_error[i]),
          in_form("{:.4e}", plain.variance[i]),
          in_form("{:.8g}", efolds.mean[i]),
          in_form("{:.4g}", efolds.variance[i]),
          judged(result.log_volume[i], result.log_volume_error[i]),
          judged(weighted.mean[i], weighted.mean_error[i]),
          in_form("{:.4e}", weighted.variance[i]),
          in_form("{:.3g}", result.effective_samples[i]) +
              (verdict == Verdict::reliable ? "" : " unreliable")};
}

void add_times(Report& report, const EnsembleResult& result, bool shows_all) {
  const std::size_t count = result.t.size();
  const std::size_t stride = shows_all ? 1 : (count + kShownTimes - 1) / kShownTimes;
  Rows& rows = report.grids.emplace_back();
  rows.push_back({"t", "mean r", "variance", "e-folds", "variance", "ln<volume>", "weighted mean r",
                  "variance", "effective samples"});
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

std::vector<std::string> warnings_about(const EnsembleResult& result) {
  std::vector<std::string> warnings;
  for (const Verdict verdict : std::set(result.verdicts.begin(), result.verdicts.end())) {
    if (verdict != Verdict::reliable) {
      const auto first = std::ranges::find(result.verdicts, verdict) - result.verdicts.begin();
      warnings.push_back(fmt::format(
          "the weighted figures are unreliable at {} of {} times, first at t = {:.6g}: {}",
          std::ranges::count(result.verdicts, verdict), result.t.size(), result.t[first],
          explain(verdict, result.settings)));
    }
  }
  return warnings;
}

class InflationRun final : public Command {
 public:
  io::Parameters parameters() override { return parameters_of(settings_); }

  Report run(const Invocation& invocation) override {
    inflation::Sampling& sampling = settings_.ensemble.sampling;
    prepare_run(invocation, sampling.checkpoints, {});
    const EnsembleResult result =
        inflation::run(*invocation.context, settings_, invocation.console);
    Report report;
    add_columns(report, columns_of(result));
    add_times(report, result,
              !invocation.unset.contains("times") || !invocation.unset.contains("record-every"));
    add_warnings(report, warnings_about(result));
    report.add("histories", sampling.count.value_or(0));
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
