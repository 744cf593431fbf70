/// Tests the reading of alignments from CSV and TSV files.
#include <fmt/format.h>

#include <array>
#include <map>

#include "potts/reading.hpp"

namespace lockstep::test {
namespace {

TEST_CASE("tables are read as pandas, R and spreadsheets write them", "[potts]") {
  for (const char* text :
       {"a1,MKV-LE\nb1,MRVWLE\nc1,LKIWFE\n", "MKV-LE\ta1\nMRVWLE\tb1\nLKIWFE\tc1\n",
        "human,MKV-LE\nb1,MRVWLE\nchimpanzee,LKIWFE\n",
        ",name,sequence\n0,a1,MKV-LE\n1,b1,MRVWLE\n2,c1,LKIWFE\n",
        "\tname\tsequence\n0\ta1\tMKV-LE\n1\tb1\tMRVWLE\n2\tc1\tLKIWFE\n",
        ",0\na1,MKV-LE\nb1,MRVWLE\nc1,LKIWFE\n",
        "Seq,Family,ID\nMKV-LE,KINASE,a1\nMRVWLE,KINASE,b1\nLKIWFE,LIGASE,c1\n",
        "id,sequence,aligned_sequence\na1,MKVLE,MKV-LE\nb1,MRVWLE,MRVWLE\nc1,LKIWFE,LKIWFE\n",
        "id,sequence,mutated_sequence\na1,MKVALE,MKV-LE\nb1,MKVALE,MRVWLE\nc1,MKVALE,LKIWFE\n",
        "species,domain,mass\na1,MKV-LE,1.5\nb1,MRVWLE,2\n,,\nc1,LKIWFE,\n",
        "Kinases of my study,,\n,,\nname,sequence,n\na1,MKV-LE,1\nb1,MRVWLE,2\nc1,LKIWFE,3\n",
        "name,domain\na1,MKV-LE\nb1,MRVWLE\nname,domain\nc1,LKIWFE\n",
        "key,sequence\na1,MKV-LE\nb1,MRddVWLE\nc1,LKIWFEk\n",
        "\"\",\"x\"\n\"a1\",\"MKV-LE\"\n\"b1\",\"MRVWLE\"\n\"c1\",\"LKIWFE\"\n",
        R"("name" "x"
"1" "a1" "MKV-LE"
"2" "b1" "MRVWLE"
"3" "c1" "LKIWFE"
)",
        "sep=;\nname;note;seq\na1;0,5;MKV-LE\nb1;\"x; \"\"y\"\"\";MRVWLE\nc1;;LKIWFE\n",
        ",0,1,2,3,4,5\na1,M,K,V,-,L,E\nb1,M,R,V,W,L,E\nc1,L,K,I,W,F,E\n",
        "id,V1,V2,V3,V4,V5,V6,class\na1,M,K,V,-,L,E,A\nb1,M,R,V,W,L,E,B\nc1,L,K,I,W,F,E,A\n",
        "a1,M,K,V,-,L,E\nb1,M,R,V,W,L,E\nc1,L,K,I,W,F,E\n"}) {
    CAPTURE(text);
    CHECK(sequences_of(load("a.txt", text).alignment) == "MKV-LE MRVWLE LKIWFE ");
    CHECK(load("a.csv.gz", replaced(text, "\n", "\r\n"), {.focus = "b1"}).alignment.focus == 1);
  }
  for (const char* text : {"sequence\nMKVLEWAD\nMRVLEWAD\n", "0\nMKVLEWAD\nMRVLEWAD\n",
                           "\"x\"\n\"MKVLEWAD\"\n\"MRVLEWAD\"\n", "MKVLEWAD,,\nMRVLEWAD,,\n",
                           "HU,MKVLEWAD\nMO,MRVLEWAD\n", "human,MKVLEWAD\nmouse,MRVLEWAD\n"}) {
    CAPTURE(text);
    CHECK(sequences_of(load("a.txt", text).alignment) == "MKVLEWAD MRVLEWAD ");
  }
}

TEST_CASE("a table that could be read in two ways is refused, and a title settles it", "[potts]") {
  const std::string chains = "heavy,light\nMKVL,DIQM\nMRVL,EIVL\n";
  check_mentions(load_refusal("a.csv", chains), "columns 'heavy' and 'light' could both");
  CHECK(sequences_of(load("a.csv", chains, {.sequence_column = "light"}).alignment) ==
        "DIQM EIVL ");
  check_mentions(load_refusal("a.csv", chains, {.sequence_column = "x"}), "0 columns are titled");
  check_mentions(load_refusal("a.fa", ">a\nMKV\n", {.sequence_column = "x"}), "has no effect");
  for (const auto& [text, cause] : std::map<std::string, std::string>{
           {"s1,MKV\ns2,MKVL\ns3,MRVL\n", "line 2: ragged"},
           {"human,MKV\nmouse,MKVLE\nhorse,MRVL\n", "line 2: ragged"},
           {"name,sequence\n", "holds no sequences"},
           {"name,sequence\na,MKV\nb,\nc,MKV\n", "line 3: expected a sequence in cell 2"},
           {"V1,V2,V3\nM,K,V\nM,NA,V\nL,K,V\nL,K,I\n", "line 3: expected one letter or gap"},
           {"1,2\n3,4\n", "no column of this table"}}) {
    check_mentions(load_refusal("a.csv", text), cause);
  }
}

TEST_CASE("any alignment comes back from a table, whatever its shape and its columns' order",
          "[potts]") {
  const random::Stream stream(7, "test.table");
  for (std::uint64_t round = 0; round < 24; ++round) {
    const random::Block drawn = stream.bits({round});
    const Alignment alignment =
        random_alignment(Alphabet::protein, 1 + static_cast<int>(drawn[0] % 70),
                         8 + static_cast<int>(drawn[1] % 20), round);
    const std::string row =
        std::array{"{0},{1},{2}\n", "\"{2}\";\"{0}\";\"{1}\"\n", "{1}\t{2}\t{0}\n"}[round % 3];
    std::string text =
        round % 2 == 0 ? fmt::format(fmt::runtime(row), "n", "name", "sequence") : "";
    for (int n = 0; n < alignment.depth(); ++n) {
      text += fmt::format(fmt::runtime(row), n, fmt::format("s{}", n), alignment.text(n));
    }
    CAPTURE(text);
    CHECK(load("a.csv", text).alignment.states == alignment.states);
  }
}

}  // namespace
}  // namespace lockstep::test
