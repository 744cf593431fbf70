/// Records the tapes of typed models, and launches their kernels.
#include "inflation/typed/typed_process.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <memory>

#include "exec/device/runtime_kernel.hpp"
#include "exec/share.hpp"
#include "inflation/sampling/fingerprint.hpp"
#include "inflation/surface/reduced_process.hpp"
#include "inflation/typed/gpu_source.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/buffer.hpp"
#include "lockstep/inflation/kernels/launch.hpp"

namespace lockstep::inflation {
namespace {

/// Owns a typed model's tapes and tables, and its kernels on a GPU.
class TypedKernels {
 public:
  TypedKernels(exec::Device& device, Tapes tapes, const detail::Point& start)
      : device_(&device), tapes_(std::move(tapes)), arguments_{.start = start} {
    arguments_.coefficient_tables = uploaded(tapes_.coefficients.tables);
    arguments_.margin_tables = uploaded(tapes_.margins.tables);
  }

  [[nodiscard]] TapeFormulas formulas() const { return {&tapes_}; }

  /// Returns the geometry, with its table on the device.
  SurfaceGeometry set_geometry(SurfaceGeometry geometry, const std::vector<double>& rows) {
    geometry.progress.rows = uploaded(rows);
    return arguments_.geometry = geometry;
  }

  /// Gives a process the launches of a passage. `model` serves on the CPU.
  template <class M>
  void add_passage_launches(detail::Process& process, const M& model) {
    constexpr bool kEndsOnSurface = std::is_same_v<M, HostSurfaceModel>;
    process.advance_passages = [this, model](const detail::PassageBatch& batch) {
      if (device_->backend() == exec::Backend::cpu) {
        detail::advance_passages(exec::OpenMp{device_}, model, batch);
      } else {
        kernel("passages", [&] {
          return passage_source(tapes_, kEndsOnSurface);
        }).launch(grid_for(batch.segment.count), {&arguments_, &batch});
      }
    };
    process.advance_branches = [this, model](const detail::BranchBatch& batch) {
      if (device_->backend() == exec::Backend::cpu) {
        detail::advance_branches(exec::OpenMp{device_}, model, batch);
      } else {
        kernel("branches", [&] {
          return branch_source(tapes_, kEndsOnSurface);
        }).launch(grid_for(batch.count()), {&arguments_, &batch});
      }
    };
  }

  template <class Real>
  void integrate(const detail::EnsembleBatch<Real>& batch) {
    if (device_->backend() == exec::Backend::cpu) {
      integrate_on_cpu(batch, std::make_integer_sequence<int, kMaxHistoryComponents>());
      return;
    }
    const std::int64_t chunk =
        detail::chunk_size(sizeof(Real), tapes_.components, batch.is_guided());
    kernel(fmt::format("histories {} {}", sizeof(Real), batch.is_guided()),
           [&] { return history_source(tapes_, sizeof(Real) == sizeof(float), batch.is_guided()); })
        .launch({exec::ceil_div(batch.range.count, chunk), detail::kChunkThreads},
                {&arguments_, &batch});
  }

 private:
  static exec::RuntimeKernel::Grid grid_for(std::int64_t runs) {
    return {exec::ceil_div<std::int64_t>(runs, kRunThreads), kRunThreads};
  }

  const double* uploaded(const std::vector<double>& numbers) {
    return numbers.empty() ? nullptr : tables_.emplace_back(*device_, std::span(numbers)).data();
  }

  template <class Source>
  const exec::RuntimeKernel& kernel(const std::string& name, const Source& source) {
    if (!kernels_.contains(name)) {
      kernels_.try_emplace(name, *device_, source());
    }
    return kernels_.at(name);
  }

  template <class Real, int... kLess>
  void integrate_on_cpu(const detail::EnsembleBatch<Real>& batch,
                        std::integer_sequence<int, kLess...> /*sizes*/) const {
    const auto if_sized = [&](const auto& model) {
      if (model.kComponents == tapes_.components) {
        detail::integrate_histories(exec::OpenMp{device_}, model, batch);
      }
    };
    (if_sized(HostHistoryModel<kLess + 1>{formulas()}), ...);
  }

