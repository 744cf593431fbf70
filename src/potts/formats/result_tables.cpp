/// Writes the tables of ranked pairs and of mutation effects, as TSV or CSV.
#include <fmt/format.h>

#include <algorithm>

#include "io/parallel/raw_file.hpp"
#include "lockstep/potts/contacts.hpp"
#include "potts/alignment/validation.hpp"
#include "potts/formats/csv.hpp"

namespace lockstep::potts {

void write_ranking(const comm::Communicator& ranks, std::span<const Prediction> ranking,
                   const Alignment& alignment, const std::string& path) {
  require_residue_numbers(alignment);
  const std::string focus = alignment.text(alignment.focus);
  io::write_text(ranks, path, [&] {
    std::string text = "i\tj\tresidue_i\tresidue_j\tscore\n";
    for (const auto& [i, j, score] : ranking) {
      text += fmt::format("{}\t{}\t{}\t{}\t{}\n", alignment.residues[i], alignment.residues[j],
                          focus[i], focus[j], score);
    }
    std::ranges::replace(text, '\t', separator_for(path));
    return text;
  });
}

void write_mutations(const comm::Context& context, const Model& model, const Alignment& alignment,
                     const std::string& path) {
  require_residue_numbers(alignment);
  const std::span<const std::uint8_t> focus = alignment.sequence(alignment.focus);
  const std::vector<double> effects = mutation_effects(context, model, focus);
  const std::string_view names = letters(model.alphabet);
  const std::size_t gap = names.size() - 1;
  io::write_text(context.ranks(), path, [&] {
    std::string text = "mutant\tposition\tfrom\tto\tenergy_change\n";
    for (std::size_t i = 0; i < focus.size(); ++i) {
      for (std::size_t a = 0; a < gap && focus[i] != gap; ++a) {
        if (a != focus[i]) {
          text += fmt::format("{0}{1}{2}\t{1}\t{0}\t{2}\t{3}\n", names[focus[i]],
                              alignment.residues[i], names[a], effects[i * names.size() + a]);
        }
      }
    }
    std::ranges::replace(text, '\t', separator_for(path));
    return text;
  });
}

}  // namespace lockstep::potts
