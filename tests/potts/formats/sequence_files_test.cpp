/// Tests the reading of PSICOV, FASTA, A2M, A3M and Stockholm files, and the refusal of bad ones.
#include <array>
#include <map>

#include "lockstep/error.hpp"
#include "potts/alignment/records.hpp"
#include "potts/reading.hpp"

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
    CHECK(sequences_of(load(name, text).alignment) == expected);
    CHECK(sequences_of(
              load(name + ".gz", "\xef\xbb\xbf" + replaced(text, "\n", " \t\r\n\r\n")).alignment) ==
          expected);
    CHECK(sequences_of(
              load(name, replaced("\n" + text.substr(0, text.size() - 1), "\n", "\r")).alignment) ==
          expected);
    CHECK(sequences_of(load(name, text + '\0').alignment) == expected);
  }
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
  CHECK(sequences_of(load("a.fa", wide, {.focus = "a"}).alignment) == "MK LL ");

  // Short rows cost many times their text.
  const Scratch folder;
  const std::string path = folder.write("a.aln", repeated("M", 10'000));
  check_mentions(
      message_of<InputError>([&] { potts::read_records(world().ranks(), path, {}, 1e6); }),
      "too big for memory");
  world().ranks().barrier();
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

}  // namespace
}  // namespace lockstep::test
