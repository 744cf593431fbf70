#include <fmt/format.h>

#include "inflation/commands/common.hpp"
#include "lockstep/inflation/passage.hpp"

namespace lockstep::app {
namespace {

/// Unless the user chose the bins, the table shows about this many of them.
constexpr std::size_t kShownBins = 20;

std::string reason_for(inflation::Doubt doubt) {
  using enum inflation::Doubt;
  switch (doubt) {
    case few_runs:
      return "too few runs";
    case capped:
      return "runs were stopped at the cap";
    case endless:
      return "some runs may never end";
    case step_bias:
      return "the step is too long";
    case bad_steering:
      return "the steering failed";
    case none:
      break;
  }
  return {};
}

void add_mean(Report& report, const inflation::PassageResult& result) {
  report.add_estimate("mean", "mean e-folds", result.mean, result.mean_error);
  if (result.mean_doubt != inflation::Doubt::none) {
    report.table.back().back() = fmt::format("- ({})", reason_for(result.mean_doubt));
  }
  report.add_rounded("variance", "variance", result.variance, "{:.5g}");
}

void add_bins(Report& report, const inflation::PassageResult& result, bool shows_all) {
  const std::size_t count = result.density.size();
  const std::size_t stride = shows_all ? 1 : (count + kShownBins - 1) / kShownBins;
  Rows& rows = report.grids.emplace_back();
  rows.push_back({"e-folds from", "to", "density", "error", "effective samples", "note"});
  for (std::size_t i = 0; i < count; ++i) {
    if (i % stride == 0 || i + 1 == count) {
      rows.push_back(
          {fmt::format("{:.12g}", result.edges[i]), fmt::format("{:.12g}", result.edges[i + 1]),
           formatted("{:.4e}", result.density[i]), formatted("{:.1e}", result.density_error[i]),
           formatted("{:.3g}", result.effective_samples[i]), reason_for(result.doubts[i])});
    }
  }
  if (rows.size() <= count) {
    report.table.push_back({"bins", fmt::format("{} of {} shown; --json and --output have all",
                                                rows.size() - 1, count)});
  }
}

/// Its name, and those of its parameters that apply. They come before "runs".
std::string describe_model(const io::Parameters& parameters) {
  std::string text = io::to_text(parameters[0].binding.value());
  for (auto next = parameters.begin() + 1; next->name != "runs"; ++next) {
    if (const std::string value = io::to_text(next->binding.value());
        !value.empty() && value != "auto") {
      text += fmt::format(", {} {}", next->name, value);
    }
  }
  return text;
}

class InflationPassage final : public Command {
 public:
  io::Parameters parameters() override { return parameters_of(problem_); }

  Report run(const Invocation& invocation) override {
    const inflation::PassageSettings& settings = problem_.passage;
    const inflation::PassageResult result =
        inflation::passage(*invocation.context, problem_, invocation.console);
    Report report;
    add_bins(report, result, settings.bins.is_given());
    report.table.push_back({"model", describe_model(parameters())});
    add_mean(report, result);
    add_columns(report, columns_of(result));
    report.add("runs", settings.sampling.count->value_or(0));
    report.add("dt", settings.dt->value_or(0));
    report.add("max_steps", settings.most_steps->value_or(0));
    report.add("steered", result.is_steered);
    report.add("capped", result.capped);
    report.json["capped_share"] = result.capped_share;
    report.json["share_below"] = result.share_below;
    report.json["share_above"] = result.share_above;
    report.add("digest", result.digest.hex());
    report.add_run(result.effort, parameters());
    return report;
  }

 private:
  inflation::PassageProblem problem_;
};

}  // namespace

std::unique_ptr<Command> make_inflation_passage() { return std::make_unique<InflationPassage>(); }

}  // namespace lockstep::app
