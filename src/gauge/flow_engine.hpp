/// `Flow` for one back end and group.
#pragma once

#include <bit>
#include <limits>
#include <memory>

#include "gauge/field_engine.hpp"
#include "gauge/flow_kernels.hpp"

namespace lockstep::gauge {

/// Luscher's scheme as three kicks and drifts from rest. With Z_i the step times stage i's flow,
/// the exponents are Z_0 / 4, then 8/9 Z_1 - 17/36 Z_0, and then 3/4 Z_2 less the one before.
inline constexpr std::array<Move, kFlowStages> kRungeKutta{
    {{1, 1.0 / 4}, {-32.0 / 17, -17.0 / 36}, {27.0 / 17, 17.0 / 36}}};

/// The exponents add up to Z_0 / 4 + 3/4 Z_2, and a second-order scheme's to 2 Z_1 - Z_0. This is
/// the difference, from the momenta after each stage.
inline constexpr std::array<double, kFlowStages> kStepError{5.0 / 4 - 17.0 / 16,
                                                            17.0 / 16 - 17.0 / 36, 17.0 / 36};

template <class Launcher, class G>
class FlowEngine final : public Flow, public FieldEngine<Launcher, G> {
 public:
  FlowEngine(const comm::Context& context, const Theory& theory, const comm::Decomposition& lattice,
             const FlowSettings& settings)
      : Base(context, theory, lattice, flow_storage(theory, settings)),
        context_(&context),
        settings_(settings),
        largest_(context.device(), 1),
        slice_sums_(context, kSliceValues * theory.size[kTime]) {
    for (int i = 0; i < flow_storage(theory, settings).algebra_fields; ++i) {
      momenta_.emplace_back(context.device(), box());
    }
    if (settings.kernel == FlowKernel::zeuthen) {
      force_halo_ =
          std::make_unique<comm::Halo>(context, lattice, kZeuthenReach, AlgebraField::kFormat);
    }
  }

  void advance(double size, std::int64_t steps) override {
    const exec::TraceRange range("gauge.flow");
    for (std::int64_t step = 0; step < steps; ++step) {
      for (int stage = 0; stage < kFlowStages; ++stage) {
        take_stage(size, stage);
      }
    }
    this->halo().finish();
  }

  double try_step(double size) override {
    if (!(settings_.tolerance > 0)) {
      throw InputError("a flow without a tolerance doesn't estimate its error");
    }
    this->keep();
    advance(size, 1);
    largest_.upload(std::array{std::uint32_t{0}});
    this->each_site(LargestCombination<G>{
        box(), {momenta_of(0), momenta_of(1), momenta_of(2)}, kStepError, largest_.data()});
    const auto bits =
        static_cast<std::uint32_t>(context_->ranks().max_whole(largest_.download()[0]));
    // The Frobenius norm over N^2, as in Fritzsch and Ramos, arXiv:1301.4388.
    const double error = std::sqrt(std::bit_cast<float>(bits) / 2.0) / (G::kColours * G::kColours);
    if (!(error <= settings_.tolerance)) {
      this->go_back();
    }
    return error;
  }

  std::vector<FlowSlice> slices() override {
    const exec::TraceRange range("gauge.clover");
    using reduce::add_sites;
    add_sites<reduce::Slices::apart>(this->launcher(), slice_sums_,
                                     kSliceValues * box().origin[kTime], box().owned(),
                                     CloverTerms<G>{box(), this->wide_links()});
    const std::vector<double> totals = slice_sums_.take();
    const Geometry& geometry = theory().geometry;
    const bool has_charge =
        geometry.dimensions == 4 || (geometry.dimensions == 2 && G::kColours == 1);
    const double sites = slice_sites(theory());
    std::vector<FlowSlice> result;
    for (int t = 0; t < theory().size[kTime]; ++t) {
      // An end slice has half the weight in space, and half of the leaves in time.
      const double planes = (spatial_planes(geometry) + temporal_planes(geometry)) *
                            (box().is_end(t - box().origin[kTime]) ? 0.5 : 1);
      const double* terms = &totals[std::size_t{kSliceValues} * t];
      result.push_back({2 * (G::kColours * planes - terms[kPlaquetteEnergy] / sites),
                        terms[kCloverEnergy] / sites,
                        has_charge ? terms[kCharge] : std::numeric_limits<double>::quiet_NaN()});
    }
    return result;
  }

 private:
  using Base = FieldEngine<Launcher, G>;
  using Base::box;
  using Base::theory;
  using AlgebraField = comm::Field<typename G::Algebra, kDirections>;

  [[nodiscard]] MomentumView<G> momenta_of(int stage) const {
    return momenta_[settings_.tolerance > 0 ? stage : 0].view();
  }

  /// The flow is 2 N / beta times the force, and twice that in an end slice (Luscher and Schaefer,
  /// arXiv:1206.2809, appendix B).
  void take_stage(double size, int stage) {
    const double kick = 2 * size * kRungeKutta[stage].kick;
    const Stride<G> stride{.before = momenta_of(std::max(0, stage - 1)),
                           .after = momenta_of(stage),
                           .from_rest = stage == 0,
                           .kick = kick,
                           .end_kick = kick,
                           .drift = kRungeKutta[stage].drift,
                           .restores_unitarity = stage == kFlowStages - 1};
    if (settings_.kernel != FlowKernel::zeuthen) {
      this->leap_under(settings_.kernel == FlowKernel::wilson ? kWilson : kSymanzik, stride);
      return;
    }
    const AlgebraField& force = momenta_.back();
    this->leap_under(kSymanzik, {.before = force.view(),
                                 .after = force.view(),
                                 .from_rest = true,
                                 .kick = 1,
                                 .end_kick = 1});
    force_halo_->exchange(force.data());
    this->leap(box(), ZeuthenAction<G>{force.view()}, stride);
  }

  const comm::Context* context_;
  FlowSettings settings_;
  std::vector<AlgebraField> momenta_;  ///< For the Zeuthen flow, the last is the Symanzik force.
  std::unique_ptr<comm::Halo> force_halo_;
  exec::Buffer<std::uint32_t> largest_;
  reduce::Sums slice_sums_;
};

}  // namespace lockstep::gauge
