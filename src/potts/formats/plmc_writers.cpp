/// Writes plmc's binary model and its couplings file.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "io/parallel/raw_file.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/openmp.hpp"
#include "lockstep/potts/fit.hpp"
#include "potts/alignment/records.hpp"
#include "potts/alignment/validation.hpp"
#include "potts/formats/plmc_layout.hpp"
#include "potts/model/blocks.hpp"
#include "potts/model/column_range.hpp"

namespace lockstep::potts {
namespace {

template <class T>
void append_bytes(std::string& bytes, const std::vector<T>& values) {
  bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
}

/// Scales weighted counts to a sum of one. Without any, the frequencies are equal, as plmc's are.
void normalise_counts(std::span<const double> counts, float* frequencies) {
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  std::ranges::transform(counts, frequencies, [&](double count) {
    return static_cast<float>(total > 0 ? count / total : 1 / static_cast<double>(counts.size()));
  });
}

/// Lays out a fit as plmc does. The frequencies are among the sequences with a state of the file's
/// alphabet in the columns concerned, so they leave out gaps if the model does.
class PlmcWriter {
 public:
  PlmcWriter(const Alignment& alignment, const Model& model, std::vector<double> weights)
      : alignment_(&alignment), model_(&model), weights_(std::move(weights)) {
    const std::string_view own = letters(model.alphabet);
    letters_ = model.ignores_gaps ? "" : "-";
    letters_ +=
        model.alphabet == Alphabet::protein ? kPlmcAminoAcids : own.substr(0, own.size() - 1);
    states_ = states_of(letters_, model.alphabet);
    by_column_.resize(alignment.states.size());
    for (std::size_t k = 0; k < by_column_.size(); ++k) {
      by_column_[k % model.length * weights_.size() + k / model.length] = alignment.states[k];
    }
  }

  /// Returns all that comes before the sites' frequencies.
  [[nodiscard]] std::string header(const FitResult& result) const {
    const Alignment& alignment = *alignment_;
    const ObjectiveSettings& objective = result.settings.objective;
    std::string bytes;
    append_bytes<PlmcCounts>(
        bytes, {{alignment.length(), static_cast<std::int32_t>(letters_.size()), alignment.depth(),
                 static_cast<std::int32_t>(alignment.dropped.size()),
                 static_cast<std::int32_t>(*result.settings.iterations)}});
    for (const double scalar : {1 - objective.identity, *objective.field_penalty,
                                objective.pair_factor * (alignment.length() - 1),
                                *objective.group_penalty, result.neff}) {
      append_bytes<float>(bytes, {static_cast<float>(scalar)});
    }
    bytes += letters_;
    std::vector<float> neighbours(weights_.size() + alignment.dropped.size());
    auto weight = weights_.begin();
    for (int n = 0; n < std::ssize(neighbours); ++n) {
      neighbours[n] =
          std::ranges::binary_search(alignment.dropped, n) ? 0 : static_cast<float>(1 / *weight++);
    }
    append_bytes(bytes, neighbours);
    bytes += alignment.text(alignment.focus);
    append_bytes<std::int32_t>(bytes, {alignment.residues.begin(), alignment.residues.end()});
    return bytes;
  }

  /// These return the bytes of this rank's columns.
  [[nodiscard]] std::string site_frequencies() const {
    std::string bytes;
    std::vector<float> frequencies(states_.size());
    for (int i = model_->begin; i < model_->end; ++i) {
      std::vector<double> counts(q());
      for (std::size_t n = 0; n < weights_.size(); ++n) {
        counts[column(i)[n]] += weights_[n];
      }
      std::vector<double> ordered(states_.size());
      std::ranges::transform(states_, ordered.begin(), [&](int a) { return counts[a]; });
      normalise_counts(ordered, frequencies.data());
      append_bytes(bytes, frequencies);
    }
    return bytes;
  }
  [[nodiscard]] std::string fields() const {
    std::vector<float> values;
    for (int i = 0; i < model_->end - model_->begin; ++i) {
      for (const std::size_t a : states_) {
        values.push_back(a + 1 < q() ? model_->fields[i * (q() - 1) + a] : 0);
      }
    }
    std::string bytes;
    append_bytes(bytes, values);
    return bytes;
  }

  /// Returns the frequencies of this rank's pairs, followed by their couplings.
  [[nodiscard]] std::vector<float> pairs(const exec::Device& device) const {
    const std::size_t count = model_->couplings.size() / (q() * q());
    std::vector<float> values = exec::host_vector<float>(device, 2 * count * block_size());
    for (int i = model_->begin; i < model_->end; ++i) {
      exec::parallel_for(device, model_->length - i - 1, [&](std::int64_t k, std::int64_t end) {
        std::vector<double> counts(q() * q());
        std::vector<double> ordered(block_size());
        for (; k < end; ++k) {
          const int j = i + 1 + static_cast<int>(k);
          const std::size_t offset = model_->pair_offset(i, j);
          const std::size_t pair = offset / counts.size();
          count_pairs(i, j, counts);
          reorder(counts.data(), ordered.data());
          normalise_counts(ordered, &values[pair * block_size()]);
          reorder(&model_->couplings[offset], &values[(count + pair) * block_size()]);
        }
      });
    }
    return values;
  }