  exec::Device* device_;
  Tapes tapes_;
  std::vector<exec::Buffer<double>> tables_;
  TypedArguments arguments_;
  std::map<std::string, exec::RuntimeKernel> kernels_;
};

std::vector<Equations::Node> drifts_and_noises(const Equations& equations) {
  std::vector<Equations::Node> roots = equations.drift();
  roots.insert(roots.end(), equations.noise().begin(), equations.noise().end());
  return roots;
}

/// A process with its coefficients, but without barriers or launches.
detail::Process process_with(const std::shared_ptr<TypedKernels>& kernels, Equations& equations,
                             const detail::Point& start) {
  std::vector<Equations::Node> roots = drifts_and_noises(equations);
  roots.push_back(equations.weight_rate());
  const auto coefficients = [tape = equations.record(roots)](const detail::Point& x) {
    std::array<double, 2 * kMaxComponents + 1> results{};
    tape.run(x.data(), results.data());
    const std::ptrdiff_t n = tape.variables;
    detail::Coefficients at{.rate = results[2 * n]};
    std::copy_n(results.begin(), n, at.drift.begin());
    std::copy_n(results.begin() + n, n, at.noise.begin());
    return at;
  };
  return {.components = equations.components(),
          .start = start,
          .coefficients = coefficients,
          .table_owner = kernels,
          .table_digest = kernels->formulas().tapes->digest(),
          .noises = equations.noises(),
          .names = equations.names(),
          .is_typed = true};
}

template <int N>
void add_barrier_model(detail::Process& process, TypedKernels& kernels) {
  const HostBarrierModel<N> model{kernels.formulas(), detail::resized<N>(process.start),
                                  process.barriers};
  process.transition = [model](const detail::StepScheme& scheme, const detail::Point& x) {
    return detail::platen_transition<kMaxComponents>(model, scheme, detail::resized<N>(x));
  };
  kernels.add_passage_launches(process, model);
}

}  // namespace

std::vector<double> Tapes::digest() const {
  std::vector<double> numbers;
  for (const expression::Tape* tape : {&coefficients, &margins}) {
    for (const expression::Tape::Step& step : tape->steps) {
      numbers.push_back(static_cast<double>(step.operation));
    }
    std::ranges::copy(leading_bits(tape->constants), std::back_inserter(numbers));
    std::ranges::copy(leading_bits(tape->tables), std::back_inserter(numbers));
  }
  return halves_of(reduce::Digest::of("formulas", numbers));
}

Tapes barrier_tapes(Equations& equations) {
  std::vector<Equations::Node> roots = equations.drift();
  roots.push_back(equations.noise()[0]);
  return {equations.components(), 1, equations.record(roots), equations.record({})};
}

Tapes surface_tapes(Equations& equations, Equations::Node margin) {
  std::vector<Equations::Node> roots = drifts_and_noises(equations);
  std::vector<Equations::Node> margins{margin};
  for (int k = 0; k < equations.noises(); ++k) {
    const Equations::Node noise = equations.noise()[k];
    roots.push_back(equations.build("#0*#1", {noise, equations.derivative(noise, k)}));
    margins.push_back(equations.derivative(margin, k));
  }
  return {equations.components(), equations.noises(), equations.record(roots),
          equations.record(margins)};
}

Tapes history_tapes(Equations& equations, const std::array<Equations::Node, 2>& margins) {
  std::vector<Equations::Node> roots = drifts_and_noises(equations);
  roots.push_back(equations.weight_rate());
  return {equations.components(), equations.noises(), equations.record(roots),
          equations.record({margins[0], margins[1]})};
}

detail::Process barrier_process(exec::Device& device, Equations& equations,
                                const detail::Point& start, const Barriers& barriers) {
  const auto kernels = std::make_shared<TypedKernels>(device, barrier_tapes(equations), start);
  detail::Process process = process_with(kernels, equations, start);
  process.barriers = barriers;
  if (equations.components() == 1) {
    add_barrier_model<1>(process, *kernels);
  } else {
    add_barrier_model<2>(process, *kernels);
  }
  return process;
}

detail::Process surface_process(exec::Device& device, Equations& equations,
                                const detail::Point& start, SurfaceBounds& bounds) {
  const auto kernels =
      std::make_shared<TypedKernels>(device, surface_tapes(equations, bounds.margin), start);
  detail::Process process = process_with(kernels, equations, start);
  const Reduction reduction =
      reduce_passage({kernels->formulas(), start}, bounds.wall, equations.has_potential());
  if (reduction.geometry.wall.inward != 0) {
    bounds.wall = reduction.geometry.wall.radius;
  }
  process.reduced = reduction.process;
  kernels->add_passage_launches(
      process, HostSurfaceModel{kernels->formulas(), start,
                                kernels->set_geometry(reduction.geometry, reduction.rows)});
  return process;
}

detail::Process history_process(exec::Device& device, Equations& equations,
                                const detail::Point& start, const Barriers& barriers,
                                const std::array<Equations::Node, 2>& margins) {
  if (equations.components() > kMaxHistoryComponents) {
    throw InputError(fmt::format(
        "the model has {} variables ({}), but histories may have at most {}",
        equations.components(), fmt::join(equations.names(), ", "), kMaxHistoryComponents));
  }
  const auto kernels =
      std::make_shared<TypedKernels>(device, history_tapes(equations, margins), start);
  detail::Process process = process_with(kernels, equations, start);
  process.barriers = barriers;
  process.integrate_histories = [owner = kernels.get()](const detail::AnyEnsembleBatch& any) {
    std::visit([&](const auto& batch) { owner->integrate(batch); }, any);
  };
  if (equations.components() > 1) {
    process.margins = [formulas = kernels->formulas()](const detail::Point& x) {
      std::array<double, 2> found{};
      formulas.margins(x.data(), found.data());
      return found;
    };
  }
  return process;
}

}  // namespace lockstep::inflation
