/// Tests fits of alignments in memory: their minima, their checkpoints and their memory.
#include <filesystem>

#include "lockstep/error.hpp"
#include "lockstep/potts/contacts.hpp"
#include "optimize/problems.hpp"
#include "potts/random_inputs.hpp"
#include "potts/run/memory.hpp"

namespace lockstep::test {
namespace {

using potts::FitResult;
using potts::FitSettings;

TEST_CASE("the fit finds planted contacts", "[potts]") {
  for (const Alphabet alphabet : {Alphabet::protein, Alphabet::rna}) {
    const auto [alignment, planted, warnings] =
        generate(world(), potts::Planting{alphabet, 400, 24, 8, 0.4, 5});
    const FitResult result = fit(world(), alignment, {});
    CHECK(result.status.stop == optimize::Stop::decrease);
    const std::vector<potts::Prediction> ranking = rank_pairs(result.scores, alignment, 1);
    CHECK(count_contacts(std::span(ranking).first(8), {{planted.begin(), planted.end()}},
                         alignment.columns) == 8);
  }
}

TEST_CASE("every method reaches one minimum, whose value the plain formula confirms", "[potts]") {
  const Alignment alignment = random_alignment(Alphabet::rna, 200, 10);
  const plain::Rows rows = rows_of(alignment);
  std::vector<double> ends;
  for (const optimize::Method method : kMethods) {
    for (const optimize::LineSearch search : kSearches) {
      CAPTURE(method, search);
      const FitResult result =
          fit(world(), alignment, {.method = method, .line_search = search, .tolerance = 1e-7});
      plain::Potts model = plain_model(world().ranks(), result.model);
      ends.push_back(plain::objective(rows, plain::weights(rows, 8), model, 0.01, 0.2 * 9));
      check_near(result.status.value / ends.back(), 1, 1e-7);
      check_near(ends.back() / ends.front(), 1, 1e-6);
    }
  }
}

TEST_CASE("copying every sequence many times leaves the minimum where it was", "[potts]") {
  const Alignment few = random_alignment(Alphabet::protein, 3, 6);
  Alignment many = few;
  for (int copy = 1; copy < 3000; ++copy) {
    many.states.insert(many.states.end(), few.states.begin(), few.states.end());
  }
  const auto minimum = [](const Alignment& alignment) {
    return fit(world(), alignment, {.tolerance = 1e-7}).status.value;
  };
  check_near(minimum(many) / minimum(few), 1, 1e-6);
}

TEST_CASE("a fit has one digest on any ranks, and across a resume", "[potts][exchange]") {
  const Scratch folder;
  const Alignment alignment = random_alignment(Alphabet::protein, 60, 7);
  const comm::Context single = alone(2);
  const FitResult whole = fit(single, alignment, {.history = 2, .iterations = 4, .tolerance = 0});

  FitSettings settings{.history = 2, .iterations = 3, .tolerance = 0};
  settings.checkpoints = {.output = folder / "run.h5", .every = 2};
  CHECK(fit(world(), alignment, settings).digest != whole.digest);

  // Each rank goes on alone: from the end, and from the checkpoint before it.
  for (const std::string name : {"run.h5", "run.h5.previous"}) {
    const std::string own = folder / (name + std::to_string(world().ranks().rank()));
    std::filesystem::copy_file(folder / name, own);
    const FitResult resumed =
        fit(single, alignment, {.iterations = 4, .checkpoints = {.output = own, .resume = true}});
    CHECK(resumed.effort.resumed_at == (name == "run.h5" ? 3 : 2));
    CHECK(resumed.digest == whole.digest);
    CHECK(resumed.status.evaluations == whole.status.evaluations);
  }
  world().ranks().barrier();
}

TEST_CASE("resuming refuses another alignment, model or method by name", "[potts]") {
  const Scratch folder;
  const Alignment alignment = random_alignment(Alphabet::rna, 30, 5);
  const FitSettings first{.iterations = 3,
                          .checkpoints = {.output = folder / "run.h5", .resume_or_start = true}};
  const FitResult result = fit(world(), alignment, first);
  CHECK(fit(world(), alignment, first).digest == result.digest);

  const auto refusal = [&](const Alignment& given, const auto& change) {
    FitSettings settings = first;
    change(settings);
    return message_of<InputError>([&] { fit(world(), given, settings); });
  };
  check_mentions(refusal(random_alignment(Alphabet::rna, 30, 5, 2), [](auto&) {}),
                 "changed alignment");
  check_mentions(refusal(alignment, [](FitSettings& s) { s.objective.identity = 0.9; }),
                 "identity was 0.8");
  check_mentions(
      refusal(alignment, [](FitSettings& s) { s.method = optimize::Method::hager_zhang; }),
      "method was lbfgs");
  check_mentions(refusal(alignment, [](FitSettings& s) { s.iterations = 2; }), "already holds 3");
  write_model(world(), alignment, result, folder / "model.h5");
  check_mentions(
      refusal(alignment, [&](FitSettings& s) { s.checkpoints.output = folder / "model.h5"; }),
      "holds a model");
}

TEST_CASE("a stored run of format version 1 goes on to the minimum", "[potts]") {
  const Scratch folder;
  const std::string stored =
      environment("LOCKSTEP_TEST_FILES", LOCKSTEP_TEST_FILES) + "/potts-v1.h5";
  const Alignment alignment = Alignment::of(Alphabet::rna, 3, {0, 1, 2, 0, 3, 4, 2, 1, 3, 3, 3, 0});
  const FitResult resumed =
      fit(world(), alignment,
          {.iterations = 250,
           .tolerance = 1e-7,
           .checkpoints = {.output = folder.write("run.h5", read_file(stored)), .resume = true}});
  CHECK(resumed.effort.resumed_at == 2);
  check_near(resumed.status.value / fit(world(), alignment, {.tolerance = 1e-7}).status.value, 1,
             1e-5);
}

TEST_CASE("the HDF5 model holds plain arrays, and a .raw starts where the fit ended", "[potts]") {
  const Scratch folder;
  const Alignment alignment = random_alignment(Alphabet::protein, 40, 6);
  const FitResult result = fit(world(), alignment, {.iterations = 3});
  write_model(world(), alignment, result, folder / "model.h5");

  const comm::Context single = alone();
  const io::RunFileReader file(single, folder / "model.h5", "potts");
  plain::Potts model = plain_model(world().ranks(), result.model);
  const auto all = [&](const std::string& name, const std::vector<std::uint64_t>& shape) {
    return file.read(name, {shape, std::vector<std::uint64_t>(shape.size()), shape});
  };
  CHECK(all("fields", {6, 20})[4 * 20 + 7] == model.v(4, 7));
  CHECK(all("couplings", {15, 21, 21})[(7 * 21 + 2) * 21 + 20] == model.j(1, 2, 4, 20));
  CHECK(all("scores", {6, 6}) == result.scores.values);
  CHECK(file.read("objective") == result.objectives);

  write_raw(world(), result.model, folder / "model.raw");
  const FitResult again = fit(world(), alignment, {.iterations = 0, .start = folder / "model.raw"});
  check_near(again.status.value / result.status.value, 1, 1e-7);
  CHECK(again.scores.values == result.scores.values);
}

TEST_CASE("one sequence, one column or an all-gap column gives finite answers", "[potts]") {
  for (const Alignment& alignment :
       {Alignment::of(Alphabet::protein, 1, {3}), Alignment::of(Alphabet::protein, 1, {3, 4, 20}),
        Alignment::of(Alphabet::protein, 6, {0, 1, 2, 3, 4, 5}),
        Alignment::of(Alphabet::rna, 3, {0, 4, 1, 2, 4, 3, 0, 4, 1}),
        Alignment::of(Alphabet::rna, 2, {4, 4})}) {
    for (const double pair_factor : {0.2, 0.0}) {
      CAPTURE(alignment.depth(), alignment.length(), pair_factor);
      const FitResult result = fit(world(), alignment,
                                   {.objective = {.pair_factor = pair_factor},
                                    .iterations = 30,
                                    .scores = {.rescaled = true}});
      CHECK(result.status.value < result.objectives.front());
      CHECK(result.status.value >= 0);
      CHECK(std::ranges::all_of(result.scores.values, [](double s) { return s >= 0 && s <= 1; }));
    }
  }
}

TEST_CASE("the memory that a fit announces is what it takes, and falls with the ranks", "[potts]") {
  const Alignment alignment = random_alignment(Alphabet::protein, 30, 96);
  const FitSettings settings{.history = 8, .iterations = 1};
  const comm::Context context = context_on(world().ranks());
  const comm::Communicator& ranks = context.ranks();
  std::string told;
  fit(context, alignment, settings, {.notify = [&](const std::string& notice) { told += notice; }});
  check_mentions(told, "a rank needs");
  const auto peak = static_cast<double>(context.device().peak_bytes());
  const double announced =
      memory_need(context, alignment, settings, ranks.rank(), ranks.size()).device;
  CHECK(peak <= announced);
  CHECK(peak > 0.9 * announced);
  CHECK(peak < 1.3 * memory_need(context, alignment, settings, 0, 1).device / ranks.size());
}

TEST_CASE("a fit that is too big is refused at once, with what would fit", "[potts]") {
  const Alignment longest = Alignment::of(Alphabet::protein, Alignment::kMaxColumns,
                                          std::vector<std::uint8_t>(Alignment::kMaxColumns));
  const std::string message =
      message_of<InputError>([&] { fit(world(), longest, {.history = 32}); });
  check_mentions(message, "1 sequences of 16384 columns is too big for memory");
  check_mentions(message, "ranks with as much memory each");

  // 3,000 columns fit an 80 GB card by default.
  const Alignment wide = Alignment::of(Alphabet::protein, 3000, std::vector<std::uint8_t>(3000));
  CHECK(memory_need(world(), wide, {.history = default_history(wide)}, 0, 1).device < 76e9);
}

}  // namespace
}  // namespace lockstep::test
