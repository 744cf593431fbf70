/// Flows and loops during a run, and on lists of files.
#include "gauge/bridge.hpp"
#include "lockstep/error.hpp"
#include "lockstep/gauge/ensemble.hpp"
#include "lockstep/gauge/run.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

gauge::RunSettings measured_run(const gauge::Theory& theory, std::uint64_t updates) {
  return {.theory = theory,
          .update = gauge::Update::heatbath,
          .start = "hot",
          .updates = updates,
          .discard = 0,
          .overrelax = 1,
          .flow_every = 2,
          .flow = {.step = 0.1, .until = 0.2},
          .loops_every = 1,
          .loops = {.r_max = 1, .stout_steps = 1}};
}

template <class Result>
gauge::FlowResult flow_in(const Result& result) {
  return result.flow.value_or(gauge::FlowResult{});
}

template <class Result>
gauge::LoopResult loops_in(const Result& result) {
  return result.loops.value_or(gauge::LoopResult{});
}

std::string all_digests(const gauge::RunResult& result) {
  return result.digest.hex() + ' ' + flow_in(result).digest.hex() + ' ' +
         loops_in(result).digest.hex();
}

constexpr gauge::Theory kRough{gauge::Group::su2, {4, 4, 4, 4}, 1.5};

TEST_CASE("sweeps, flows and loops have the same bits on every grid", "[gauge][exchange]") {
  using enum gauge::Boundary;
  using enum gauge::Group;
  const int number = GENERATE(range(0, 4));
  gauge::RunSettings settings =
      measured_run(std::array<gauge::Theory, 4>{{{su3, {4, 2, 4, 10}, 5.7},
                                                 {su2, {6, 4, 4, 10}, 2.3, 1, {4, open}},
                                                 {su2, {6, 4, 1, 14}, 3, 1, {3}},
                                                 {u1, {18, 1, 1, 14}, 1, 1, {2, open}}}}
                       .at(number),
                   2);
  settings.precision = number == 2 ? gauge::Precision::fp32 : gauge::Precision::fp64;
  settings.flow.kernel = static_cast<gauge::FlowKernel>(number * 2 % 3);
  settings.flow.tolerance = number == 1 ? 0.01 : 0;
  settings.loops_every = 2;
  settings.loops.r_max = number == 0 ? 1 : 2;
  settings.loops.stout_in_space = number == 2;
  const std::string expected = all_digests(gauge::run(alone(1), settings));
  CHECK(all_digests(gauge::run(alone(3), settings)) == expected);
  for (const comm::Coords& grid : all_grids(settings.theory.size)) {
    CAPTURE(number, grid);
    settings.split = {.grid = grid, .overlap_sites = 0};
    CHECK(all_digests(gauge::run(world(), settings)) == expected);
  }
  settings.split = {.halo_everywhere = true, .overlap_sites = 0};
  const comm::Context in_pairs = context_on(world().ranks().with_node_ranks(2));
  CHECK(all_digests(gauge::run(in_pairs, settings)) == expected);
  settings.split.remote_neighbours = true;
  CHECK(all_digests(gauge::run(world(), settings)) == expected);
}

TEST_CASE("measurements go on across a resume, and don't change the chain", "[gauge]") {
  const Scratch scratch;
  gauge::RunSettings settings =
      measured_run({gauge::Group::u1, {8, 1, 1, 6}, 1, 1, {2, gauge::Boundary::open}}, 8);
  settings.discard = 3;
  const gauge::RunResult whole = gauge::run(world(), settings);
  CHECK(flow_in(whole).configurations == 3);
  CHECK(loops_in(whole).configurations == 5);

  settings.checkpoints = {.output = scratch / "run.h5", .resume = true};
  settings.updates = 3;
  if (const comm::Context own = alone(); world().ranks().is_root()) {
    gauge::run(own, settings);
  }
  world().ranks().barrier();
  settings.updates = 8;
  CHECK(all_digests(gauge::run(world(), settings)) == all_digests(whole));

  settings.flow.step = 0.05;
  check_mentions(message_of<InputError>([&] { gauge::run(world(), settings); }),
                 "flow-step was 0.1");
  settings.flow.step = 0.1;
  settings.flow_every = settings.loops_every = 0;
  settings.updates = 10;
  const gauge::RunResult longer = gauge::run(world(), settings);
  CHECK(flow_in(gauge::run(world(), settings)).digest == flow_in(whole).digest);
  settings.checkpoints = {};
  CHECK(gauge::run(world(), settings).digest == longer.digest);
}

