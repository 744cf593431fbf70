/// Converts between models and their arrays.
#include "potts/formats/arrays.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "io/text/strings.hpp"
#include "lockstep/error.hpp"
#include "potts/alignment/records.hpp"
#include "potts/formats/model_files.hpp"
#include "potts/model/blocks.hpp"
#include "potts/model/column_range.hpp"

namespace lockstep::potts {
namespace {

/// A tensor that stands in for an input is read as reals, which hold these numbers exactly.
io::Tensor as_reals(const std::vector<std::int64_t>& numbers) {
  return io::Tensor::of(std::vector<double>(numbers.begin(), numbers.end()));
}

/// Returns whether a model has couplings but none with the gap, as only ignoring gaps leaves it.
bool has_uncoupled_gap(const comm::Communicator& ranks, const Model& model) {
  const std::size_t q = state_count(model.alphabet);
  bool has_any = false;
  bool has_gap = false;
  for (std::size_t k = 0; k < model.couplings.size() && !has_gap; ++k) {
    has_any = has_any || model.couplings[k] != 0;
    has_gap = model.couplings[k] != 0 && (k % q == q - 1 || k / q % q == q - 1);
  }
  return ranks.any(has_any) && !ranks.any(has_gap);
}

}  // namespace

io::Data data_of(const Alignment& alignment) {
  io::Data data{kAlignmentKind};
  for (int n = 0; n < alignment.depth(); ++n) {
    data.texts["text"] += alignment.text(n) + '\n';
  }
  return data;
}

io::Data data_of(const std::shared_ptr<const Model>& model, const Alignment& alignment) {
  io::Data data{
      kModelKind,
      {{"fields", io::Tensor::view(model->fields, model).as_part(field_block(*model))},
       {"couplings", io::Tensor::view(model->couplings, model).as_part(coupling_block(*model))},
       {"residues", as_reals(alignment.residues)},
       {"columns", as_reals(alignment.columns)}},
      model->settings};
  data.texts[kStatesKey] = letters(model->alphabet);
  data.texts["focus sequence"] = alignment.text(alignment.focus);
  data.texts["file columns"] = std::to_string(alignment.file_columns);
  return data;
}

std::vector<std::int64_t> flattened(std::span<const Pair> pairs) {
  std::vector<std::int64_t> numbers;
  for (const auto& [i, j] : pairs) {
    numbers.insert(numbers.end(), {i, j});
  }
  return numbers;
}

io::Data data_of(std::span<const Pair> pairs) {
  return io::Data::of(io::Tensor::of(flattened(pairs), {pairs.size(), 2}));
}

SavedModel saved_model_of(const comm::Context& context, const io::Data& data,
                          const std::string& subject, const std::optional<Alphabet>& asked) {
  const std::vector<std::uint64_t>& shape = data.array("fields", subject).shape;
  if (shape.size() != 2 || shape[0] == 0 || shape[0] > Alignment::kMaxColumns) {
    throw InputError(fmt::format("{}: its fields need a row for each of 1 to {} columns", subject,
                                 Alignment::kMaxColumns));
  }
  const Alphabet alphabet = alphabet_of_model(subject, shape[1] + 1, data.texts, asked);
  SavedModel saved{model_of(context, data, subject, alphabet, static_cast<int>(shape[0]))};
  StoredSettings& texts = saved.model.settings = data.texts;
  if (texts.contains("focus sequence")) {
    const auto read_numbers = [&](const std::string& name) {
      const std::vector<double> values = data.array(name, subject).read(context.device());
      return std::vector<std::int64_t>(values.begin(), values.end());
    };
    saved.focus = states_of(texts["focus sequence"], alphabet);
    saved.residues = read_numbers("residues");
    saved.columns = read_numbers("columns");
    saved.file_columns = io::parse_whole_real(texts["file columns"]).value_or(0);
  } else if (has_uncoupled_gap(context.ranks(), saved.model)) {
    texts["ignore-gaps"] = "true";
  }
  return saved;
}

Model model_of(const comm::Context& context, const io::Data& data, const std::string& subject,
               Alphabet alphabet, int length) {
  const Range own = columns_of(length, context.ranks().rank(), context.ranks().size());
  Model model{alphabet, length, own.begin, own.end};
  context.require_memory(
      {.host = static_cast<double>(coupling_block(model).size() * sizeof(float))}, subject);
  const auto read = [&](const std::string& name, const reduce::Block& block) {
    const io::Tensor& tensor = data.array(name, subject);
    if (tensor.shape != block.shape || tensor.is_complex()) {
      throw InputError(
          fmt::format("{}: its {} are not the real numbers of a model of {} columns with {} states",
                      subject, name, length, state_count(alphabet)));
    }
    std::vector<float> values = tensor.read<float>(context.device(), block);
    if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) {
      throw InputError(fmt::format("{}: its {} hold NaN or infinity", subject, name));
    }
    return values;
  };
  context.ranks().together([&] {
    model.fields = read("fields", field_block(model));
    model.couplings = read("couplings", coupling_block(model));
  });
  return model;
}

}  // namespace lockstep::potts
