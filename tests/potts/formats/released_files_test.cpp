/// Tests the files that commit 7ee8327 stored. Their README has the commands and the results.
#include "lockstep/potts/job.hpp"
#include "potts/random_inputs.hpp"

namespace lockstep::test {
namespace {

std::string released_potts(const std::string& name) {
  return environment("LOCKSTEP_TEST_FILES", LOCKSTEP_TEST_FILES) + "/7ee8327/potts/" + name;
}

TEST_CASE("the released program's fits go on to its results", "[potts]") {
  for (const auto& [alignment, run, digest] :
       std::vector<std::array<std::string, 3>>{{"rna.fasta", "stopped.h5", "391bd3cf46d698b3"},
                                               {"rna.fasta", "converged.h5", "391bd3cf46d698b3"},
                                               {"codons.fasta", "codons.h5", "0b1281f52035dd7b"},
                                               {"search.sto", "search.h5", "4c648a911c5f41c0"}}) {
    CAPTURE(run);
    const Scratch folder;
    const potts::FitJob job{
        .alignment = released_potts(alignment),
        .settings = {.iterations = 250,
                     .checkpoints = {.output = folder.write(run, read_file(released_potts(run))),
                                     .resume = true}}};
    const potts::FitResult first = fit(world(), job);
    CHECK(first.effort.resumed_at == (run == "converged.h5" ? 8 : 2));
    CHECK(first.digest.hex() == digest);
    CHECK(fit(world(), job).digest.hex() == digest);
    if (alignment == "rna.fasta") {
      potts::FitJob tighter = job;
      tighter.settings.tolerance = 1e-4;
      CHECK(fit(world(), tighter).digest.hex() == "4ef9e5d450554f71");
    }
  }
}

TEST_CASE("the released program's models start a fit, and give its files again", "[potts]") {
  const Scratch folder;
  for (const char* model : {"model.h5", "converged.h5", "model.raw"}) {
    CAPTURE(model);
    potts::FitJob job{
        .alignment = released_potts("rna.fasta"),
        .settings = {.iterations = 0, .start = released_potts(model)},
        .outputs = {.scores = folder.write("s.mat", read_file(released_potts("scores.mat")))}};
    if (job.settings.start.ends_with(".raw")) {  // This file stores no settings.
      job.reading = {.focus = "query", .sequence_gaps = 0.5};
      job.settings.objective.identity = 0.7;
    }
    check_near(fit(world(), job).status.value, 50.9558323174072, 1e-5);
    CHECK(read_file(folder / "s.mat") == read_file(released_potts("scores.mat")));
  }
  CHECK(potts::holds_raw(world().ranks(), released_potts("model.raw")));

  const potts::FitJob again{
      .alignment = released_potts("rna.fasta"),
      .reading = {.focus = "query", .sequence_gaps = 0.5},
      .settings = {.objective = {.identity = 0.7}, .history = 3},
      .outputs = {
          .ranked = folder / "ranked.tsv", .mutations = folder / "mutations.tsv", .separation = 2}};
  CHECK(fit(world(), again).digest.hex() == "391bd3cf46d698b3");
  const potts::PlantedAlignment made =
      potts::generate_files(world(), {.planting = {.sequences = 12, .columns = 8, .pairs = 2},
                                      .alignment = folder / "generated.aln",
                                      .contacts = folder / "generated.contacts"});
  CHECK(made.alignment.digest().hex() == "d2b6cfd801f73c45");
  for (const char* name : {"ranked.tsv", "mutations.tsv", "generated.aln", "generated.contacts"}) {
    CHECK(read_file(folder / name) == read_file(released_potts(name)));
  }
}

}  // namespace
}  // namespace lockstep::test
