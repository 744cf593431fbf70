/// The evaluation of the pseudo-likelihood on one back end. `cpu.cpp` and `cuda.cu` instantiate it.
///
/// With X the one-hot alignment, an evaluation forms the energies Z = X J, the residuals R of the
/// softmax of Z, and the moments G = X' R. Each rank does so for its own columns, one panel of
/// columns and one batch of sequences at a time.
#pragma once

#include "lockstep/exec/trace.hpp"
#include "lockstep/reduce/sums.hpp"
#include "potts/alignment/reweighting.hpp"
#include "potts/objective/gradient_kernels.hpp"
#include "potts/objective/halo.hpp"
#include "potts/objective/setup.hpp"
#include "potts/objective/vector_kernels.hpp"

namespace lockstep::potts {

template <class Launcher, int kStates>
class PseudoLikelihood final : public Objective {
 public:
  PseudoLikelihood(Launcher launcher, const ObjectiveSetup& setup)
      : context_(setup.context),
        launcher_(launcher),
        blocking_(setup.blocking),
        partition_(blocking_.partition),
        alphabet_(setup.alignment->alphabet),
        penalties_{static_cast<float>(setup.settings.field_penalty),
                   static_cast<float>(setup.settings.pair_factor * (partition_.length - 1))},
        states_(transpose(*setup.alignment)),
        products_(launcher, *context_, sequences(states_)),
        weights_(reweight(*setup.alignment, setup.settings.identity)),
        halo_(*context_, partition_) {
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
    launcher_.for_each(std::ssize(x), Clear{x.data()});
    const std::vector<float> fields = initial_fields(counts_.download(), partition_);
    for_each_panel([&](Range panel) { set_fields(x, panel, fields, nullptr); });
  }

  void start(std::span<float> x, const Model& model) override {
    require_shape(model, partition_);
    require_size(x, partition_);
    launcher_.for_each(std::ssize(x), Clear{x.data()});
    for_each_panel([&](Range panel) {
      exec::upload(device(), staged_couplings(model, panel),
                   model.couplings.data() + model.pair_offset(panel.begin, panel.begin + 1));
      for_each_pair(panel, CopyCouplings<kStates, float>{halo_.view(x.data()), panel, staging()});
    });
    reduce_halo(x.data());
    const CouplingView<const float> pairs = fill_halo(x.data());
    for_each_panel([&](Range panel) {
      launcher_.for_each(features(panel), compute_pair_terms(pairs, panel));
      set_fields(x, panel, model.fields, logits_.data());
    });
  }

  Model model(std::span<const float> x) override {
    Model model = Model::zero(*context_, alphabet_, partition_.length);
    require_size(x, partition_);
    const CouplingView<const float> pairs = fill_halo(x.data());
    for_each_panel([&](Range panel) {
      launcher_.for_each(features(panel), compute_pair_terms(pairs, panel));
      for_each_pair(panel, CopyCouplings<kStates, const float>{pairs, panel, staging()});
      device().copy(model.couplings.data() + model.pair_offset(panel.begin, panel.begin + 1),
                    staging(), staged_couplings(model, panel).size_bytes(), exec::Stream::compute);
      std::ranges::transform(exec::download(device(), logits_.span().first(features(panel))),
                             model.fields.begin() + features({partition_.own.begin, panel.begin}),
                             &LogitMap::field);
    });
    return model;
  }

  double evaluate(std::span<const float> x, std::span<float> gradient) override {
    const exec::TraceRange range("potts.evaluate");
    require_size(x, partition_);
    require_size(gradient, partition_);
    const CouplingView<const float> pairs = fill_halo(x.data());
    for_each_panel([&](Range panel) {
      add_items(launcher_, objective_sum_, 0, features(panel), compute_pair_terms(pairs, panel));
      for_each_pair(panel,
                    QuantizeCouplings<kStates, Operand>{pairs, panel, logits_.data(), couplings()});
      for (int first = 0; first < blocking_.depth; first += blocking_.batch) {
        add_batch(panel, {first, std::min(first + blocking_.batch, blocking_.depth)});
      }
      set_gradient(pairs, panel, gradient.data());
    });
    reduce_halo(gradient.data());
    double value = 0;
    objective_sum_.take({&value, 1});
    return value;
  }

