/// The objective on one back end. `cpu.cpp` and `cuda.cu` instantiate it.
///
/// With X the one-hot alignment, an evaluation is Z = X J, residuals R from the softmax of Z, and
/// G = X' R. Each rank does that for its own columns, a panel and a batch of sequences at a time.
#pragma once

#include "lockstep/exec/trace.hpp"
#include "lockstep/reduce/sums.hpp"
#include "potts/backends.hpp"
#include "potts/ghosts.hpp"
#include "potts/vector_kernels.hpp"

namespace lockstep::potts {

template <class Products, int kStates>
class Engine final : public Objective {
 public:
  Engine(const comm::Context& context, const Alignment& alignment,
         const ObjectiveSettings& settings, const Plan& plan)
      : context_(&context),
        launcher_{&context.device()},
        plan_(plan),
        shard_(plan.shard),
        alphabet_(alignment.alphabet),
        penalties_{static_cast<float>(settings.field_penalty),
                   static_cast<float>(settings.pair_factor * (shard_.length - 1))},
        states_(transpose(alignment)),
        products_(context, sequences(states_)),
        weights_(weigh(context.ranks(), alignment, settings.identity,
                       [&](int threshold) { return products_.neighbours(alignment, threshold); })),
        ghosts_(context, shard_) {
    std::vector<float> padded(weights_.each.begin(), weights_.each.end());
    padded.resize(device_weights_.size());
    device_weights_.upload(padded);
    launcher_.for_each(std::int64_t{shard_.length} * kStates,
                       Census{sequences(states_), device_weights_.data(), weights_.total,
                              counts_.data(), frequencies_.data()});
  }

  [[nodiscard]] const std::vector<double>& weights() const override { return weights_.each; }
  [[nodiscard]] double neff() const override { return weights_.total; }
  [[nodiscard]] optimize::Layout layout() const override {
    const auto record = static_cast<std::uint64_t>(shard_.record());
    return {record * shard_.length, record};
  }

  void start(std::span<float> x) override {
    require_size(x, shard_);
    launcher_.for_each(std::ssize(x), Clear{x.data()});
    const std::vector<float> fields = counted_fields(counts_.download(), shard_);
    each_panel([&](Range panel) { set_fields(x, panel, fields, nullptr); });
  }

  void start(std::span<float> x, const Model& model) override {
    require_shape(model, shard_);
    require_size(x, shard_);
    launcher_.for_each(std::ssize(x), Clear{x.data()});
    each_panel([&](Range panel) {
      exec::upload(device(), ordered(model, panel),
                   model.couplings.data() + model.place(panel.begin, panel.begin + 1));
      each_pair(panel, Reorder<kStates, float>{ghosts_.pairs(x.data()), panel, staging()});
    });
    gather_back(x.data());
    const Pairs<const float> pairs = spread(x.data());
    each_panel([&](Range panel) {
      launcher_.for_each(features(panel), make_parts(pairs, panel));
      set_fields(x, panel, model.fields, logits_.data());
    });
  }

  Model model(std::span<const float> x) override {
    Model model = Model::zero(*context_, alphabet_, shard_.length);
    require_size(x, shard_);
    const Pairs<const float> pairs = spread(x.data());
    each_panel([&](Range panel) {
      launcher_.for_each(features(panel), make_parts(pairs, panel));
      each_pair(panel, Reorder<kStates, const float>{pairs, panel, staging()});
      device().copy(model.couplings.data() + model.place(panel.begin, panel.begin + 1), staging(),
                    ordered(model, panel).size_bytes(), exec::Stream::compute);
      std::ranges::transform(exec::download(device(), logits_.span().first(features(panel))),
                             model.fields.begin() + features({shard_.own.begin, panel.begin}),
                             &Logit::field);
    });
    return model;
  }

  double evaluate(std::span<const float> x, std::span<float> gradient) override {
    const exec::TraceRange range("potts.evaluate");
    require_size(x, shard_);
    require_size(gradient, shard_);
    const Pairs<const float> pairs = spread(x.data());
    each_panel([&](Range panel) {
      add_items(launcher_, sum_, 0, features(panel), make_parts(pairs, panel));
      each_pair(panel, MakeOperand<kStates, Operand>{pairs, panel, logits_.data(), couplings()});
      for (int first = 0; first < plan_.depth; first += plan_.batch) {
        add_batch(panel, {first, std::min(first + plan_.batch, plan_.depth)});
      }
      set_gradient(pairs, panel, gradient.data());
    });
    gather_back(gradient.data());
    double value = 0;
    sum_.take({&value, 1});
    return value;
  }

  void precondition(std::span<float> vector) override {
    require_size(vector, shard_);
    products_.for_each_team(
        std::int64_t{shard_.own.size()} * (shard_.reach() + 1),
        Precondition<kStates>{shard_, frequencies_.data(), static_cast<float>(weights_.total),
                              penalties_, vector.data()});
  }

 private:
  using Operand = typename Products::Operand;
  static constexpr int kGap = kStates - 1;

  [[nodiscard]] exec::Device& device() const { return context_->device(); }
  [[nodiscard]] static int features(Range columns) { return columns.size() * kGap; }

  [[nodiscard]] Sequences sequences(const exec::Buffer<std::uint8_t>& states) const {
    return {states.data(), plan_.padded_depth(), shard_.length, kGap};
  }
  [[nodiscard]] Operand couplings() const {
    return {couplings_.data(), exec::pieces<std::int64_t>(plan_.features(), tiles::kDepth)};
  }
  [[nodiscard]] Moments moments(Range panel) const {
    return {moments_.data(), plan_.panel_features(), features(panel)};
  }
  /// Outside an evaluation, the moments' memory holds what goes to or from the host.
  [[nodiscard]] float* staging() const { return reinterpret_cast<float*>(moments_.data()); }
  [[nodiscard]] std::span<float> ordered(const Model& model, Range panel) const {
    const std::size_t pairs = model.pairs_before(panel.end) - model.pairs_before(panel.begin);
    return {staging(), pairs * kStates * kStates};
  }

