#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <optional>

#include "lockstep/error.hpp"
#include "lockstep/exec/openmp.hpp"
#include "lockstep/io/output.hpp"
#include "lockstep/potts/contacts.hpp"
#include "lockstep/random/stream.hpp"

namespace lockstep::potts {
namespace {

/// Takes columns in a random order, each with the next one that is far enough away, if any is.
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
      return std::abs(column - first) >= kUsualSeparation;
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
    io::refuse_idle(parameters, {"strength"}, "without planted pairs");
  }
  return planting;
}

}  // namespace

io::Parameters parameters_of(Planting& planting) {
  return {{"sequences", "How many", io::whole(planting.sequences, {1, Alignment::kMaxSequences})},
          {"columns", "Their length", io::whole(planting.columns, {1, Alignment::kMaxColumns})},
          {"pairs", "Planted contacts, of which no two share a column",
           io::whole(planting.pairs, {0, Alignment::kMaxColumns / 2})},
          {"strength", "How often a pair's first column sets its second",
           io::real(planting.strength, {0, 1})},
          {"alphabet", "Of the sequences", io::choice(planting.alphabet, alphabet_words())},
          io::seed_parameter(planting.seed)};
}

PlantedAlignment generate(const comm::Context& context, const Planting& planting) {
  const std::vector<Pair> pairs = plant_pairs(resolved_planting(planting));
  const std::uint64_t length = planting.columns;
  const std::uint64_t size = length * planting.sequences;
  context.require_memory({.host = 2 * static_cast<double>(size)}, "the alignment");

  const int q = state_count(planting.alphabet);
  std::vector<std::int64_t> leaders(length, -1);
  for (const auto& [first, second] : pairs) {
    leaders[second - 1] = first - 1;
  }
  const random::Stream preferences(planting.seed, "potts.preferences");
  std::vector<int> favourites(length);
  for (std::uint64_t i = 0; i < length; ++i) {
    favourites[i] = static_cast<int>(preferences.uniforms({i})[0] * (q - 1));
  }

  const random::Stream stream(planting.seed, "potts.states");
  std::vector<std::uint8_t> states(size);
  exec::parallel_for(context.device(), planting.sequences, [&](std::uint64_t n, std::uint64_t end) {
    for (; n < end; ++n) {
      std::uint8_t* row = &states[n * length];
      for (std::uint64_t i = 0; i < length; ++i) {
        const auto [u, follows] = stream.uniforms({i, n});
        const bool is_led = leaders[i] >= 0 && follows < planting.strength;
        const int rank = is_led ? row[leaders[i]] : static_cast<int>(u * u * q);
        row[i] = static_cast<std::uint8_t>((favourites[i] + rank) % q);
      }
    }
  });
  return {Alignment::of(planting.alphabet, planting.columns, std::move(states)), pairs};
}

PlantedAlignment generate(const comm::Context& context, const Planting& planting,
                          const PlantedFiles& files, const io::Observer& observer) {
  const comm::Communicator& ranks = context.ranks();
  const io::Log log(observer);
  io::check_apart(ranks, {}, {files.alignment, files.contacts});
  const io::OutputClaim alignment_claim(ranks, files.alignment, files.overwrite, log);
  std::optional<io::OutputClaim> contacts_claim;
  if (!files.contacts.empty()) {
    contacts_claim.emplace(ranks, files.contacts, files.overwrite, log);
  }
  PlantedAlignment made = generate(context, planting);
  write_alignment(ranks, made.alignment, files.alignment);
  if (contacts_claim) {
    write_contacts(ranks, made.contacts, files.contacts);
  }
  made.warnings = log.warnings();
  return made;
}

}  // namespace lockstep::potts
