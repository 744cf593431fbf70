/// Runs the tasks of a plan on one back end, and owns their work arrays.
///
/// With X the one-hot alignment, an evaluation forms the energies Z = X J, the residuals R of the
/// softmax of Z, and the moments G = X' R. The products cover the panel of a rank's group, and the
/// kernels over pairs cover the part of it that the rank holds.
#pragma once

#include "lockstep/reduce/sums.hpp"
#include "potts/objective/exchanges.hpp"
#include "potts/objective/gradient_kernels.hpp"
#include "potts/objective/message_kernels.hpp"
#include "potts/objective/vector_kernels.hpp"
#include "potts/teams/teams.hpp"

namespace lockstep::potts {

template <class Launcher, int kStates>
class Evaluation {
 public:
  using Products = OneHotProducts<Launcher>;

  /// What stays the same during a fit. It must outlive the evaluation.
  struct Inputs {
    const Plan* plan;
    const Products* products;
    DeviceAlignment sequences;
    const float* weights;
    const float* frequencies;
    L2Penalties penalties;
    double group_penalty;
    ModelStates states;
  };

  Evaluation(Launcher launcher, const comm::Context& context, const Inputs& inputs)
      : context_(&context), launcher_(launcher), in_(inputs), exchanges_(context, *inputs.plan) {}

  /// Returns the objective at x, and sets its gradient.
  double operator()(const float* x, float* gradient) {
    for (const Task& task : in_.plan->tasks) {
      run(task, exchanges_.view(x), exchanges_.view(gradient));
    }
    if (in_.group_penalty > 0) {
      const std::int64_t blocks = std::ssize(group_shares_);
      for_each_team(blocks, GroupPenalty<kStates>{partition(), in_.group_penalty, x, gradient,
                                                  group_shares_.data()});
      add_items(launcher_, objective_sum_, 0, blocks, PenaltyShare{group_shares_.data()});
    }
    double value = 0;
    objective_sum_.take({&value, 1});
    return value;
  }

  template <class Kernel>
  void for_each_team(std::int64_t count, const Kernel& kernel) const {
    Teams<Launcher>::template for_each<kScratch>(launcher_, count, kernel);
  }

  [[nodiscard]] CouplingView<float> view(float* vector) const { return exchanges_.view(vector); }

  /// Brings the couplings that other ranks own into the halo.
  CouplingView<const float> fill_halo(const float* x) {
    transfer_boundary(exchanges_.view(x), {0, in_.plan->boundary_blocks});
    exchanges_.run_all(Exchange::Kind::couplings);
    return exchanges_.view(x);
  }

  /// Adds each block of the halo to the block that its owner holds.
  void reduce_halo(float* vector) {
    exchanges_.run_all(Exchange::Kind::gradient);
    transfer_boundary(view(vector), {0, in_.plan->boundary_blocks});
  }

  /// Computes the logit maps of some of this rank's columns, at most a panel's.
  [[nodiscard]] std::span<const LogitMap> logit_maps_of(const CouplingView<const float>& x,
                                                        Range columns) const {
    compute_pair_terms(x, columns, {0, partition().length});
    set_logit_maps(x, columns, logits_.data());
    return logits_.span().first(features(columns));
  }

  /// Outside an evaluation, the moments' memory can stage a panel's couplings for the host.
  [[nodiscard]] float* staging() const { return reinterpret_cast<float*>(moments_.data()); }

 private:
  using Operand = typename Products::Operand;
  using enum Task::Kind;
  static constexpr int kGap = kStates - 1;
  static constexpr int kScratch = scratch_size(kStates);

  [[nodiscard]] exec::Device& device() const { return context_->device(); }
  [[nodiscard]] const Blocking& blocking() const { return in_.plan->blocking; }
  [[nodiscard]] const ColumnPartition& partition() const { return blocking().partition; }
  [[nodiscard]] const MessageBuffers& buffers() const { return exchanges_.buffers(); }
  [[nodiscard]] static int features(Range columns) { return columns.size() * kGap; }

  [[nodiscard]] Operand couplings() const {
    return {couplings_.data(), exec::ceil_div<std::int64_t>(blocking().features(), tiles::kDepth)};
  }
  [[nodiscard]] Operand residuals() const {
    return {residuals_.data(), blocking().batch / tiles::kDepth};
  }
  [[nodiscard]] Energies energies_of(Range panel) const {
    return {energies_.data(), partial_energies_.data(), blocking().energy_stride(),
            features(panel)};
  }
  [[nodiscard]] Moments moments_of(Range panel, bool adds = false) const {
    return {moments_.data(), blocking().panel_features(), features(panel), adds};
  }
  [[nodiscard]] OperandRows rows_in(const exec::Buffer<std::int64_t>& buffer) const {
    return {reinterpret_cast<std::int32_t*>(buffer.data()), blocking().features()};
  }

