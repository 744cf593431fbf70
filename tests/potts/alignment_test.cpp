#include "lockstep/error.hpp"
#include "potts/bridge.hpp"

namespace lockstep::test {
namespace {

using Numbering = std::vector<std::int64_t>;

/// The sequences, each followed by a space.
std::string spelled(const Alignment& alignment) {
  std::string text;
  for (int n = 0; n < alignment.depth(); ++n) {
    text += alignment.text(n);
    text += ' ';
  }
  return text;
}

potts::LoadedAlignment load(const std::string& name, const std::string& text,
                            const potts::ReadOptions& options = {}) {
  const Scratch folder;
  return read_alignment(
      world(), name.ends_with(".gz") ? folder.write_gzip(name, text) : folder.write(name, text),
      options);
}

std::string load_refusal(const std::string& name, const std::string& text,
                         const potts::ReadOptions& options = {}) {
  return message_of<InputError>([&] { load(name, text, options); });
}

std::string notices_of(const potts::LoadedAlignment& loaded) {
  std::string all;
  for (const std::string& notice : loaded.notices) {
    all += notice;
  }
  return all;
}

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

TEST_CASE("lower case that could be read both ways is explained, and can be chosen", "[potts]") {
  const std::string text = ">a\nMKagV\n>b\nMR..I\n";
  const potts::LoadedAlignment guessed = load("a.fasta", text);
  CHECK(spelled(guessed.alignment) == "MKAGV MR--I ");
  check_mentions(notices_of(guessed), "--format a2m");
  CHECK(spelled(load("a.fasta", text, {.format = potts::Format::a2m}).alignment) == "MKV MRI ");
  CHECK(spelled(load("A.A2M", text).alignment) == "MKV MRI ");
  CHECK(spelled(load("a.a2m", text, {.format = potts::Format::fasta}).alignment) == "MKAGV MR--I ");
}

TEST_CASE("RNA is known by its U, and DNA is left to the user", "[potts]") {
  const Alignment rna = load("a.fa", ">a\nACGU-N\n>b\nacgtuu\n").alignment;
  CHECK(rna.alphabet == Alphabet::rna);
  CHECK(spelled(rna) == "ACGU-- ACGUUU ");
  const potts::LoadedAlignment dna = load("a.aln", "ACGT\nAAGT\n");
  CHECK(dna.alignment.alphabet == Alphabet::protein);
  check_mentions(notices_of(dna), "--alphabet rna");
  CHECK(spelled(load("a.aln", "ACGT\n", {.alphabet = Alphabet::rna}).alignment) == "ACGU ");
  check_mentions(load_refusal("a.aln", "MKVLEA\n", {.alphabet = Alphabet::rna}),
                 "only 1 of its 6 letters");
}

TEST_CASE("a focus selects columns and numbers them, counting its insertions", "[potts]") {
  const std::string text = ">other\nMKVWLE\n>sp|P1|X_Y/21-27 name\n-KaaV-XEk\n>third\nMRIWFD\n";
  for (const char* focus : {"sp|P1|X_Y/21-27", "sp|p1|x_y", "2"}) {
    const potts::LoadedAlignment loaded = load("a.a3m", text, {.focus = focus});
    CHECK(spelled(loaded.alignment) == "KVLE KV-E RIFD ");
    CHECK(loaded.alignment.focus == 1);
    CHECK(loaded.alignment.columns == Numbering{2, 3, 5, 6});
    CHECK(loaded.alignment.residues == Numbering{21, 24, 25, 26});
    CHECK(loaded.file_columns == 6);
  }
  CHECK(load("a.a3m", text).alignment.residues == Numbering{1, 2, 3, 4, 5, 6});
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
  CHECK(both.columns == Numbering{1, 2, 5});
  CHECK(both.residues == Numbering{1, 2, 4});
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
}

}  // namespace
}  // namespace lockstep::test
