/// The wording of an ensemble's verdicts and warnings.
#include "inflation/ensemble/warnings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "inflation/sampling/limits.hpp"

namespace lockstep::inflation {
namespace {

/// Returns a phrase such as "3 of 8 times, first at t = 0.32". At least one of `marks` must equal
/// `mark`.
template <class Mark>
std::string times_marked(const EnsembleResult& result, const std::vector<Mark>& marks, Mark mark) {
  const auto first = std::find(marks.begin(), marks.end(), mark) - marks.begin();
  return fmt::format("{} of {} times, first at t = {:.6g}",
                     std::count(marks.begin(), marks.end(), mark), marks.size(), result.t[first]);
}

std::vector<bool> overflowed_times(const EnsembleResult& result) {
  std::vector<bool> marks;
  marks.reserve(result.t.size());
  for (std::size_t record = 0; record < result.t.size(); ++record) {
    marks.push_back(std::ranges::any_of(result.plain, [&](const Moments& moments) {
      return !std::isfinite(moments.variance[record]) || std::isinf(moments.variance_error[record]);
    }));
  }
  return marks;
}

}  // namespace

std::string explain(Verdict verdict, const EnsembleSettings& settings) {
  const std::string remedy = settings.guided == false && !settings.end->has_value()
                                 ? "a new run without --guided=false guides such times"
                                 : "run more --histories, or lower --dt";
  switch (verdict) {
    case Verdict::collapsed:
      return "too few histories hold the weight; " + remedy;
    case Verdict::unsampled:
      return "the weight lies with histories too rare to have been sampled; " + remedy;
    case Verdict::declined:
      return "the guide can't follow the weight, as when separate families of histories share it, "
             "or when that of several fields sits on a barrier; "
             "try a nearby time, a smaller --dt, or another cut-off (--r-min or --v-max)";
    case Verdict::not_finite:
      return "the model, or the grid that guides its histories, overflows or is NaN where they can "
             "go; keep them out with an absorbing barrier, or try an earlier time or a smaller "
             "--dt";
    case Verdict::extinct:
      return "no history survives the absorbing barriers; start further from them, or take an "
             "earlier time";
    case Verdict::past_limit:
      return fmt::format(
          "plain sampling fails, and guided histories take up to {} steps, and up to {} over all "
          "their times; raise --dt, or ask for fewer times",
          kMaxGuidedSteps, kMaxTotalGuidedSteps);
    case Verdict::reliable:
      break;
  }
  return {};
}

std::vector<std::string> warnings_about(const EnsembleResult& result,
                                        const detail::Process& process) {
  const auto is_marked = [](const std::vector<bool>& marks) {
    return std::ranges::find(marks, true) != marks.end();
  };
  std::vector<std::string> warnings;
  for (const Verdict verdict : std::set(result.verdicts.begin(), result.verdicts.end())) {
    if (verdict != Verdict::reliable) {
      warnings.push_back(fmt::format("there are no weighted figures at {}: {}",
                                     times_marked(result, result.verdicts, verdict),
                                     explain(verdict, result.settings)));
    }
  }
  if (is_marked(result.at_cutoff)) {
    const auto& [lower, upper] = process.barriers;
    warnings.push_back(fmt::format(
        "the weight sits on the cut-off{} ({}) at {}, so the weighted figures there depend on "
        "where that is put",
        lower.absorbs() == (upper.absorbs() && !process.has_end)
            ? ""
            : fmt::format(" at {:.6g}",
                          process.orientation * (lower.absorbs() ? lower.at : upper.at)),
        process.cutoff_name, times_marked(result, result.at_cutoff, true)));
  }
  if (const std::vector<bool> overflowed = overflowed_times(result);
      !result.settings.end->has_value() && result.settings.sampling.count != 1U &&
      is_marked(overflowed)) {
    warnings.push_back(
        fmt::format("some plain moments have overflowed or are NaN at {}; they include the "
                    "histories that go on past an absorbing barrier",
                    times_marked(result, overflowed, true)));
  }
  return warnings;
}

}  // namespace lockstep::inflation
