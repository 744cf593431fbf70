/// The options of a fit and of the two commands' jobs, with their ranges and their help.
#include <limits>

#include "lockstep/potts/job.hpp"
#include "potts/formats/arrays.hpp"

namespace lockstep::potts {

io::Parameters parameters_of(FitSettings& settings) {
  using enum io::Role;
  using optimize::Settings;
  constexpr std::uint64_t kMaxIterations = 100'000'000;
  const io::Parameters minimizer = io::in_group(
      "Minimiser",
      {{"iterations", "The maximum number of iterations",
        io::whole(settings.iterations, {0, kMaxIterations}), control, 'n'},
       {"tolerance",
        "Stop once a window of iterations lowers the objective by less than this fraction",
        io::real(settings.tolerance, {0, 1e9}), control, 'e'},
       {"window", "The number of iterations in that window",
        io::whole(settings.window, {1, Settings::kLongestWindow}), control, 'k'},
       {"method", "L-BFGS, or a variant of conjugate gradients, which need less memory",
        io::tracked(settings.method, bind(settings.method.storage())), physics},
       {"line-search", "The line search that finds each step's length",
        io::tracked(settings.line_search, bind(settings.line_search.storage())), physics},
       {"history",
        "The correction pairs that L-BFGS keeps; 0 is 8, or down to 3 for long alignments",
        io::whole(settings.history, {0, Settings::kMaxHistory}), physics},
       {"start", "Start from this model, and inherit the settings stored with it",
        io::holding(kModelKind,
                    io::file_name(settings.start, "a .raw file, plmc's model, or a model in HDF5")),
        local, 'i'}});
  const io::Parameters scores =
      io::in_group("Contact scores", {{"no-apc", "Leave out the average product correction",
                                       io::on_off(settings.scores.uncorrected), control, 'A'},
                                      {"rescale", "Map the scores onto [0, 1]",
                                       io::on_off(settings.scores.rescaled), control, 'R'}});
  return io::joined(io::joined(minimizer, scores), parameters_of(settings.objective),
                    io::parameters_of(settings.checkpoints, "iterations"));
}

io::Parameters parameters_of(FitOutputs& outputs) {
  return io::in_group(
      "Output",
      {{"raw", "Write the fields and couplings as CCMpred's .raw", io::file_name(outputs.raw),
        io::Role::local, 'r'},
       {"model", "Write the fields, couplings and scores in HDF5", io::file_name(outputs.model)},
       {"ranked", "Write a table of the pairs of positions, best score first",
        io::file_name(outputs.ranked)},
       {"separation", "The minimum sequence separation in that table, in residues",
        io::whole(outputs.separation, {1, std::numeric_limits<int>::max()}), io::Role::control},
       {"mutations",
        "Write a table of the effect of each single substitution in the focus sequence",
        io::file_name(outputs.mutations)},
       {"plmc-model", "Write the model in plmc's binary format, which EVcouplings reads",
        io::file_name(outputs.plmc_model)},
       {"plmc-couplings", "Write plmc's couplings file, with plmc's scores",
        io::file_name(outputs.plmc_couplings)}});
}

io::Parameters parameters_of(FitJob& job) {
  const io::Parameters contacts = io::in_group(
      "Contact scores",
      {{"contacts",
        "Print the precision of the best-scored pairs against this structure or list of contacts",
        io::holding(
            "table",
            io::file_name(job.contacts,
                          "a PDB or mmCIF structure, or a file with two numbers on each line"))},
       {"contacts-by",
        "What the contacts' numbers count; auto is as their file says, or as the results do",
        io::choice_or_auto(job.contacts_by, numbering_words())},
       {"chain", "The structure's chains to use; by default, those that match the focus best",
        io::text(job.chain, "chain names, separated by commas")}});
  return io::joined(parameters_of(job.settings), parameters_of(job.reading),
                    io::joined(parameters_of(job.outputs), contacts));
}

io::Parameters parameters_of(GenerateJob& job) {
  return io::joined(parameters_of(job.planting),
                    io::in_group("Output", {{"contacts", "Write the planted contacts to this file",
                                             io::file_name(job.contacts)},
                                            io::overwrite_parameter(job.overwrite)}));
}

}  // namespace lockstep::potts
