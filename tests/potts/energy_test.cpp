/// Tests energies and mutants' effects against the plain reference, and the sampler against the
/// enumeration of a small model.
#include "lockstep/potts/energy.hpp"

#include <numeric>

#include "lockstep/error.hpp"
#include "potts/random_inputs.hpp"

namespace lockstep::test {
namespace {

potts::SavedModel random_saved(const comm::Context& context, const Alignment& alignment,
                               double size) {
  return potts::SavedModel::of(random_model(context, alignment, size), alignment);
}

TEST_CASE("energies and effects are the plain formula's, with the CPU's bits", "[potts][kernels]") {
  const comm::Context cpu = lone_cpu();
  for (const auto& [name, depth, length] :
       {std::tuple{"protein", 37, 9}, {"01", 2, 1}, {"protein+rna", 1, 2}, {"rna", 70, 40}}) {
    CAPTURE(name);
    const Alignment alignment = random_alignment(alphabet_of(name), depth, length);
    const potts::SavedModel saved = random_saved(world(), alignment, 1);
    plain::Potts whole = plain_model(world().ranks(), saved.model);
    // Each sequence is also a mutant of the first.
    potts::Mutants mutants;
    std::vector<double> expected;
    for (const std::vector<int>& row : rows_of(alignment)) {
      expected.push_back(log_probability(whole, row));
      for (int i = length - 1; i >= 0; --i) {
        if (row[i] != saved.focus[i]) {
          mutants.substitutions.push_back({i, row[i]});
        }
      }
      mutants.end_mutant();
    }
    const potts::EnergyModel model(world(), saved);
    const potts::EnergyModel single(cpu, random_saved(cpu, alignment, 1));
    CHECK(largest_difference(model.energies(alignment.states), expected) < 1e-11);
    CHECK(model.energies(alignment.states) == single.energies(alignment.states));
    std::ranges::transform(expected, expected.begin(),
                           [first = expected[0]](double energy) { return energy - first; });
    CHECK(largest_difference(model.effects(saved.focus, mutants), expected) < 1e-11);
    CHECK(model.effects(saved.focus, mutants) == single.effects(saved.focus, mutants));
  }
}

/// Returns Pearson's chi-squared for samples of a model, and its degrees of freedom. It lumps the
/// sequences that are rare.
std::pair<double, int> chi_squared(plain::Potts& model, int states, double temperature,
                                   const Alignment& samples) {
  std::map<std::vector<int>, double> counts;
  for (const std::vector<int>& row : rows_of(samples)) {
    ++counts[row];
  }
  std::map<std::vector<int>, double> weights;
  double total = 0;
  for (int code = 0; code < std::pow(states, model.length); ++code) {
    std::vector<int> row;
    for (int rest = code; std::ssize(row) < model.length; rest /= states) {
      row.push_back(rest % states);
    }
    total += weights[row] = std::exp(log_probability(model, row) / temperature);
  }
  double sum = 0;
  int bins = 0;
  std::pair<double, double> rare{samples.depth() + 1e-6, samples.depth() + 1e-6};
  for (const auto& [row, weight] : weights) {
    if (const double expected = samples.depth() * weight / total; expected > 5) {
      sum += std::pow(counts[row] - expected, 2) / expected;
      rare = {rare.first - counts[row], rare.second - expected};
      ++bins;
    }
  }
  return {sum + std::pow(rare.first - rare.second, 2) / rare.second, bins};
}

TEST_CASE("samples follow the enumerated distribution", "[potts]") {
  for (const auto& [name, length, temperature, ignores_gaps] :
       {std::tuple{"AB", 4, 1.0, false}, {"rna", 3, 0.6, true}, {"protein", 2, 2.0, false}}) {
    CAPTURE(name);
    const Alignment shape = random_alignment(alphabet_of(name), 1, length);
    potts::SavedModel saved = random_saved(world(), shape, 0.6);
    saved.model.ignores_gaps = ignores_gaps;
    plain::Potts whole = plain_model(world().ranks(), saved.model);
    const potts::Samples samples =
        potts::EnergyModel(world(), saved)
            .sample({.sequences = 6000, .sweeps = 20, .temperature = temperature});
    const int states = whole.q - (ignores_gaps ? 1 : 0);
    const auto [found, freedom] = chi_squared(whole, states, temperature, samples.alignment);
    const double spread = 4 * std::sqrt(2.0 * freedom);
    check_near(found, freedom, spread);
    // The same test tells them from those of twice the temperature.
    CHECK(chi_squared(whole, states, 2 * temperature, samples.alignment).first > freedom + spread);
    CHECK(std::abs(samples.drift) < 4 * samples.drift_error);
    check_near(samples.energies.back(), log_probability(whole, rows_of(samples.alignment).back()),
               1e-12);
  }
}

TEST_CASE("a sample depends on its seed and its number alone", "[potts][kernels]") {
  const comm::Context cpu = lone_cpu();
  for (const char* name : {"01", "rna", "protein", "ABCDEFGHIJKLMNOPQRSTUVWXYZ01234"}) {
    const Alignment shape = random_alignment(alphabet_of(name), 1, 35);
    const potts::EnergyModel model(world(), random_saved(world(), shape, 0.2));
    const potts::Samples many = potts::EnergyModel(cpu, random_saved(cpu, shape, 0.2))
                                    .sample({.sequences = 11, .sweeps = 3});
    CHECK(model.sample({.sequences = 11, .sweeps = 3}).alignment.states == many.alignment.states);
    CHECK(model.sample({.sequences = 1, .sweeps = 3}).alignment.text(0) == many.alignment.text(0));
    CHECK(model.sample({.sequences = 1, .sweeps = 3, .seed = 2}).alignment.text(0) !=
          many.alignment.text(0));
  }
}

TEST_CASE("a model refuses what doesn't fit it", "[potts]") {
  const Alignment shape = random_alignment(Alphabet::rna, 1, 70);
  const potts::SavedModel saved = random_saved(world(), shape, 1);
  const potts::EnergyModel model(world(), saved);
  check_mentions(
      message_of<InputError>([&] { return model.energies(std::vector<std::uint8_t>(70, 5)); }),
      "length and alphabet");
  check_mentions(message_of<InputError>(
                     [&] { return model.effects(saved.focus, {{{1, 0}, {1, 2}}, {0, 2}}); }),
                 "repeats a column");
  check_mentions(message_of<InputError>([&] { return model.sample({.sequences = 1 << 24}); }),
                 "pass the limit");
  check_mentions(message_of<InputError>([&] {
                   return potts::EnergyModel(world(), random_saved(world(), shape, 1e35));
                 }),
                 "in magnitude");
}

}  // namespace
}  // namespace lockstep::test
