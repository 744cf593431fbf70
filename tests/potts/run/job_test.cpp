/// Tests fits from files to files: their numbering, what they inherit, and what they may replace.
#include "lockstep/potts/job.hpp"

#include <fmt/format.h>

#include "lockstep/error.hpp"
#include "potts/random_inputs.hpp"

namespace lockstep::test {
namespace {

using potts::FitJob;

/// A folder with a small alignment, whose first sequence has the residues 21 to 34. The first two
/// are insertions, and so column c holds residue c + 22.
class Family {
 public:
  Scratch folder;
  potts::Pair planted;

  Family() {
    const potts::PlantedAlignment made =
        generate(world(), potts::Planting{Alphabet::rna, 150, 12, 1, 0.9, 2});
    planted = made.contacts[0];
    std::string text = ">query/21-34\ngcACGUACGUACGU\n";
    for (int n = 0; n < made.alignment.depth(); ++n) {
      text += fmt::format(">s{}\n..{}\n", n, made.alignment.text(n));
    }
    folder.write("a.a2m", text);
  }

  [[nodiscard]] FitJob job() const { return {.alignment = folder / "a.a2m"}; }
  [[nodiscard]] FitJob saved() const {
    return {.alignment = folder / "a.a2m",
            .settings = {.checkpoints = {.output = folder / "run.h5"}}};
  }
  [[nodiscard]] FitJob resumed() const {
    FitJob job = saved();
    job.settings.checkpoints.resume = true;
    return job;
  }
  [[nodiscard]] bool has_state() const {
    return io::RunFileReader(world(), folder / "run.h5", "potts").has("minimizer/kind");
  }
};

std::string job_refusal(const FitJob& job) {
  return message_of<InputError>([&] { fit(world(), job); });
}

TEST_CASE("rankings, mutations and known contacts have residue numbers by default", "[potts]") {
  const Family family;
  const auto [i, j] = family.planted;
  FitJob job = family.job();
  job.outputs = {.ranked = family.folder / "r.tsv", .mutations = family.folder / "m.tsv"};
  job.contacts = family.folder.write("residues.txt", fmt::format("{} {}\n", i + 22, j + 22));
  const potts::JobResult result = fit(world(), job);
  CHECK(result.warnings.empty());
  CHECK(result.precision.at(0).contacts == 1);
  const auto best = read_table(job.outputs.ranked).at(0);
  CHECK(best.at("i") == std::to_string(i + 22));
  CHECK(best.at("j") == std::to_string(j + 22));
  CHECK(read_table(job.outputs.mutations).at(0).at("mutant") == "A23C");

  job.outputs = {};
  job.contacts = family.folder.write("columns.txt", fmt::format("{} {}\n", i, j));
  check_mentions(job_refusal(job), "give --contacts-by");
  job.contacts_by = potts::Numbering::column;
  CHECK(fit(world(), job).precision.at(0).contacts == 1);

  job = {.alignment = family.folder.write("gap.fa", ">q/5-7\nA-CG\n>b\nAUCG\n>c\nGUCA\n"),
         .outputs = {.ranked = family.folder / "gap.tsv", .separation = 1}};
  CHECK(fit(world(), job).alignment.length() == 4);
  CHECK(read_table(job.outputs.ranked).size() == 3);

  job = {.alignment = family.folder.write("stale.fa", ">q/5-70\nAUCG\n>b\nGUCA\n")};
  CHECK(fit(world(), job).scores.length == 4);
  job.outputs.mutations = family.folder / "stale.tsv";
  check_mentions(job_refusal(job), "give --first-residue");
}

TEST_CASE("a resumed fit inherits its focus, its filters and its files", "[potts]") {
  const Family family;
  FitJob job = family.job();
  job.reading = {.focus = "s3", .sequence_gaps = 0.2, .column_gaps = 0.15};
  job.outputs = {.ranked = family.folder / "whole.tsv", .separation = 2};
  const potts::JobResult whole = fit(world(), job);
  CHECK(whole.alignment.depth() < 151);

  job.settings = family.saved().settings;
  job.settings.iterations = 2;
  job.outputs.ranked = family.folder / "r.tsv";
  check_mentions(fit(world(), job).warnings.at(0), "not converged");
  job = family.resumed();
  job.settings.iterations = 250;
  CHECK(fit(world(), job).digest == whole.digest);
  CHECK(read_file(family.folder / "r.tsv") == read_file(family.folder / "whole.tsv"));
  job.reading.sequence_gaps = 1;
  check_mentions(job_refusal(job), "changed alignment");
}

TEST_CASE("a converged fit keeps no minimiser's state, and still resumes or goes further",
          "[potts]") {
  const Family family;
  const potts::FitResult first = fit(world(), family.saved());
  CHECK(!family.has_state());
  const potts::FitResult again = fit(world(), family.resumed());
  CHECK(again.digest == first.digest);
  CHECK(again.neff == first.neff);
  CHECK(again.status.stop == optimize::Stop::decrease);
  CHECK(again.status.evaluations == first.status.evaluations);
  CHECK(again.effort.resumed_at == first.status.iterations);

  // A tighter tolerance, but no further iteration; then one more; then all.
  FitJob unbroken = family.job();
  FitJob tighter = family.resumed();
  unbroken.settings.tolerance = tighter.settings.tolerance = 1e-5;
  unbroken.settings.scores.rescaled = tighter.settings.scores.rescaled = true;
  for (const std::uint64_t more : {0, 1, 100}) {
    unbroken.settings.iterations = tighter.settings.iterations = first.status.iterations + more;
    const potts::FitResult expected = fit(world(), unbroken);
    const potts::FitResult found = fit(world(), tighter);
    CHECK(found.digest == expected.digest);
    CHECK(found.status.stop == expected.status.stop);
    CHECK(family.has_state() == (more == 1));
  }
}

TEST_CASE("a fit that dies before its first iteration has left its settings", "[potts]") {
  const bool has_start = GENERATE(false, true);
  const Family family;
  FitJob job = family.job();
  if (has_start) {
    fit(world(), FitJob{.alignment = job.alignment,
                        .settings = {.iterations = 1},
                        .outputs = {.raw = family.folder / "m.raw"}});
    job.settings.start = family.folder / "m.raw";
  }
  job.settings.objective.identity = 0.6;
  const reduce::Digest expected = fit(world(), job).digest;
  job.settings.checkpoints = family.saved().settings.checkpoints;
  const io::Observer killer{.progress = [](const io::Progress&) { throw Error("killed"); }};
  CHECK(message_of<Error>([&] { fit(world(), job, killer); }) == "killed");
  CHECK(family.has_state() == has_start);
  family.folder.write("m.raw", "gone");
  CHECK(fit(world(), family.resumed()).digest == expected);
  CHECK(family.has_state() == has_start);
}

TEST_CASE("a start takes the settings that its model states, unless told otherwise", "[potts]") {
  const Family family;
  FitJob job = family.saved();
  job.reading = {.focus = "s3", .sequence_gaps = 0.2};
  job.settings.objective = {.identity = 0.6, .pair_factor = 0.5, .field_penalty = 0.1};
  job.outputs = {.raw = family.folder / "m.raw", .model = family.folder / "m.h5"};
  const potts::FitResult parent = fit(world(), job);
  for (const char* name : {"m.raw", "m.h5", "run.h5"}) {
    CAPTURE(name);
    job = family.job();
    job.settings = {.iterations = 0, .start = family.folder / name};
    std::string told;
    const potts::FitResult child =
        fit(world(), job, {.notify = [&](const std::string& notice) { told += notice; }});
    check_near(child.status.value / parent.status.value, 1, 1e-7);
    CHECK(child.neff == parent.neff);
    check_mentions(told, "--focus s3 --max-sequence-gaps 0.2");
    check_mentions(told, "--identity 0.6 --pair-factor 0.5 --field-penalty 0.1");

    job.settings.objective.identity = 0.8;
    CHECK(fit(world(), job).neff > parent.neff);
  }
  job.alignment = family.folder.write("short.fa", ">s3\nACGU\n");
  check_mentions(job_refusal(job), "the alignment has 4 of 5");
}

TEST_CASE("a fit replaces no file but its own and CCMpred's", "[potts]") {
  const Family family;
  const Scratch& folder = family.folder;
  FitJob job = family.saved();
  job.outputs = {.scores = folder / "s.mat", .raw = folder / "m.raw", .ranked = folder / "r.tsv"};
  fit(world(), job);
  CHECK(job_refusal(family.resumed()) == "(nothing was thrown)");

  const std::string precious = folder.write("other.aln", "ACGU\n");
  using Outputs = potts::FitOutputs;
  for (std::string Outputs::* output :
       {&Outputs::scores, &Outputs::raw, &Outputs::model, &Outputs::ranked, &Outputs::mutations}) {
    for (FitJob careless : {family.job(), family.resumed()}) {
      careless.outputs.*output = precious;
      check_mentions(job_refusal(careless), "other.aln: already exists");
    }
  }
  CHECK(read_file(precious) == "ACGU\n");
  folder.write("r.tsv", "my notes\n");
  check_mentions(job_refusal(family.resumed()), "r.tsv: already exists");

  job = family.job();
  job.outputs = {.scores = folder / "m.raw"};
  check_mentions(job_refusal(job), "m.raw: already exists");
  job.outputs = {.scores = folder / "s.mat", .raw = folder / "m.raw"};
  job.settings = {.objective = {.pair_factor = 3}, .start = folder / "m.raw"};
  const std::string before = read_file(folder / "s.mat");
  fit(world(), job);
  CHECK(read_file(folder / "s.mat") != before);
  check_mentions(read_file(folder / "m.raw"), R"(#>META> {"lockstep": {"pair-factor": "3"}})");
}

TEST_CASE("each of a fit's outputs is locked while it runs", "[potts]") {
  const Family family;
  FitJob job = family.job();
  const std::vector<std::string> names{"s.mat", "m.raw", "m.h5", "r.tsv", "m.tsv"};
  job.outputs = {family.folder / names[0], family.folder / names[1], family.folder / names[2],
                 family.folder / names[3], family.folder / names[4]};
  std::size_t locks = 0;
  const auto count_locks = [&](const io::Progress&) {
    locks = std::ranges::count_if(names, [&](const std::string& name) {
      return io::exists(world().ranks(), family.folder / (name + ".lock"));
    });
  };
  fit(world(), job, {.progress = count_locks});
  CHECK(locks == names.size());
}

TEST_CASE("an option without effect and an empty file are refused", "[potts]") {
  const Family family;
  const auto refusal = [&](FitJob job) {
    job.alignment = family.folder / "a.a2m";
    return job_refusal(job);
  };
  check_mentions(refusal({.settings = {.method = optimize::Method::hager_zhang, .history = 4}}),
                 "--history has no effect");
  check_mentions(refusal({.settings = {.tolerance = 0, .window = 5}}), "--window has no effect");
  check_mentions(refusal({.outputs = {.separation = 6}}), "--separation has no effect");
  check_mentions(refusal({.contacts_by = potts::Numbering::column}), "--contacts-by has no effect");
  check_mentions(refusal({.reading = {.numbering = potts::Numbering::column, .first_residue = 3}}),
                 "--first-residue has no effect");
  const std::string empty = family.folder.write("empty", "");
  check_mentions(refusal({.settings = {.start = empty}}), "empty: ends after line 0");
  check_mentions(refusal({.contacts = empty}), "lists no contacts");
  check_mentions(job_refusal(family.resumed()), "nothing to resume");

  fit(world(), family.saved());
  FitJob job = family.resumed();
  job.settings.start = empty;
  check_mentions(job_refusal(job), "--start has no effect");
}

}  // namespace
}  // namespace lockstep::test