  template <class Kernel>
  void for_each_pair(Range columns, int others, const Kernel& kernel) const {
    for_each_team(std::int64_t{columns.size()} * others, kernel);
  }

  void run(const Task& task, const CouplingView<const float>& x,
           const CouplingView<float>& gradient) {
    switch (task.kind) {
      case mark:
        exchanges_.mark();
        break;
      case post:
        exchanges_.post(task.index);
        break;
      case await:
        exchanges_.await(task.index);
        break;
      case pack:
        transfer_boundary(x, task.piece.arc);
        break;
      case pack_with_maxima:
        launcher_.for_each(blocking().features(), Clear<std::uint64_t>{buffers().maxima.data()});
        for_each_team(task.piece.arc.size(),
                      PackWithMaxima<kStates>{x, exchanges_.boundary_pairs(),
                                              buffers().boundary.data(), buffers().maxima.data()});
        break;
      case penalties:
        add_items(launcher_, objective_sum_, 0, std::ssize(penalty_shares_),
                  PenaltyShare{penalty_shares_.data()});
        break;
      case unpack:
        transfer_boundary(gradient, task.piece.arc);
        break;
      case energies:
      case likelihood:
      case further_batches:
      case moments:
      case import_operand:
      case export_moments:
        run_on_sequences(task);
        break;
      default:
        run_on_own_columns(task, x, gradient);
    }
  }

  void run_on_own_columns(const Task& task, const CouplingView<const float>& x,
                          const CouplingView<float>& gradient) const {
    const Range panel = blocking().own_panel(task.index, blocking().rank);
    if (panel.size() == 0) {
      return;
    }
    const Range arc = task.piece.arc;
    const int length = partition().length;
    const int rows = blocking().features() + 1;
    const Range pooled = blocking().group_panel(task.index, blocking().rank);
    LogitMap* logits = logits_.data() + std::ptrdiff_t{panel.begin - pooled.begin} * kGap;
    const auto set_gradient = [&](PairKind kind, Range others) {
      for_each_pair(panel, others.size(),
                    CouplingGradient<kStates>{kind, others, x, gradient, panel, moments_of(panel),
                                              in_.frequencies, logits, in_.penalties,
                                              in_.states.ignores_gaps});
    };
    switch (task.kind) {
      case local_terms:
        compute_pair_terms(x, panel, arc, buffers().maxima.span());
        break;
      case scales:
        set_scales(panel, logits);
        break;
      case pair_terms:
        compute_pair_terms(x, panel, arc);
        break;
      case logit_maps:
        set_logit_maps(x, panel, logits);
        break;
      case quantize:
        for_each_pair(panel, arc.size(),
                      QuantizeCouplings<kStates, Operand>{x, panel, arc, logits, couplings()});
        break;
      case export_operand:
        for_each_pair(panel, length,
                      QuantizeCouplings<kStates, OperandRows>{
                          x, panel, {0, length}, logits, rows_in(buffers().exported)});
        launcher_.for_each(features(panel), ExportLogitMaps{logits, rows_in(buffers().exported)});
        break;
      case import_moments:
        launcher_.for_each(
            std::int64_t{features(panel)} * rows,
            ImportMoments<kGap>{buffers().imported.data(), blocking().multiplying_ranks(), rows,
                                moments_of(panel)});
        break;
      case field_gradient:
        launcher_.for_each(features(panel),
                           FieldGradient{partition(), panel,
                                         moments_.data() + (rows - 1) * moments_of(panel).stride,
                                         logits, in_.penalties, gradient.vector});
        break;
      case halo_gradient:
        set_gradient(PairKind::halo, arc);
        break;
      default:
        set_gradient(PairKind::owned, {0, partition().blocks_per_column()});
        set_gradient(PairKind::local, {0, partition().local_reach(panel)});
    }
  }

