#include <fmt/format.h>

#include "lockstep/error.hpp"
#include "lockstep/potts/contacts.hpp"
#include "potts/bridge.hpp"

namespace lockstep::test {
namespace {

TEST_CASE("scores are the plain formula's", "[potts]") {
  for (const Alphabet alphabet : {Alphabet::protein, Alphabet::rna}) {
    const potts::Model model = random_model(world(), random_alignment(alphabet, 1, 7), 1);
    plain::Potts whole = plain_model(world().ranks(), model);
    for (const bool corrected : {true, false}) {
      std::vector<double> expected = plain::scores(whole, corrected);
      CHECK(largest_difference(score(world(), model, {.uncorrected = !corrected}).values,
                               expected) < 1e-13);

      const double most = std::ranges::max(expected);
      double least = most;
      for (std::size_t k = 0; k < expected.size(); ++k) {
        least = k % 8 != 0 ? std::min(least, expected[k]) : least;
      }
      for (std::size_t k = 0; k < expected.size(); ++k) {
        expected[k] = k % 8 != 0 ? (expected[k] - least) / (most - least) : 0;
      }
      CHECK(largest_difference(score(world(), model, {!corrected, true}).values, expected) < 1e-13);
    }
  }
}

TEST_CASE("a model without couplings scores zero", "[potts]") {
  for (const int length : {1, 2, 5}) {
    const potts::Model model = potts::Model::zero(world(), Alphabet::protein, length);
    CHECK(score(world(), model, {.rescaled = true}).values ==
          std::vector<double>(std::size_t(length) * length));
  }
}

TEST_CASE("a mutation's effect is the change of the whole sequence's log-probability", "[potts]") {
  const Alignment alignment = random_alignment(Alphabet::protein, 1, 9);
  const potts::Model model = random_model(world(), alignment, 1);
  plain::Potts whole = plain_model(world().ranks(), model);
  const std::vector<int> original = rows_of(alignment)[0];
  std::vector<double> expected;
  for (int k = 0; k < 9 * 21; ++k) {
    std::vector<int> mutant = original;
    mutant[k / 21] = k % 21;
    expected.push_back(log_probability(whole, mutant) - log_probability(whole, original));
  }
  CHECK(largest_difference(mutation_effects(world(), model, alignment.sequence(0)), expected) <
        1e-12);
}

/// Two RNA columns, in which J(a, b) is 10 a + b.
std::string small_raw() {
  std::string text = "1\t2\t3\t4\t\n-0.5\t0\t0\t0.25\t\n# 0 1\n";
  for (int k = 0; k < 25; ++k) {
    text += fmt::format("{:.20e}\t{}", 10.0 * std::floor(k / 5.0) + k % 5, k % 5 == 4 ? "\n" : "");
  }
  return text;
}

TEST_CASE("the text files have CCMpred's layout, and the tables their titles", "[potts]") {
  const Scratch folder;
  const potts::Model model =
      read_raw(world(), folder.write("in.raw", small_raw()), Alphabet::rna, 2);
  plain::Potts whole = plain_model(world().ranks(), model);
  CHECK(whole.j(0, 2, 1, 3) == 23);
  CHECK(whole.v(1, 3) == 0.25);
  write_raw(world(), model, folder / "out.raw");
  CHECK(read_file(folder / "out.raw") == small_raw());

  const potts::Scores scores{2, {0, 0.1, 0.1, 0}};
  write_scores(world(), scores, folder / "s.mat");
  CHECK(read_file(folder / "s.mat") ==
        "0.00000000000000000000e+00\t1.00000000000000005551e-01\t\n"
        "1.00000000000000005551e-01\t0.00000000000000000000e+00\t\n");

  Alignment alignment = Alignment::of(Alphabet::rna, 2, {0, 0, 1, 4});
  alignment.focus = 1;
  alignment.residues = {12, 20};
  write_mutations(world(), model, alignment, folder / "m.tsv");
  CHECK(read_file(folder / "m.tsv") ==
        "mutant\tposition\tfrom\tto\tenergy_change\n"
        "C12A\t12\tC\tA\t-11\nC12G\t12\tC\tG\t11\nC12U\t12\tC\tU\t22\n");
  write_ranking(world().ranks(), rank_pairs(scores, alignment, 8), alignment, folder / "r.tsv");
  CHECK(read_file(folder / "r.tsv") == "i\tj\tresidue_i\tresidue_j\tscore\n12\t20\tC\t-\t0.1\n");
  CHECK(rank_pairs(scores, alignment, 9).empty());
}

TEST_CASE("a .raw brings back every bit, however it was saved", "[potts]") {
  const Scratch folder;
  const potts::Model model = random_model(world(), random_alignment(Alphabet::protein, 1, 5), 1);
  write_raw(world(), model, folder / "a.raw");
  const std::string text = read_file(folder / "a.raw");
  const std::string odd =
      "\xef\xbb\xbf" + replaced(replaced(text, "\n", "\r\n\r\n"), "\t", "  ") + "#>META> {}";
  for (const std::string& path : {folder / "a.raw", folder.write_gzip("b.raw.gz", odd)}) {
    CHECK(read_raw(world(), path, Alphabet::protein, 5).digest(world()) == model.digest(world()));
  }
}

TEST_CASE("a .raw that doesn't fit is refused with its line", "[potts]") {
  const Scratch folder;
  const std::string good = small_raw();
  const auto refusal = [&](const std::string& text, int length = 2,
                           Alphabet alphabet = Alphabet::rna) {
    return message_of<InputError>(
        [&] { read_raw(world(), folder.write("bad.raw", text), alphabet, length); });
  };
  check_mentions(refusal(good, 3), "line 3: for 3 columns of 5 states, expected 4 numbers");
  check_mentions(refusal(good, 1), "line 2: for 1 columns of 5 states, expected the end");
  check_mentions(refusal(good, 2, Alphabet::protein), "line 1");
  check_mentions(refusal(replaced(good, "# 0 1", "# 1 2")), "expected '# 0 1'");
  check_mentions(refusal(replaced(good, "-0.5", "-nan")),
                 "line 2: for 2 columns of 5 states, expected a finite");
  check_mentions(refusal(replaced(good, "0.25", "0.25\t7")), "line 2");
  check_mentions(refusal(good.substr(0, good.find("4.00000000000000000000e+01"))),
                 "ends after line 7");
  check_mentions(refusal(good.substr(0, good.size() - 12)), "line 8");
  check_mentions(refusal(""), "ends after line 0");
}

TEST_CASE("contact lists are read as people write them", "[potts]") {
  const Scratch folder;
  const auto read = [&](const std::string& text) {
    return potts::read_contacts(world().ranks(), folder.write("c.txt", text));
  };
  const std::set<potts::Pair> expected{{1, 9}, {2, 7}};
  CHECK(read("# i j\n1 9 5.1\n\n7\t2 8.00 # close\n1 9").pairs == expected);
  const potts::Contacts table = read("i,j,distance\r\n1,9,3\r\n2,7,4\r\n3,9,12.5\r\n");
  CHECK(table.pairs == expected);
  CHECK(table.distant == 1);
  for (const char* bad : {"1 9\n0 4\n", "1 9\n4\n", "1 9\n4 A\n", "1 9\n2.5 7\n", "1 9\n2 7 ALA\n",
                          "1 9\n2 7 1\n", "1 9\n2 7 5 8 0.9\n", "1 9\n2 2\n"}) {
    check_mentions(message_of<InputError>([&] { read(bad); }), "line 2: expected two numbers");
  }
  check_mentions(message_of<InputError>([&] { read("# none\n"); }), "lists no contacts");
}

TEST_CASE("a table of contacts is read by its titles", "[potts]") {
  const Scratch folder;
  const auto read = [&](const std::string& text) {
    return potts::read_contacts(world().ranks(), folder.write("c.csv", text));
  };
  for (const char* text :
       {",i,j\n0,3,9\n1,2,7\n", ",0,1,2\n0,3,9,4.5\n1,2,7,5\n2,4,8,11\n",
        "\ti\tj\n0\t3\t9\n1\t2\t7\n", "\"\",\"V1\",\"V2\"\n\"1\",3,9\n\"2\",2,7\n",
        "\"i\" \"j\"\n\"1\" 3 9\n\"2\" 2 7\n", "distance,i,j\n4,3,9\n5,2,7\n9,4,8\n",
        "i;aa_i;j;aa_j;dist\n3;K;9;L;4\n7;M;2;V;6,5\n", "i,j,contact\n3,9,True\n4,8,False\n2,7,1\n",
        "first,second\n3,9\n2,7\n", "Contacts of my favourite protein\n3 9\n2 7\n"}) {
    CAPTURE(text);
    const potts::Contacts contacts = read(text);
    CHECK(contacts.pairs == std::set<potts::Pair>{{2, 7}, {3, 9}});
    CHECK(!contacts.numbering);
  }
  const potts::Contacts both = read("col_i,col_j,residue_i,residue_j\n1,7,31,37\n");
  CHECK(both.pairs == std::set<potts::Pair>{{31, 37}});
  CHECK(both.numbering == potts::Numbering::residue);
  check_mentions(message_of<InputError>([&] { read("i,j,score\n1,9,3.5\n"); }), "predictions");
  check_mentions(message_of<InputError>([&] { read("i,j,gap\n1,9,8\n"); }), "'gap' could hold");
  for (const char* name : {"own.csv", "own.txt"}) {
    potts::write_contacts(world().ranks(), std::vector<potts::Pair>{{2, 9}}, folder / name);
    const potts::Contacts own = potts::read_contacts(world().ranks(), folder / name);
    CHECK(own.pairs == std::set<potts::Pair>{{2, 9}});
    CHECK(own.numbering == potts::Numbering::column);
  }
}

TEST_CASE("only CCMpred's own files count as its outputs", "[potts]") {
  const Scratch folder;
  const auto kinds = [&](const std::string& text) {
    const std::string path = folder.write("file", text);
    return std::pair(potts::holds_scores(world().ranks(), path),
                     potts::holds_raw(world().ranks(), path));
  };
  const std::string matrix = "0\t1.5e-1\t\n1.5e-1\t0\t\n";
  CHECK(kinds("") == std::pair(true, true));
  CHECK(kinds(matrix) == std::pair(true, false));
  CHECK(kinds(matrix + "#>META> {}") == std::pair(true, false));
  CHECK(kinds(small_raw()) == std::pair(false, true));
  for (const std::string& text : std::vector<std::string>{
           matrix + "notes\n", matrix + "3\t4\t\n", "1\t2\t\n2\t1\t\n", "0\t1\n1\t0\n", "0\t1\t\n",
           "1\t2\t3\t4\t\n5\t6\t7\t8\t\n", "MKV\n"}) {
    CAPTURE(text);
    CHECK(kinds(text) == std::pair(false, false));
  }
}

}  // namespace
}  // namespace lockstep::test
