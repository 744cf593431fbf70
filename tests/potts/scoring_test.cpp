/// Tests `score` and `sample` from files to files: tables of mutants, and sequences in a model's
/// columns.
#include "lockstep/error.hpp"
#include "lockstep/potts/job.hpp"
#include "lockstep/potts/model_jobs.hpp"
#include "potts/reading.hpp"

namespace lockstep::test {
namespace {

/// A fitted model whose focus has M21 K22 V24 L25 E26, in the file's columns 1, 2, 4, 5 and 6.
struct ScoredFamily {
  Scratch folder;
  std::string alignment =
      folder.write("a.a2m", ">q/21-26\nMKa-VLE\n>b\nMR.WVID\n>c,1\nLR.WAI-\n>d\nLK.-ALE\n");
  potts::JobResult fitted =
      fit(world(), potts::FitJob{.alignment = alignment,
                                 .reading = {.focus = "q"},
                                 .outputs = {.raw = folder / "m.raw",
                                             .model = folder / "m.h5",
                                             .mutations = folder / "all.tsv",
                                             .plmc_model = folder / "m.model"}});
  plain::Potts whole = plain_model(world().ranks(), fitted.model);

  double change(const std::string& sequence) {
    const auto energy = [&](const std::string& text) {
      std::vector<int> row(text.size());
      std::ranges::transform(text, row.begin(),
                             [](char letter) { return letters(Alphabet::protein).find(letter); });
      return log_probability(whole, row);
    };
    return energy(sequence) - energy("MKVLE");
  }
  [[nodiscard]] potts::ScoreResult mutants(const std::string& text,
                                           potts::ScoreJob job = {}) const {
    job.model.path = folder / "m.model";
    job.mutants = folder.write("scan.csv", text);
    return score(world(), job);
  }
  [[nodiscard]] std::string refusal(const std::string& text) const {
    return message_of<InputError>([&] { return mutants(text); });
  }
};

TEST_CASE("mutants are read as scans write them", "[potts]") {
  ScoredFamily family;
  const std::vector expected{family.change("MRVLE"), family.change("LKVID")};
  for (const char* text :
       {"mutant,mutated_sequence,DMS_score\nK22R,MRAVLE,0.5\nM21L:L25I:E26D,LKAVID,-1\n",
        "# A scan\n#\nmutant;linear\nK22R;0,5\nM21L,L25I,E26D;1\n",
        "\xef\xbb\xbf,id,Mutations\r\n0,A1C,K22R\r\n1,B2D,\"M21L,L25I,E26D\"\r\n",
        "mutant,fitness\nK22R,1\nM21L,L25I,E26D,2\n,\n", "K22R\nM21L,L25I,E26D",
        ",variant\n0,K22R\n1,M21L:L25I:E26D\n", "mutant,rep1_delta\nK22R,1\nM21L:L25I:E26D,2\n",
        "K22R,deleterious\nM21L:L25I:E26D,benign\n", "k22r,0.5\nE26D+M21L+L25I,1\n",
        "A scan of q\n\nnote\taa_substitutions\n\tK22R\n\"two\nlines\"\tM21L L25I E26D\n",
        "\"variant\" \"score\"\n\"1\" \"K22R\" 1\n\"2\" \"M21L/L25I/E26D\" 2\n",
        "hgvs_nt,hgvs_pro\nc.65A>G,p.Lys22Arg\nNA,p.[Met21Leu;Val24=;Leu25Ile;Glu26Asp]\n"}) {
    CAPTURE(text);
    const std::vector<double> found = family.mutants(text).changes;
    REQUIRE(found.size() == 2);
    CHECK(largest_difference(found, expected) < 1e-12);
  }
  check_near(family.mutants("position,wt,mut\n22.0,K,R\n").changes.at(0), expected[0], 1e-12);
  check_near(family.mutants("a,b\nM1L,K2R\n", {.mutant_column = "b", .offset = 20}).changes.at(0),
             expected[0], 1e-12);
  check_near(family.mutants("E26-\n").changes.at(0), family.change("MKVL-"), 1e-12);
}

TEST_CASE("the table of scores keeps every row and column", "[potts]") {
  const ScoredFamily family;
  const potts::ScoreResult result = family.mutants(
      "id;mutant;energy_change\n007;WT;\"a "
      "\"\"b\"\"\"\n=1;A23G;1,5\n3;K22*\n4;p.Lys22del;\n5;K22K;\n",
      {.output = family.folder / "out.csv"});
  CHECK(read_file(family.folder / "out.csv") ==
        "id,mutant,energy_change,energy_change_2\n007,WT,\"a "
        "\"\"b\"\"\",0\n=1,A23G,\"1,5\",\n3,K22*,,\n4,p.Lys22del,,\n5,K22K,,0\n");
  CHECK(result.unscored == 3);
  check_mentions(
      result.warnings.at(0),
      "1 mutants have a position that the model lacks, and get no score: line 3: 'A23G'");
  check_mentions(result.warnings.at(1), "line 4: 'K22*'; line 5");
  check_mentions(message_of<InputError>([&] {
                   return family.mutants("K22R\n",
                                         {.output = family.folder / "scan.csv", .overwrite = true});
                 }),
                 "is an input too");
}

TEST_CASE("a bad mutant is named with its line", "[potts]") {
  const ScoredFamily family;
  check_mentions(family.refusal("mutant\nK22R\n\nM21L:A25I\n"),
                 "line 4: 'M21L:A25I' has the wild type A, and the model has L at 25");
  check_mentions(family.refusal("M1L\nK2R\nV4A\nE6D\n"), "would match with --offset 20");
  check_mentions(family.refusal("mutant\nK22R:K22A\n"),
                 "line 2: 'K22R:K22A' changes position 22 twice");
  check_mentions(family.refusal("mutant,x\nK22R,1\n22R,1\n"), "line 3: expected a mutant");
  check_mentions(family.refusal("mutant,x\nK22R,1,5\n"), "line 2: has 3 cells");
  check_mentions(family.refusal("a,b\nK22R,M21L\n"), "--mutant-column");
  check_mentions(family.refusal("mutant\n\"K22R\nM21L\n"), "line 2: a quote is never closed");
  check_mentions(family.refusal("K22\nM21L\n"), "line 1: expected a mutant");
  check_mentions(family.refusal("mutant\n"), "lists no mutants");
}

TEST_CASE("every format of model scores the fit's mutations and its alignment", "[potts]") {
  ScoredFamily family;
  const Scratch& folder = family.folder;
  for (const potts::ModelSource& source :
       {potts::ModelSource{folder / "m.h5"},
        {folder / "m.model"},
        {.path = folder / "m.raw", .wild_type = family.alignment}}) {
    CAPTURE(source.path);
    const potts::ScoreResult singles = score(world(), potts::ScoreJob{source});
    const auto rows = read_table(folder / "all.tsv");
    REQUIRE(singles.names.size() == rows.size());
    for (std::size_t k = 0; k < rows.size(); k += 7) {
      CHECK(singles.names[k] == rows[k].at("mutant"));
      check_near(singles.changes[k], std::stod(rows[k].at("energy_change")), 1e-12);
    }
    // The sequences come as the whole alignment, in the model's columns, and at their full length.
    for (const std::string& path : {family.alignment, folder.write("b.aln", "MKVLE\nMRVID\n"),
                                    folder.write("c.fa", ">q/20-27\nGMKAVLEG\n>b\nGMRAVIDG\n")}) {
      check_near(score(world(), potts::ScoreJob{source, path}).changes.at(1),
                 family.change("MRVID"), 1e-12);
    }
  }
  const potts::ModelSource other{
      .path = folder / "m.h5", .wild_type = family.alignment, .focus = "b"};
  check_near(score(world(), potts::ScoreJob{.model = other, .mutants = folder.write("m", "R22K\n")})
                 .changes.at(0),
             family.change("MKVID") - family.change("MRVID"), 1e-12);
  check_mentions(
      message_of<InputError>([&] { score(world(), potts::ScoreJob{{folder / "m.raw"}}); }),
      "--wild-type");
  check_mentions(message_of<InputError>([&] {
                   score(world(),
                         potts::ScoreJob{{folder / "m.h5"}, folder.write("d.aln", "WWWWWWWW\n")});
                 }),
                 "have 8 columns, and the model has 5");
}

TEST_CASE("samples read back with their energies, and short chains get a warning", "[potts]") {
  const ScoredFamily family;
  const potts::ModelSource source{family.folder / "m.h5"};
  for (const char* name : {"s.fasta", "s.aln", "s.csv"}) {
    const potts::SampleResult drawn =
        potts::sample(world(), {source, {.sequences = 30, .sweeps = 20}, family.folder / name});
    CHECK(drawn.warnings.empty());
    CHECK(score(world(), potts::ScoreJob{source, family.folder / name}).energies == drawn.energies);
  }
  check_mentions(potts::sample(world(), {source, {.sweeps = 1}}).warnings.at(0),
                 "not in equilibrium");
}

}  // namespace
}  // namespace lockstep::test
