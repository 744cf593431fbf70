#include "potts/memory.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "exec/device/machine.hpp"
#include "lockstep/error.hpp"
#include "potts/plan.hpp"

namespace lockstep::potts {
namespace {

/// The choices with which the devices would have room, if each has `room` bytes.
std::string remedies(const comm::Context& context, const Alignment& alignment,
                     const FitSettings& settings, double room) {
  const bool on_gpu = context.device().backend() == exec::Backend::cuda;
  const auto fits = [&](const FitSettings& other, int ranks) {
    // The last rank has the most columns, and the first the most pairs i < j.
    const double host = on_gpu ? 0 : memory_need(context, alignment, other, 0, ranks).host;
    return memory_need(context, alignment, other, ranks - 1, ranks).device + host <= room;
  };
  const int ranks = context.ranks().size();
  if (fits(settings, ranks)) {
    return "";
  }
  std::vector<std::string> found;
  for (int more = ranks + 1; more <= alignment.length() && found.empty(); ++more) {
    if (fits(settings, more)) {
      found.push_back(fmt::format("on {} ranks with as much memory each, so on more {}", more,
                                  on_gpu ? "GPUs" : "nodes"));
    }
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

int usual_history(const Alignment& alignment) {
  constexpr double kMaxBytes = 72e9;  // Leaves room for the rest on one 80 GB card.
  constexpr int kLeast = 3;
  const double bytes = Plan(alignment, {}, exec::Backend::cpu, 0, 1).vector_bytes();
  optimize::Settings settings{.history = 8};
  while (settings.history > kLeast && settings.vectors() * bytes > kMaxBytes) {
    --settings.history;
  }
  return settings.history;
}

comm::MemoryNeed memory_need(const comm::Context& context, const Alignment& alignment,
                             const FitSettings& settings, int rank, int ranks) {
  const Plan plan(alignment, settings.objective, context.device().backend(), rank, ranks);
  const int vectors =
      optimize::Settings{.method = settings.method, .history = settings.history}.vectors();
  const Model model{alignment.alphabet, alignment.length(), plan.shard.own.begin,
                    plan.shard.own.end};
  const auto couplings = static_cast<double>(sizeof(float) * model.place(model.end, model.end + 1));
  const double scores = 1.5 * sizeof(double) * model.length * model.length;
  const double saved = settings.checkpoints.output.empty() ? 0 : plan.vector_bytes();
  const bool is_staged = plan.on_gpu && context.transport().name() == "mpi";
  return {.device = plan.device_bytes() + vectors * plan.vector_bytes(),
          .host = couplings + scores + saved + (is_staged ? 2 * plan.exchange_bytes() : 0)};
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
    std::uint64_t room = context.free_device_bytes();
    if (context.device().backend() == exec::Backend::cpu) {
      room = std::min(room, exec::address_space_limit().value_or(room));
    }
    const auto least = static_cast<double>(ranks.min(static_cast<std::int64_t>(room)));
    throw InputError(error.what() + remedies(context, alignment, settings, least));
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
