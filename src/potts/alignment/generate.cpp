/// Draws synthetic alignments with planted contacts.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "lockstep/error.hpp"
#include "lockstep/exec/openmp.hpp"
#include "lockstep/potts/contacts.hpp"
#include "lockstep/random/stream.hpp"

namespace lockstep::potts {
namespace {

/// Takes the columns in a random order, and pairs each with the next that is far enough along the
/// chain, if any is.
std::vector<Pair> plant_pairs(const Planting& planting) {
  const random::Stream stream(planting.seed, "potts.pairs");
  std::vector<std::int64_t> unpaired(planting.columns);
  std::iota(unpaired.begin(), unpaired.end(), 1);
  std::ranges::sort(unpaired, {}, [&](std::uint64_t column) { return stream.bits({column}); });
  std::vector<Pair> pairs;
  while (std::ssize(pairs) < planting.pairs) {
    const std::int64_t first = unpaired.back();
    unpaired.pop_back();
    auto second = std::ranges::find_if(unpaired, [&](std::int64_t column) {
      return std::abs(column - first) >= kDefaultSeparation;
    });
    second = second != unpaired.end() ? second : unpaired.begin();
    pairs.emplace_back(std::min(first, *second), std::max(first, *second));
    unpaired.erase(second);
  }
  std::ranges::sort(pairs);
  return pairs;
}

Planting resolved_planting(Planting planting) {
  planting.pairs.set_default(std::min(planting.columns / 2, *planting.pairs));
  const io::Parameters parameters = parameters_of(planting);
  io::validate(parameters);
  if (2 * planting.pairs > planting.columns) {
    throw InputError(fmt::format("pairs is {}, and {} columns have room for {}", *planting.pairs,
                                 planting.columns, planting.columns / 2));
  }
  if (planting.pairs == 0) {
    io::refuse_unused(parameters, {"strength"}, "without planted pairs");
  }
  return planting;
}

}  // namespace

PlantedAlignment generate(const comm::Context& context, const Planting& planting) {
  const std::vector<Pair> pairs = plant_pairs(resolved_planting(planting));
  const std::uint64_t length = planting.columns;
  const std::uint64_t size = length * planting.sequences;
  context.require_memory({.host = 2 * static_cast<double>(size)}, "the alignment");

  const int q = state_count(planting.alphabet);
  std::vector<std::int64_t> partners(length, -1);
  for (const auto& [first, second] : pairs) {
    partners[second - 1] = first - 1;
  }
  const random::Stream preferences(planting.seed, "potts.preferences");
  std::vector<int> consensus(length);
  for (std::uint64_t i = 0; i < length; ++i) {
    consensus[i] = static_cast<int>(preferences.uniforms({i})[0] * (q - 1));
  }

  const random::Stream stream(planting.seed, "potts.states");
  std::vector<std::uint8_t> states(size);
  exec::parallel_for(context.device(), planting.sequences, [&](std::uint64_t n, std::uint64_t end) {
    for (; n < end; ++n) {
      std::uint8_t* row = &states[n * length];
      for (std::uint64_t i = 0; i < length; ++i) {
        const auto [u, coupling_draw] = stream.uniforms({i, n});
        const bool copies_partner = partners[i] >= 0 && coupling_draw < planting.strength;
        const int rank = copies_partner ? row[partners[i]] : static_cast<int>(u * u * q);
        row[i] = static_cast<std::uint8_t>((consensus[i] + rank) % q);
      }
    }
  });
  return {Alignment::of(planting.alphabet, planting.columns, std::move(states)), pairs};
}

}  // namespace lockstep::potts
