/// Converts between models and their arrays.
#include "potts/formats/arrays.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "lockstep/error.hpp"
#include "potts/model/blocks.hpp"
#include "potts/model/column_range.hpp"

namespace lockstep::potts {

io::Data data_of(const std::shared_ptr<const Model>& model) {
  return {
      kModelKind,
      {{"fields", io::Tensor::view(model->fields, model).as_part(field_block(*model))},
       {"couplings", io::Tensor::view(model->couplings, model).as_part(coupling_block(*model))}},
      model->settings};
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
      throw InputError(fmt::format(
          "{}: its {} are not the real numbers of a model of {} columns with {} states, which the "
          "alignment has",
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
