/// The options of the commands that use a saved model, with their ranges and their help.
#include "lockstep/potts/model_jobs.hpp"
#include "potts/alignment/bindings.hpp"
#include "potts/formats/arrays.hpp"

namespace lockstep::potts {

io::Parameters parameters_of(ModelSource& source) {
  return io::in_group(
      "Model",
      {{"wild-type", "Take the focus sequence from this alignment, as a .raw needs for mutants",
        io::holding(kAlignmentKind, io::file_name(source.wild_type))},
       {"focus", "The wild type in that alignment; by default it is the first sequence",
        focus_binding(source.focus)},
       {"alphabet", "The states of a model that does not name them; auto goes by their number",
        alphabet_binding(source.alphabet)}});
}

io::Parameters parameters_of(ScoreJob& job) {
  constexpr double kMaxOffset = 1e9;
  return io::joined(
      io::in_group(
          "Input",
          {{"mutants",
            "Score the mutants in this table, such as A24G or A24G:L25P; by default, all single "
            "ones",
            io::holding(kMutantsKind, io::file_name(job.mutants))},
           {"mutant-column", "The column of that table that holds the mutants",
            with_type("TITLE", io::text(job.mutant_column, "a column's title"))},
           {"offset", "Add this to the table's positions, to get the model's residue numbers",
            io::real(job.offset, {-kMaxOffset, kMaxOffset})},
           {"sequences", "Score the sequences of this alignment instead",
            io::holding(kAlignmentKind, io::file_name(job.sequences))},
           {"format",
            "That alignment's format; auto goes by the file's content, and then by its name",
            format_binding(job.format)},
           {"sequence-column", "If that alignment is a table, the column that holds the sequences",
            with_type("TITLE", io::text(job.sequence_column, "a column's title"))}}),
      parameters_of(job.model),
      io::in_group("Output", {{"output",
                               "Write the scores as a table, with commas if it is named .csv, "
                               "instead of printing them",
                               io::file_name(job.output)},
                              io::overwrite_parameter(job.overwrite)}));
}

io::Parameters parameters_of(SampleJob& job) {
  return io::joined(
      parameters_of(job.settings), parameters_of(job.model),
      io::in_group(
          "Output",
          {{"output",
            "Write the sequences as FASTA, or as .aln, .csv or .tsv, instead of printing them",
            io::file_name(job.output)},
           io::overwrite_parameter(job.overwrite)}));
}

}  // namespace lockstep::potts