  void precondition(std::span<float> vector) override {
    require_size(vector, partition_);
    products_.for_each_team(
        std::int64_t{partition_.own.size()} * (partition_.blocks_per_column() + 1),
        Precondition<kStates>{partition_, frequencies_.data(), static_cast<float>(weights_.neff),
                              penalties_, vector.data()});
  }

 private:
  using Products = OneHotProducts<Launcher>;
  using Operand = typename Products::Operand;
  static constexpr int kGap = kStates - 1;

  [[nodiscard]] exec::Device& device() const { return context_->device(); }
  [[nodiscard]] static int features(Range columns) { return columns.size() * kGap; }

  [[nodiscard]] DeviceAlignment sequences(const exec::Buffer<std::uint8_t>& states) const {
    return {states.data(), blocking_.padded_depth(), partition_.length, kGap};
  }
  [[nodiscard]] Operand couplings() const {
    return {couplings_.data(), exec::ceil_div<std::int64_t>(blocking_.features(), tiles::kDepth)};
  }
  [[nodiscard]] Moments moments(Range panel) const {
    return {moments_.data(), blocking_.panel_features(), features(panel)};
  }
  /// Outside an evaluation, the moments' memory stages the copies to and from the host.
  [[nodiscard]] float* staging() const { return reinterpret_cast<float*>(moments_.data()); }
  /// Returns the part of the staging memory that holds a panel's couplings in a `Model`'s order.
  [[nodiscard]] std::span<float> staged_couplings(const Model& model, Range panel) const {
    const std::size_t pairs = model.pairs_before(panel.end) - model.pairs_before(panel.begin);
    return {staging(), pairs * kStates * kStates};
  }

  [[nodiscard]] exec::Buffer<std::uint8_t> transpose(const Alignment& alignment) const {
    const std::int64_t count = std::int64_t{blocking_.padded_depth()} * partition_.length;
    const exec::Buffer<std::uint8_t> rows(device(), alignment.states);
    exec::Buffer<std::uint8_t> states(device(), count);
    launcher_.for_each(
        count, TransposeAlignment{rows.data(), blocking_.depth, sequences(states), states.data()});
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
    for (int first = partition_.own.begin; first < partition_.own.end; first += blocking_.panel) {
      work(Range{first, std::min(first + blocking_.panel, partition_.own.end)});
    }
  }

  template <class Kernel>
  void for_each_pair(Range panel, const Kernel& kernel) const {
    products_.for_each_team(std::int64_t{panel.size()} * partition_.length, kernel);
  }

  /// Packs the boundary blocks of a constant vector, or adds the returned blocks to a mutable one.
  template <class T>
  void transfer_boundary(T* vector) const {
    if (partition_.own.size() < partition_.length) {
      products_.for_each_team(std::int64_t{partition_.own.size()} * partition_.blocks_per_column(),
                              TransferBoundary<kStates, T>{halo_.view(vector), halo_.boundary()});
    }
  }

  /// Brings the couplings that other ranks own into the halo.
  CouplingView<const float> fill_halo(const float* x) {
    transfer_boundary(x);
    halo_.forward();
    return halo_.view(x);
  }

  /// Adds each block of the halo to the block that its owner holds.
  void reduce_halo(float* vector) {
    halo_.reverse();
    transfer_boundary(vector);
  }

