/// Tests that the files which released versions stored still open and resume.
#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <sstream>

#include "lockstep/error.hpp"
#include "lockstep/md/run.hpp"
#include "md/formats/writers.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

std::string kept_md_file(const std::string& name) {
  return fmt::format("{}/{}", environment("LOCKSTEP_TEST_FILES", LOCKSTEP_TEST_FILES), name);
}

std::string released_md(const std::string& name) { return kept_md_file("7ee8327/md/" + name); }

md::Inputs glycol_from(const std::string& coordinates = md_example("glycol.pdb")) {
  return {md_example("glycol.xml"), coordinates};
}

/// Copies the files, of which the first is the run file.
md::Job copied_job(const Scratch& folder, const std::vector<std::string>& names,
                   const md::Inputs& inputs = glycol_from()) {
  for (const std::string& name : names) {
    folder.write(name, read_file(released_md(name)));
  }
  return {.inputs = inputs, .checkpoints = {.output = folder / names[0], .resume = true}};
}

void check_ends_as(const md::State& found, md::Inputs inputs, const std::string& whole) {
  inputs.coordinates = released_md(whole);
  const md::State expected = load(world(), inputs).state;
  CHECK(largest_difference(found.positions, expected.positions) < 1e-10);
  CHECK(largest_difference(found.velocities, expected.velocities) < 1e-8);
  CHECK(found.step == expected.step);
}

std::vector<double> table_values(std::string text) {
  std::ranges::replace(text, ',', ' ');
  std::istringstream stream(text);
  return {std::istream_iterator<double>(stream), {}};
}

TEST_CASE("an MD run of 7ee8327 goes on with its noise and its files", "[md]") {
  const Scratch folder;
  const md::Job job = copied_job(folder, {"run.h5", "run.xml", "run.csv", "run.dcd"});
  CHECK(md::run(world(), {.job = job, .steps = 13}).effort.resumed_at == 10);
  const md::RunResult result = md::run(world(), {.job = job, .steps = 20});
  check_ends_as(result.end.state, glycol_from(), "whole-run.xml");
  check_ends_as(load(world(), glycol_from(folder / "run.xml")).state, glycol_from(),
                "whole-run.xml");
  const auto reports = [](const std::string& path) {
    const std::string text = read_file(path);
    return table_values(text.substr(text.find('\n')));
  };
  CHECK(largest_difference(reports(folder / "run.csv"), reports(released_md("whole-run.csv"))) <
        1e-7);
  const std::string frames = read_file(folder / "run.dcd");
  CHECK(frames.starts_with(read_file(released_md("whole-run.dcd")).substr(0, 276)));
  CHECK(frames.substr(276).starts_with(read_file(released_md("run.dcd")).substr(276)));
  CHECK(frames.size() == read_file(released_md("whole-run.dcd")).size());

  // A next leg takes the run file's physics and its noise.
  check_ends_as(
      md::run(world(), {.job = {glycol_from(released_md("run.h5"))}, .steps = 10}).end.state,
      glycol_from(), "whole-run.xml");
}

TEST_CASE("an MD run of 7ee8327 doesn't replace another file in its state's place", "[md]") {
  const Scratch folder;
  const md::Job job = copied_job(folder, {"run.h5", "run.csv", "run.dcd"});
  folder.write("run.xml", "<notes/>");
  check_mentions(message_of<InputError>([&] { md::run(world(), {.job = job, .steps = 20}); }),
                 "run.xml: already exists, and is not this run's");
}

TEST_CASE("a prmtop's run of 7ee8327 goes on, and gives its options to a next leg", "[md]") {
  const Scratch folder;
  md::Inputs inputs{released_md("peroxide.prmtop"), released_md("peroxide.inpcrd")};
  check_ends_as(
      md::run(world(), {.job = copied_job(folder, {"amber.h5"}, inputs), .steps = 20}).end.state,
      inputs, "whole-amber.xml");
  inputs.coordinates = released_md("amber.h5");
  check_ends_as(md::run(world(), {.job = {inputs}, .steps = 10}).end.state, inputs,
                "whole-amber.xml");
}

TEST_CASE("a minimisation of 7ee8327 goes on, and its forces are today's", "[md]") {
  const Scratch folder;
  const md::Job job = copied_job(folder, {"minimize.h5", "minimize.xml"});
  check_ends_as(md::minimize(world(), {.job = job, .steps = 6}).end.state, glycol_from(),
                "whole-minimize.xml");
  check_ends_as(load(world(), glycol_from(folder / "minimize.xml")).state, glycol_from(),
                "whole-minimize.xml");

  // Its run file names restraints, and doesn't hold their reference.
  md::Inputs inputs = glycol_from(released_md("minimize.h5"));
  check_mentions(message_of<InputError>([&] { load(world(), inputs); }), "give --reference");
  inputs.reference = md_example("glycol.pdb");
  const auto [system, state] = load(world(), inputs);
  CHECK(system.restraints.size() == 16);
  check_ends_as(state, glycol_from(), "minimize.xml");

  CHECK(largest_difference(md::single_point(world(), {glycol_from(), md::Precision::fp64}).forces,
                           table_values(read_file(released_md("forces.txt")))) < 1e-8);
}

TEST_CASE("stored MD files of format version 1 go on", "[md]") {
  const Scratch folder;
  const auto job = [&](const std::string& name) {
    return md::Job{.inputs = glycol_from(),
                   .checkpoints = {.output = folder.write(name, read_file(kept_md_file(name))),
                                   .resume = true}};
  };
  const md::RunResult resumed = md::run(world(), {.job = job("md-run-v1.h5"), .steps = 20});
  CHECK(resumed.effort.resumed_at == 10);
  // Its noise is keyed by the seed alone.
  const auto [system, start] = load(world(), glycol_from());
  md::Dynamics dynamics(world(), system, {.precision = md::Precision::fp64}, start);
  std::vector<double> potentials{dynamics.sample().potential.total()};
  for (int report = 0; report < 4; ++report) {
    dynamics.advance(5);
    potentials.push_back(dynamics.sample().potential.total());
  }
  CHECK(largest_difference(resumed.history.potential, potentials) < 1e-8);

  md::MinimizeSettings descent{
      .job = job("md-minimize-v1.h5"), .precision = md::Precision::fp64, .steps = 6};
  const double energy = minimize(world(), descent).energy.total();
  descent.job.checkpoints = {};
  check_near(energy, minimize(world(), descent).energy.total(), 1e-7);
}

}  // namespace
}  // namespace lockstep::test
