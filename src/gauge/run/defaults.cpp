/// Chooses a run's algorithm and steps, and refuses settings that conflict or have no effect.
#include "gauge/run/defaults.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gauge/ensemble/flow_series.hpp"
#include "gauge/ensemble/loop_series.hpp"
#include "gauge/lattice/counts.hpp"
#include "gauge/quarks/quark_lattice.hpp"
#include "gauge/run/kept_files.hpp"
#include "gauge/run/step_tuning.hpp"
#include "lockstep/error.hpp"
#include "lockstep/gauge/heatbath.hpp"

namespace lockstep::gauge {
namespace {

/// The most steps that a run chooses by itself, which is a thousand times what lattices in use
/// need. A trajectory would take hours, and a run months.
constexpr int kMaxChosenSteps = 10'000;

void refuse_idle_quark_settings(SeaQuarks& quarks) {
  const io::Parameters parameters = parameters_of(quarks);
  if (quarks.action.kappa == 0) {
    io::refuse_unused(parameters, {"twisted-mass", "hasenbusch"}, "without --kappa");
  }
  if (quarks.kappa_strange == 0) {
    io::refuse_unused(parameters, {"strange-min", "strange-max"}, "without --kappa-strange");
  }
  for (const io::Parameter& parameter : parameters) {
    if (!quarks.exist() && !parameter.name.starts_with("kappa")) {
      io::refuse_unused(parameters, {parameter.name}, "without --kappa");
    }
  }
}

void refuse_idle_settings(RunSettings& settings, const io::RunFileReader* checkpoint) {
  refuse_idle_quark_settings(settings.quarks);
  const io::Parameters parameters = parameters_of(settings);
  if (settings.update == Update::hmc) {
    io::refuse_unused(parameters, {"overrelax"}, "with HMC");
  } else {
    io::refuse_unused(parameters, {"integrator", "length", "steps", "warm-up"},
                      "with the heatbath");
  }
  if (settings.save_every == 0 && !settings.save_every.is_given()) {
    io::refuse_unused(parameters, {"save-format"}, "without --save-every");
  }
  // An explicit 0 turns off what an input file describes.
  const auto refuse_unmeasured = [&](const std::string& name,
                                     const io::Setting<std::uint64_t>& every) {
    if (every > 0 || every.is_given() || (checkpoint != nullptr && checkpoint->has_array(name))) {
      return;
    }
    for (const io::Parameter& parameter : parameters) {
      if (parameter.name.starts_with(name + '-')) {
        io::refuse_unused(parameters, {parameter.name}, fmt::format("without --{}-every", name));
      }
    }
  };
  refuse_unmeasured(kFlowRecords, settings.flow_every);
  refuse_unmeasured(kLoopRecords, settings.loops_every);
  refuse_idle_loop_settings(settings.loops, "loops-");
  refuse_multilevel_with_quarks(settings.loops, settings.quarks.exist());
}

/// Catches a c1 that was given as c0. Papers name an action by c1, the rectangles' weight, as often
/// as by c0.
void check_c0(double c0, const io::Log& log) {
  for (const auto& [name, named_c0] : {std::pair{"wilson", kWilson},
                                       {"symanzik", kSymanzik},
                                       {"iwasaki", kIwasaki},
                                       {"dbw2", kDbw2}}) {
    const double c1 = Theory{.c0 = named_c0}.c1();
    constexpr double kRoundedShare = 0.05;
    if (std::abs(c0 - c1) <= kRoundedShare * std::abs(c1)) {
      throw InputError(fmt::format(
          "c0 is {:.6g}, which is the {} action's c1, the rectangles' weight; give --c0 {}, for "
          "c0 = 1 - 8 c1 = {:.6g}",
          c0, name, name, named_c0));
    }
  }
  if (c0 < 0) {
    log.warn(fmt::format(
        "c0 is negative, unlike that of any action in use; if {:.6g} is c1, then c0 is {:.6g}", c0,
        1 - 8 * c0));
  }
}

/// Refuses quarks that can't be simulated, and fills in their defaults.
void resolve_quarks(RunSettings& settings, bool is_new) {
  // On a small lattice the fourth order would take so few steps that they can't be tuned.
  constexpr std::int64_t kMostSitesForSecondOrder = 4096;
  require_quarks_possible(settings.theory, settings.quarks.action);
  if (settings.update == Update::heatbath) {
    throw InputError("the heatbath has no quarks; they need HMC (--update hmc)");
  }
  if (settings.quarks.hasenbusch->empty()) {
    settings.quarks.hasenbusch.storage() = SeaQuarks().hasenbusch;
  }
  HmcSettings& hmc = settings.hmc;
  if (is_new && (hmc.steps == 0 || hmc.steps.is_given()) &&
      hmc.integrator == Integrator::omelyan4 &&
      exec::volume(settings.theory.size) <= kMostSitesForSecondOrder) {
    hmc.integrator.set_default(Integrator::omelyan2);
  }
}

void choose_update(RunSettings& settings, const io::Log& log) {
  const Theory theory = settings.theory;
  Update& update = settings.update.storage();
  if (update == Update::automatic && (gives_hmc_settings(settings) || settings.quarks.exist())) {
    update = Update::hmc;
  } else if (update == Update::automatic) {
    const std::string obstacle = Heatbath::obstacle(theory);
    update = obstacle.empty() ? Update::heatbath : Update::hmc;
    if (!obstacle.empty()) {
      log.note(obstacle + ", so the run uses HMC");
    }
  }
  HmcSettings& hmc = settings.hmc;
  if (update == Update::hmc && hmc.steps == 0) {
    hmc.steps.storage() = first_steps(settings);
    if (hmc.steps > kMaxChosenSteps) {
      throw InputError(fmt::format(
          "at beta {} and c0 {:.6g}, a trajectory of length {} needs {} steps, and the limit for "
          "a chosen number is {}; check those values, or give a shorter --length",
          theory.beta, theory.c0, *hmc.length, *hmc.steps, kMaxChosenSteps));
    }
  }
}

}  // namespace

bool gives_hmc_settings(const RunSettings& settings) {
  const HmcSettings& hmc = settings.hmc;
  return hmc.integrator.is_given() || hmc.length.is_given() || hmc.steps.is_given() ||
         settings.warm_up.is_given();
}

void resolve(RunSettings& settings, const comm::Communicator& ranks, const io::Log& log,
             const io::RunFileReader* checkpoint) {
  const Theory theory = settings.theory;
  require_valid_lattice(theory);
  settings.split.grid = comm::Decomposition(theory.size, settings.split, ranks).grid();
  if (const std::uint64_t discard = settings.discard->value_or(0); discard > settings.updates) {
    throw InputError(fmt::format("discard is {}, more than the {} updates that include it", discard,
                                 *settings.updates));
  }
  if (settings.save_every > 0 && settings.checkpoints.output.empty()) {
    throw InputError("--save-every names its files after the run file: give --output RUN.h5");
  }
  if (const auto format = kept_format(settings); format && settings.save_every > 0) {
    require_writable(theory, {*format});
  }
  if (std::ranges::count(theory.size, 1) > comm::kAxes - theory.geometry.dimensions) {
    log.warn(
        "an extent of 1 is still a periodic dimension; for fewer dimensions, give fewer extents, "
        "as in --size 32,32");
  }
  if (checkpoint == nullptr) {
    check_c0(theory.c0, log);
    if (const int n = colours(theory.group);
        n > 3 && !settings.theory.beta.is_given() && !names_file(settings.start)) {
      constexpr double kUsualBetaOverN2 = 0.7;
      log.note(
          fmt::format("beta is {} by default, which is a very strong coupling for {}; SU(3)'s beta "
                      "6 is like {:.0f} there",
                      theory.beta, to_string(theory.group), kUsualBetaOverN2 * n * n));
    }
    settings.flow.reference.set_default(default_reference(theory.group));
  }
  if (settings.quarks.exist()) {
    resolve_quarks(settings, checkpoint == nullptr);
  }
  choose_update(settings, log);
  refuse_idle_settings(settings, checkpoint);
}

}  // namespace lockstep::gauge
