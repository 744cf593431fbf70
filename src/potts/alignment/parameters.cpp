/// The options for reading and for generating an alignment, with their ranges and their help.
#include "io/text/strings.hpp"
#include "lockstep/potts/alignment.hpp"
#include "potts/alignment/bindings.hpp"
#include "potts/alignment/records.hpp"

namespace lockstep::potts {

io::Binding with_type(const char* type, io::Binding binding) {
  binding.type = type;
  return binding;
}

constexpr const char* kAlphabetChoices =
    "protein, rna, dna, protein+rna, or a list of up to 31 distinct letters, digits and signs "
    "other than >#;,:\"";

io::Binding alphabet_binding(Alphabet& alphabet) {
  return {.expected = kAlphabetChoices,
          .read =
              [&alphabet](std::string_view text) {
                const std::optional<Alphabet> parsed = Alphabet::parse(text);
                alphabet = parsed.value_or(alphabet);
                return parsed.has_value();
              },
          .value = [&alphabet] { return to_string(alphabet); },
          .type = "LETTERS"};
}

io::Binding alphabet_binding(std::optional<Alphabet>& alphabet) {
  return {.expected = std::string("auto, ") + kAlphabetChoices,
          .read =
              [&alphabet](std::string_view text) {
                const bool is_auto = io::lower_case(text) == "auto";
                const std::optional<Alphabet> parsed =
                    is_auto ? std::nullopt : Alphabet::parse(text);
                alphabet = is_auto || parsed ? parsed : alphabet;
                return is_auto || parsed;
              },
          .value = [&alphabet] { return alphabet ? to_string(*alphabet) : "auto"; },
          .is_given = [&alphabet] { return alphabet.has_value(); },
          .type = "LETTERS"};
}

io::Binding format_binding(io::Setting<Format>& format) {
  using enum Format;
  return io::choice(format, {{"auto", automatic},
                             {"psicov", psicov},
                             {"fasta", fasta},
                             {"a2m", a2m},
                             {"a3m", a3m},
                             {"stockholm", stockholm},
                             {"table", table},
                             {"csv", table},
                             {"tsv", table}});
}

io::Binding focus_binding(std::string& focus) {
  return with_type("NAME", io::text(focus, "a sequence's name, or its number from 1"));
}

io::Words<Numbering> numbering_words() {
  return {{"column", Numbering::column}, {"residue", Numbering::residue}};
}

std::string to_string(Numbering numbering) {
  return numbering_words()[static_cast<std::size_t>(numbering)].first;
}

io::Parameters parameters_of(ReadOptions& options) {
  constexpr io::Role kStored = io::Role::control;  // The states' digest guards a resumed fit.
  return io::in_group(
      "Input",
      {{"format", "The alignment's format; auto goes by the file's content, and then by its name",
        format_binding(options.format), kStored},
       {"alphabet",
        "The alphabet, by name or as its letters; auto is DNA or RNA if nearly all letters are "
        "nucleotides",
        alphabet_binding(options.alphabet), kStored},
       {"focus", "Keep only the columns where this sequence has a residue, and number them by it",
        focus_binding(options.focus), kStored},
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
  return io::in_group(
      "Alignment",
      {{"sequences", "The number of sequences",
        io::whole(planting.sequences, {1, Alignment::kMaxSequences})},
       {"columns", "The number of columns",
        io::whole(planting.columns, {1, Alignment::kMaxColumns})},
       {"pairs", "The number of planted contacts, no two of which share a column",
        io::whole(planting.pairs, {0, Alignment::kMaxColumns / 2})},
       {"strength", "The probability that a contact's first column sets its second",
        io::real(planting.strength, {0, 1})},
       {"alphabet", "The alphabet of the sequences", alphabet_binding(planting.alphabet)},
       io::seed_parameter(planting.seed)});
}

}  // namespace lockstep::potts
