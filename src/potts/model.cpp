#include "lockstep/potts/model.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "lockstep/error.hpp"
#include "lockstep/exec/openmp.hpp"
#include "lockstep/exec/trace.hpp"
#include "lockstep/reduce/sums.hpp"
#include "potts/shard.hpp"

namespace lockstep::potts {
namespace {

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

double centred_norm(const float* block, std::ptrdiff_t q) {
  const double mean = std::accumulate(block, block + q * q, 0.0) / static_cast<double>(q * q);
  double squares = 0;
  for (int a = 0; a + 1 < q; ++a) {
    for (int b = 0; b + 1 < q; ++b) {
      squares += (block[a * q + b] - mean) * (block[a * q + b] - mean);
    }
  }
  return std::sqrt(squares);
}

/// Sets each score off the diagonal to `change(i, j)`, which is called for i < j.
template <class Change>
void set_scores(Scores& scores, const Change& change) {
  const std::size_t length = scores.length;
  for (int i = 0; i < scores.length; ++i) {
    for (int j = i + 1; j < scores.length; ++j) {
      scores.values[i * length + j] = scores.values[j * length + i] = change(i, j);
    }
  }
}

/// The least and the most off the diagonal.
std::pair<double, double> extremes(Scores& scores) {
  std::pair found{HUGE_VAL, -HUGE_VAL};
  set_scores(scores, [&](int i, int j) {
    found = {std::min(found.first, scores(i, j)), std::max(found.second, scores(i, j))};
    return scores(i, j);
  });
  return found;
}

/// Dunn, Wahl and Gloor's correction (Bioinformatics 24, 333). The means count the diagonal.
void subtract_average_product(Scores& scores) {
  std::vector<double> sums;
  for (auto row = scores.values.begin(); row != scores.values.end(); row += scores.length) {
    sums.push_back(std::accumulate(row, row + scores.length, 0.0));
  }
  if (const double total = std::accumulate(sums.begin(), sums.end(), 0.0); total > 0) {
    set_scores(scores, [&](int i, int j) { return scores(i, j) - sums[i] * sums[j] / total; });
  }
}

}  // namespace

Model Model::zero(const comm::Context& context, Alphabet alphabet, int length) {
  const comm::Communicator& ranks = context.ranks();
  const Range own = columns_of(length, ranks.rank(), ranks.size());
  Model model{alphabet, length, own.begin, own.end};
  model.fields.resize(field_block(model).size());
  model.couplings = exec::host_vector<float>(context.device(), coupling_block(model).size());
  return model;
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

Scores score(const comm::Context& context, const Model& model, const ScoreOptions& options) {
  const exec::TraceRange range("potts.score");
  const std::int64_t q = state_count(model.alphabet);
  // One rank computes each norm, so adding their bits gathers them.
  std::vector<std::uint64_t> norms(model.pairs_before(model.length));
  const std::int64_t first = model.pairs_before(model.begin);
  exec::OpenMp{&context.device()}.for_each(
      std::ssize(model.couplings) / (q * q), [&](std::int64_t p) {
        norms[first + p] =
            std::bit_cast<std::uint64_t>(centred_norm(&model.couplings[p * q * q], q));
      });
  context.ranks().sum(norms);

  Scores scores{model.length, std::vector<double>(std::int64_t{model.length} * model.length)};
  auto norm = norms.begin();
  set_scores(scores, [&](int, int) { return std::bit_cast<double>(*norm++); });
  if (!options.uncorrected) {
    subtract_average_product(scores);
  }
  if (!options.uncorrected || options.rescaled) {
    const std::pair span = extremes(scores);
    const double unit = options.rescaled && span.second > span.first ? span.second - span.first : 1;
    set_scores(scores, [&](int i, int j) { return (scores(i, j) - span.first) / unit; });
  }
  return scores;
}

std::vector<double> mutation_effects(const comm::Context& context, const Model& model,
                                     std::span<const std::uint8_t> sequence) {
  const std::int64_t q = state_count(model.alphabet);
  if (std::ssize(sequence) != model.length ||
      std::ranges::any_of(sequence, [&](int a) { return a >= q; })) {
    throw InputError("the sequence doesn't have the model's length and alphabet");
  }
  std::vector<double> effects;
  for (int i = 0; i < model.length; ++i) {
    const bool is_own = model.holds(i);
    std::vector<reduce::ExactSum> z(q);
    for (int a = 0; a < q; ++a) {
      z[a].add(is_own && a + 1 < q ? model.fields[(i - model.begin) * (q - 1) + a] : 0);
      for (int j = model.begin; j < std::min(i, model.end); ++j) {
        z[a].add(model.couplings[model.place(j, i) + sequence[j] * q + a]);
      }
      for (int j = i + 1; is_own && j < model.length; ++j) {
        z[a].add(model.couplings[model.place(i, j) + a * q + sequence[j]]);
      }
    }
    const std::vector<double> logits = reduce::totals(context.ranks(), z);
    for (const double logit : logits) {
      effects.push_back(logit - logits[sequence[i]]);
    }
  }
  return effects;
}

}  // namespace lockstep::potts
