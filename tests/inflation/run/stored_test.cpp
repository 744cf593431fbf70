/// Run files of commit 7ee8327 go on to the figures that it gave for the unbroken runs. With other
/// random numbers, they would be off by many times these tolerances.
#include <cmath>
#include <string>

#include "lockstep/inflation/ensemble.hpp"
#include "lockstep/inflation/passage.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

std::string released_inflation_file(const std::string& name) {
  return environment("LOCKSTEP_TEST_FILES", LOCKSTEP_TEST_FILES) + "/7ee8327/inflation/" + name;
}

inflation::Sampling stored_sampling(const Scratch& folder, const std::string& name,
                                    const inflation::Automatic<std::uint64_t>& count = {}) {
  return {.count = count,
          .checkpoints = {.output = folder.write(name, read_file(released_inflation_file(name))),
                          .resume = true}};
}

inflation::EnsembleResult resume_ensemble(const inflation::Sampling& sampling) {
  const inflation::QuarticSettings settings{.ensemble = {.sampling = sampling}};
  return run(world(), settings);
}

TEST_CASE("a stored plain ensemble stays plain, and loses its wrong figure", "[inflation]") {
  const Scratch folder;
  CHECK(resume_ensemble(stored_sampling(folder, "plain.h5", 7000)).effort.resumed_at == 5000);
  const inflation::EnsembleResult result = resume_ensemble(
      {.count = 9000, .checkpoints = {.output = folder / "plain.h5", .resume = true}});
  CHECK(result.effort.resumed_at == 7000);
  CHECK(result.random_key == 7);
  check_near(result.plain[0].mean[1], 1.3760185688945594, 1e-8);
  check_near(result.weighted[0].mean[0], 1.0099433147014283, 1e-8);
  CHECK(std::isnan(result.weighted[0].mean[1]));
  CHECK(result.guided == std::vector{false, false});
}

TEST_CASE("stored guided, constrained and weightless ensembles go on", "[inflation]") {
  const Scratch folder;
  const inflation::EnsembleResult guided = resume_ensemble(stored_sampling(folder, "guided.h5"));
  CHECK(guided.effort.resumed_at == 4096);
  check_near(guided.weighted[0].mean[0], 1.1479332774009565, 1e-6);
  check_near(guided.weighted[0].mean[1], 0.6633621121925486, 1e-5);
  CHECK(guided.at_cutoff == std::vector{false, true});

  const inflation::EnsembleResult bridge =
      resume_ensemble(stored_sampling(folder, "constrained.h5", 9000));
  check_near(bridge.plain[0].mean[0], 1.0871586694596262, 1e-7);
  check_near(bridge.weighted[0].mean[0], 1.0556767575903332, 1e-7);

  const inflation::EnsembleResult weightless =
      resume_ensemble(stored_sampling(folder, "weightless.h5", 9000));
  check_near(weightless.plain[0].mean[0], 1.008785606718146, 1e-7);
  CHECK(weightless.verdicts == std::vector{inflation::Verdict::extinct});
}

TEST_CASE("stored passages go on", "[inflation]") {
  const Scratch folder;
  inflation::PassageProblem problem{.passage = {.sampling = stored_sampling(folder, "steered.h5")}};
  const inflation::PassageResult steered = passage(world(), problem);
  CHECK(steered.effort.resumed_at == 1000);
  CHECK(steered.is_steered);
  check_near(steered.mean, 1.00319695447343, 1e-3);
  check_near(steered.density[5] / 1.0050034284725961e-05, 1, 5e-3);

  problem = {.potential = released_inflation_file("well.txt"),
             .passage = {.sampling = stored_sampling(folder, "table.h5", 3000)}};
  const inflation::PassageResult table = passage(world(), problem);
  check_near(table.mean, 1.6878798536873107, 2e-5);
  CHECK(table.settings.max_steps == 1'000'000U);
}

}  // namespace
}  // namespace lockstep::test
