/// Updates, measures and saves a chain on request.
#include "gauge/run/steered_chain.hpp"

#include <fmt/format.h>

#include <limits>

#include "gauge/boundary/boundary_condition.hpp"
#include "gauge/correlators/correlator_series.hpp"
#include "gauge/formats/run_files.hpp"
#include "gauge/formats/verify.hpp"
#include "gauge/lattice/counts.hpp"
#include "gauge/run/start_file.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {
namespace {

RunSettings validated(RunSettings settings) {
  io::validate(parameters_of(settings));
  return settings;
}

io::RunKind steered_kind() { return {.application = kApplication, .unit = "updates"}; }

}  // namespace

SteeredChain::SteeredChain(const comm::Context& context, RunSettings settings,
                           const io::Observer& observer)
    : context_(&context),
      chain_(context, validated(std::move(settings)), io::Log(observer), nullptr) {
  measure_links();
}

void SteeredChain::measure_links() {
  constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();
  const Boundary boundary = chain_.settings().theory.geometry.boundary;
  plaquette_ = chain_.field().plaquette();
  polyakov_ = boundary_condition(boundary).has_polyakov_loop()
                  ? chain_.field().polyakov()
                  : std::complex(kUndefined, kUndefined);
}

Configuration SteeredChain::links() const {
  Configuration links = chain_.field().links();
  links.labels = chain_.labels(links.digest(*context_));
  return links;
}

reduce::Digest SteeredChain::digest() const {
  return chain_.digest(chain_.field().links().digest(*context_));
}

void SteeredChain::update(std::uint64_t updates, const io::Observer& observer) {
  if (updates > kMaxUpdates - history().size()) {
    throw InputError(fmt::format("a chain may have at most {} updates", kMaxUpdates));
  }
  io::LongRun run(*context_, {}, steered_kind(), observer);
  run.begin({.total = updates,
             .write = [](io::RunFileWriter& /*file*/) {},
             .describe = [&] { return latest_values(history()); }});
  for (std::uint64_t done = 1; done <= updates; ++done) {
    chain_.update();
    plaquette_ = history().plaquette.back();
    if (!history().polyakov_re.empty()) {
      polyakov_ = {history().polyakov_re.back(), history().polyakov_im.back()};
    }
    run.reached(done);
  }
}

void SteeredChain::set_links(const std::string& path) {
  const RunSettings& settings = chain_.settings();
  const LoadedFile file =
      read_configuration(*context_, path, settings.split, hints_of(Theory(settings.theory)));
  if (const Theory found = theory_of(file.configuration); !same_lattice(settings.theory, found)) {
    throw InputError(fmt::format("{}: holds {}, but the field is {}", path, describe_lattice(found),
                                 describe_lattice(settings.theory)));
  }
  require_group_elements(*context_, file.configuration, path);
  // Links that are unitary to the field's own rounding keep their bits.
  const double rounding = settings.precision == Precision::fp64 ? 1e-13 : 1e-5;
  chain_.field().set_links(file.configuration, file.observables.unitarity_deviation < rounding
                                                   ? Unitarity::as_given
                                                   : Unitarity::restored);
  measure_links();
}

MeasureResult SteeredChain::measure() const {
  LoadedFile file{.format = "array", .configuration = chain_.field().links()};
  file.observables = gauge::measure(*context_, file.configuration);
  return result_of(file, file.digest(*context_));
}

FlowResult SteeredChain::flow(FlowSettings settings, const io::Observer& observer) const {
  const Theory theory = chain_.settings().theory;
  settings.reference.set_default(default_reference(theory.group));
  const io::Log log(observer);
  FlowSeries series(*context_, theory, settings, chain_.settings().split, log);
  series.field().copy_links(chain_.field().on_device());
  const auto show = [&](std::size_t points) {
    observer.progress({points, series.points(), "measurements", "", !settings.until});
  };
  PartialFlow flow = series.flow_past_scales(show);
  series.flow_on(flow, series.plan_end(flow.points), show);
  series.add(1, std::move(flow.record));
  return average_flows(theory, series.samples({.indices = {0}}), log);
}

LoopResult SteeredChain::loops(const LoopSettings& settings, const io::Observer& observer) const {
  const Theory theory = chain_.settings().theory;
  const io::Log log(observer);
  refuse_multilevel_with_quarks(settings, chain_.settings().quarks.exist());
  LoopSeries series(*context_, theory, settings, chain_.settings().split, log);
  series.field().copy_links(chain_.field().on_device());
  series.measure(1);
  return average_loops(theory, series.samples({.indices = {0}}), log);
}

CorrelatorResult SteeredChain::correlators(CorrelatorSettings settings,
                                           const io::Observer& observer) const {
  const io::Log log(observer);
  take_sea_quarks(chain_.labels({}), "the field", settings.action, log);
  CorrelatorSeries series(*context_, chain_.settings().theory, settings, chain_.settings().split);
  series.field().copy_links(chain_.field().on_device());
  series.add(1, series.record());
  return series.average({.indices = {0}, .lengths = {1}}, log);
}

RunResult SteeredChain::averages(std::optional<std::uint64_t> discard,
                                 const io::Observer& observer) {
  if (discard > history().size()) {
    throw InputError(fmt::format("discard is {}, more than the {} updates that include it",
                                 discard.value_or(0), history().size()));
  }
  chain_.aim_at(history().size(), discard);
  const io::Log log(observer);
  ChainSamples samples = chain_.samples();
  warn_of_weak_chain(samples, chain_.state(), log);
  static_cast<Averages&>(samples.run) = average_chains({&samples, 1}, log);
  samples.run.digest = digest();
  samples.run.reversibility = chain_.check_reversibility(log);
  chain_.aim_at(history().size(), std::nullopt);
  return std::move(samples.run);
}

void SteeredChain::save(const io::CheckpointSettings& file, const io::Observer& observer) {
  chain_.aim_at(history().size(), std::nullopt);
  io::check_output(context_->ranks(), file.output, file.overwrite);
  io::LongRun run(*context_, file, steered_kind(), observer);
  run.open([](const io::RunFileReader* /*none*/) {});
  run.finish([&](io::RunFileWriter& writer) { chain_.write_checkpoint(writer); });
}

}  // namespace lockstep::gauge
