/// Estimates a fit's memory, and searches for settings with which a fit that is too big would run.
#include "potts/run/memory.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "exec/device/machine.hpp"
#include "lockstep/error.hpp"
#include "potts/plan/costs.hpp"

namespace lockstep::potts {
namespace {

/// Describes the rank count, history or method with which the fit would run, if each device has
/// `free_bytes`.
std::string remedies(const comm::Context& context, const Alignment& alignment,
                     const FitSettings& settings, double free_bytes) {
  const bool on_gpu = context.device().backend() == exec::Backend::cuda;
  const auto fits = [&](const FitSettings& other, int ranks) {
    // The last rank has the most columns, and the first the most pairs i < j.
    const double host = on_gpu ? 0 : memory_need(context, alignment, other, 0, ranks).host;
    return memory_need(context, alignment, other, ranks - 1, ranks).device + host <= free_bytes;
  };
  const int ranks = context.ranks().size();
  if (fits(settings, ranks)) {
    return "";
  }
  std::vector<std::string> found;
  // The need falls with the rank count, until each rank has one column.
  if (int enough = alignment.length(); enough > ranks && fits(settings, enough)) {
    for (int too_few = ranks; too_few + 1 < enough;) {
      const int middle = std::midpoint(too_few, enough);
      (fits(settings, middle) ? enough : too_few) = middle;
    }
    found.push_back(fmt::format("on {} ranks with as much memory each, so on more {}", enough,
                                on_gpu ? "GPUs" : "nodes"));
  }
  FitSettings other = settings;
  while (settings.method == optimize::Method::lbfgs && --other.history.storage() > 0) {
    if (fits(other, ranks)) {
      found.push_back(fmt::format("with --history {}", *other.history));
      break;
    }
  }
  other.method = optimize::Method::hager_zhang;
  if (fits(other, ranks)) {
    found.emplace_back("with --method hager-zhang");
  }
  return found.empty() ? ". No rank count or method would fit"
                       : fmt::format(". It would fit {}", fmt::join(found, ", or "));
}

}  // namespace

int default_history(const Alignment& alignment) {
  constexpr double kMaxBytes = 72e9;  // This leaves room for the work arrays on one 80 GB card.
  constexpr int kMinHistory = 3;
  constexpr int kPreferredHistory = 8;
  const double bytes =
      Blocking(ProblemShape::of(alignment, {}, exec::Backend::cpu), {}, 0, 1).vector_bytes();
  optimize::Settings settings{.history = kPreferredHistory};
  while (settings.history > kMinHistory && settings.vectors() * bytes > kMaxBytes) {
    --settings.history;
  }
  return settings.history;
}

comm::MemoryNeed memory_need(const comm::Context& context, const Alignment& alignment,
                             const FitSettings& settings, int rank, int ranks) {
  const comm::Topology& actual = context.ranks().topology();
  const Plan plan = plan_for(
      ProblemShape::of(alignment, settings.objective, context.device().backend()),
      ranks == actual.ranks() ? actual
                              : comm::Topology(ranks, static_cast<int>(actual.ranks_of(0).size())),
      rank);
  const Blocking& blocking = plan.blocking;
  const int vectors =
      optimize::Settings{.method = settings.method, .history = settings.history}.vectors();
  const Model model{alignment.alphabet, alignment.length(), blocking.partition.own.begin,
                    blocking.partition.own.end};
  const auto couplings =
      static_cast<double>(sizeof(float) * model.pair_offset(model.end, model.end + 1));
  const double scores = 1.5 * sizeof(double) * model.length * model.length;
  const double saved = settings.checkpoints.output.empty() ? 0 : blocking.vector_bytes();
  const bool is_staged = blocking.shape.on_gpu && context.transport().name() == "mpi";
  const double group_shares =
      settings.objective.group_penalty > 0
          ? 8.0 * blocking.partition.own.size() * blocking.partition.blocks_per_column()
          : 0;
  return {.device = plan.device_bytes(vectors * blocking.vector_bytes() + group_shares),
          .host = couplings + scores + saved + (is_staged ? plan.staged_bytes() : 0)};
}

void require_fit_memory(const comm::Context& context, const Alignment& alignment,
                        const FitSettings& settings, const io::Log& log) {
  const comm::Communicator& ranks = context.ranks();
  const comm::MemoryNeed need =
      memory_need(context, alignment, settings, ranks.rank(), ranks.size());
  try {
    context.require_memory(need, fmt::format("a fit of {} sequences of {} columns",
                                             alignment.depth(), alignment.length()));
  } catch (const InputError& error) {
    std::uint64_t free_bytes = context.free_device_bytes();
    if (context.device().backend() == exec::Backend::cpu) {
      free_bytes = std::min(free_bytes, exec::address_space_limit().value_or(free_bytes));
    }
    const auto min_free_bytes =
        static_cast<double>(ranks.min(static_cast<std::int64_t>(free_bytes)));
    throw InputError(error.what() + remedies(context, alignment, settings, min_free_bytes));
  }
  if (context.device().backend() == exec::Backend::cuda) {
    log.note(fmt::format("a rank needs {} of GPU memory and {} of host memory",
                         exec::in_units(ranks.max(need.device)),
                         exec::in_units(ranks.max(need.host))));
  } else {
    log.note(fmt::format("a rank needs {} of memory",
                         exec::in_units(ranks.max(need.device + need.host))));
  }
}

}  // namespace lockstep::potts
