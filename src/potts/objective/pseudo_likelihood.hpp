/// The pseudo-likelihood on one back end: its alignment and weights, and the conversions between
/// its vector and a model. `cpu.cpp` and `cuda.cu` instantiate it.
#pragma once

#include "lockstep/exec/trace.hpp"
#include "potts/alignment/reweighting.hpp"
#include "potts/objective/evaluation.hpp"
#include "potts/objective/padding.hpp"
#include "potts/objective/setup.hpp"
#include "potts/plan/kernel_states.hpp"

namespace lockstep::potts {

template <class Launcher, int kStates>
class PseudoLikelihood final : public Objective {
 public:
  PseudoLikelihood(Launcher launcher, const ObjectiveSetup& setup)
      : context_(setup.context),
        launcher_(launcher),
        plan_(setup.plan),
        partition_(blocking().partition),
        alphabet_(setup.alignment->alphabet),
        penalties_{static_cast<float>(setup.settings.field_penalty),
                   static_cast<float>(setup.settings.pair_factor * (partition_.length - 1))},
        group_penalty_(setup.settings.group_penalty),
        model_states_{state_count(alphabet_) - 1, setup.settings.ignores_gaps},
        states_(transpose(*setup.alignment)),
        products_(launcher, *context_, sequences(states_), blocking().resources()),
        weights_(reweight(*setup.alignment, setup.settings.identity)) {
    std::vector<float> padded(weights_.values.begin(), weights_.values.end());
    padded.resize(device_weights_.size());
    device_weights_.upload(padded);
    launcher_.for_each(std::int64_t{partition_.length} * kStates,
                       CountStates{sequences(states_), device_weights_.data(), weights_.neff,
                                   counts_.data(), frequencies_.data()});
  }

  [[nodiscard]] const std::vector<double>& weights() const override { return weights_.values; }
  [[nodiscard]] double neff() const override { return weights_.neff; }
  [[nodiscard]] optimize::Layout layout() const override {
    const auto values_per_column = static_cast<std::uint64_t>(partition_.values_per_column());
    return {values_per_column * partition_.length, values_per_column};
  }

  void start(std::span<float> x) override {
    require_size(x, partition_);
    launcher_.for_each(std::ssize(x), Clear<float>{x.data()});
    const std::vector<float> fields = initial_fields(
        counts_.download(), partition_, model_states_.letters, model_states_.ignores_gaps);
    for_each_panel([&](Range panel) { set_fields(x, panel, fields, nullptr); });
  }

  void start(std::span<float> x, const Model& model) override {
    require_shape(model, alphabet_, partition_);
    require_size(x, partition_);
    launcher_.for_each(std::ssize(x), Clear<float>{x.data()});
    for_each_panel([&](Range panel) {
      const std::vector<float> padded =
          padded_couplings(model, panel, kStates, model_states_.ignores_gaps);
      exec::upload(device(), staged_couplings(model, panel), padded.data());
      for_each_pair(panel,
                    CopyCouplings<kStates, float>{evaluation_.view(x.data()), panel, staging()});
    });
    evaluation_.reduce_halo(x.data());
    const CouplingView<const float> pairs = evaluation_.fill_halo(x.data());
    const std::vector<float> fields = resized_rows(model.fields, model_states_.letters, kGap);
    for_each_panel([&](Range panel) {
      set_fields(x, panel, fields, evaluation_.logit_maps_of(pairs, panel).data());
    });
  }

  Model model(std::span<const float> x) override {
    Model model = Model::zero(*context_, alphabet_, partition_.length);
    model.ignores_gaps = model_states_.ignores_gaps;
    require_size(x, partition_);
    const CouplingView<const float> pairs = evaluation_.fill_halo(x.data());
    std::vector<float> fields(features(partition_.own));
    for_each_panel([&](Range panel) {
      for_each_pair(panel, CopyCouplings<kStates, const float>{pairs, panel, staging()});
      download_couplings(device(), staged_couplings(model, panel), kStates, panel, model);
      std::ranges::transform(exec::download(device(), evaluation_.logit_maps_of(pairs, panel)),
                             fields.begin() + features({partition_.own.begin, panel.begin}),
                             &LogitMap::field);
    });
    model.fields = resized_rows(fields, kGap, model_states_.letters);
    return model;
  }

  double evaluate(std::span<const float> x, std::span<float> gradient) override {
    const exec::TraceRange range("potts.evaluate");
    require_size(x, partition_);
    require_size(gradient, partition_);
    return evaluation_(x.data(), gradient.data());
  }

