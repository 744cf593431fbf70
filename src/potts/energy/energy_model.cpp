/// Brings a whole model to each device, and divides sequences, mutants and chains among the ranks.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "lockstep/error.hpp"
#include "lockstep/exec/launch.hpp"
#include "lockstep/potts/energy.hpp"
#include "potts/energy/energy_kernels.hpp"
#include "potts/model/blocks.hpp"
#include "potts/model/column_range.hpp"

namespace lockstep::potts {
namespace {

/// The most terms of sequences' energies that the device holds at a time.
constexpr std::int64_t kMaxEnergyTerms = 1 << 23;

template <class Kernel>
void launch_on(exec::Device& device, std::int64_t count, const Kernel& kernel) {
  exec::with_launcher(device, [&](auto launcher) {
    EnergyLaunches<decltype(launcher)>{launcher}.run(count, kernel);
  });
}

/// Returns this rank's share of some items.
template <class T>
std::span<T> own_items(const comm::Communicator& ranks, std::span<T> values, std::size_t each) {
  const std::size_t begin = exec::share(values.size() / each, ranks.rank(), ranks.size());
  const std::size_t end = exec::share(values.size() / each, ranks.rank() + 1, ranks.size());
  return values.subspan(begin * each, (end - begin) * each);
}

/// Checks a model, and returns the size of its table.
std::size_t checked_table_size(const comm::Context& context, const SavedModel& saved) {
  const Model& model = saved.model;
  const comm::Communicator& ranks = context.ranks();
  const Range own = columns_of(model.length, ranks.rank(), ranks.size());
  const auto fits = [&](const auto& values) {
    return values.empty() || std::ssize(values) == model.length;
  };
  if (ranks.any(model.length < 1 || model.begin != own.begin || model.end != own.end ||
                model.fields.size() != field_block(model).size() ||
                model.couplings.size() != coupling_block(model).size() || !fits(saved.focus) ||
                !fits(saved.gap_fields))) {
    throw InputError("the model's arrays do not fit its length and its alphabet, on these ranks");
  }
  constexpr float kMaxParameter = 1e30F;  // No sum of a float for each column then overflows.
  const auto overflows = [](const std::vector<float>& values) {
    return !std::ranges::all_of(values,
                                [](float value) { return std::abs(value) < kMaxParameter; });
  };
  if (ranks.any(overflows(model.fields) || overflows(model.couplings) ||
                overflows(saved.gap_fields))) {
    throw InputError(fmt::format("the model's fields and couplings must be below {} in magnitude",
                                 kMaxParameter));
  }
  const std::size_t size = ModelTable{model.length, state_count(model.alphabet), nullptr}.size();
  const std::size_t work = size / model.length * sizeof(float) + kMaxEnergyTerms * sizeof(double);
  context.require_memory(
      {.device = static_cast<double>(size * sizeof(float) + work)},
      fmt::format("a model of {} columns, which every rank holds whole", model.length));
  return size;
}

/// Returns the bytes of one of this rank's columns, as `FillTable` takes them.
std::string packed_column(const SavedModel& saved, int i) {
  const Model& model = saved.model;
  const std::size_t each = state_count(model.alphabet) - 1;
  const float gap_field = saved.gap_fields.empty() ? 0 : saved.gap_fields[i];
  const std::size_t first = model.pair_offset(i, i + 1);
  std::string bytes;
  for (const std::span<const float> part :
       {std::span(model.fields).subspan((i - model.begin) * each, each), std::span(&gap_field, 1),
        std::span(model.couplings).subspan(first, model.pair_offset(i + 1, i + 2) - first)}) {
    bytes.append(reinterpret_cast<const char*>(part.data()), part.size_bytes());
  }
  return bytes;
}

void require_distinct_columns(const Mutants& mutants, int length, int states) {
  if (mutants.starts.empty() || !std::ranges::is_sorted(mutants.starts) ||
      mutants.starts.back() != mutants.substitutions.size()) {
    throw InputError("the mutants' starts must rise to the number of substitutions");
  }
  std::vector<std::size_t> last_mutant(length, mutants.size());
  for (std::size_t m = 0; m < mutants.size(); ++m) {
    for (std::uint64_t k = mutants.starts[m]; k < mutants.starts[m + 1]; ++k) {
      const auto [column, state] = mutants.substitutions[k];
      if (column < 0 || column >= length || state < 0 || state >= states ||
          std::exchange(last_mutant[column], m) == m) {
        throw InputError(
            fmt::format("mutant {} repeats a column, or leaves the model's columns and states", m));
      }
    }
  }
}

void set_drift(const std::vector<double>& halfway, Samples& samples) {
  const auto count = static_cast<double>(halfway.size());
  std::vector<double> changes(halfway.size());
  std::ranges::transform(samples.energies, halfway, changes.begin(), std::minus<>());
  samples.drift = std::accumulate(changes.begin(), changes.end(), 0.0) / count;
  const double squares =
      std::accumulate(changes.begin(), changes.end(), 0.0, [&](double sum, double change) {
        return sum + (change - samples.drift) * (change - samples.drift);
      });
  samples.drift_error = std::sqrt(squares / (count * (count - 1)));
}

}  // namespace

io::Parameters parameters_of(SampleSettings& settings) {
  constexpr int kMaxSweeps = 10'000'000;
  io::Parameters parameters = io::in_group(
      "Sampling",
      {{"sequences", "The number of sequences, each of which ends a Markov chain of its own",
        io::whole(settings.sequences, {1, Alignment::kMaxSequences})},
       {"sweeps", "The length of each chain, in Gibbs updates of every column",
        io::whole(settings.sweeps, {1, kMaxSweeps})},
       {"temperature", "Divides the energies; a value below 1 favours the likelier sequences",
        io::real(settings.temperature, {1e-6, 1e6})},
       {"start", "The sequence from which each chain starts",
        io::choice(settings.start, {{"random", ChainStart::random}, {"focus", ChainStart::focus}})},
       io::seed_parameter(settings.seed)});
  for (io::Parameter& parameter : parameters) {
    parameter.role = io::Role::physics;
  }
  return parameters;
}

EnergyModel::EnergyModel(const comm::Context& context, const SavedModel& saved)
    : context_(&context),
      alphabet_(saved.model.alphabet),
      length_(saved.model.length),
      ignores_gaps_(saved.model.ignores_gaps),
      focus_(saved.focus),
      table_(context.device(), checked_table_size(context, saved)) {
  const comm::Communicator& ranks = context.ranks();
  digest_ = saved.model.digest(context);
  const ModelTable table{length_, state_count(alphabet_), table_.data()};
  const std::int64_t block = std::int64_t{table.states} * table.states;
  const exec::Buffer<float> staged(context.device(), length_ * block);
  for (int rank = 0; rank < ranks.size(); ++rank) {
    const Range columns = columns_of(length_, rank, ranks.size());
    for (int i = columns.begin; i < columns.end; ++i) {
      const std::string bytes =
          ranks.broadcast(rank == ranks.rank() ? packed_column(saved, i) : "", rank);
      exec::upload(context.device(),
                   std::span(reinterpret_cast<char*>(staged.data()), bytes.size()), bytes.data());
      launch_on(context.device(), (length_ - i) * block, FillTable{table, i, staged.data()});
    }
  }
  context.device().synchronize(exec::Stream::compute);
}

void EnergyModel::require_sequences(std::span<const std::uint8_t> states) const {
  const int q = state_count(alphabet_);
  if (states.size() % length_ != 0 || std::ranges::any_of(states, [q](int a) { return a >= q; })) {
    throw InputError("the sequences don't have the model's length and alphabet");
  }
}

std::vector<double> EnergyModel::own_energies(std::span<const std::uint8_t> states) const {
  exec::Device& device = context_->device();
  const ModelTable table{length_, state_count(alphabet_), table_.data()};
  const std::int64_t total = std::ssize(states) / length_;
  const std::int64_t batch = std::min(total, kMaxEnergyTerms / length_);
  const exec::Buffer<double> terms(device, batch * length_);
  const exec::Buffer<double> sums(device, total);
  for (std::int64_t first = 0; first < total; first += batch) {
    const std::int64_t count = std::min(batch, total - first);
    launch_on(device, count * length_,
              ColumnEnergy{table, states.data() + first * length_, count, terms.data()});
    launch_on(device, count, SumColumnEnergies{length_, count, terms.data(), sums.data() + first});
  }
  return sums.download();
}

std::vector<double> EnergyModel::energies(std::span<const std::uint8_t> states) const {
  require_sequences(states);
  const std::span<const std::uint8_t> own = own_items(context_->ranks(), states, length_);
  const std::size_t results = (own.size() / length_ + kMaxEnergyTerms) * sizeof(double);
  context_->require_memory({.device = static_cast<double>(own.size() + results)}, "the sequences");
  const exec::Buffer<std::uint8_t> sequences(context_->device(), own);
  return concatenated(context_->ranks(), own_energies(sequences.span()));
}

std::vector<double> EnergyModel::effects(std::span<const std::uint8_t> wild_type,
                                         const Mutants& mutants) const {
  require_sequences(wild_type);
  if (std::ssize(wild_type) != length_) {
    throw InputError("the wild type must be one sequence");
  }
  exec::Device& device = context_->device();
  const ModelTable table{length_, state_count(alphabet_), table_.data()};
  require_distinct_columns(mutants, length_, table.states);
  context_->require_memory(
      {.device = static_cast<double>((2 * mutants.size() + mutants.substitutions.size()) *
                                     sizeof(double))},
      "the mutants");
  const exec::Buffer<std::uint8_t> x(device, wild_type);
  const exec::Buffer<std::uint64_t> starts(device, mutants.starts);
  const exec::Buffer<Substitution> substitutions(device, mutants.substitutions);
  const exec::Buffer<double> logits(device, std::size_t(length_) * table.states);
  const std::span<std::uint64_t> own =
      own_items(context_->ranks(), starts.span().first(mutants.size()), 1);
  const exec::Buffer<double> sums(device, own.size());
  launch_on(device, std::ssize(logits), WildTypeLogits{table, x.data(), logits.data()});
  launch_on(
      device, std::ssize(own),
      MutantEffect{table, x.data(), logits.data(), own.data(), substitutions.data(), sums.data()});
  return concatenated(context_->ranks(), sums.download());
}

Samples EnergyModel::sample(const SampleSettings& settings, const io::Observer& observer) const {
  SampleSettings checked = settings;
  io::validate(parameters_of(checked));
  const std::int64_t residues = std::int64_t{settings.sequences} * length_;
  if (residues > SampleSettings::kMaxResidues) {
    throw InputError(fmt::format("{} sequences of {} columns pass the limit of {} residues",
                                 settings.sequences, length_, SampleSettings::kMaxResidues));
  }
  const bool is_from_focus = settings.start == ChainStart::focus;
  if (is_from_focus && focus_.empty()) {
    throw InputError("--start focus needs a model with a focus sequence, or else --wild-type");
  }
  require_sequences(focus_);
  const comm::Communicator& ranks = context_->ranks();
  exec::Device& device = context_->device();
  const Range own = columns_of(settings.sequences, ranks.rank(), ranks.size());
  constexpr double kHostCopies = 4;
  context_->require_memory(
      {.device = own.size() * (length_ + 8.0) + kMaxEnergyTerms * 8.0,
       .host = kHostCopies * (static_cast<double>(residues) + 16.0 * settings.sequences)},
      "the samples");

  // Another model, temperature or start gets independent random numbers.
  const random::Stream stream(settings.seed, fmt::format("potts.sample {} {} {}", digest_.hex(),
                                                         settings.temperature, is_from_focus));
  const int drawn_states = state_count(alphabet_) - (ignores_gaps_ ? 1 : 0);
  const std::uint64_t first_site = std::uint64_t(own.begin) * length_;
  std::vector<std::uint8_t> states(std::size_t(own.size()) * length_);
  for (std::size_t k = 0; k < states.size(); ++k) {
    states[k] = is_from_focus
                    ? focus_[k % length_]
                    : static_cast<std::uint8_t>(stream.bits({first_site + k})[0] % drawn_states);
  }
  const exec::Buffer<std::uint8_t> chains(device, states);
  GibbsUpdate update{{length_, state_count(alphabet_), table_.data()},
                     drawn_states,
                     static_cast<float>(1 / settings.temperature),
                     stream,
                     static_cast<std::uint64_t>(own.begin),
                     chains.data(),
                     0,
                     0};
  const std::uint64_t sweeps = settings.sweeps;
  std::vector<double> halfway;
  for (std::uint64_t done = 0; done < sweeps; ++done) {
    observer.progress({done, sweeps, "sweeps"});
    if (done == sweeps / 2) {
      halfway = concatenated(ranks, own_energies(chains.span()));
    }
    update.sweep = done + 1;
    for (update.i = 0; update.i < length_; ++update.i) {
      launch_on(device, own.size(), update);
    }
    device.synchronize(exec::Stream::compute);
  }
  observer.progress({sweeps, sweeps, "sweeps"});

  chains.download(states);
  std::vector<std::uint8_t> all;
  for (const std::string& part : ranks.gather({states.begin(), states.end()})) {
    all.insert(all.end(), part.begin(), part.end());
  }
  Samples samples{Alignment::of(alphabet_, length_, std::move(all)),
                  concatenated(ranks, own_energies(chains.span()))};
  set_drift(halfway, samples);
  return samples;
}

}  // namespace lockstep::potts
