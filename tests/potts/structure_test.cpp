/// Tests the contacts of structures whose geometry gives them in closed form.
#include <fmt/format.h>

#include "lockstep/error.hpp"
#include "lockstep/potts/contacts.hpp"
#include "potts/reading.hpp"

namespace lockstep::test {
namespace {

constexpr std::string_view kHairpin = "MKVLEWAGDTRYNPHCQISF";
constexpr std::string_view kHairpinNames =
    "METLYSVALLEUGLUTRPALAGLYASPTHRARGTYRASNPROHISCYSGLNILESERPHE";

/// Writes the same atoms as PDB and as mmCIF.
struct StructureText {
  std::string pdb;
  std::string cif =
      "data_test\nloop_\n_atom_site.group_PDB\n_atom_site.label_atom_id\n_atom_site.label_alt_id\n_"
      "atom_site.label_comp_id\n_atom_site.auth_asym_id\n"
      "_atom_site.auth_seq_id\n_atom_site.pdbx_PDB_ins_code\n_atom_site.Cartn_x\n_atom_site.Cartn_"
      "y\n_atom_site.Cartn_z\n_atom_site.pdbx_PDB_model_num\n";
  char chain = 'A';
  int number = 0;
  char insertion = ' ';
  std::string residue;
  int model = 1;

  void atom(std::string_view name, std::array<double, 3> at, char location = ' ',
            bool is_hetero = false) {
    const char* group = is_hetero ? "HETATM" : "ATOM";
    pdb += fmt::format("{:6}    1  {:3}{}{:>3} {}{:4}{}   {:8.3f}{:8.3f}{:8.3f}\n", group, name,
                       location, residue, chain, number, insertion, at[0], at[1], at[2]);
    const auto or_dot = [](char letter) { return letter == ' ' ? '.' : letter; };
    cif += fmt::format("{} \"{}\" {} {} {} {} {} {} {} {} {}\n", group, name, or_dot(location),
                       residue, chain, number, or_dot(insertion), at[0], at[1], at[2], model);
  }

