/// A model's distribution over the ranks, its digest, and its arrays in a run file.
#include "lockstep/potts/model.hpp"

#include <algorithm>
#include <bit>

#include "lockstep/exec/openmp.hpp"
#include "potts/model/blocks.hpp"
#include "potts/model/column_range.hpp"

namespace lockstep::potts {

reduce::Block field_block(const Model& model) {
  const auto whole = [](int count) { return static_cast<std::uint64_t>(count); };
  const std::uint64_t each = state_count(model.alphabet) - 1;
  return {
      {whole(model.length), each}, {whole(model.begin), 0}, {whole(model.end - model.begin), each}};
}

reduce::Block coupling_block(const Model& model) {
  const std::uint64_t q = state_count(model.alphabet);
  const std::uint64_t all = model.pairs_before(model.length);
  const std::uint64_t first = model.pairs_before(model.begin);
  return {{all, q, q}, {first, 0, 0}, {model.pairs_before(model.end) - first, q, q}};
}

std::vector<double> concatenated(const comm::Communicator& ranks, std::span<const double> own) {
  // Exactly one rank has each value, so a sum of the values' bits gathers them.
  const std::vector<std::uint64_t> offsets = ranks.offsets(own.size());
  std::vector<std::uint64_t> words(offsets.back());
  std::ranges::transform(own, words.data() + offsets[ranks.rank()],
                         [](double value) { return std::bit_cast<std::uint64_t>(value); });
  ranks.sum(words);
  std::vector<double> all(words.size());
  std::ranges::transform(words, all.begin(),
                         [](std::uint64_t word) { return std::bit_cast<double>(word); });
  return all;
}

Model Model::zero(const comm::Context& context, Alphabet alphabet, int length) {
  const comm::Communicator& ranks = context.ranks();
  const Range own = columns_of(length, ranks.rank(), ranks.size());
  Model model{alphabet, length, own.begin, own.end};
  model.fields.resize(field_block(model).size());
  model.couplings = exec::host_vector<float>(context.device(), coupling_block(model).size());
  return model;
}

Model model_to_read(const comm::Context& context, const Alphabet& alphabet, int length,
                    const std::string& path) {
  const Range own = columns_of(length, context.ranks().rank(), context.ranks().size());
  const std::uint64_t couplings = coupling_block({alphabet, length, own.begin, own.end}).size();
  context.require_memory({.host = static_cast<double>(couplings * sizeof(float))}, path);
  return Model::zero(context, alphabet, length);
}

reduce::Digest Model::digest(const comm::Context& context) const {
  return reduce::Digest::of_floats(context, "fields", field_block(*this), fields) +
         reduce::Digest::of_floats(context, "couplings", coupling_block(*this), couplings);
}

void Model::write(io::RunFileWriter& file) const {
  file.set("states", std::string(letters(alphabet)));
  file.write_floats("fields", field_block(*this), fields);
  file.write_floats("couplings", coupling_block(*this), couplings);
}

Model Model::read(const comm::Context& context, const io::RunFileReader& file, Alphabet alphabet,
                  int length) {
  const Range own = columns_of(length, context.ranks().rank(), context.ranks().size());
  Model model{alphabet, length, own.begin, own.end};
  const reduce::Block couplings = coupling_block(model);
  context.require_memory({.host = static_cast<double>(couplings.size() * sizeof(float))},
                         file.path());
  model.fields = file.read_floats("fields", field_block(model));
  model.couplings = file.read_floats("couplings", couplings);
  return model;
}

}  // namespace lockstep::potts
