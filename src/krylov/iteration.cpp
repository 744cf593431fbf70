/// Queues the iterations of CG and BiCGStab, and restarts their recurrences after a reliable
/// update.

#include "krylov/iteration.hpp"

#include <algorithm>

#include "krylov/kernels/vector_kernels.hpp"

namespace lockstep::krylov {

Iteration::Iteration(Workspace& workspace, LinearOperator& a, const IterationSettings& settings)
    : workspace_(&workspace),
      a_(&a),
      settings_(settings),
      // The correction is a long sum of ever smaller terms, which 16 bits would lose.
      x_(workspace.device(), a.space(), std::min(settings.precision, Precision::fp32),
         settings.columns),
      r_(workspace.device(), a.space(), settings.precision,
         settings.shares_residual ? 1 : settings.columns),
      p_(workspace.device(), a.space(), settings.precision, settings.columns),
      t_(workspace.device(), a.space(), settings.precision, r_.columns) {
  if (settings.method == Method::bicgstab) {
    v_.emplace(workspace.device(), a.space(), settings.precision, settings.columns);
    shadow_.emplace(workspace.device(), a.space(), settings.precision, settings.columns);
  }
}

VectorsView Iteration::residuals() const {
  VectorsView view = r_;
  view.column_bytes = settings_.shares_residual ? 0 : view.column_bytes;
  return view;
}

void Iteration::start(std::uint32_t mask) {
  exec::Device& device = workspace_->device();
  set_zero(device, p_);
  if (v_ && shadow_) {
    set_zero(device, t_);
    set_zero(device, *v_);
    launch(device, {r_, {mask}}, Axpby{1, r_, 0, *shadow_});
  }
  const std::vector<double> norms = workspace_->products(r_, r_, kOutOut, mask);
  each_column(mask, [&](int column) {
    Recurrence& own = workspace_->scalars().columns.at(column);
    own.norm2 = norms[settings_.shares_residual ? 0 : column];
    own.next = {.p_by_r = {1, 0}};
    own.rho = {own.norm2, 0};
    own.alpha = {1, 0};
    own.beta = 0;
    own.zeta = own.zeta_before = 1;
  });
  release_columns(mask);
}

void Iteration::resume(std::uint32_t mask) {
  const std::vector<double> products =
      workspace_->products(shadow_ ? *shadow_ : p_, r_, kOutIn | kInIn, mask);
  each_column(mask, [&](int column) {
    Recurrence& own = workspace_->scalars().columns.at(column);
    const std::span totals = std::span(products).subspan(std::size_t{3} * column);
    const Scalar overlap{totals[0], totals[1]};
    own.norm2 = totals[2];
    own.next = {};
    if (shadow_) {
      own.rho = overlap;
      turn_bicgstab(own);
    } else {
      // The old direction is made orthogonal to the new residual, as it was to the old one.
      const double beta = own.norm2 / own.rho_before.re;
      own.rho = {own.norm2, 0};
      own.next.p_by_p = {beta, 0};
      own.next.p_by_r = mul_add(-beta / own.norm2, conj(overlap), Scalar{1, 0});
    }
  });
  release_columns(mask);
}

void Iteration::release_columns(std::uint32_t mask) {
  mask_ = mask;
  Recurrences& all = workspace_->scalars();
  all.paused.fill(1);
  each_column(mask, [&](int column) {
    Recurrence& own = all.columns.at(column);
    own.peak2 = own.norm2;
    own.is_broken = 0;
    all.paused.at(column) = 0;
  });
  workspace_->upload();
  launch(workspace_->device(), {x_, {mask}}, Axpby{0, x_, 0, x_});
}

void Iteration::run() {
  exec::Device& device = workspace_->device();
  const Recurrences& all = workspace_->scalars();
  // Where the host needn't wait for the sums, it looks only after most of the iterations that the
  // last run took, and then after every few. An iteration too many changes nothing.
  constexpr int kFewIterations = 4;
  const bool runs_ahead =
      device.backend() == exec::Backend::cuda && workspace_->context->queues_sums();
  int queued = 0;
  while (std::ranges::count(all.paused, 0) > 0) {
    const int batch =
        runs_ahead ? std::max({kFewIterations, last_run_ * 3 / 4 - queued, queued / 8}) : 1;
    for (int i = 0; i < batch; ++i) {
      queue();
    }
    queued += batch;
    workspace_->download();
  }
  last_run_ = queued;
  // An iteration's step is added to x as the next one begins.
  launch(device, {p_, {mask_}},
         Advance{.recurrences = workspace_->on_device.data(), .x = x_, .r = residuals(), .p = p_});
}

void Iteration::queue() {
  const ActiveColumns active = workspace_->running(mask_);
  launch(workspace_->device(), {p_, active},
         Advance{.recurrences = workspace_->on_device.data(),
                 .x = x_,
                 .r = residuals(),
                 .p = p_,
                 .t = v_ ? VectorsView(t_) : VectorsView(),
                 .v = v_ ? VectorsView(*v_) : VectorsView(),
                 .turns = true});
  const ScalarStep step{.shift = settings_.shift,
                        .drop2 = settings_.drop * settings_.drop,
                        .shifts = settings_.shares_residual ? settings_.columns : 0};
  if (v_ && shadow_) {
    queue_bicgstab(step, *v_, *shadow_);
  } else {
    queue_cg(step);
  }
}

void Iteration::queue_step(ScalarStep step, ScalarStep::Kind kind, int sums) const {
  step.kind = kind;
  step.sums = sums;
  workspace_->queue_step(step, r_.columns);
}

void Iteration::queue_cg(const ScalarStep& step) {
  const CgStep vectors{.direction = settings_.shares_residual ? p_.column(0) : VectorsView(p_),
                       .residual = r_,
                       .work = t_,
                       .shift = settings_.shift,
                       .lengths = workspace_->on_device.data()->lengths.data(),
                       .active = workspace_->running(mask_)};
  a_->begin_cg_step(workspace_->device(), vectors, workspace_->sums);
  queue_step(step, ScalarStep::Kind::cg_length, 2);
  a_->finish_cg_step(workspace_->device(), vectors, workspace_->sums);
  queue_step(step, ScalarStep::Kind::cg_direction, 2);
}

/// The method of van der Vorst, SIAM J. Sci. Stat. Comput. 13 (1992) 631. His s takes r's place.
void Iteration::queue_bicgstab(const ScalarStep& step, const VectorsView& v,
                               const VectorsView& shadow) {
  exec::Device& device = workspace_->device();
  const ActiveColumns active = workspace_->running(mask_);
  const ProductSums first{&workspace_->sums, kShadowOut, shadow};
  a_->apply_with_products(device, p_, v, first, active);
  queue_step(step, ScalarStep::Kind::bicgstab_length, first.count());
  launch(device, {r_, active},
         Advance{.recurrences = workspace_->on_device.data(), .r = r_, .t = v});
  const ProductSums second{&workspace_->sums, kOutOut | kOutIn | kInIn | kShadowOut | kShadowIn,
                           shadow};
  a_->apply_with_products(device, r_, t_, second, active);
  queue_step(step, ScalarStep::Kind::bicgstab_direction, second.count());
}

}  // namespace lockstep::krylov
