/// `Flow` for one back end and group.
#pragma once

#include <bit>
#include <limits>
#include <memory>

#include "gauge/action/gauge_action.hpp"
#include "gauge/action/kick_drift.hpp"
#include "gauge/backends/factories.hpp"
#include "gauge/lattice/counts.hpp"
#include "gauge/lattice/field_engine.hpp"
#include "gauge/measure/flow_constants.hpp"
#include "gauge/measure/flow_kernels.hpp"
#include "lockstep/exec/trace.hpp"

namespace lockstep::gauge {

/// Luscher's Runge-Kutta scheme, written as three kicks and drifts from zero momenta. With Z_i the
/// step times the flow at stage i, the exponents are Z_0 / 4, then 8/9 Z_1 - 17/36 Z_0, and then
/// 3/4 Z_2 less the one before.
inline constexpr std::array<Move, kFlowStages> kRungeKutta{
    {{1, 1.0 / 4}, {-32.0 / 17, -17.0 / 36}, {27.0 / 17, 17.0 / 36}}};

/// The weights of the momenta after each stage in a step's error estimate. The estimate is the
/// difference between this scheme's total exponent, Z_0 / 4 + 3/4 Z_2, and a second-order scheme's,
/// 2 Z_1 - Z_0.
inline constexpr std::array<double, kFlowStages> kStepError{5.0 / 4 - 17.0 / 16,
                                                            17.0 / 16 - 17.0 / 36, 17.0 / 36};

template <class Launcher, class G>
class FlowEngine final : public Flow, public FieldEngine<Launcher, G> {
 public:
  FlowEngine(const LatticeSetup& setup, const FlowSettings& settings)
      : Base(setup),
        settings_(settings),
        max_error_bits_(setup.context->device(), 1),
        slice_sums_(*setup.context, kSliceValues * setup.theory.size[kTime]) {
    for (int i = 0; i < setup.storage.algebra_fields; ++i) {
      momenta_.emplace_back(setup.context->device(), box());
    }
    if (settings.kernel == FlowKernel::zeuthen) {
      force_halo_ = std::make_unique<comm::Halo>(*setup.context, setup.lattice, kZeuthenReach,
                                                 AlgebraField::kFormat);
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
    this->save_links();
    advance(size, 1);
    max_error_bits_.upload(std::array{std::uint32_t{0}});
    this->for_each_site(MaxStepError<G>{
        box(), {momenta_of(0), momenta_of(1), momenta_of(2)}, kStepError, max_error_bits_.data()});
    const auto bits = static_cast<std::uint32_t>(
        this->setup().context->ranks().max_whole(max_error_bits_.download()[0]));
    // The error is the Frobenius norm over N^2, as in Fritzsch and Ramos, arXiv:1301.4388.
    const double error = std::sqrt(std::bit_cast<float>(bits) / 2.0) / (G::kColours * G::kColours);
    if (!(error <= settings_.tolerance)) {
      this->restore_links();
    }
    return error;
  }

  std::vector<FlowSlice> slices() override {
    const exec::TraceRange range("gauge.clover");
    with_plane_loop<Launcher, G, Stencil::measurement>(box(), [&]<PlaneLoop Loop>() {
      sum_sites<reduce::Slices::apart>(this->launcher(), slice_sums_,
                                       kSliceValues * box().origin[kTime], box().owned(),
                                       CloverTerms<G, Loop>{box(), this->double_links()});
    });
    const std::vector<double> totals = slice_sums_.take();
    const Geometry& geometry = theory().geometry;
    const bool has_charge =
        geometry.dimensions == 4 || (geometry.dimensions == 2 && G::kColours == 1);
    const double sites = slice_sites(theory());
    std::vector<FlowSlice> result;
    for (int t = 0; t < theory().size[kTime]; ++t) {
      // An end slice has half of the leaves in time.
      const int local = t - box().origin[kTime];
      const double planes = spatial_planes(geometry) * box().spatial_weight(local) +
                            temporal_planes(geometry) * (box().is_end_slice(local) ? 0.5 : 1);
      const double* terms = &totals[std::size_t{kSliceValues} * t];
      result.push_back({2 * (G::kColours * planes - terms[kPlaquetteEnergy] / sites),
                        terms[kCloverEnergy] / sites,
                        has_charge ? terms[kCharge] : std::numeric_limits<double>::quiet_NaN()});
    }
    if (box().slices.last == End::fixed) {
      // No site stands for that end, so its share of the plaquettes is what the others leave.
      double energy = 2 * G::kColours * plaquette_count(theory()) * (1 - this->plaquette()) / sites;
      for (const FlowSlice& slice : result) {
        energy -= slice.plaquette_energy;
      }
      result.push_back({energy, 0, result.front().charge});
    }
    return result;
  }

 private:
  using Base = FieldEngine<Launcher, G>;
  using Base::box;
  using Base::theory;
  using AlgebraField = typename Base::AlgebraField;

  void gauge_kick_drift(double c0, const KickDriftArgs<G>& args) {
    GaugeKickDrift<Launcher, G>::launch(*this, box(), normalised_weights(c0), args);
  }

  [[nodiscard]] MomentumView<G> momenta_of(int stage) const {
    return momenta_[settings_.tolerance > 0 ? stage : 0].view();
  }

  /// Queues one Runge-Kutta stage. The flow is 2 N / beta times the force, and twice that in an
  /// open end (Luscher and Schaefer, arXiv:1206.2809, appendix B).
  void take_stage(double size, int stage) {
    const double kick = 2 * size * kRungeKutta[stage].kick;
    KickDriftArgs<G> args{.before = momenta_of(std::max(0, stage - 1)),
                          .after = momenta_of(stage),
                          .from_zero = stage == 0,
                          .kick = kick,
                          .end_kick = kick / TimeSlices::kEndWeight,
                          .drift = kRungeKutta[stage].drift,
                          .reunitarises = stage == kFlowStages - 1};
    if (settings_.kernel != FlowKernel::zeuthen) {
      gauge_kick_drift(settings_.kernel == FlowKernel::wilson ? kWilson : kSymanzik, args);
      return;
    }
    const AlgebraField& force = momenta_.back();
    gauge_kick_drift(kSymanzik, {.before = force.view(),
                                 .after = force.view(),
                                 .from_zero = true,
                                 .kick = 1,
                                 .end_kick = 1 / TimeSlices::kEndWeight});
    force_halo_->exchange(force.data());
    args.end_kick = kick;  // That force has the factor of an open end already.
    launch_kick_drift(*this, box(), ZeuthenForce<G>{force.view()}, args);
  }

  FlowSettings settings_;
  /// The stages' momenta. For the Zeuthen flow, one more field holds the Symanzik force.
  std::vector<AlgebraField> momenta_;
  std::unique_ptr<comm::Halo> force_halo_;
  exec::Buffer<std::uint32_t> max_error_bits_;
  reduce::Sums slice_sums_;
};

template <class Launcher, class G>
std::unique_ptr<Flow> FlowFactory<Launcher, G>::create(const LatticeSetup& setup,
                                                       const FlowSettings& settings) {
  return std::make_unique<FlowEngine<Launcher, G>>(setup, settings);
}

}  // namespace lockstep::gauge
