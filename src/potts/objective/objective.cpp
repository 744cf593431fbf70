/// Checks an objective's inputs, and creates it on the context's back end.
#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "lockstep/error.hpp"
#include "lockstep/exec/launch.hpp"
#include "potts/alignment/validation.hpp"
#include "potts/objective/setup.hpp"
#include "potts/plan/costs.hpp"

namespace lockstep::potts {

io::Parameters parameters_of(ObjectiveSettings& settings) {
  using enum io::Role;
  constexpr double kMaxPenalty = 1e9;
  constexpr double kMaxFieldPenalty = 10;  // With more, centring the fields slows the fit.
  constexpr int kMaxBatch = 1 << 16;       // More would overflow the tensor cores' sums.
  constexpr int kMaxPanel = 1 << 10;
  return io::joined(
      io::in_group(
          "Reweighting and regularisation",
          {{"identity", "Sequences that agree in more than this fraction of columns share a weight",
            io::real(settings.identity, {0, 1}), physics, 'w'},
           {"pair-factor", "The L2 penalty on the couplings is this factor times (columns - 1)",
            io::real(settings.pair_factor, {0, kMaxPenalty}), physics, 'l'},
           {"field-penalty", "The L2 penalty on the fields",
            io::real(settings.field_penalty, {1e-9, kMaxFieldPenalty}), physics},
           {.name = "group-penalty",
            .help = "The group-L1 penalty on the norm of each pair's couplings, as plmc's -lg",
            .binding = io::real(settings.group_penalty, {0, kMaxPenalty}),
            .role = physics,
            .implied = "0"},
           {.name = "ignore-gaps",
            .help = "Treat gaps as missing data, and not as a state, as plmc's -g",
            .binding = io::on_off(settings.ignores_gaps),
            .role = physics,
            .letter = 'g',
            .implied = "false"}}),
      io::in_group(
          "Memory",
          {{"batch",
            "Sequences processed together, rounded up to a multiple of 512; 0 is automatic",
            io::whole(settings.batch, {0, kMaxBatch})},
           {"panel", "Columns processed together; 0 is automatic",
            io::whole(settings.panel, {0, kMaxPanel})}}));
}

std::vector<float> initial_fields(const std::vector<std::int32_t>& counts,
                                  const ColumnPartition& partition, int letters,
                                  bool ignores_gaps) {
  std::vector<float> fields;
  for (std::size_t i = partition.own.begin; std::cmp_less(i, partition.own.end); ++i) {
    const auto column = std::span(counts).subspan(i * partition.states, partition.states);
    double mean_log = 0;
    for (const std::int32_t count : column.first(letters)) {
      mean_log += std::log(count + 1.0) / letters;
    }
    for (const std::int32_t count : column.first(letters)) {
      fields.push_back(static_cast<float>(ignores_gaps
                                              ? std::log(count + 1.0) - mean_log
                                              : std::log((count + 1.0) / (column.back() + 1.0))));
    }
    fields.resize(fields.size() + partition.states - 1 - letters);
  }
  return fields;
}

void require_shape(const Model& model, const Alphabet& alphabet, const ColumnPartition& partition) {
  const int q = state_count(alphabet);
  if (state_count(model.alphabet) != q || model.length != partition.length ||
      model.begin != partition.own.begin || model.end != partition.own.end ||
      std::ssize(model.fields) != std::int64_t{partition.own.size()} * (q - 1) ||
      std::ssize(model.couplings) != model.pair_offset(model.end, model.end + 1)) {
    throw InputError("the model is not for this alignment's alphabet and length, on these ranks");
  }
}

void require_size(std::span<const float> vector, const ColumnPartition& partition) {
  if (const std::size_t own = partition.own.size() * partition.values_per_column();
      vector.size() != own) {
    throw InputError(
        fmt::format("a vector has {} values, and this rank's part has {}", vector.size(), own));
  }
}

std::unique_ptr<Objective> create_objective(const ObjectiveSetup& setup) {
  setup.context->require_memory({.device = setup.plan.device_bytes()}, "the objective");
  return exec::with_launcher(setup.context->device(),
                             [&](auto launcher) { return make_objective(launcher, setup); });
}

std::unique_ptr<Objective> Objective::create(const comm::Context& context,
                                             const Alignment& alignment,
                                             const ObjectiveSettings& settings) {
  ObjectiveSettings checked = settings;
  io::validate(parameters_of(checked));
  require_valid(alignment);
  const ProblemShape shape = ProblemShape::of(alignment, settings, context.device().backend());
  return create_objective({&context, &alignment, settings,
                           plan_for(shape, context.ranks().topology(), context.ranks().rank())});
}

}  // namespace lockstep::potts
