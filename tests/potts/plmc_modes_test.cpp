/// Tests the gap-ignoring mode, the group-L1 penalty and custom alphabets against the plain
/// reference.
#include "lockstep/error.hpp"
#include "potts/evaluated.hpp"
#include "potts/reading.hpp"

namespace lockstep::test {
namespace {

struct Mode {
  const char* alphabet;
  bool ignores_gaps;
  double group_penalty;

  [[nodiscard]] potts::ObjectiveSettings settings(int panel) const {
    return {.pair_factor = 0.1,
            .field_penalty = 0.3,
            .batch = 512,
            .panel = panel,
            .group_penalty = group_penalty,
            .ignores_gaps = ignores_gaps};
  }
  [[nodiscard]] double plain_value(const Alignment& alignment, const std::vector<double>& weights,
                                   plain::Potts model) const {
    return (ignores_gaps ? plain::gapless_objective : plain::objective)(
               rows_of(alignment), weights, model, 0.3, 0.1 * (alignment.length() - 1)) +
           group_penalty * plain::group_norms(model);
  }
};

/// The alphabets are padded to each of the kernels' sizes, or fill one.
constexpr std::array kModes{Mode{"protein", true, 0},
                            Mode{"rna", false, 2},
                            Mode{"01", false, 0},
                            Mode{"ACGUN", true, 1},
                            Mode{"protein+rna", false, 0.5},
                            Mode{"ABCDEFGHIJKLMNOPQRSTUVWXYZ01234", true, 3}};

TEST_CASE("each mode's objective and gradient are the plain formula's", "[potts]") {
  const comm::Context context = alone();
  for (const Mode& mode : kModes) {
    CAPTURE(mode.alphabet);
    const Alignment alignment = random_alignment(alphabet_of(mode.alphabet), 30, 4);
    Evaluated found(context, alignment, mode.settings(3));
    const double value = found.at(random_model(context, alignment, 0.3));
    const std::vector<float> gradient = found.gradient.download();
    const auto model_at = [&] {
      return plain_model(context.ranks(), found.objective->model(found.x.span()));
    };
    const plain::Potts model = model_at();
    check_near(value / mode.plain_value(alignment, found.objective->weights(), model), 1, 3e-7);

    // Each direction moves a random half of the values that have a gradient.
    const random::Stream stream(world().ranks().rank(), "test.directions");
    for (std::uint64_t trial = 0; trial < 4; ++trial) {
      std::vector<float> direction(gradient.size());
      double slope = 0;
      for (std::size_t k = 0; k < gradient.size(); ++k) {
        const auto [taken, size] = stream.normals({k, trial});
        direction[k] = gradient[k] != 0 && taken > 0 ? static_cast<float>(size) : 0;
        slope += double{direction[k]} * gradient[k];
      }
      found.x.upload(direction);
      const plain::Potts along = model_at();
      const auto value_at = [&](double step) {
        plain::Potts moved = model;
        const auto move = [&](double from, double by) { return from + step * by; };
        std::ranges::transform(moved.fields, along.fields, moved.fields.begin(), move);
        std::ranges::transform(moved.couplings, along.couplings, moved.couplings.begin(), move);
        return mode.plain_value(alignment, found.objective->weights(), moved);
      };
      check_near(slope, (value_at(1e-5) - value_at(-1e-5)) / 2e-5, 2e-4);
    }
    // Exactly the model's parameters have one, and so no padding and no ignored gap.
    const int letters = state_count(alignment.alphabet) - 1;
    const int states = letters + (mode.ignores_gaps ? 0 : 1);
    CHECK(std::ssize(gradient) - std::ranges::count(gradient, 0) ==
          4 * letters + 6 * states * states);
  }
}

TEST_CASE("each mode's fit has the CPU's bits on any ranks and back end", "[potts][kernels]") {
  const comm::Context cpu = lone_cpu();
  for (const Mode& mode : kModes) {
    CAPTURE(mode.alphabet);
    const Alignment alignment = random_alignment(alphabet_of(mode.alphabet), 530, 7);
    CHECK(fit(world(), alignment, {.objective = mode.settings(2), .iterations = 3}).digest ==
          fit(cpu, alignment, {.objective = mode.settings(0), .iterations = 3}).digest);
  }
}

TEST_CASE("a fit that ignores gaps learns nothing from sequences of gaps", "[potts]") {
  Alignment alignment = random_alignment(Alphabet::rna, 60, 6);
  const potts::FitSettings settings{.objective = {.identity = 1, .ignores_gaps = true},
                                    .tolerance = 1e-9};
  const potts::FitResult first = fit(world(), alignment, settings);
  alignment.states.resize(2 * alignment.states.size(), 4);
  const potts::FitResult second = fit(world(), alignment, settings);
  check_near(second.status.value / first.status.value, 1, 1e-6);
  CHECK(largest_difference(first.scores.values, second.scores.values) < 5e-3);
  plain::Potts model = plain_model(world().ranks(), second.model);
  for (int a = 0; a < 5; ++a) {
    CHECK(model.j(1, a, 4, 4) == 0);
    CHECK(model.j(1, 4, 4, a) == 0);
  }
}

TEST_CASE("the group penalty leaves only the planted pairs coupled", "[potts]") {
  const potts::PlantedAlignment planted =
      generate(world(), potts::Planting{Alphabet::rna, 400, 12, 2, 0.8});
  const auto strong_pairs = [&](double penalty) {
    const potts::Scores norms = fit(world(), planted.alignment,
                                    {.objective = {.group_penalty = penalty},
                                     .tolerance = 1e-5,
                                     .scores = {.uncorrected = true}})
                                    .scores;
    std::vector<potts::Pair> pairs;
    for (int k = 0; k < 12 * 12; ++k) {
      if (k / 12 < k % 12 && norms.values[k] > 0.1) {
        pairs.emplace_back(k / 12 + 1, k % 12 + 1);
      }
    }
    return pairs;
  };
  CHECK(strong_pairs(0).size() == 66);
  CHECK(strong_pairs(60) == planted.contacts);
}

TEST_CASE("a resumed fit keeps its mode, and refuses another", "[potts]") {
  const Scratch folder;
  const Alignment alignment = random_alignment(alphabet_of("ABC"), 50, 5);
  potts::FitSettings settings{.objective = {.group_penalty = 2, .ignores_gaps = true}};
  const reduce::Digest whole = fit(world(), alignment, settings).digest;
  settings.iterations = 2;
  settings.checkpoints.output = folder / "run.h5";
  fit(world(), alignment, settings);
  potts::FitSettings resumed{.iterations = 250,
                             .checkpoints = {.output = folder / "run.h5", .resume = true}};
  CHECK(fit(world(), alignment, resumed).digest == whole);
  CHECK(fit(world(), alignment, resumed).digest == whole);  // It has now converged.
  resumed.objective.ignores_gaps = false;
  check_mentions(message_of<InputError>([&] { fit(world(), alignment, resumed); }),
                 "ignore-gaps was true");
}

TEST_CASE("an alphabet is a name, or its letters with the gap anywhere", "[potts]") {
  CHECK(alphabet_of("-ACGU") == Alphabet::rna);
  CHECK(alphabet_of("acgt.") == Alphabet::dna);
  CHECK(letters(alphabet_of("_*^")) == "_*^-");
  for (const char* text : {"PROTEIN", "protein+rna", "-ACDacd", "01", "-RNA"}) {
    CHECK(alphabet_of(to_string(alphabet_of(text))) == alphabet_of(text));
  }
  for (const char* text :
       {"", "-", "ACGA", "A-C.", "A,C", "A C", "ABCDEFGHIJKLMNOPQRSTUVWXYZ012345"}) {
    CHECK_FALSE(Alphabet::parse(text));
  }
}

TEST_CASE("an alphabet of the user's own loses no letter", "[potts]") {
  const auto read = [](const std::string& name, const std::string& text, const char* alphabet) {
    return load(name, text, {.alphabet = alphabet_of(alphabet)});
  };
  const potts::LoadedAlignment mixed = read("a.a2m", ">a\nMKwLUAG\n>b\nMR.-UUC\n", "protein+rna");
  CHECK(sequences_of(mixed.alignment) == "MKLUAG MR-UUC ");
  CHECK(mixed.warnings.empty());
  CHECK(sequences_of(read("a.a2m", ">a\nMAag\n>b\nAMc-\n", "-AMacg").alignment) == "MAag AMc- ");
  CHECK(sequences_of(read("a.fa", ">a\n_^*\n>b\n^_*\n", "_*^").alignment) == "_^* ^_* ");
  CHECK(sequences_of(
            read("a.sto", "# STOCKHOLM 1.0\na 0110\nb 1.0-\n#=GC RF x.xx\n//\n", "01").alignment) ==
        "010 10- ");
  CHECK(load("a.fa", ">a/5-7\n0-11\n>b\n1001\n", {.alphabet = alphabet_of("01"), .focus = "a"})
            .alignment.residues == Positions{5, 6, 7});
  check_mentions(load_refusal("a.aln", "ABCD\nDCBA\n", {.alphabet = alphabet_of("ABC")}),
                 "outside the alphabet ABC-: D");
  check_mentions(load_refusal("a.fa", ">a\n01\n"), "only if --alphabet lists them");
}

}  // namespace
}  // namespace lockstep::test
