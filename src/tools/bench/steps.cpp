/// Times one typical step of each application, and counts the step's communication.

#include "tools/bench/steps.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "lockstep/gauge/heatbath.hpp"
#include "lockstep/gauge/hmc.hpp"
#include "lockstep/inflation/ensemble.hpp"
#include "lockstep/md/dynamics.hpp"
#include "lockstep/potts/objective.hpp"
#include "lockstep/sparse/graph.hpp"
#include "tools/bench/bench.hpp"
#include "tools/bench/water_cube.hpp"

namespace lockstep::tools {
namespace {

/// A function that takes `count` steps.
struct Batch {
  int count;
  std::function<void()> run;
};

class StepBench {
 public:
  StepBench(const comm::Context& context, const StepSizes& sizes, io::Report& report)
      : context_(&context),
        sizes_(sizes),
        report_(&report),
        on_gpu_(context.device().backend() == exec::Backend::cuda) {
    report.grids.push_back({{"a step of", "time, ms", "compute, ms", "communication, ms",
                             "messages", "bytes", "collectives", "their bytes", "the step"}});
  }

  reduce::Digest gauge() {
    constexpr int kForces = 20;
    constexpr int kSweeps = 4;
    const gauge::Theory theory{.size = sizes_.lattice};
    const std::string lattice = "su3 on " + comm::to_string(theory.size);
    std::uint64_t index = 0;
    reduce::Digest digest;
    {
      const auto dynamics = gauge::Dynamics::create(*context_, theory, gauge::Precision::fp64);
      gauge::Hmc hmc(
          *dynamics, theory,
          {.integrator = gauge::Integrator::leapfrog, .length = 0.5, .steps = kForces - 1});
      add("gauge.hmc", "a force and a drift, " + lattice,
          {kForces, [&] { hmc.update(index++, true); }});
      digest = dynamics->links().digest(*context_);
    }
    if (gauge::Heatbath::obstacle(theory).empty()) {
      const auto heatbath = gauge::Heatbath::create(*context_, theory, gauge::Precision::fp64);
      const auto sweeps = [&] {
        for (int i = 0; i < kSweeps; ++i) {
          heatbath->sweep(1, index++);
        }
        static_cast<void>(heatbath->plaquette());
      };
      add("gauge.heatbath", "a sweep, " + lattice, {kSweeps, sweeps});
      digest = digest + heatbath->links().digest(*context_);
    }
    return digest;
  }

  reduce::Digest sparse() {
    const sparse::Graph graph = sparse::generate(*context_, {.scale = sizes_.scale});
    std::uint64_t count = 0;
    add("sparse.triangles", fmt::format("a count, {} edges", graph.edge_count()),
        {1, [&] { count = count_triangles(graph).count; }});
    return reduce::Digest::of("counted", std::array{static_cast<double>(count)});
  }

  reduce::Digest potts() {
    const potts::Planting planting{.sequences = on_gpu_ ? 15567 : 2000,
                                   .columns = sizes_.columns,
                                   .pairs = sizes_.columns / 3};
    const potts::Alignment alignment = generate(*context_, planting).alignment;
    const auto objective = potts::Objective::create(*context_, alignment);
    const std::size_t size = objective->layout().own(context_->ranks()).size();
    const exec::Buffer<float> x(context_->device(), size);
    const exec::Buffer<float> gradient(context_->device(), size);
    objective->start(x.span());
    double value = 0;
    add("potts.evaluation",
        fmt::format("a gradient, {} sequences of {} columns", planting.sequences, planting.columns),
        {1, [&] { value = objective->evaluate(x.span(), gradient.span()); }});
    return reduce::Digest::of("evaluated", std::array{value});
  }

  reduce::Digest md() {
    const md::Molecule cube = water_cube(sizes_.atoms, 0);
    md::Dynamics timed(*context_, cube.system, {}, cube.state);
    // The counted run takes too few steps to use a CUDA graph, inside which no communication could
    // be counted.
    constexpr int kFewSteps = 5;
    md::Dynamics counted(*context_, cube.system, {}, cube.state);
    const int steps = on_gpu_ ? 100 : kFewSteps;
    add("md.step", fmt::format("a time step, {} atoms", cube.system.atoms.size()),
        {steps, [&] { timed.advance(steps); }}, {kFewSteps, [&] { counted.advance(kFewSteps); }});
    return reduce::Digest::of("stepped", timed.state().positions);
  }

  reduce::Digest inflation() {
    reduce::Digest digest;  // NOLINT(misc-const-correctness): each run sets it.
    const auto run = [&] {
      const inflation::QuarticSettings settings = inflation::classic_run(sizes_.histories);
      digest = inflation::run(*context_, settings).digest;
    };
    add("inflation.run", fmt::format("a whole run, {} histories", sizes_.histories), {1, run});
    return digest;
  }

 private:
  void add(const char* name, const std::string& step, const Batch& batch) {
    add(name, step, batch, batch);
  }

  /// Adds a row. The total time comes from `timed`, which runs as usual. The split into computation
  /// and communication comes from `counted`, which runs without overlap.
  void add(const char* name, const std::string& step, const Batch& timed, const Batch& counted) {
    const int samples = on_gpu_ ? 5 : 3;
    const double ms = median_ms(*context_, samples, timed.run) / timed.count;
    std::vector<comm::Traffic> runs(samples);
    std::ranges::generate(runs, [&] { return measure_traffic(*context_, counted.run); });
    std::ranges::sort(runs, {}, [](const comm::Traffic& run) {
      return run.compute_seconds + run.communication_seconds;
    });
    const comm::Traffic& traffic = runs[samples / 2];

    io::Json entry{{"name", name}, {"step", step}, {"time_ms", ms}};
    std::vector<std::string> row{name, fmt::format("{:.4g}", ms)};
    const auto put = [&](const char* key, auto total) {
      const double value = static_cast<double>(total) / counted.count;
      entry[key] = value;
      row.push_back(fmt::format("{:.4g}", value));
    };
    put("compute_ms", 1e3 * traffic.compute_seconds);
    put("communication_ms", 1e3 * traffic.communication_seconds);
    put("messages", traffic.messages);
    put("bytes", traffic.bytes);
    put("collectives", traffic.collectives);
    put("collective_bytes", traffic.collective_bytes);
    row.push_back(step);
    report_->json["steps"].push_back(entry);
    report_->grids.back().push_back(row);
  }

  const comm::Context* context_;
  StepSizes sizes_;
  io::Report* report_;
  bool on_gpu_;
};

}  // namespace

reduce::Digest bench_steps(const comm::Context& context, const std::string& application,
                           const StepSizes& sizes, io::Report& report) {
  StepBench bench(context, sizes, report);
  reduce::Digest digest;
  for (const auto& [name, steps] : {std::pair{"gauge", &StepBench::gauge},
                                    {"sparse", &StepBench::sparse},
                                    {"potts", &StepBench::potts},
                                    {"md", &StepBench::md},
                                    {"inflation", &StepBench::inflation}}) {
    if (application.empty() || application == name) {
      digest = digest + (bench.*steps)();
    }
  }
  return digest;
}

}  // namespace lockstep::tools