  void run_on_sequences(const Task& task) const {
    const Range panel = blocking().group_panel(task.index, blocking().rank);
    const int last = blocking().batches() - 1;
    if (panel.size() == 0 || last < 0) {
      return;
    }
    const std::int64_t count = features(panel);
    const auto multiply_energies = [&](int b, const Piece& piece) {
      in_.products->energies(blocking().batch_at(b), piece, couplings(), energies_of(panel));
    };
    const auto multiply_moments = [&](int b, const Piece& piece) {
      in_.products->moments(blocking().batch_at(b), piece, residuals(), moments_of(panel, b > 0));
    };
    switch (task.kind) {
      case import_operand:
        launcher_.for_each(
            count * (kLogitWords + blocking().features()) / 4,
            ImportOperand<Operand>{rows_in(buffers().imported), logits_.data(), couplings()});
        break;
      case energies:
        multiply_energies(0, task.piece);
        break;
      case likelihood:
        add_likelihood(panel, blocking().batch_at(0));
        break;
      case further_batches:
        for (int b = 1; b <= last; ++b) {
          multiply_moments(b - 1, {{0, blocking().row_grains()}});
          multiply_energies(b, {{0, blocking().depth_grains()}});
          add_likelihood(panel, blocking().batch_at(b));
        }
        break;
      case moments:
        multiply_moments(last, task.piece);
        break;
      default:
        launcher_.for_each(count * (blocking().features() + 1),
                           ExportMoments<kGap>{moments_of(panel), blocking().features() + 1,
                                               buffers().exported.data()});
    }
  }

  /// Packs the boundary blocks of a constant vector, or adds the returned blocks to a mutable one.
  template <class T>
  void transfer_boundary(const CouplingView<T>& vector, Range slots) const {
    for_each_team(slots.size(),
                  TransferBoundary<kStates, T>{vector, exchanges_.boundary_pairs(),
                                               buffers().boundary.data(), slots.begin});
  }

  void compute_pair_terms(const CouplingView<const float>& x, Range panel, Range arc,
                          std::span<std::uint64_t> maxima = {}) const {
    for_each_pair(
        panel, arc.size(),
        ComputePairTerms<kStates>{x, panel, arc, in_.frequencies, terms_.data(), maxima.data()});
  }

  void set_logit_maps(const CouplingView<const float>& x, Range panel, LogitMap* logits) const {
    launcher_.for_each(std::int64_t{features(panel)} * FeatureSums::segments(partition().length),
                       SumSegments{partition().length, kGap, terms_.data()});
    for_each_team(features(panel),
                  ComputeLogitMaps{partition(), x.vector, panel, terms_.data(), in_.penalties,
                                   logits, penalty_shares_.data(), in_.states.letters});
  }

  void set_scales(Range panel, LogitMap* logits) const {
    std::uint64_t* maxima = buffers().maxima.data() + std::ptrdiff_t{panel.begin} * kGap;
    const exec::Buffer<std::uint64_t>& received = buffers().received_maxima;
    launcher_.for_each(std::ssize(received), MergeMaxima{received.data(), features(panel), maxima});
    launcher_.for_each(features(panel), SetScales{maxima, logits});
  }

  /// Adds a batch's loss to the objective, and sets its residuals.
  void add_likelihood(Range panel, Range batch) const {
    const Range padded{batch.begin, exec::round_up(batch.end, tiles::kDepth)};
    add_items(launcher_, objective_sum_, 0, std::int64_t{panel.size()} * padded.size() / 4,
              ConditionalLikelihood<kStates, Operand>{in_.sequences, in_.weights, panel, padded,
                                                      logits_.data(), energies_of(panel),
                                                      residuals(), in_.states.ignores_gaps});
  }

  const comm::Context* context_;
  Launcher launcher_;
  Inputs in_;
  Exchanges exchanges_;
  exec::Buffer<PairTerms> terms_{device(), blocking().term_count()};
  exec::Buffer<LogitMap> logits_{device(), static_cast<std::size_t>(blocking().panel_features())};
  exec::Buffer<std::uint32_t> couplings_{device(), blocking().operand_words(blocking().features())};
  exec::Buffer<float> energies_{device(), blocking().energy_count()};
  exec::Buffer<std::int64_t> partial_energies_{device(), blocking().partial_energy_count()};
  exec::Buffer<std::uint32_t> residuals_{device(), blocking().operand_words(blocking().batch)};
  exec::Buffer<std::int64_t> moments_{device(), blocking().moment_count()};
  exec::Buffer<double> penalty_shares_{device(),
                                       static_cast<std::size_t>(features(partition().own))};
  exec::Buffer<double> group_shares_{
      device(), in_.group_penalty > 0
                    ? std::size_t(partition().own.size()) * partition().blocks_per_column()
                    : 0};
  reduce::Sums objective_sum_{*context_, 1};
};

}  // namespace lockstep::potts
