/// Tests sequence reweighting, the pseudo-likelihood and its gradient against the plain reference.
#include <limits>

#include "lockstep/error.hpp"
#include "lockstep/exec/math.hpp"
#include "potts/evaluated.hpp"
#include "potts/objective/setup.hpp"
#include "potts/random_inputs.hpp"

namespace lockstep::test {
namespace {

struct Case {
  Alphabet alphabet;
  int depth;
  int length;
};

/// The cases have odd and even lengths, fewer columns than ranks, and sizes around those of tiles
/// and batches.
constexpr std::array kCases{Case{Alphabet::protein, 1, 1}, Case{Alphabet::protein, 9, 2},
                            Case{Alphabet::rna, 1, 3},     Case{Alphabet::protein, 129, 7},
                            Case{Alphabet::rna, 1030, 12}, Case{Alphabet::protein, 513, 26},
                            Case{Alphabet::rna, 20, 259}};

TEST_CASE("sequence weights are those of a plain comparison", "[potts][kernels]") {
  for (const auto& [alphabet, depth, length] :
       {Case{Alphabet::protein, 1700, 10}, Case{Alphabet::rna, 3100, 20},
        Case{Alphabet::protein, 70, 300}}) {
    const Alignment alignment = random_alignment(alphabet, depth, length);
    for (const int tenths : {0, 7, 10}) {
      CAPTURE(depth, length, tenths);
      const auto objective =
          potts::Objective::create(world(), alignment, {.identity = tenths / 10.0});
      CHECK(objective->weights() == plain::weights(rows_of(alignment), length * tenths / 10));
    }
  }
}

TEST_CASE("the identity threshold is exact, and never leaves a sequence without weight",
          "[potts]") {
  std::vector<std::uint8_t> states(200, 0);
  std::fill_n(states.begin(), 44, 1);  // They agree in 56 columns, and 0.55 x 100 rounds above 55.
  const Alignment pair = Alignment::of(Alphabet::protein, 100, states);
  CHECK(potts::Objective::create(world(), pair, {.identity = 0.55})->neff() == 1);
  CHECK(potts::Objective::create(world(), pair, {.identity = 0.56})->neff() == 2);
  CHECK(potts::Objective::create(world(), Alignment::of(Alphabet::rna, 2, {0, 1, 0, 1}))->neff() ==
        2);
}

TEST_CASE("the objective is the plain formula's, at the start and anywhere", "[potts][kernels]") {
  for (const auto& [alphabet, depth, length] : kCases) {
    CAPTURE(depth, length);
    const Alignment alignment = random_alignment(alphabet, depth, length);
    const Evaluated found(world(), alignment,
                          {.pair_factor = 0.03, .field_penalty = 0.2, .batch = 512, .panel = 11});
    const auto expected = [&, pairs = length - 1](plain::Potts model) {
      return plain::objective(rows_of(alignment), found.objective->weights(), model, 0.2,
                              0.03 * pairs);
    };
    found.objective->start(found.x.span());
    check_near(found.value() / expected(plain::start(rows_of(alignment), state_count(alphabet))), 1,
               2e-7);
    for (const double size : {0.1, 30.0}) {
      const potts::Model model = random_model(world(), alignment, size);
      check_near(found.at(model) / expected(plain_model(world().ranks(), model)), 1, 2e-7);
    }
  }
}

TEST_CASE("the gradient matches finite differences of the plain objective", "[potts]") {
  const comm::Context context = alone();
  for (const auto& [alphabet, depth, length] :
       {Case{Alphabet::rna, 600, 6}, Case{Alphabet::protein, 30, 3}}) {
    const Alignment alignment = random_alignment(alphabet, depth, length);
    const plain::Rows rows = rows_of(alignment);
    Evaluated found(context, alignment, {.field_penalty = 0.3, .batch = 512, .panel = 2});
    const potts::Model model = random_model(context, alignment, 0.3);
    CHECK(found.at(model) > 0);
    const std::vector<float> gradient = found.gradient.download();

    // The map from x to a model is linear, so it also gives each element's direction.
    const std::size_t stride = alphabet == Alphabet::rna ? 3 : 11;
    for (std::size_t k = world().ranks().rank(); k < gradient.size();
         k += stride * world().ranks().size()) {
      std::vector<float> unit(gradient.size());
      unit[k] = 1;
      found.x.upload(unit);
      const plain::Potts along =
          plain_model(context.ranks(), found.objective->model(found.x.span()));
      const auto value_at = [&, pairs = length - 1](double step) {
        plain::Potts moved = plain_model(context.ranks(), model);
        const auto move = [&](double from, double by) { return from + step * by; };
        std::ranges::transform(moved.fields, along.fields, moved.fields.begin(), move);
        std::ranges::transform(moved.couplings, along.couplings, moved.couplings.begin(), move);
        return plain::objective(rows, found.objective->weights(), moved, 0.3, 0.2 * pairs);
      };
      CAPTURE(length, k);
      check_near(gradient[k], (value_at(1e-4) - value_at(-1e-4)) / 2e-4, 3e-5);
    }
  }
}

/// Checks that all ranks, in small batches and panels, give the bits that `single` gives in one
/// panel.
void check_same_bits(const comm::Context& single) {
  for (const auto& [alphabet, depth, length] : kCases) {
    CAPTURE(depth, length);
    const Alignment alignment = random_alignment(alphabet, depth, length);
    const Evaluated expected(single, alignment, {.panel = 1024});
    const Evaluated found(world(), alignment, {.batch = 512, .panel = 3});
    CHECK(found.at(random_model(world(), alignment, 0.2)) ==
          expected.at(random_model(single, alignment, 0.2)));
    CHECK(found.gradient_digest() == expected.gradient_digest());
    found.objective->precondition(found.gradient.span());
    expected.objective->precondition(expected.gradient.span());
    CHECK(found.gradient_digest() == expected.gradient_digest());
  }
}

TEST_CASE("value and gradient have the same bits on any ranks, threads, batches and panels",
          "[potts][kernels]") {
  check_same_bits(alone(3));
}

/// Returns the setup of an objective with a pipeline that the ranks might not have chosen.
potts::ObjectiveSetup with_pipeline(const comm::Context& context, const Alignment& alignment,
                                    const potts::ObjectiveSettings& settings,
                                    potts::Pipeline pipeline) {
  const comm::Communicator& ranks = context.ranks();
  pipeline.group_ranks = std::min(pipeline.group_ranks, ranks.size());
  const auto shape = potts::ProblemShape::of(alignment, settings, context.device().backend());
  return {&context, &alignment, settings,
          potts::Plan({shape, pipeline, ranks.rank(), ranks.size()})};
}

/// Checks some pipelines against one rank's single panel. Each is evaluated at two points, so that
/// anything left over from the first would show.
void check_pipelines(const Case& size, const potts::ObjectiveSettings& settings,
                     const std::vector<potts::Pipeline>& pipelines, const comm::Context& single) {
  const Alignment alignment = random_alignment(size.alphabet, size.depth, size.length);
  const Evaluated expected(single, alignment, {.batch = 2048, .panel = 1024});
  const double value = expected.at(random_model(single, alignment, 0.2));
  const reduce::Digest gradient = expected.gradient_digest();
  const potts::Model earlier = random_model(world(), alignment, 3, 2);
  const potts::Model model = random_model(world(), alignment, 0.2);
  for (const potts::Pipeline& pipeline : pipelines) {
    CAPTURE(size.depth, size.length, pipeline.group_ranks, pipeline.first_panel,
            pipeline.fetch_pieces, pipeline.return_pieces);
    const Evaluated found(world(),
                          create_objective(with_pipeline(world(), alignment, settings, pipeline)));
    CHECK(found.at(earlier) != value);
    CHECK(found.at(model) == value);
    CHECK(found.gradient_digest() == gradient);
    CHECK(found.objective->model(found.x.span()).couplings == model.couplings);
  }
}

TEST_CASE("every pipeline gives the same bits", "[potts][kernels][pipelines]") {
  const comm::Context single = alone();
  for (const Case& size : {Case{Alphabet::protein, 9, 1}, Case{Alphabet::rna, 1100, 2},
                           Case{Alphabet::protein, 1100, 13}, Case{Alphabet::protein, 40, 58},
                           Case{Alphabet::rna, 20, 301}}) {
    check_pipelines(size, {.batch = 512},
                    {{.fetch_pieces = 1, .return_pieces = 1},
                     {.fetch_pieces = 3, .return_pieces = 2},
                     {.first_panel = 1, .growth = 3, .fetch_pieces = 2, .return_pieces = 4},
                     {.group_ranks = 2, .first_panel = 2},
                     {.group_ranks = 3}},
                    single);
  }
}

TEST_CASE("a pipeline's plan states the memory that it takes", "[potts][pipelines]") {
  const Alignment alignment = random_alignment(Alphabet::protein, 3100, 120);
  for (const potts::Pipeline& pipeline :
       {potts::Pipeline{.fetch_pieces = 2}, potts::Pipeline{.group_ranks = 2}}) {
    const comm::Context context = context_on(world().ranks());
    const potts::ObjectiveSetup setup =
        with_pipeline(context, alignment, {.identity = 1}, pipeline);
    create_objective(setup);
    const auto peak = static_cast<double>(context.device().peak_bytes());
    CHECK(peak <= setup.plan.device_bytes());
    CHECK(peak > 0.9 * setup.plan.device_bytes());
  }
}

TEST_CASE("products that split their tiles give the CPU's bits", "[.potts-backends]") {
  if (world().device().backend() != exec::Backend::cuda) {
    skip("only the GPU splits tiles");
    return;
  }
  // Both products are deep enough to split, and have fewer tiles in a panel than a GPU can hold.
  const comm::Context cpu(alone().ranks(), {.backend = comm::BackendChoice::cpu});
  check_pipelines({Alphabet::protein, 3100, 330}, {.panel = 21},
                  {{}, {.first_panel = 3, .fetch_pieces = 1, .return_pieces = 2}}, cpu);
}

TEST_CASE("value and gradient have the same bits on the GPU as on the CPU", "[.potts-backends]") {
  if (world().device().backend() != exec::Backend::cuda) {
    skip("comparing the back ends needs LOCKSTEP_TEST_BACKEND=cuda");
    return;
  }
  check_same_bits(comm::Context(alone().ranks(), {.backend = comm::BackendChoice::cpu}));
}

TEST_CASE("the largest batch of the largest residuals is summed without overflow", "[potts]") {
  constexpr int kDepth = 70'000;
  const Alignment alignment =
      Alignment::of(Alphabet::rna, 2, std::vector<std::uint8_t>(std::size_t{2} * kDepth, 3));
  const comm::Context context = alone();
  const Evaluated found(context, alignment,
                        {.identity = 1, .field_penalty = 1e-9, .batch = 1 << 16});
  potts::Model model = potts::Model::zero(context, Alphabet::rna, 2);
  model.fields[0] = model.fields[4] = 40;  // Sure of a state that no sequence has.
  check_near(found.at(model) / (2.0 * kDepth * 40), 1, 1e-7);
  const std::vector<float> gradient = found.gradient.download();
  check_near(gradient[0], kDepth, 0.01);
  check_near(gradient[3], -kDepth, 0.01);
  // Centred on columns that never vary, the couplings have no gradient.
  check_near(std::ranges::max(std::span(gradient).subspan(4, 25)), 0, 0.02);
}

TEST_CASE("a model comes back from the vector as it went in", "[potts][exchange]") {
  const Alignment alignment = random_alignment(Alphabet::protein, 20, 8);
  const Evaluated found(world(), alignment, {.panel = 2});
  const potts::Model model = random_model(world(), alignment, 1);
  CHECK(found.at(model) > 0);
  const potts::Model back = found.objective->model(found.x.span());
  CHECK(back.couplings == model.couplings);
  CHECK(largest_difference(plain_model(world().ranks(), back).fields,
                           plain_model(world().ranks(), model).fields) < 2e-6);
}

TEST_CASE("parameters that overflow never give a finite objective", "[potts]") {
  const Alignment alignment = random_alignment(Alphabet::rna, 20, 5);
  const Evaluated found(world(), alignment, {.pair_factor = 0});
  for (const double size : {1e30, HUGE_VAL, std::numeric_limits<double>::quiet_NaN()}) {
    CHECK_FALSE(std::isfinite(found.at(random_model(world(), alignment, size))));
  }
  CHECK(std::isfinite(found.at(random_model(world(), alignment, 1e-42))));
}

TEST_CASE("the kernels' exp and log are good to a float's rounding", "[potts]") {
  double worst_exp = 0;
  double worst_log = 0;
  for (int k = 0; k < 80'000; ++k) {
    const float x = static_cast<float>(k) / 1000;
    worst_exp = std::max(worst_exp, std::abs(math::portable::exp(-x) / std::exp(-double{x}) - 1));
    const double exact = std::log(double{1 + x});
    worst_log = std::max(worst_log, std::abs(math::portable::log(1 + x) - exact) / (exact + 1e-30));
  }
  CHECK(worst_exp < 1.2e-7);
  CHECK(worst_log < 2.4e-7);
}

TEST_CASE("an objective refuses what doesn't fit together", "[potts]") {
  const auto refusal = [](const Alignment& alignment,
                          const potts::ObjectiveSettings& settings = {}) {
    return message_of<InputError>([&] { potts::Objective::create(world(), alignment, settings); });
  };
  check_mentions(refusal({}), "whole sequences");
  check_mentions(refusal(Alignment::of(Alphabet::rna, 2, {0, 1, 2})), "whole sequences");
  check_mentions(refusal(Alignment::of(Alphabet::rna, 2, {0, 5})), "outside its alphabet");
  check_mentions(refusal(Alignment::of(Alphabet::rna, 2, {0, 1}), {.identity = 2}), "identity");
  const Evaluated found(world(), Alignment::of(Alphabet::rna, 2, {0, 1}));
  check_mentions(message_of<InputError>(
                     [&] { return found.at(potts::Model::zero(world(), Alphabet::rna, 3)); }),
                 "not for this alignment");
}

}  // namespace
}  // namespace lockstep::test
