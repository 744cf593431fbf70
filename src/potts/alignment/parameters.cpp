/// The options for reading and for generating an alignment, with their ranges and their help.
#include "lockstep/potts/alignment.hpp"
#include "potts/alignment/records.hpp"

namespace lockstep::potts {
namespace {

/// Sets the type that `--help` shows for a value.
io::Binding with_type(const char* type, io::Binding binding) {
  binding.type = type;
  return binding;
}

}  // namespace

io::Words<Alphabet> alphabet_words() {
  return {{"protein", Alphabet::protein}, {"rna", Alphabet::rna}, {"dna", Alphabet::dna}};
}

io::Words<Numbering> numbering_words() {
  return {{"column", Numbering::column}, {"residue", Numbering::residue}};
}

std::string to_string(Numbering numbering) {
  return numbering_words()[static_cast<std::size_t>(numbering)].first;
}

io::Parameters parameters_of(ReadOptions& options) {
  using enum Format;
  constexpr io::Role kStored = io::Role::control;  // The states' digest guards a resumed fit.
  return io::in_group(
      "Input",
      {{"format", "The alignment's format; auto goes by the file's content, and then by its name",
        io::choice(options.format, {{"auto", automatic},
                                    {"psicov", psicov},
                                    {"fasta", fasta},
                                    {"a2m", a2m},
                                    {"a3m", a3m},
                                    {"stockholm", stockholm},
                                    {"table", table},
                                    {"csv", table},
                                    {"tsv", table}}),
        kStored},
       {"alphabet", "The alphabet; auto is DNA or RNA if nearly all letters are nucleotides",
        io::choice_or_auto(options.alphabet, alphabet_words()), kStored},
       {"focus", "Keep only the columns where this sequence has a residue, and number them by it",
        with_type("NAME", io::text(options.focus, "a sequence's name, or its number from 1")),
        kStored},
       {"max-sequence-gaps", "Drop the sequences with a larger fraction of gaps",
        io::real(options.sequence_gaps, {0, 1}), kStored},
       {"max-column-gaps", "Then drop the columns with a larger fraction of gaps",
        io::real(options.column_gaps, {0, 1}), kStored},
       {"numbering",
        "What positions in the results count; auto is residues, if the file gives them",
        io::choice_or_auto(options.numbering, numbering_words()), kStored},
       {"first-residue", "The number of the focus's first residue; auto is as its name says, or 1",
        io::whole(options.first_residue, {0, kMaxResidueNumber}), kStored},
       {"sequence-column", "The column of a CSV or TSV file that holds the sequences",
        with_type("TITLE", io::text(options.sequence_column, "a column's title")), kStored},
       {"verbatim", "Keep a trailing * (stop codon) and Stockholm's insertions as columns",
        io::on_off(options.verbatim), kStored}});
}

io::Parameters parameters_of(Planting& planting) {
  return io::in_group("Alignment",
                      {{"sequences", "The number of sequences",
                        io::whole(planting.sequences, {1, Alignment::kMaxSequences})},
                       {"columns", "The number of columns",
                        io::whole(planting.columns, {1, Alignment::kMaxColumns})},
                       {"pairs", "The number of planted contacts, no two of which share a column",
                        io::whole(planting.pairs, {0, Alignment::kMaxColumns / 2})},
                       {"strength", "The probability that a contact's first column sets its second",
                        io::real(planting.strength, {0, 1})},
                       {"alphabet", "The alphabet of the sequences",
                        io::choice(planting.alphabet, alphabet_words())},
                       io::seed_parameter(planting.seed)});
}

}  // namespace lockstep::potts