  [[nodiscard]] exec::Buffer<std::uint8_t> transpose(const Alignment& alignment) const {
    const std::int64_t count = std::int64_t{plan_.padded_depth()} * shard_.length;
    const exec::Buffer<std::uint8_t> rows(device(), alignment.states);
    exec::Buffer<std::uint8_t> states(device(), count);
    launcher_.for_each(count,
                       Transpose{rows.data(), plan_.depth, sequences(states), states.data()});
    device().synchronize(exec::Stream::compute);
    return states;
  }

  template <class Work>
  void each_panel(const Work& work) const {
    for (int first = shard_.own.begin; first < shard_.own.end; first += plan_.panel) {
      work(Range{first, std::min(first + plan_.panel, shard_.own.end)});
    }
  }

  template <class Kernel>
  void each_pair(Range panel, const Kernel& kernel) const {
    products_.for_each_team(std::int64_t{panel.size()} * shard_.length, kernel);
  }

  template <class T>
  void lend(T* vector) const {
    if (shard_.own.size() < shard_.length) {
      products_.for_each_team(std::int64_t{shard_.own.size()} * shard_.reach(),
                              Lend<kStates, T>{ghosts_.pairs(vector), ghosts_.lent()});
    }
  }

  /// Fills the ghosts.
  Pairs<const float> spread(const float* x) {
    lend(x);
    ghosts_.send();
    return ghosts_.pairs(x);
  }

  /// Adds the ghosts to the blocks that they stand for.
  void gather_back(float* vector) {
    ghosts_.send_back();
    lend(vector);
  }

  /// Returns the kernel that sums them into the logits.
  [[nodiscard]] MakeLogits make_parts(const Pairs<const float>& x, Range panel) const {
    each_pair(panel, MakeParts<kStates>{x, panel, frequencies_.data(), parts_.data()});
    launcher_.for_each(std::int64_t{features(panel)} * PartSums::runs(shard_.length),
                       SumRuns{shard_.length, kGap, parts_.data()});
    return {shard_, x.vector, panel, parts_.data(), penalties_, logits_.data()};
  }

  void set_fields(std::span<float> x, Range panel, const std::vector<float>& fields,
                  const Logit* logits) const {
    exec::upload(device(), std::span(staging(), features(panel)),
                 fields.data() + features({shard_.own.begin, panel.begin}));
    launcher_.for_each(features(panel), SetFields{shard_, panel, staging(), logits, x.data()});
  }

  void add_batch(Range panel, Range batch) const {
    const Energies energies{energies_.data(), plan_.energy_stride(), features(panel)};
    const Operand residuals{residuals_.data(), plan_.batch / tiles::kDepth};
    const Range padded{batch.begin, exec::round_up(batch.end, tiles::kDepth)};
    products_.energies(batch, couplings(), energies);
    add_items(launcher_, sum_, 0, std::int64_t{panel.size()} * padded.size() / 4,
              Conditionals<kStates, Operand>{sequences(states_), device_weights_.data(), panel,
                                             padded, logits_.data(), energies, residuals});
    products_.moments(batch, residuals, moments(panel));
  }

  void set_gradient(const Pairs<const float>& x, Range panel, float* gradient) const {
    const std::int64_t* totals =
        moments_.data() + std::int64_t{plan_.features()} * plan_.panel_features();
    launcher_.for_each(features(panel),
                       FieldGradient{shard_, panel, totals, logits_.data(), penalties_, gradient});
    for (const bool kept : {true, false}) {
      products_.for_each_team(
          std::int64_t{panel.size()} * shard_.reach(),
          PairGradient<kStates>{kept, x, ghosts_.pairs(gradient), panel, moments(panel),
                                frequencies_.data(), logits_.data(), penalties_});
    }
  }

  const comm::Context* context_;
  typename Products::Launcher launcher_;
  Plan plan_;
  Shard shard_;
  Alphabet alphabet_;
  Penalties penalties_;
  exec::Buffer<std::uint8_t> states_;
  Products products_;
  Weights weights_;
  Ghosts ghosts_;
  exec::Buffer<float> device_weights_{device(), static_cast<std::size_t>(plan_.padded_depth())};
  exec::Buffer<std::int32_t> counts_{device(), static_cast<std::size_t>(shard_.length) * kStates};
  exec::Buffer<float> frequencies_{device(), counts_.size()};
  exec::Buffer<Part> parts_{device(), plan_.part_count()};
  exec::Buffer<Logit> logits_{device(), static_cast<std::size_t>(plan_.panel_features())};
  exec::Buffer<std::uint32_t> couplings_{device(), plan_.operand_words(plan_.features())};
  exec::Buffer<float> energies_{device(), plan_.energy_count()};
  exec::Buffer<std::uint32_t> residuals_{device(), plan_.operand_words(plan_.batch)};
  exec::Buffer<std::int64_t> moments_{device(), plan_.moment_count()};
  reduce::Sums sum_{*context_, 1};
};

template <class Products>
std::unique_ptr<Objective> make_engine(const comm::Context& context, const Alignment& alignment,
                                       const ObjectiveSettings& settings, const Plan& plan) {
  if (alignment.alphabet == Alphabet::protein) {
    return std::make_unique<Engine<Products, state_count(Alphabet::protein)>>(context, alignment,
                                                                              settings, plan);
  }
  return std::make_unique<Engine<Products, state_count(Alphabet::rna)>>(context, alignment,
                                                                        settings, plan);
}

}  // namespace lockstep::potts
