/// Tests CCMpred's .mat and .raw files, and the tables of results.
#include <fmt/format.h>

#include "lockstep/error.hpp"
#include "lockstep/potts/contacts.hpp"
#include "potts/random_inputs.hpp"

namespace lockstep::test {
namespace {

/// Returns a .raw of two RNA columns, in which J(a, b) is 10 a + b.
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
