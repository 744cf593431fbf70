#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "exec/dispatch.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/trace.hpp"
#include "lockstep/reduce/exact_sum.hpp"
#include "potts/backends.hpp"

namespace lockstep::potts {

io::Parameters parameters_of(ObjectiveSettings& settings) {
  using enum io::Role;
  constexpr double kLargestPenalty = 1e9;
  constexpr double kLargestFieldPenalty = 10;  // With more, centring the fields slows the fit.
  constexpr int kLargestBatch = 1 << 16;       // More would overflow the tensor cores' sums.
  constexpr int kLargestPanel = 1 << 10;
  return {{"identity", "Sequences that agree in more than this share of columns share a weight",
           io::real(settings.identity, {0, 1}), physics, 'w'},
          {"pair-factor", "The couplings' squares cost this times (columns - 1)",
           io::real(settings.pair_factor, {0, kLargestPenalty}), physics, 'l'},
          {"field-penalty", "What the fields' squares cost",
           io::real(settings.field_penalty, {1e-9, kLargestFieldPenalty}), physics},
          {"batch", "Sequences in work at a time, rounded up to 512; 0 picks",
           io::whole(settings.batch, {0, kLargestBatch})},
          {"panel", "Columns in work at a time; 0 picks",
           io::whole(settings.panel, {0, kLargestPanel})}};
}

Weights weigh(const comm::Communicator& ranks, const Alignment& alignment, double identity,
              const std::function<std::vector<std::uint32_t>(int)>& neighbours) {
  const exec::TraceRange range("potts.weigh");
  constexpr double kRounding = 1e-9;  // Or 0.55 of 100 columns would be 56.
  const auto threshold = static_cast<int>(std::ceil(identity * alignment.length() - kRounding));
  std::vector<std::uint64_t> counts(alignment.depth());
  if (threshold < alignment.length()) {
    std::ranges::copy(neighbours(threshold), counts.begin());
    ranks.sum(counts);
  }
  std::vector<double> each;
  each.reserve(counts.size());
  reduce::ExactSum total;
  for (const std::uint64_t others : counts) {
    total.add(each.emplace_back(1 / static_cast<double>(others + 1)));
  }
  return {std::move(each), total.value()};
}

std::vector<float> counted_fields(const std::vector<std::int32_t>& counts, const Shard& shard) {
  std::vector<float> fields;
  for (std::size_t i = shard.own.begin; std::cmp_less(i, shard.own.end); ++i) {
    const auto column = std::span(counts).subspan(i * shard.states, shard.states);
    for (const std::int32_t count : column.first(shard.states - 1)) {
      fields.push_back(static_cast<float>(std::log((count + 1.0) / (column.back() + 1.0))));
    }
  }
  return fields;
}

void require_shape(const Model& model, const Shard& shard) {
  if (state_count(model.alphabet) != shard.states || model.length != shard.length ||
      model.begin != shard.own.begin || model.end != shard.own.end ||
      std::ssize(model.fields) != std::int64_t{shard.own.size()} * (shard.states - 1) ||
      std::ssize(model.couplings) != model.place(model.end, model.end + 1)) {
    throw InputError("the model is not for this alignment's alphabet and length, on these ranks");
  }
}

void require_size(std::span<const float> vector, const Shard& shard) {
  if (const std::size_t own = shard.own.size() * shard.record(); vector.size() != own) {
    throw InputError(
        fmt::format("a vector has {} values, and this rank's part has {}", vector.size(), own));
  }
}

std::unique_ptr<Objective> Objective::create(const comm::Context& context,
                                             const Alignment& alignment,
                                             const ObjectiveSettings& settings) {
  ObjectiveSettings checked = settings;
  io::validate(parameters_of(checked));
  require_valid(alignment);
  const exec::Backend backend = context.device().backend();
  const Plan plan(alignment, settings, backend, context.ranks().rank(), context.ranks().size());
  context.require_memory({.device = plan.device_bytes()}, "the objective");
  return exec::on_backend(
      context.device(), [&] { return make_cpu_objective(context, alignment, settings, plan); },
      [&] { return make_cuda_objective(context, alignment, settings, plan); });
}

}  // namespace lockstep::potts
