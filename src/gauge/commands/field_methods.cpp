/// The methods and properties of a gauge field that its user steers.
#include <memory>
#include <optional>

#include "gauge/commands/commands.hpp"
#include "gauge/commands/file_options.hpp"
#include "gauge/commands/reports.hpp"
#include "gauge/run/steered_chain.hpp"
#include "io/reporting/methods.hpp"

namespace lockstep::gauge {
namespace {

using Field = io::Methods<SteeredChain>;

/// A field takes the options of a run that decide its chain, and the other options of its quarks.
io::Parameters field_parameters(RunSettings& settings) {
  io::Parameters parameters = parameters_of(settings);
  std::erase_if(parameters, [](const io::Parameter& one) {
    return one.role != io::Role::physics && one.implied.empty();
  });
  return io::joined(std::move(parameters), {grid_parameter(settings.split)});
}

struct UpdateOptions {
  std::uint64_t updates = 1;
};

struct FieldFlowOptions {
  FlowSettings settings;
  bool with_slices = false;
};

std::vector<io::Command> changes(const Field& field) {
  return {field.method<UpdateOptions>(
              {.name = "update",
               .help = "Make more updates, by the heatbath or by HMC",
               .parameters = [](UpdateOptions& options) -> io::Parameters {
                 return {{"updates", "The number of updates to make",
                          io::whole(options.updates, {0, kMaxUpdates})}};
               }},
              [](SteeredChain& chain, const UpdateOptions& options, const io::Observer& observer) {
                chain.update(options.updates, observer);
              }),
          field.setter("links", "The new links, on the field's lattice", kConfigurationKind,
                       &SteeredChain::set_links)};
}

std::vector<io::Command> measurements(const Field& field) {
  using Discard = std::optional<std::uint64_t>;
  return {
      field.method<std::monostate>(
          {.name = "measure", .help = "Measure the smallest loops"},
          [](SteeredChain& chain, std::monostate /*none*/, const io::Observer& /*observer*/) {
            return measure_report(chain.measure());
          }),
      field.method<FieldFlowOptions>(
          {.name = "flow",
           .help = "Flow a copy of the links, for t0, w0 and topology",
           .parameters =
               [](FieldFlowOptions& options) {
                 return io::joined(parameters_of(options.settings),
                                   {slices_parameter(options.with_slices)});
               }},
          [](SteeredChain& chain, const FieldFlowOptions& options, const io::Observer& observer) {
            return flow_report(chain.flow(options.settings, observer), options.with_slices);
          }),
      field.method<LoopSettings>(
          {.name = "loops",
           .help = "Measure Wilson loops and Creutz ratios",
           .parameters = [](LoopSettings& settings) { return parameters_of(settings); }},
          [](SteeredChain& chain, const LoopSettings& settings, const io::Observer& observer) {
            return loop_report(chain.loops(settings, observer));
          }),
      field.method<CorrelatorSettings>(
          {.name = "correlators",
           .help = "Measure meson correlators, by default with the field's own sea quarks",
           .parameters = [](CorrelatorSettings& settings) { return parameters_of(settings); }},
          [](SteeredChain& chain, const CorrelatorSettings& settings,
             const io::Observer& observer) {
            return correlator_report(chain.correlators(settings, observer));
          }),
      field.method<Discard>(
          {.name = "averages",
           .help = "Average the updates so far, as a run does",
           .parameters = [](Discard& discard) -> io::Parameters {
             return {{"discard",
                      "The number of updates to leave out; auto finds it from the time series",
                      io::whole(discard, {0, kMaxUpdates})}};
           }},
          [](SteeredChain& chain, const Discard& discard, const io::Observer& observer) {
            return run_report(chain.averages(discard, observer));
          }),
      field.saver("Write a run file, which a run can resume", &SteeredChain::save)};
}

std::vector<io::Property> properties(const Field& field) {
  using Chain = const SteeredChain&;
  return {field.property({"plaquette", "The mean plaquette of the links as they are", "NUMBER"},
                         [](Chain chain) { return io::Json(chain.plaquette()); }),
          field.property({"polyakov", "The mean Polyakov loop of the links as they are", "COMPLEX"},
                         [](Chain chain) {
                           return io::Json{chain.polyakov().real(), chain.polyakov().imag()};
                         }),
          field.property({"updates", "The number of updates so far", "INTEGER"},
                         [](Chain chain) { return io::Json(chain.history().size()); }),
          field.property({"history", "The time series, with one value for each update", "series"},
                         [](Chain chain) { return data_of(chain.history()); }),
          field.property({.name = "links",
                          .help = "A copy of the links, with the shape (T, Z, Y, X, 4, N, N)",
                          .type = kConfigurationKind,
                          .is_collective = true},
                         [](Chain chain) {
                           return data_of(std::make_shared<const Configuration>(chain.links()));
                         }),
          field.property({.name = "digest",
                          .help = "The digest that a run of as many updates would have",
                          .type = "TEXT",
                          .is_collective = true},
                         [](Chain chain) { return io::Json(chain.digest().hex()); })};
}

}  // namespace

io::Steered steered_field() {
  const Field field;
  return {.start = field.start<RunSettings>(
              {.name = "gauge Field",
               .help = "A gauge field that stays on the device, to be updated and measured",
               .parameters = field_parameters}),
          .methods =
              [field] {
                std::vector<io::Command> all = changes(field);
                std::ranges::move(measurements(field), std::back_inserter(all));
                return all;
              },
          .properties = properties(field)};
}

}  // namespace lockstep::gauge
