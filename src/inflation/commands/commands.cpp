/// The list of the inflation commands.
#include "inflation/commands/commands.hpp"

#include "inflation/commands/reports.hpp"

namespace lockstep::inflation {

io::CommandGroup commands() {
  return {"inflation",
          "Stochastic inflation",
          {io::make_command<QuarticSettings>(
               {.name = "inflation run",
                .help = "Average histories of inflation, plain and weighted by volume",
                .parameters = [](QuarticSettings& settings) { return parameters_of(settings); },
                .run =
                    [](const comm::Context& context, const QuarticSettings& settings,
                       const io::Observer& observer) {
                      return describe(run(context, settings, observer));
                    }}),
           io::make_command<PassageProblem>(
               {.name = "inflation passage",
                .help = "Estimate the distribution of e-folds to the end of inflation",
                .parameters = [](PassageProblem& problem) { return parameters_of(problem); },
                .run =
                    [](const comm::Context& context, const PassageProblem& problem,
                       const io::Observer& observer) {
                      return describe(passage(context, problem, observer));
                    }}),
           io::make_command<SpectrumProblem>(
               {.name = "inflation spectrum",
                .help = "Estimate the curvature power spectrum, by stochastic delta N",
                .parameters = [](SpectrumProblem& problem) { return parameters_of(problem); },
                .run =
                    [](const comm::Context& context, const SpectrumProblem& problem,
                       const io::Observer& observer) {
                      return describe(spectrum(context, problem, observer));
                    }})}};
}

}  // namespace lockstep::inflation