  [[nodiscard]] std::size_t block_size() const { return states_.size() * states_.size(); }

 private:
  [[nodiscard]] std::size_t q() const { return state_count(model_->alphabet); }
  [[nodiscard]] const std::uint8_t* column(int i) const { return &by_column_[i * weights_.size()]; }

  void count_pairs(int i, int j, std::vector<double>& counts) const {
    std::ranges::fill(counts, 0);
    const std::uint8_t* left = column(i);
    const std::uint8_t* right = column(j);
    const std::size_t states = q();
    for (std::size_t n = 0; n < weights_.size(); ++n) {
      counts[left[n] * states + right[n]] += weights_[n];
    }
  }

  /// Copies a pair's block from the model's order of states to the file's.
  template <class T>
  void reorder(const T* from, T* to) const {
    for (const std::size_t a : states_) {
      for (const std::size_t b : states_) {
        *to++ = from[a * q() + b];
      }
    }
  }

  const Alignment* alignment_;
  const Model* model_;
  std::vector<double> weights_;
  std::string letters_;
  std::vector<std::uint8_t> states_;  ///< The model's state for each of the file's letters.
  std::vector<std::uint8_t> by_column_;
};

/// Returns the Frobenius norm of every pair's couplings, on every rank.
std::vector<double> whole_norms(const comm::Communicator& ranks, const Model& model) {
  const std::size_t block = letters(model.alphabet).size() * letters(model.alphabet).size();
  std::vector<double> norms;
  for (auto first = model.couplings.begin(); first != model.couplings.end();
       first += static_cast<std::ptrdiff_t>(block)) {
    norms.push_back(
        std::sqrt(std::accumulate(first, first + static_cast<std::ptrdiff_t>(block), 0.0,
                                  [](double sum, double value) { return sum + value * value; })));
  }
  return concatenated(ranks, norms);
}

}  // namespace

void require_plmc_numbers(const Alignment& alignment) {
  require_residue_numbers(alignment);
  const auto [lowest, highest] = std::ranges::minmax(alignment.residues);
  if (lowest == Alignment::kNoResidue) {
    throw InputError(
        "plmc's files need a number for every column, and the first sequence has gaps; give "
        "--focus 1 to drop those columns, or --numbering column");
  }
  if (highest > std::numeric_limits<std::int32_t>::max()) {
    throw InputError(fmt::format(
        "plmc's files cannot hold the residue number {}; give --first-residue", highest));
  }
}

double plmc_model_bytes(const comm::Communicator& ranks, const Alignment& alignment) {
  const Range own = columns_of(alignment.length(), ranks.rank(), ranks.size());
  const Model model{alignment.alphabet, alignment.length(), own.begin, own.end};
  return static_cast<double>(2 * coupling_block(model).size() * sizeof(float) +
                             alignment.states.size());
}

void write_plmc_model(const comm::Context& context, const Alignment& alignment,
                      const FitResult& result, const std::string& path) {
  require_plmc_numbers(alignment);
  const comm::Communicator& ranks = context.ranks();
  context.require_memory({.host = plmc_model_bytes(ranks, alignment)}, path);
  const PlmcWriter writer(
      alignment, result.model,
      result.weights.empty()
          ? Objective::create(context, alignment, result.settings.objective)->weights()
          : result.weights);
  std::string header = writer.header(result);
  for (const std::string& own : {writer.site_frequencies(), writer.fields()}) {
    for (const std::string& part : ranks.gather(own)) {
      header += part;
    }
  }
  const reduce::Block pairs = coupling_block(result.model);
  const std::vector<float> values = writer.pairs(context.device());
  io::write_blocks(ranks, path, header,
                   {{2, pairs.shape[0], writer.block_size()},
                    {0, pairs.start[0], 0},
                    {2, pairs.count[0], writer.block_size()}},
                   std::as_bytes(std::span(values)));
}

void write_plmc_couplings(const comm::Context& context, const Model& model,
                          const Alignment& alignment, const std::string& path) {
  require_plmc_numbers(alignment);
  const std::vector<double> norms = whole_norms(context.ranks(), model);
  std::vector<double> means(model.length);
  auto norm = norms.begin();
  for (int i = 0; i < model.length; ++i) {
    for (int j = i + 1; j < model.length; ++j, ++norm) {
      means[i] += *norm / (model.length - 1);
      means[j] += *norm / (model.length - 1);
    }
  }
  const double mean = std::accumulate(means.begin(), means.end(), 0.0) / model.length;
  const std::string focus = alignment.text(alignment.focus);
  io::write_in_turns(context.ranks(), path, [&](const io::Put& put) {
    for (int i = model.begin; i < model.end; ++i) {
      for (int j = i + 1; j < model.length; ++j) {
        const double score =
            norms[model.pairs_before(i) + j - i - 1] - (mean > 0 ? means[i] * means[j] / mean : 0);
        put(fmt::format("{} {} {} {} 0 {:f}\n", alignment.residues[i], focus[i],
                        alignment.residues[j], focus[j], score));
      }
    }
  });
}

}  // namespace lockstep::potts
