#include "lockstep/error.hpp"
#include "potts/reading.hpp"
#include "potts/records.hpp"

namespace lockstep::test {
namespace {

TEST_CASE("every format, saved in every way, gives the same alignment", "[potts]") {
  const std::map<std::string, std::string> files{
      {"a.aln", "MKV-LE\nMRVWLX\n-KIWFE\n"},
      {"lower.aln", "mkv.le\nMrVwLx\n-kiwfe\n"},
      {"a.fasta", ">a one\nMKV\n-LE\n;note\n>b\nMRV WLB\n>c\n-KIWFE\n"},
      {"lower.a3m", ">a\nmkv-le\n>b\nmrvwl-\n>c\n-kiwfe\n"},
      {"dots.a2m", ">a\nMKV.LE\n>b\nMRVWL.\n>c\nXKIWFE\n"},
      {"masked.fa", ">a\nMkv-LE\n>b\nMRVWL-\n>c\n-KIWfe\n"},
      {"a.a2m", ">a\nMK..V-LE\n>b\nMRagVWL-\n>c\n-K.gIWFE\n"},
      {"a.a3m",
       "#6\t1\n>ss_pred\nCCHHEE\n>ss_conf\n998\n877\n>a\nMKV-LE\n>b\nMRagVWL-\n>c\n-KgIWFEkk\n"},
      {"a3m.txt", ">a\nMKV-LE\n>b\nMRagVWL-\n>c\n-KgIWFEkk\n"},
      {"a.sto",
       "# STOCKHOLM 1.0\n#=GF ID x\n\na MKV.\nb MRVW\n#=GR b SS HHHH\nc -KIW\n#=GC RF xxxx\n\n"
       "a LE\nb L-\nc FE\n//\n"}};
  for (const auto& [name, text] : files) {
    CAPTURE(name);
    const std::string expected = "MKV-LE MRVWL- -KIWFE ";
    CHECK(spelled(load(name, text).alignment) == expected);
    CHECK(spelled(
              load(name + ".gz", "\xef\xbb\xbf" + replaced(text, "\n", " \t\r\n\r\n")).alignment) ==
          expected);
    CHECK(spelled(
              load(name, replaced("\n" + text.substr(0, text.size() - 1), "\n", "\r")).alignment) ==
          expected);
    CHECK(spelled(load(name, text + '\0').alignment) == expected);
  }
}

TEST_CASE("insertions follow each format's convention", "[potts]") {
  const std::string text = ">a\nMKagV\n>b\nMR..I\n";
  for (const char* name : {"a.fasta", "A.A2M", "a.txt"}) {
    CHECK(spelled(load(name, text).alignment) == "MKV MRI ");
  }
  CHECK(spelled(load("a.a2m", text, {.format = potts::Format::fasta}).alignment) == "MKAGV MR--I ");
  // Dots that don't line up with insertions are gaps.
  CHECK(spelled(load("a.a2m", ">a\nM.VL\n>b\nMKV.\n").alignment) == "M-VL MKV- ");

  const std::string either = ">a\nMKeV\n>b\nMrLI\n";
  check_mentions(load_refusal("a.fa", either), "could be columns or insertions");
  CHECK(spelled(load("a.fa", either, {.format = potts::Format::a2m}).alignment) == "MKV MLI ");

  const std::string search = "# STOCKHOLM 1.0\nq/5-8 M.KeV\nb MlR.-\n";
  const Alignment by_case = load("a.sto", search + "//\n").alignment;
  CHECK(spelled(by_case) == "MKV MR- ");
  CHECK(by_case.residues == Positions{5, 6, 8});
  CHECK(spelled(load("a.sto", search + "//\n", {.verbatim = true}).alignment) == "M-KEV MLR-- ");
  CHECK(spelled(
            load("a.sto", "# STOCKHOLM 1.0\na MKE\nb M.L\n#=GC RF x.x\n\na V\nb .\n#=GC RF x\n//\n")
                .alignment) == "MEV ML- ");
  CHECK(spelled(load("a.sto", "# STOCKHOLM 1.0\na MKe\nb mRl\n//\n").alignment) == "MKE MRL ");
}

TEST_CASE("a closing stop is no column", "[potts]") {
  for (const char* text : {">a\nMKVL*\n>b\nMR-L*\n", ">a\nMKVL*\n>b\nMR-L\n", "MKVL-\nMR-L*\n",
                           ">a\nMKVL*\n>b\nMRee-L*\n", ">a\nMKVL\n>b\nMR*L*\n"}) {
    CAPTURE(text);
    CHECK(spelled(load("a.fa", text).alignment) == "MKVL MR-L ");
  }
  CHECK(spelled(load("a.fa", ">a\nMKV*\n>b\nMRVL\n").alignment) == "MKV- MRVL ");
  CHECK(load("a.fa", ">a/7-10\nMKV*\n>b\nMRV*\n").alignment.residues == Positions{7, 8, 9});
}

TEST_CASE("DNA and RNA are known by their letters", "[potts]") {
  const Alignment rna = load("a.fa", ">a\nACGU-N\n>b\nacgtuu\n").alignment;
  CHECK(rna.alphabet == Alphabet::rna);
  CHECK(spelled(rna) == "ACGU-- ACGUUU ");
  const potts::LoadedAlignment dna = load("a.aln", "ACGT\naagn\n");
  CHECK(dna.alignment.alphabet == Alphabet::dna);
  CHECK(spelled(dna.alignment) == "ACGT AAG- ");
  CHECK(dna.warnings.empty());
  CHECK(spelled(load("a.aln", "ACGT\n", {.alphabet = Alphabet::rna}).alignment) == "ACGU ");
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
  using enum Alphabet;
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
  check_mentions(load("a.fa", ">q/31-99\nMKVL\n").alignment.numbering_fault,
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

TEST_CASE("an alignment is refused at the line where it passes a limit", "[potts]") {
  const auto repeated = [](const std::string& line, int count) {
    std::string text;
    for (int k = 0; k < count; ++k) {
      text += line + "\n";
    }
    return text;
  };
  const std::string endless = ">a\n" + repeated(std::string(1024, 'M'), 1100);
  check_mentions(load_refusal("a.fa.gz", endless), "line 18: a sequence has too many columns");
  check_mentions(load_refusal("a.fa.gz", endless, {.focus = "a"}),
                 "line 1026: a sequence has more than 1048576");
  check_mentions(load_refusal("a.fa", ">a\nMKVLE\n>b\nMK\n>c\nMK\n>d\n\x01\n"), "line 3: ragged");
  const std::string wide = ">a\nMK" + std::string(20000, '-') + "\n>b\n" + std::string(20002, 'L');
  CHECK(spelled(load("a.fa", wide, {.focus = "a"}).alignment) == "MK LL ");

  // Short rows cost many times their text.
  const Scratch folder;
  const std::string path = folder.write("a.aln", repeated("M", 10'000));
  check_mentions(message_of<InputError>([&] { potts::read_records(path, {}, 1e6); }),
                 "too big for memory");
  world().ranks().barrier();
}

TEST_CASE("a focus selects columns and numbers them, counting its insertions", "[potts]") {
  const std::string text = ">other\nMKVWLE\n>sp|P1|X_Y/21-27 name\n-KaaV-XEk\n>third\nMRIWFD\n";
  for (const char* focus : {"sp|P1|X_Y/21-27", "sp|p1|x_y", "2"}) {
    const potts::LoadedAlignment loaded = load("a.a3m", text, {.focus = focus});
    CHECK(spelled(loaded.alignment) == "KVLE KV-E RIFD ");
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
  CHECK(spelled(rows.alignment) == "----E MK-LE MKV-E MR--D ");
  check_mentions(notices_of(rows), "kept 4 of 5 sequences, and 5 of 5 columns");
  const Alignment both =
      load("a.aln", text, {.focus = "4", .sequence_gaps = 0.25, .column_gaps = 0.5}).alignment;
  CHECK(spelled(both) == "MKE MKE MRD ");
  CHECK(both.focus == 1);
  check_mentions(both.source, "a.aln --focus 4 --max-sequence-gaps 0.25 --max-column-gaps 0.5");
  CHECK(both.columns == Positions{1, 2, 5});
  CHECK(both.residues == Positions{1, 2, 4});
  check_mentions(load_refusal("a.aln", "M-\n-K\n", {.column_gaps = 0.1}), "every column");
}

TEST_CASE("bad alignments are refused with the line", "[potts]") {
  const std::string stockholm = "# STOCKHOLM 1.0\na MKV\nb MRV\n";
  for (const auto& [name, text, cause] : std::vector<std::array<std::string, 3>>{
           {"a.aln", "MKV\r\n\r\nMKV\r\nMK\r\n", "line 4: ragged: the sequence has 2 columns"},
           {"a.fa", ">a\nMKV\n>b\nMK\nVL\n", "line 3: ragged: sequence 'b' has 4 columns"},
           {"a.fa", ">a\nMKV\n>b\n", "line 3: ragged"},
           {"a.a3m", ">a\nMKV\n>b\nMkV\n", "line 3: ragged"},
           {"a.txt", ">a\nMKV\n>b\nMKaV\n>c\nMKa\n", "line 5: ragged"},
           {"a.sto", stockholm + "c MK\n//\n", "line 4: ragged"},
           {"a.sto", stockholm + "b MRV\n//\n", "line 4: ragged, or a repeated name"},
           {"a.sto", stockholm + "\na LE\n//\n", "line 3: ragged"},
           {"a.sto", stockholm, "without Stockholm's closing"},
           {"a.sto", stockholm + "//\n# STOCKHOLM 1.0\na MKV\n//\n", "line 6: a second alignment"},
           {"a.aln", "MKV\n>b\nMKV\n", "line 2: a FASTA header"},
           {"a.aln", "CLUSTAL W (1.83) multiple sequence alignment\n", "Clustal format is not"},
           {"a.phy", " 2 3\na MKV\nb MRV\n", "PHYLIP"},
           {"a.pir", ">P1;a\ntitle\nMKV*\n", "PIR format is not"},
           {"a.fa", ">a\nMK1\n", "line 2: expected letters and gaps"},
           {"a.aln", "MK\xc3\xa9\n", "line 1: expected letters and gaps"},
           {"a.aln", "# nothing\n\n", "holds no sequences"},
           {"a.aln", "", "holds no sequences"},
           {"a.aln", "0110\n1001\n", "alphabet of digits"},
           {"a.aln", "--\n--\n", "holds only gaps"},
           {"a.aln", std::string(16385, 'M'), "the limit is 16384"}}) {
    check_mentions(load_refusal(name, text), cause);
  }
}

TEST_CASE("line numbers hold past the reader's first piece", "[potts]") {
  std::string text = "\n";
  for (int n = 0; n < 300'000; ++n) {
    text += "MK\r\n";  // A piece ends between a CR and its LF.
  }
  check_mentions(load_refusal("a.aln", text + "M\r\n"), "line 300002: ragged");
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