  /// Computes a panel's pair terms, and returns the kernel that sums them into the logit maps.
  [[nodiscard]] ComputeLogitMaps compute_pair_terms(const CouplingView<const float>& x,
                                                    Range panel) const {
    for_each_pair(panel, ComputePairTerms<kStates>{x, panel, frequencies_.data(), terms_.data()});
    launcher_.for_each(std::int64_t{features(panel)} * FeatureSums::segments(partition_.length),
                       SumSegments{partition_.length, kGap, terms_.data()});
    return {partition_, x.vector, panel, terms_.data(), penalties_, logits_.data()};
  }

  void set_fields(std::span<float> x, Range panel, const std::vector<float>& fields,
                  const LogitMap* logits) const {
    exec::upload(device(), std::span(staging(), features(panel)),
                 fields.data() + features({partition_.own.begin, panel.begin}));
    launcher_.for_each(features(panel), SetFields{partition_, panel, staging(), logits, x.data()});
  }

  /// Adds a batch's loss to the objective, and its residuals to the panel's moments.
  void add_batch(Range panel, Range batch) const {
    const Energies energies{energies_.data(), blocking_.energy_stride(), features(panel)};
    const Operand residuals{residuals_.data(), blocking_.batch / tiles::kDepth};
    const Range padded{batch.begin, exec::round_up(batch.end, tiles::kDepth)};
    products_.energies(batch, couplings(), energies);
    add_items(
        launcher_, objective_sum_, 0, std::int64_t{panel.size()} * padded.size() / 4,
        ConditionalLikelihood<kStates, Operand>{sequences(states_), device_weights_.data(), panel,
                                                padded, logits_.data(), energies, residuals});
    products_.moments(batch, residuals, moments(panel));
  }

  void set_gradient(const CouplingView<const float>& x, Range panel, float* gradient) const {
    const std::int64_t* totals =
        moments_.data() + std::int64_t{blocking_.features()} * blocking_.panel_features();
    launcher_.for_each(features(panel), FieldGradient{partition_, panel, totals, logits_.data(),
                                                      penalties_, gradient});
    for (const bool is_owner : {true, false}) {
      products_.for_each_team(
          std::int64_t{panel.size()} * partition_.blocks_per_column(),
          CouplingGradient<kStates>{is_owner, x, halo_.view(gradient), panel, moments(panel),
                                    frequencies_.data(), logits_.data(), penalties_});
    }
  }

  const comm::Context* context_;
  Launcher launcher_;
  Blocking blocking_;
  ColumnPartition partition_;
  Alphabet alphabet_;
  L2Penalties penalties_;
  exec::Buffer<std::uint8_t> states_;
  Products products_;
  SequenceWeights weights_;
  CouplingHalo halo_;
  exec::Buffer<float> device_weights_{device(), static_cast<std::size_t>(blocking_.padded_depth())};
  exec::Buffer<std::int32_t> counts_{device(),
                                     static_cast<std::size_t>(partition_.length) * kStates};
  exec::Buffer<float> frequencies_{device(), counts_.size()};
  exec::Buffer<PairTerms> terms_{device(), blocking_.term_count()};
  exec::Buffer<LogitMap> logits_{device(), static_cast<std::size_t>(blocking_.panel_features())};
  exec::Buffer<std::uint32_t> couplings_{device(), blocking_.operand_words(blocking_.features())};
  exec::Buffer<float> energies_{device(), blocking_.energy_count()};
  exec::Buffer<std::uint32_t> residuals_{device(), blocking_.operand_words(blocking_.batch)};
  exec::Buffer<std::int64_t> moments_{device(), blocking_.moment_count()};
  reduce::Sums objective_sum_{*context_, 1};
};

template <class Launcher>
std::unique_ptr<Objective> make_objective(Launcher launcher, const ObjectiveSetup& setup) {
  if (setup.alignment->alphabet == Alphabet::protein) {
    return std::make_unique<PseudoLikelihood<Launcher, state_count(Alphabet::protein)>>(launcher,
                                                                                        setup);
  }
  return std::make_unique<PseudoLikelihood<Launcher, state_count(Alphabet::rna)>>(launcher, setup);
}

}  // namespace lockstep::potts
