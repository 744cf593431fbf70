/// Tests lists of alignments against single fits.
#include "lockstep/potts/list.hpp"

#include <filesystem>

#include "lockstep/error.hpp"
#include "potts/list/alignment_list.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

/// Writes alignments of several sizes and a bad one, and returns the job that lists them.
potts::ListJob listed_families(const Scratch& folder) {
  for (int i = 0; i < 4; ++i) {
    potts::generate_files(world(),
                          {.planting = {potts::Alphabet::rna, 40 + 30 * i, 12 - i, 1, 0.9, 2},
                           .alignment = folder / ("f" + std::to_string(i) + ".aln")});
  }
  folder.write("bad.aln", "ACGU\nAC\n");
  return {
      .list = folder.write("list.txt", "bad.aln\nf0.aln\nf1.aln\nmissing.aln\nf2.aln\nf3.aln\n"),
      .fit = {.settings = {.iterations = 4, .checkpoints = {.output = folder / "set.h5"}},
              .outputs = {.ranked = folder / "pairs.tsv"}},
      .concurrent = 2};
}

TEST_CASE("listed alignments are fitted as they are alone, and bad ones are named",
          "[potts][replicas]") {
  const Scratch folder;
  const potts::ListJob job = listed_families(folder);
  CHECK_THROWS_AS(fit_list(world(), job, {.asks_to_stop = [] { return true; }}), Stopped);
  const potts::ListResult result = fit_list(
      world(), potts::ListJob{.fit = {.settings = {.checkpoints = {.output = folder / "set.h5",
                                                                   .resume = true}}}});
  REQUIRE(result.fits.size() == 6);
  CHECK(result.failures == 2);
  check_mentions(result.fits[0].error, "bad.aln");
  check_mentions(result.fits[3].error, "missing.aln");
  for (const int place : {1, 2, 4, 5}) {
    const std::string& name = result.fits[place].name;
    const potts::FitJob single{.alignment = folder / (name + ".aln"),
                               .settings = {.iterations = 4},
                               .outputs = {.scores = folder / "single.mat"}};
    CHECK(result.fits[place].digest == fit(world(), single).digest);
    CHECK(read_file(folder / (name + ".mat")) == read_file(folder / "single.mat"));
    CHECK(std::filesystem::exists(folder / ("pairs." + name + ".tsv")));
  }

  // The list may lose entries, and gain one whose name is taken.
  world().ranks().on_root([&] {
    std::filesystem::create_directory(folder / "other");
    std::filesystem::copy_file(folder / "f0.aln", folder / "other/f1.aln");
  });
  folder.write("list.txt", "other/f1.aln\nf1.aln\n");
  potts::ListJob edited = job;
  edited.fit.settings.checkpoints.resume = true;
  const potts::ListResult later = fit_list(world(), edited);
  CHECK(later.failures == 0);
  CHECK(later.fits.at(0).name == "other-f1");
  CHECK(later.fits.at(1).name == "f1");
  CHECK(later.fits.at(1).digest == result.fits[2].digest);

  // Another set must leave the scores alone, since nobody named them.
  potts::ListJob other = job;
  other.fit.settings.checkpoints.output = folder / "other.h5";
  other.fit.outputs = {};
  folder.write("list.txt", "f1.aln\n");
  check_mentions(message_of<InputError>([&] { fit_list(world(), other); }),
                 "f1.mat: already exists");
}

TEST_CASE("a list's alignments get the shortest names that tell them apart", "[potts][replicas]") {
  const Scratch folder;
  folder.write("one.fasta.gz", "");
  const auto names_in = [&](const std::string& text) {
    std::string names;
    for (const auto& alignment :
         potts::read_alignment_list(world().ranks(), folder.write("list", text), {}, io::Log())) {
      names += alignment.name + ' ';
    }
    return names;
  };
  CHECK(names_in(
            "\xEF\xBB\xBF# families\r\n one.fasta.gz \r\n\r\n\"my two.aln\"\r\n./one.fasta.gz") ==
        "one my two ");
  CHECK(names_in("one.fasta.gz\nx/a/full.sto\nx/b/full.sto\nc.aln\nc.a3m\n") ==
        "one a-full b-full c.aln c.a3m ");
  check_mentions(message_of<InputError>([&] { names_in("# none\n"); }), "is empty");
  check_mentions(message_of<InputError>([&] { names_in(">query\nACGU\n"); }),
                 "names no file that exists, beginning with '>query'");
}

}  // namespace
}  // namespace lockstep::test
