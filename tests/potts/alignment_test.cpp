/// Tests how an alignment's columns, alphabet, focus and numbers are chosen, and how one is
/// generated.
#include "lockstep/error.hpp"
#include "potts/reading.hpp"

namespace lockstep::test {
namespace {

TEST_CASE("insertions follow each format's convention", "[potts]") {
  const std::string text = ">a\nMKagV\n>b\nMR..I\n";
  for (const char* name : {"a.fasta", "A.A2M", "a.txt"}) {
    CHECK(sequences_of(load(name, text).alignment) == "MKV MRI ");
  }
  CHECK(sequences_of(load("a.a2m", text, {.format = potts::Format::fasta}).alignment) ==
        "MKAGV MR--I ");
  // Dots that don't line up with insertions are gaps.
  CHECK(sequences_of(load("a.a2m", ">a\nM.VL\n>b\nMKV.\n").alignment) == "M-VL MKV- ");

  const std::string either = ">a\nMKeV\n>b\nMrLI\n";
  check_mentions(load_refusal("a.fa", either), "could be columns or insertions");
  CHECK(sequences_of(load("a.fa", either, {.format = potts::Format::a2m}).alignment) == "MKV MLI ");

  const std::string search = "# STOCKHOLM 1.0\nq/5-8 M.KeV\nb MlR.-\n";
  const Alignment by_case = load("a.sto", search + "//\n").alignment;
  CHECK(sequences_of(by_case) == "MKV MR- ");
  CHECK(by_case.residues == Positions{5, 6, 8});
  CHECK(sequences_of(load("a.sto", search + "//\n", {.verbatim = true}).alignment) ==
        "M-KEV MLR-- ");
  CHECK(sequences_of(
            load("a.sto", "# STOCKHOLM 1.0\na MKE\nb M.L\n#=GC RF x.x\n\na V\nb .\n#=GC RF x\n//\n")
                .alignment) == "MEV ML- ");
  CHECK(sequences_of(load("a.sto", "# STOCKHOLM 1.0\na MKe\nb mRl\n//\n").alignment) == "MKE MRL ");
}

TEST_CASE("a closing stop is no column", "[potts]") {
  for (const char* text : {">a\nMKVL*\n>b\nMR-L*\n", ">a\nMKVL*\n>b\nMR-L\n", "MKVL-\nMR-L*\n",
                           ">a\nMKVL*\n>b\nMRee-L*\n", ">a\nMKVL\n>b\nMR*L*\n"}) {
    CAPTURE(text);
    CHECK(sequences_of(load("a.fa", text).alignment) == "MKVL MR-L ");
  }
  CHECK(sequences_of(load("a.fa", ">a\nMKV*\n>b\nMRVL\n").alignment) == "MKV- MRVL ");
  CHECK(load("a.fa", ">a/7-10\nMKV*\n>b\nMRV*\n").alignment.residues == Positions{7, 8, 9});
}

TEST_CASE("DNA and RNA are known by their letters", "[potts]") {
  const Alignment rna = load("a.fa", ">a\nACGU-N\n>b\nacgtuu\n").alignment;
  CHECK(rna.alphabet == Alphabet::rna);
  CHECK(sequences_of(rna) == "ACGU-- ACGUUU ");
  const potts::LoadedAlignment dna = load("a.aln", "ACGT\naagn\n");
  CHECK(dna.alignment.alphabet == Alphabet::dna);
  CHECK(sequences_of(dna.alignment) == "ACGT AAG- ");
  CHECK(dna.warnings.empty());
  CHECK(sequences_of(load("a.aln", "ACGT\n", {.alphabet = Alphabet::rna}).alignment) == "ACGU ");
  check_mentions(load_refusal("a.aln", "MKVLEA\n", {.alphabet = Alphabet::rna}),
                 "only 1 of its 6 letters");

  std::string coded;
  for (int n = 0; n < 20; ++n) {
    coded += "ACGTRACGTY\n";
  }
  const potts::LoadedAlignment ambiguous = load("a.aln", coded);
  CHECK(ambiguous.alignment.alphabet == Alphabet::dna);
  check_mentions(ambiguous.warnings.at(0), "40 letters outside the alphabet");
}

TEST_CASE("an alignment in two alphabets is refused by name", "[potts]") {
  const auto joined = [](Alphabet first, int first_length, Alphabet second, int second_length,
                         const std::string& ending = "\n") {
    const Alignment left = generate(world(), potts::Planting{first, 40, first_length}).alignment;
    const Alignment right = generate(world(), potts::Planting{second, 40, second_length}).alignment;
    std::string text;
    for (int n = 0; n < 40; ++n) {
      text += left.text(n) + right.text(n) + ending;
    }
    return text;
  };
  const Alphabet protein = Alphabet::protein;
  const Alphabet rna = Alphabet::rna;
  const Alphabet dna = Alphabet::dna;
  for (const std::string& text :
       {joined(protein, 20, rna, 20), joined(protein, 400, rna, 6), joined(dna, 30, protein, 30),
        joined(rna, 200, protein, 12), joined(protein, 5, protein, 5, "07\n")}) {
    check_mentions(load_refusal("a.aln", text), "Mixed alphabets");
  }
  const potts::LoadedAlignment asked =
      load("a.aln", joined(protein, 20, rna, 20), {.alphabet = protein});
  check_mentions(asked.warnings.at(0), "read as gaps: U");
  CHECK(load("a.aln", joined(protein, 300, protein, 300)).warnings.empty());
  // One column of selenocysteine is still a protein's.
  const std::string selenium = joined(protein, 50, protein, 50, "U\n");
  check_mentions(load("a.aln", selenium).warnings.at(0), "40 letters");
}

TEST_CASE("the first sequence's residues number the columns, where the file gives them",
          "[potts]") {
  constexpr std::int64_t kNone = Alignment::kNoResidue;
  const auto numbers = [](const std::string& first, const potts::ReadOptions& options = {}) {
    return load("a.a3m", first + "\n>b\nMRVL\n", options).alignment.residues;
  };
  CHECK(numbers(">q/31-36\nwMKeVL") == Positions{32, 33, 35, 36});
  CHECK(numbers(">q\nwMKeVL") == Positions{2, 3, 5, 6});
  CHECK(numbers(">q/31-33\nM-VL") == Positions{31, kNone, 32, 33});
  CHECK(numbers(">q/90-87\nMKVL") == Positions{90, 89, 88, 87});
  CHECK(numbers(">q\nM-VL") == Positions{1, 2, 3, 4});
  CHECK(numbers(">q\nM-VL", {.numbering = potts::Numbering::residue}) == Positions{1, kNone, 2, 3});
  CHECK(numbers(">q/31-33\nM-VL", {.focus = "q", .numbering = potts::Numbering::column}) ==
        Positions{1, 3, 4});
  CHECK(numbers(">q/31-99\nMKVL", {.first_residue = 8}) == Positions{8, 9, 10, 11});
  check_mentions(load("a.fa", ">q/31-99\nMKVL\n").alignment.numbering_error,
                 "has 4 residues, and its range has 69");
}

TEST_CASE("a focus is found by a short name, and a slip gets the near ones", "[potts]") {
  const std::string text =
      ">first\nMKV\n>sp|Q9XYZ1|ABC_HUMAN/4-6 A kinase\nMRV\n>UniRef90_A0A1\nMKI\n>WP_12.1\nLKV\n"
      ">tr|Q2|ABC_MOUSE\nMKL\n";
  for (const auto& [name, place] :
       std::map<std::string, int>{{"ABC_HUMAN", 1},
                                  {"q9xyz1", 1},
                                  {"ABC_HUMAN/4-6", 1},
                                  {">sp|Q9XYZ1|ABC_HUMAN/4-6 A kinase", 1},
                                  {"A0A1", 2},
                                  {"WP_12", 3}}) {
    CAPTURE(name);
    CHECK(load("a.fa", text, {.focus = name}).alignment.focus == place);
  }
  check_mentions(load_refusal("a.fa", text, {.focus = "ABC_HUMNA"}),
                 "did you mean 'sp|Q9XYZ1|ABC_HUMAN/4-6'?");
  check_mentions(load_refusal("a.fa", text, {.focus = "ABC"}), "or 'tr|Q2|ABC_MOUSE'?");
  check_mentions(load_refusal("a.fa", text, {.focus = "zzz"}), "the first is 'first'");
}

TEST_CASE("a focus selects columns and numbers them, counting its insertions", "[potts]") {
  const std::string text = ">other\nMKVWLE\n>sp|P1|X_Y/21-27 name\n-KaaV-XEk\n>third\nMRIWFD\n";
  for (const char* focus : {"sp|P1|X_Y/21-27", "sp|p1|x_y", "2"}) {
    const potts::LoadedAlignment loaded = load("a.a3m", text, {.focus = focus});
    CHECK(sequences_of(loaded.alignment) == "KVLE KV-E RIFD ");
    CHECK(loaded.alignment.focus == 1);
    CHECK(loaded.alignment.columns == Positions{2, 3, 5, 6});
    CHECK(loaded.alignment.residues == Positions{21, 24, 25, 26});
    CHECK(loaded.file_columns == 6);
  }
  CHECK(load("a.a3m", text).alignment.residues == Positions{1, 2, 3, 4, 5, 6});
  check_mentions(load_refusal("a.a3m", text, {.focus = "4"}), "no sequence is named '4'");
  check_mentions(load_refusal("a.fa", ">x/1-2\nMK\n>x/5-6\nLE\n", {.focus = "x"}),
                 "line 3: the focus could be");
  check_mentions(load_refusal("a.fa", ">x\nMK\n>y\n--\n", {.focus = "y"}),
                 "line 3: this sequence has no residue");
}

TEST_CASE("filters drop gappy sequences and then columns, but never the focus", "[potts]") {
  const std::string text = "----E\nM---E\nMK-LE\nMKV-E\nMR--D\n";
  const potts::LoadedAlignment rows = load("a.aln", text, {.sequence_gaps = 0.4});
  CHECK(sequences_of(rows.alignment) == "----E MK-LE MKV-E MR--D ");
  check_mentions(notices_of(rows), "kept 4 of 5 sequences, and 5 of 5 columns");
  const Alignment both =
      load("a.aln", text, {.focus = "4", .sequence_gaps = 0.25, .column_gaps = 0.5}).alignment;
  CHECK(sequences_of(both) == "MKE MKE MRD ");
  CHECK(both.focus == 1);
  check_mentions(both.source, "a.aln --focus 4 --max-sequence-gaps 0.25 --max-column-gaps 0.5");
  CHECK(both.columns == Positions{1, 2, 5});
  CHECK(both.residues == Positions{1, 2, 4});
  check_mentions(load_refusal("a.aln", "M-\n-K\n", {.column_gaps = 0.1}), "every column");
}

TEST_CASE("a generated alignment depends on its seed alone, and reads back", "[potts]") {
  const Scratch folder;
  const potts::Planting planting{
      .alphabet = Alphabet::rna, .sequences = 50, .columns = 9, .pairs = 4};
  const potts::PlantedAlignment made = generate(world(), planting);
  CHECK(made.alignment.digest() == generate(alone(3), planting).alignment.digest());
  std::set<std::int64_t> columns;
  for (const auto& [i, j] : made.contacts) {
    columns.insert({i, j});
  }
  CHECK(columns.size() == 8);
  write_alignment(world().ranks(), made.alignment, folder / "a.aln");
  CHECK(potts::read_alignment(world(), folder / "a.aln").alignment.states == made.alignment.states);
  check_mentions(
      message_of<InputError>([] { potts::generate(world(), {.columns = 5, .pairs = 3}); }),
      "room for 2");
  CHECK(potts::generate(world(), {.columns = 5}).contacts.size() == 2);
  check_mentions(
      message_of<InputError>([] { potts::generate(world(), {.pairs = 0, .strength = 1}); }),
      "--strength has no effect");
}

}  // namespace
}  // namespace lockstep::test
