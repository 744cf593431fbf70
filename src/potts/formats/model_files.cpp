/// Recognises a model's file by its content, and hands it to that format's reader.
#include "potts/formats/model_files.hpp"

#include <fmt/format.h>

#include <numeric>
#include <utility>

#include "lockstep/error.hpp"
#include "potts/formats/arrays.hpp"
#include "potts/formats/hdf5_files.hpp"
#include "potts/formats/plmc_layout.hpp"

namespace lockstep::potts {
namespace {

SavedModel load_any_format(const comm::Context& context, const std::string& path,
                           const std::optional<Alphabet>& alphabet) {
  if (const io::Data* data = io::in_memory(context.ranks(), path)) {
    return saved_model_of(context, *data, path, alphabet);
  }
  if (is_hdf5(context.ranks(), path)) {
    return read_saved_model(context, io::RunFileReader(context, path, kPottsApplication));
  }
  if (is_plmc_model(context.ranks(), path)) {
    return read_plmc_model(context, path);
  }
  return {read_raw(context, path, alphabet)};
}

/// Reads plmc's model in the order of an alignment's states, with the gap's fields moved to zero.
Model start_from_plmc(const comm::Context& context, const std::string& path,
                      const Alphabet& alphabet, int length) {
  SavedModel saved = read_plmc_model(context, path, alphabet);
  Model& model = saved.model;
  if (model.length != length) {
    throw InputError(fmt::format("{}: holds a model of {} columns, and the alignment has {}", path,
                                 model.length, length));
  }
  const std::size_t each = state_count(alphabet) - 1;
  for (std::size_t k = 0; k < model.fields.size(); ++k) {
    model.fields[k] -= saved.gap_fields[model.begin + k / each];
  }
  return std::move(model);
}

}  // namespace

SavedModel SavedModel::of(Model model, const Alignment& alignment) {
  const std::span<const std::uint8_t> focus = alignment.sequence(alignment.focus);
  return {std::move(model),
          {focus.begin(), focus.end()},
          alignment.residues,
          alignment.columns,
          alignment.file_columns};
}

Alphabet alphabet_of_model(const std::string& path, std::uint64_t q, const StoredSettings& settings,
                           const std::optional<Alphabet>& asked) {
  std::optional<Alphabet> alphabet = asked;
  for (const char* key : {"alphabet", kStatesKey}) {
    if (const auto found = settings.find(key); found != settings.end() && found->second != "auto") {
      alphabet = Alphabet::parse(found->second);
    }
  }
  for (const Alphabet& usual : {Alphabet::protein, Alphabet::rna}) {
    alphabet = !alphabet && std::cmp_equal(q, state_count(usual)) ? usual : alphabet;
  }
  if (!alphabet) {
    throw InputError(
        fmt::format("{}: does not name its {} states; list them in --alphabet", path, q));
  }
  if (std::cmp_not_equal(q, state_count(*alphabet))) {
    throw InputError(fmt::format("{}: has {} states, and the alphabet {} has {}", path, q,
                                 letters(*alphabet), state_count(*alphabet)));
  }
  return *alphabet;
}

SavedModel load_model(const comm::Context& context, const std::string& path,
                      const std::optional<Alphabet>& alphabet) {
  SavedModel saved = load_any_format(context, path, alphabet);
  Model& model = saved.model;
  if (alphabet && *alphabet != model.alphabet) {
    throw InputError(fmt::format("{}: names its own states, {}; leave --alphabet out", path,
                                 letters(model.alphabet)));
  }
  const auto found = model.settings.find("ignore-gaps");
  model.ignores_gaps = found != model.settings.end() && found->second == "true";
  if (saved.residues.empty()) {
    saved.residues.resize(model.length);
    std::iota(saved.residues.begin(), saved.residues.end(), 1);
  }
  return saved;
}

Model read_model(const comm::Context& context, const std::string& path, Alphabet alphabet,
                 int length) {
  if (const io::Data* data = io::in_memory(context.ranks(), path)) {
    return model_of(context, *data, path, alphabet, length);
  }
  if (is_hdf5(context.ranks(), path)) {
    return read_model(context, io::RunFileReader(context, path, kPottsApplication), alphabet,
                      length);
  }
  return is_plmc_model(context.ranks(), path) ? start_from_plmc(context, path, alphabet, length)
                                              : read_raw(context, path, alphabet, length);
}

}  // namespace lockstep::potts