TEST_CASE("kept files give what the run measured, with the errors of their scatter", "[gauge]") {
  const Scratch scratch;
  gauge::RunSettings settings = measured_run(kRough, 3);
  settings.flow_every = settings.save_every = 1;
  settings.flow = {.step = 0.05, .until = 0.5, .reference = 0.03};
  settings.checkpoints.output = scratch / "run.h5";
  const gauge::RunResult run = gauge::run(world(), settings);

  gauge::EnsembleSettings list{.flow = settings.flow, .loops = settings.loops};
  std::vector<double> energies;
  for (const char* name : {"run.000001.h5", "run.000002.h5", "run.000003.h5"}) {
    list.paths.push_back(scratch / name);
    energies.push_back(
        flow_in(gauge::measure_files(world(), {.paths = {scratch / name}, .flow = settings.flow}))
            .energy.at(5)
            .mean);
  }
  const gauge::EnsembleResult files = gauge::measure_files(world(), list);
  CHECK(flow_in(files).digest == flow_in(run).digest);
  CHECK(loops_in(files).digest == loops_in(run).digest);
  check_near(files.polyakov.susceptibility.mean, run.polyakov.susceptibility.mean, 1e-12);

  const gauge::FlowResult flow = flow_in(files);
  const double mean = (energies[0] + energies[1] + energies[2]) / 3;
  check_near(flow.energy.at(5).mean, mean, 1e-14);
  check_near(flow.energy[5].error,
             std::hypot(energies[0] - mean, energies[1] - mean, energies[2] - mean) / std::sqrt(6),
             1e-14);
  const auto after = std::ranges::upper_bound(flow.t, flow.t0.mean) - flow.t.begin();
  CHECK(std::pow(flow.t.at(after), 2) * flow.energy.at(after).mean > 0.03);
  CHECK(std::pow(flow.t.at(after - 1), 2) * flow.energy.at(after - 1).mean < 0.03);
  CHECK(flow.t0.error > 0);

  settings.theory.beta = 2;
  settings.checkpoints.output = list.paths[2] = scratch / "other.h5";
  gauge::run(world(), settings);
  check_mentions(message_of<InputError>([&] { gauge::measure_files(world(), list); }),
                 "other.h5: has beta 2");
}

TEST_CASE("a list goes on from its checkpoint, and its flows end past their scales", "[gauge]") {
  const Scratch scratch;
  gauge::EnsembleSettings list{.flow = gauge::FlowSettings{.step = 0.05, .reference = 0.03}};
  for (unsigned seed = 0; seed < 3; ++seed) {
    list.paths.push_back(scratch / std::to_string(seed));
    gauge::write_configuration(world(), list.paths.back(),
                               configuration_of({2, {4, 4, 2, 4}, 2, seed}));
  }
  const gauge::FlowResult whole = flow_in(gauge::measure_files(world(), list));
  const double later = std::max(whole.t0.mean, whole.w0.mean * whole.w0.mean);
  CHECK((whole.t.back() > later && whole.t.back() <= 1.5 * (later + 0.05) + 0.05));

  list.checkpoints = {.output = scratch / "flow.h5", .resume = true};
  gauge::EnsembleSettings first = list;
  first.paths.pop_back();
  gauge::measure_files(world(), first);
  const gauge::EnsembleResult resumed = gauge::measure_files(world(), list);
  CHECK(resumed.effort.resumed_at == 2);
  CHECK(flow_in(resumed).digest == whole.digest);

  const auto refusal = [&] {
    return message_of<InputError>([&] { gauge::measure_files(world(), list); });
  };
  const auto notices = [&] {
    std::string all;
    gauge::measure_files(world(), list,
                         {.notify = [&](const std::string& notice) { all += notice; }});
    return all;
  };
  // Files are known by their content, and the scales may be read anew.
  list.paths[0] = scratch.write("moved", read_file(list.paths[0]));
  list.paths.push_back(list.paths[1]);
  list.flow = {.step = 0.05};
  CHECK(flow_in(gauge::measure_files(world(), list)).t0.mean == whole.t0.mean);
  list.flow = {.reference = 0.005};
  const std::string said = notices();
  for (const char* part : {"counts once", "too coarse", "only rough ones"}) {
    check_mentions(said, part);
  }
  gauge::write_configuration(world(), list.paths[1], configuration_of({2, {4, 4, 2, 4}, 2, 9}));
  check_mentions(refusal(), "1 is not the file that was measured");

  list.checkpoints.output = scratch / "cut.h5";
  gauge::write_configuration(world(), list.paths[1],
                             configuration_of({2, {4, 4, 2, 4}, 1, 1, {4, true}}));
  check_mentions(refusal(), "holds su2 on 4x4x2x4, open in time, but");
  first = list;
  first.paths.resize(1);
  CHECK(gauge::measure_files(world(), first).effort.resumed_at == 1);
  gauge::write_configuration(world(), list.paths[1], configuration_of({2, {4, 4, 4, 2}, 1, 1}));
  check_mentions(refusal(), "holds su2 on 4x4x4x2, but");
}