  /// Adds residue k of a hairpin. Its strands are 4 angstroms apart, and its C-beta atoms point
  /// outwards, so that those of facing residues are 7.5 apart. Only glycine, which has none, also
  /// touches the neighbours of the residue that it faces.
  void hairpin_residue(int k, double z = 0) {
    residue = kHairpinNames.substr(3 * std::size_t(k), 3);
    const double x = 3.8 * std::min(k, 19 - k);
    const double side = k < 10 ? -1 : 1;
    atom("CA", {x, 2 * side, z});
    if (residue != "GLY") {
      atom("CB", {x, 3.75 * side, z}, 'A');
      atom("CB", {x, 0, z}, 'B');
    }
  }
};

potts::Contacts contacts_of(const std::string& text, const Alignment& alignment,
                            const std::string& chains = "") {
  const Scratch folder;
  const std::string path = folder.write_gzip("structure", text);
  CHECK(potts::is_structure(world().ranks(), path));
  return read_structure_contacts(world().ranks(), path, alignment, chains, io::Log());
}

/// Returns the hairpin's contacts, as columns from 1, without the missing residues.
std::set<potts::Pair> hairpin_contacts(const std::vector<int>& missing) {
  std::set<potts::Pair> pairs{{8, 12}, {8, 14}};
  for (int i = 1; i <= 20; ++i) {
    for (int j = i + 1; j <= 20; ++j) {
      if (i + j == 21 || (j - i <= 2 && (i <= 10) == (j <= 10))) {
        pairs.emplace(i, j);
      }
    }
  }
  std::erase_if(pairs, [&](const potts::Pair& pair) {
    return std::ranges::count(missing, pair.first - 1) +
               std::ranges::count(missing, pair.second - 1) >
           0;
  });
  return pairs;
}

TEST_CASE("a structure's residues are found whatever their numbers and whichever are missing",
          "[potts]") {
  const Alignment alignment = load("a.fa", fmt::format(">q/101-120\n{}\n", kHairpin)).alignment;
  const random::Stream stream(1, "test.structure");
  for (std::uint64_t trial = 0; trial < 24; ++trial) {
    const auto first_missing = static_cast<int>(stream.bits({trial})[0] % 14) + 2;
    std::vector<int> missing;
    StructureText text;
    text.number = -3;
    for (int k = 0; k < 20; ++k) {
      // The numbers count all residues, or only those present, or use an insertion code.
      const bool is_missing = k >= first_missing && std::cmp_less(k - first_missing, trial % 4);
      text.insertion = trial % 3 == 2 && k == 7 ? 'A' : ' ';
      text.number += (is_missing && trial % 3 == 1) || text.insertion == 'A' ? 0 : 1;
      if (is_missing) {
        missing.push_back(k);
      } else {
        text.hairpin_residue(k);
      }
    }
    CAPTURE(trial, missing);
    for (const std::string& file : {text.pdb, text.cif}) {
      const potts::Contacts found = contacts_of(file, alignment);
      CHECK(found.unresolved == missing);
      CHECK(found.pairs == hairpin_contacts(missing));
    }
  }
}

TEST_CASE("the fullest chain of the first model is used, without ligands", "[potts]") {
  const Alignment alignment = load("a.aln", fmt::format("{}\n", kHairpin)).alignment;
  StructureText text;
  for (const auto& [chain, count] : {std::pair{'A', 17}, {'B', 19}}) {
    text.chain = chain;
    for (text.number = 0; text.number < count; ++text.number) {
      text.hairpin_residue(text.number, chain == 'A' ? 0 : 4);
    }
  }
  text.residue = "PHE";
  text.atom("CA", {50, 0, 0}, ' ', true);
  text.pdb += "ENDMDL\n";
  text.model = 2;
  text.chain = 'C';
  for (text.number = 0; text.number < 20; ++text.number) {
    text.hairpin_residue(text.number);
  }
  for (const std::string& file : {text.pdb, text.cif}) {
    const potts::Contacts found = contacts_of(file, alignment);
    REQUIRE(found.chains.size() == 1);
    CHECK(found.chains[0].name == "B");
    CHECK(found.pairs == hairpin_contacts({19}));
    CHECK(contacts_of(file, alignment, "A").unresolved == std::vector{17, 18, 19});
    check_mentions(message_of<InputError>([&] { contacts_of(file, alignment, "C"); }),
                   "no chain 'C', but only 'A', 'B'");
  }
  check_mentions(message_of<InputError>(
                     [&] { contacts_of(text.pdb, load("a.aln", "WWHHWWHHPPWW\n").alignment); }),
                 "matches none");
  check_mentions(message_of<InputError>([&] { contacts_of(text.pdb.substr(0, 100), alignment); }),
                 "line 2");
  check_mentions(
      message_of<InputError>([&] { contacts_of(text.cif.substr(0, 400) + "\n", alignment); }),
      "cut short");
}

TEST_CASE("a second copy of a protein adds no residues to the first", "[potts]") {
  StructureText text;
  for (const auto& [chain, first, end] : {std::tuple{'A', 0, 14}, {'B', 7, 20}}) {
    text.chain = chain;
    for (text.number = first; text.number < end; ++text.number) {
      text.hairpin_residue(text.number);
    }
  }
  CHECK(contacts_of(text.pdb, load("a.aln", fmt::format("{}\n", kHairpin)).alignment)
            .unresolved.size() == 6);
}

TEST_CASE("protein joined to RNA gets the chains that touch, and their nearest atoms", "[potts]") {
  const std::string rna = "GGCAUUCGAUAGCCUA";
  const Alignment alignment =
      load("a.aln", fmt::format("{}{}\n", kHairpin, rna), {.alphabet = alphabet_of("protein+rna")})
          .alignment;
  StructureText text;
  for (text.number = 0; text.number < 20; ++text.number) {
    text.hairpin_residue(text.number);
  }
  // Two strands lead away from the hairpin's first residue, but only the second's base reaches it.
  for (const auto& [chain, start] : {std::pair{'R', 100.0}, {'S', 12.0}}) {
    text.chain = chain;
    for (text.number = 0; text.number < 16; ++text.number) {
      text.residue = rna.substr(text.number, 1);
      text.atom("C1'", {-start - 9 * text.number, -3.75, 0});
      text.atom("N1", {4.5 - start - 9 * text.number, -3.75, 0});
      text.atom("H1", {8 - start - 9 * text.number, -3.75, 0});
    }
  }
  std::set<potts::Pair> expected = hairpin_contacts({});
  expected.emplace(1, 21);
  for (int i = 21; i < 36; ++i) {
    expected.emplace(i, i + 1);
  }
  for (const std::string& file : {text.pdb, text.cif}) {
    CHECK(contacts_of(file, alignment).pairs == expected);
  }
}

TEST_CASE("the precision judges only the pairs that a structure resolves", "[potts]") {
  const Alignment alignment = load("a.fa", fmt::format(">q/101-120\n{}\n", kHairpin)).alignment;
  StructureText text;
  for (text.number = 5; text.number < 20; ++text.number) {
    text.hairpin_residue(text.number);
  }
  const potts::Contacts contacts = contacts_of(text.pdb, alignment);
  potts::Scores scores{20, std::vector<double>(400)};
  for (const auto& [i, j, value] : {std::tuple{0, 12, 9}, {5, 14, 8}, {6, 13, 7}, {8, 19, 6}}) {
    scores.values[i * 20 + j] = value;
  }
  const std::vector<potts::Precision> found = precision(scores, alignment, contacts);
  CHECK(std::pair(found[0].pairs, found[0].contacts) == std::pair(3, 2));
  CHECK(found[2].pairs == 15);
  const potts::ContactMap map = contact_map(scores, alignment, contacts);
  CHECK(map.true_predictions.at(0) == potts::Pair(106, 115));
  CHECK(map.false_predictions.at(0) == potts::Pair(109, 120));
}

}  // namespace
}  // namespace lockstep::test
