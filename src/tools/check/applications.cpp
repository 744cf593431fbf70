/// Tests each device by running every application on it. Sound devices of one model give the same
/// bits, so the ranks vote on each digest.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "lockstep/gauge/run.hpp"
#include "lockstep/inflation/ensemble.hpp"
#include "lockstep/md/dynamics.hpp"
#include "lockstep/potts/fit.hpp"
#include "lockstep/sparse/graph.hpp"
#include "tools/bench/water_cube.hpp"
#include "tools/check/check.hpp"

namespace lockstep::tools {
namespace {

/// Where a test problem runs. On a GPU, the problems are large enough to reach every
/// multiprocessor.
struct Trial {
  const comm::Context* context;
  int all_ranks;  ///< The job's rank count, even where one rank runs alone.

  [[nodiscard]] int size(int on_gpu, int on_cpu) const {
    return context->device().backend() == exec::Backend::cuda ? on_gpu : on_cpu;
  }
};

/// Returns a lattice with at least `side` sites along each axis, which is also large enough to be
/// split among the ranks.
comm::Coords lattice_for(int ranks, int side) {
  comm::Coords grid{1, 1, 1, 1};
  for (int factor = 2; ranks > 1; ++factor) {
    for (; ranks % factor == 0; ranks /= factor) {
      *std::ranges::min_element(grid) *= factor;
    }
  }
  for (int& extent : grid) {
    extent = std::max(extent, side);
  }
  return grid;
}

reduce::Digest try_gauge(const Trial& trial) {
  return gauge::run(*trial.context,
                    {.theory = {.size = lattice_for(trial.all_ranks, trial.size(16, 4))},
                     .hmc = {.length = 0.2, .steps = 1},
                     .start = "hot",
                     .updates = 2})
      .digest;
}

reduce::Digest try_sparse(const Trial& trial) {
  const sparse::Graph graph = sparse::generate(*trial.context, {.scale = trial.size(15, 10)});
  return jaccard(graph, {.form = sparse::Sharing::Form::distributed}).digest();
}

reduce::Digest try_potts(const Trial& trial) {
  const potts::Planting planting{.sequences = trial.size(4000, 300),
                                 .columns = trial.size(128, 24)};
  return fit(*trial.context, generate(*trial.context, planting).alignment, {.iterations = 3})
      .digest;
}

reduce::Digest try_md(const Trial& trial) {
  const md::Molecule cube = water_cube(trial.size(6000, 240), 0);
  md::Dynamics dynamics(*trial.context, cube.system, {}, cube.state);
  dynamics.advance(trial.size(25, 5));
  return reduce::Digest::of("positions", dynamics.state().positions);
}

reduce::Digest try_inflation(const Trial& trial) {
  const inflation::QuarticSettings settings = inflation::classic_run(trial.size(1 << 23, 1 << 15));
  return inflation::run(*trial.context, settings).digest;
}

struct Application {
  const char* name;
  reduce::Digest (*run)(const Trial&);
};

constexpr std::array kApplications{Application{"gauge", try_gauge},
                                   Application{"sparse", try_sparse},
                                   Application{"potts", try_potts}, Application{"md", try_md},
                                   Application{"inflation", try_inflation}};

constexpr std::string_view kFailed = "the error: ";

/// Runs an application on each rank alone, and returns every rank's digest or error message.
std::vector<std::string> run_alone(const comm::Context& context, const Application& application) {
  const comm::Context lone = context.alone();
  std::string outcome;
  try {
    outcome = application.run({&lone, context.ranks().size()}).hex();
  } catch (const std::exception& error) {
    outcome = fmt::format("{}{}", kFailed, error.what());
  }
  return context.ranks().gather(outcome);
}

/// Records a fault for each rank that failed, or whose digest differs from the majority's among the
/// devices of its model.
void vote(std::string_view application, const std::vector<std::string>& outcomes,
          const std::vector<RankInfo>& infos, Findings& findings) {
  std::map<std::string, std::map<std::string, int>> votes;
  std::map<std::string, int> voters;
  for (const RankInfo& info : infos) {
    if (!outcomes[info.rank].starts_with(kFailed)) {
      ++votes[info.device][outcomes[info.rank]];
      ++voters[info.device];
    }
  }
  for (const RankInfo& info : infos) {
    const std::string& outcome = outcomes[info.rank];
    const std::string fault = fmt::format("{}: {} gives {}", application, info.name(), outcome);
    if (outcome.starts_with(kFailed)) {
      findings.faults.push_back(fault);
    } else if (const int agreeing = votes[info.device][outcome];
               2 * agreeing <= voters[info.device]) {
      findings.faults.push_back(fmt::format("{}, unlike {} of the {} others", fault,
                                            voters[info.device] - agreeing,
                                            voters[info.device] - 1));
    }
  }
}

}  // namespace

reduce::Digest check_applications(const comm::Context& context, const io::Log& log,
                                  const std::vector<RankInfo>& infos, io::Report& report,
                                  Findings& findings) {
  const bool is_mixed =
      std::ranges::count(infos, infos[0].device, &RankInfo::device) < std::ssize(infos);
  if (is_mixed) {
    findings.warnings.emplace_back("the devices are of several models, so their bits may differ");
  }
  // Over a faulty link, corrupted message counts could end the job before it reports.
  const bool has_sound_links = findings.faults.empty();
  reduce::Digest total;
  io::Rows grid{{"application", "rank 0 alone", "all ranks", "verdict"}};
  for (const Application& application : kApplications) {
    log.note(fmt::format("testing {}", application.name));
    const std::size_t known_faults = findings.faults.size();
    const std::vector<std::string> alone = run_alone(context, application);
    vote(application.name, alone, infos, findings);
    std::string together;
    if (has_sound_links && findings.faults.size() == known_faults) {
      const reduce::Digest digest = application.run({&context, context.ranks().size()});
      total = total + digest;
      together = context.ranks().broadcast(digest.hex());
      if (context.ranks().any(digest.hex() != alone[0]) && !is_mixed) {
        findings.faults.push_back(fmt::format(
            "{}: each rank gives {} alone, but not with the others: suspect the {} transport, or a "
            "fault that comes and goes",
            application.name, alone[0], context.transport().name()));
      }
    }
    const bool passed = findings.faults.size() == known_faults;
    const std::string first = alone[0].starts_with(kFailed) ? "" : alone[0];
    report.json["applications"].push_back({{"name", application.name},
                                           {"one_rank", io::or_null(first)},
                                           {"all_ranks", io::or_null(together)},
                                           {"passed", passed}});
    grid.push_back({application.name, first.empty() ? "-" : first,
                    together.empty() ? "-" : together, passed ? "passed" : "FAULT"});
  }
  report.grids.push_back(grid);
  return total;
}

}  // namespace lockstep::tools