TEST_CASE("a damaged configuration is not taken for a damaged checkpoint", "[gauge]") {
  const Scratch scratch;
  const gauge::EnsembleSettings list{.paths = {scratch / "links"},
                                     .loops = gauge::LoopSettings(),
                                     .checkpoints = {.output = scratch / "loops.h5"}};
  gauge::write_configuration(world(), list.paths[0], configuration_of({2, {4, 4, 2, 4}, 2, 1}));
  gauge::measure_files(world(), list);
  gauge::EnsembleSettings cut = list;
  cut.checkpoints.resume = true;
  cut.paths = {scratch.write("cut", read_file(list.paths[0]).substr(0, 2000))};
  const auto refusal = [&] {
    return message_of<InputError>([&] { gauge::measure_files(world(), cut); });
  };
  const std::string on_resuming = refusal();
  check_mentions(on_resuming, "cut: truncated");
  cut.checkpoints = {};
  CHECK(on_resuming == refusal());
}

TEST_CASE("a flow that ends just past its scales says why they lack errors", "[gauge]") {
  gauge::RunSettings settings = measured_run(kRough, 6);
  settings.flow = {.step = 0.02, .until = 0.3, .reference = 0.03};
  settings.flow.until = 1.0001 * flow_in(gauge::run(world(), settings)).t0.mean;
  std::string notices;
  const gauge::FlowResult flow = flow_in(gauge::run(
      world(), settings, {.notify = [&](const std::string& notice) { notices += notice; }}));
  CHECK((flow.t0.mean > 0 && std::isnan(flow.t0.error)));
  check_mentions(notices, "too soon");
}

TEST_CASE("an open lattice's scales leave out its margins", "[gauge]") {
  gauge::RunSettings settings =
      measured_run({gauge::Group::su2, {4, 2, 2, 8}, 2, 1, {4, gauge::Boundary::open}}, 2);
  const gauge::FlowResult flow = flow_in(gauge::run(world(), settings));
  const auto& slices = flow.energy_slices.at(1);
  CHECK(slices.front().mean == 0);
  check_near(flow.bulk_energy[1].mean,
             (slices[2].mean + slices[3].mean + slices[4].mean + slices[5].mean) / 4, 1e-14);
  settings.flow.margin = 4;
  check_mentions(message_of<InputError>([&] { gauge::run(world(), settings); }), "leaves none");
}

TEST_CASE("a version 1 run file with flows and loops opens whole", "[gauge]") {
  const Scratch scratch;
  const std::string stored =
      environment("LOCKSTEP_TEST_FILES", LOCKSTEP_TEST_FILES) + "/heatbath-v1.h5";
  gauge::RunSettings settings{
      .checkpoints = {.output = scratch.write("run.h5", read_file(stored)), .resume = true}};
  const gauge::RunResult result = gauge::run(world(), settings);
  CHECK(result.effort.resumed_at == 4);
  CHECK(describe_lattice(result.settings.theory) == "u1 on 4x4, open in time");
  CHECK(all_digests(result) == "45ba4c93e48e1eeb 20a3a51403db5aa3 a919c695f9c1ca9d");
}

}  // namespace
}  // namespace lockstep::test