  void precondition(std::span<float> vector) override {
    require_size(vector, partition_);
    // The group penalty's curvature is lambda_g / |J_ij|, and a block's norm is typically this.
    constexpr double kTypicalNorm = 0.1;
    const L2Penalties effective{
        penalties_.field,
        penalties_.coupling + static_cast<float>(group_penalty_ / (2 * kTypicalNorm))};
    evaluation_.for_each_team(
        std::int64_t{partition_.own.size()} * (partition_.blocks_per_column() + 1),
        Precondition<kStates>{partition_, frequencies_.data(), static_cast<float>(weights_.neff),
                              effective, model_states_, vector.data()});
  }

 private:
  using Products = OneHotProducts<Launcher>;
  static constexpr int kGap = kStates - 1;

  [[nodiscard]] exec::Device& device() const { return context_->device(); }
  [[nodiscard]] const Blocking& blocking() const { return plan_.blocking; }
  [[nodiscard]] static int features(Range columns) { return columns.size() * kGap; }

  [[nodiscard]] DeviceAlignment sequences(const exec::Buffer<std::uint8_t>& states) const {
    return {states.data(), blocking().padded_depth(), partition_.length, kGap};
  }
  [[nodiscard]] float* staging() const { return evaluation_.staging(); }
  /// Returns the part of the staging memory that holds a panel's couplings in a `Model`'s order.
  [[nodiscard]] std::span<float> staged_couplings(const Model& model, Range panel) const {
    const std::size_t pairs = model.pairs_before(panel.end) - model.pairs_before(panel.begin);
    return {staging(), pairs * kStates * kStates};
  }

  [[nodiscard]] exec::Buffer<std::uint8_t> transpose(const Alignment& alignment) const {
    const std::int64_t count = std::int64_t{blocking().padded_depth()} * partition_.length;
    const exec::Buffer<std::uint8_t> rows(device(), alignment.states);
    exec::Buffer<std::uint8_t> states(device(), count);
    launcher_.for_each(
        count, TransposeAlignment{rows.data(), blocking().shape.depth, model_states_.letters,
                                  sequences(states), states.data()});
    device().synchronize(exec::Stream::compute);
    return states;
  }

  [[nodiscard]] SequenceWeights reweight(const Alignment& alignment, double identity) const {
    return reweight_sequences(context_->ranks(), alignment, identity, [&](int threshold) {
      return products_.count_neighbours(alignment, threshold);
    });
  }

  template <class Work>
  void for_each_panel(const Work& work) const {
    for (int p = 0; p < blocking().panels(); ++p) {
      if (const Range panel = blocking().own_panel(p, blocking().rank); panel.size() > 0) {
        work(panel);
      }
    }
  }

  template <class Kernel>
  void for_each_pair(Range panel, const Kernel& kernel) const {
    evaluation_.for_each_team(std::int64_t{panel.size()} * partition_.length, kernel);
  }

  void set_fields(std::span<float> x, Range panel, const std::vector<float>& fields,
                  const LogitMap* logits) const {
    exec::upload(device(), std::span(staging(), features(panel)),
                 fields.data() + features({partition_.own.begin, panel.begin}));
    launcher_.for_each(features(panel), SetFields{partition_, panel, staging(), logits, x.data()});
  }

  const comm::Context* context_;
  Launcher launcher_;
  Plan plan_;
  ColumnPartition partition_;
  Alphabet alphabet_;
  L2Penalties penalties_;
  double group_penalty_;
  ModelStates model_states_;
  exec::Buffer<std::uint8_t> states_;
  Products products_;
  SequenceWeights weights_;
  exec::Buffer<float> device_weights_{device(),
                                      static_cast<std::size_t>(blocking().padded_depth())};
  exec::Buffer<std::int32_t> counts_{device(),
                                     static_cast<std::size_t>(partition_.length) * kStates};
  exec::Buffer<float> frequencies_{device(), counts_.size()};
  Evaluation<Launcher, kStates> evaluation_{
      launcher_,
      *context_,
      {&plan_, &products_, sequences(states_), device_weights_.data(), frequencies_.data(),
       penalties_, group_penalty_, model_states_}};
};

template <class Launcher>
std::unique_ptr<Objective> make_objective(Launcher launcher, const ObjectiveSetup& setup) {
  return with_kernel_states(
      kernel_states(setup.alignment->alphabet), [&](auto states) -> std::unique_ptr<Objective> {
        return std::make_unique<PseudoLikelihood<Launcher, decltype(states)::value>>(launcher,
                                                                                     setup);
      });
}

}  // namespace lockstep::potts
