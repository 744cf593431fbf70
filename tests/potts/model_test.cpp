/// Tests contact scores and mutation effects against the plain reference.

#include "potts/random_inputs.hpp"

namespace lockstep::test {
namespace {

TEST_CASE("scores are the plain formula's", "[potts]") {
  for (const Alphabet alphabet : {Alphabet::protein, Alphabet::rna}) {
    const potts::Model model = random_model(world(), random_alignment(alphabet, 1, 7), 1);
    plain::Potts whole = plain_model(world().ranks(), model);
    for (const bool corrected : {true, false}) {
      std::vector<double> expected = plain::scores(whole, corrected);
      CHECK(largest_difference(score(world(), model, {.uncorrected = !corrected}).values,
                               expected) < 1e-13);

      const double largest = std::ranges::max(expected);
      double smallest = largest;
      for (std::size_t k = 0; k < expected.size(); ++k) {
        smallest = k % 8 != 0 ? std::min(smallest, expected[k]) : smallest;
      }
      for (std::size_t k = 0; k < expected.size(); ++k) {
        expected[k] = k % 8 != 0 ? (expected[k] - smallest) / (largest - smallest) : 0;
      }
      CHECK(largest_difference(score(world(), model, {!corrected, true}).values, expected) < 1e-13);
    }
  }
}

TEST_CASE("a model without couplings scores zero", "[potts]") {
  for (const int length : {1, 2, 5}) {
    const potts::Model model = potts::Model::zero(world(), Alphabet::protein, length);
    CHECK(score(world(), model, {.rescaled = true}).values ==
          std::vector<double>(std::size_t(length) * length));
  }
}

TEST_CASE("a mutation's effect is the change of the whole sequence's log-probability", "[potts]") {
  const Alignment alignment = random_alignment(Alphabet::protein, 1, 9);
  const potts::Model model = random_model(world(), alignment, 1);
  plain::Potts whole = plain_model(world().ranks(), model);
  const std::vector<int> original = rows_of(alignment)[0];
  std::vector<double> expected;
  for (int k = 0; k < 9 * 21; ++k) {
    std::vector<int> mutant = original;
    mutant[k / 21] = k % 21;
    expected.push_back(log_probability(whole, mutant) - log_probability(whole, original));
  }
  CHECK(largest_difference(mutation_effects(world(), model, alignment.sequence(0)), expected) <
        1e-12);
}

}  // namespace
}  // namespace lockstep::test
