/// The potts application's parsers, with small valid files for mutations to start from.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "fuzz/targets/targets.hpp"
#include "lockstep/potts/contacts.hpp"
#include "lockstep/potts/saved_model.hpp"
#include "potts/mutants/mutant_table.hpp"
#include "potts/plmc_bytes.hpp"

namespace lockstep::test::fuzz {
namespace {

/// The length of the seeds' .raw model, which is of RNA.
constexpr int kSeedColumns = 3;

void try_alignment(const Workspace& workspace, std::string_view bytes) {
  const auto read = [&](const potts::ReadOptions& options) {
    const potts::Alignment found =
        potts::read_alignment(workspace.context(), workspace.path(), options).alignment;
    insist(found.focus < found.depth() && found.residues.size() == found.columns.size() &&
               found.states.size() == found.depth() * found.columns.size() &&
               std::ranges::max(found.states) < state_count(found.alphabet),
           "the alignment is malformed");
  };
  // The length chooses the options.
  constexpr std::size_t kFormats = static_cast<std::size_t>(potts::Format::table) + 1;
  attempt([&] {
    read({.format = static_cast<potts::Format>(bytes.size() / 2 % kFormats),
          .focus = bytes.size() % 2 == 0 ? "one" : "2",
          .sequence_gaps = 0.3,
          .column_gaps = 0.4});
  });
  read({});
}

void try_contacts(const Workspace& workspace, std::string_view /*bytes*/) {
  potts::read_contacts(workspace.context().ranks(), workspace.path());
}

void try_raw(const Workspace& workspace, std::string_view /*bytes*/) {
  potts::holds_scores(workspace.context().ranks(), workspace.path());
  potts::holds_raw(workspace.context().ranks(), workspace.path());
  potts::read_raw(workspace.context(), workspace.path(), potts::Alphabet::rna, kSeedColumns);
}

void try_saved_model(const Workspace& workspace, std::string_view /*bytes*/) {
  const potts::SavedModel saved = potts::load_model(workspace.context(), workspace.path());
  insist(std::ssize(saved.residues) == saved.model.length &&
             (saved.focus.empty() || saved.focus.size() == saved.residues.size()),
         "the model is malformed");
}

void try_mutants(const Workspace& workspace, std::string_view bytes) {
  potts::SavedModel saved;
  saved.model.length = 3;
  saved.focus = {0, 1, 2};
  saved.residues = {4, 5, 7};
  const potts::MutantTable table(workspace.path(), std::string(bytes), saved.model.alphabet, "");
  insist(resolve_mutants(table, saved, 0).mutants.size() == table.size(), "a row is lost");
}

void try_structure(const Workspace& workspace, std::string_view /*bytes*/) {
  const potts::Alignment alignment = potts::Alignment::of(potts::Alphabet::protein, 2, {0, 7});
  read_structure_contacts(workspace.context().ranks(), workspace.path(), alignment, "", io::Log());
}

Seeds mutant_seeds(const Workspace& /*workspace*/) {
  return {"# A scan\nmutant;score\nA4G,R5K;0,5\nWT;1\n\"N7*\";\n", "A4G:N7D\nR6K\n",
          "wt\tpos\tmut\nA\t4\tG\n", ",hgvs_pro\n0,p.[Ala4Gly;Arg5=]\n1,p.Asn7del\n"};
}

Seeds structure_seeds(const Workspace& /*workspace*/) {
  return {
      "ATOM      1  CA AALA A   1       0.000   0.000   0.000  1.00  0.00           C\n"
      "HETATM    2  CA  GLY A   3A      3.800   0.000   0.000\nTER\n"
      "ATOM      3  C1'  DA B   1       9.000   0.000   0.000\nENDMDL\n",
      "data_x\nloop_\n_atom_site.label_atom_id\n_atom_site.label_comp_id\n_atom_site.label_seq_"
      "id\n_atom_site.Cartn_x\n_atom_site.Cartn_y\n_atom_site.Cartn_z\n"
      "CA ALA 1 0 0 0\nCA GLY 2 3.8 0 0\n"};
}

Seeds alignment_seeds(const Workspace& /*workspace*/) {
  return {"ARND-\nCQEG1\nHILKM\n",
          ">one/8-11 a note\nAR-\nND\n>ss_pred\nCCHH\n>two\nCQEGX\n",
          ">one\nARN-D\n>two\nAaRNccCD\n",
          ">one/1-4\nAC.GU\n>consensus\nACaG-\n",
          ",name,sequence\n0,one/3-6,ARND-\n1,\"two, too\",CQEG*\n",
          "\"\";\"V1\";\"V2\"\n\"one\";\"A\";\"C\"\n\"two\";\"-\";\"U\"\n",
          "# STOCKHOLM 1.0\n#=GF ID x\none/3-8 AR.N\ntwo CQeG\n\none/3-8 DCQ\ntwo H-I\n//\n"};
}

Seeds contact_seeds(const Workspace& /*workspace*/) {
  return {example("potts/planted.contacts"), "1,9,4.5\n\"2\";7;12 # far\n",
          ",residue_i,residue_j,distance\n0,1,9,4.5\n1,\"2\",7,12 # far\n"};
}

Seeds raw_seeds(const Workspace& /*workspace*/) {
  std::string text;
  for (int i = 0; i < kSeedColumns; ++i) {
    text += "0.5\t-1e-3\t2\t0\t\n";
  }
  for (const char* pair : {"0 1", "0 2", "1 2"}) {
    text += fmt::format("# {}\n{:.20e}\t0\t0\t0\t0\t\n", pair, 0.25);
    text += "0 1 2 3 4\n0 1 2 3 4\n0 1 2 3 4\n0 1 2 3 4\n";
  }
  return {text, text + "#>META> {}\n"};
}

Seeds saved_model_seeds(const Workspace& workspace) {
  return {plmc_bytes("-AC", "AC"), plmc_bytes<double>("AC", "-"), raw_seeds(workspace)[0]};
}

}  // namespace

std::vector<Parser> potts_parsers() {
  return {
      {"alignment", try_alignment, alignment_seeds, "CLUSTAL W|#NEXUS|>P1;|>ONE/2-3\n"},
      {"contacts", try_contacts, contact_seeds, ""},
      {"raw", try_raw, raw_seeds, "3.5e38"},
      {"potts-model", try_saved_model, saved_model_seeds, ""},
      {"mutants", try_mutants, mutant_seeds, "sep=|variant|ins|Ter"},
      {"contact-structure", try_structure, structure_seeds, "MODEL |MSE|_atom_site.auth_asym_id"}};
}

}  // namespace lockstep::test::fuzz
