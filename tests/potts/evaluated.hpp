/// Evaluates an objective at a model, for the tests of its value and its gradient.
#pragma once

#include <limits>

#include "lockstep/exec/buffer.hpp"
#include "potts/random_inputs.hpp"

namespace lockstep::test {

/// An objective, with a point and its gradient.
struct Evaluated {
  Evaluated(const comm::Context& context, const Alignment& alignment,
            const potts::ObjectiveSettings& settings = {})
      : Evaluated(context, potts::Objective::create(context, alignment, settings)) {}

  Evaluated(const comm::Context& context, std::unique_ptr<potts::Objective> made)
      : context(&context),
        objective(std::move(made)),
        own(objective->layout().own(context.ranks())),
        x(context.device(), own.size()),
        gradient(context.device(), own.size()) {}

  [[nodiscard]] double at(const potts::Model& model) const {
    objective->start(x.span(), model);
    return value();
  }

  /// Whatever the gradient held before must not matter.
  [[nodiscard]] double value() const {
    const std::vector<float> poison(own.size(), std::numeric_limits<float>::quiet_NaN());
    exec::upload(context->device(), gradient.span(), poison.data());
    return objective->evaluate(x.span(), gradient.span());
  }

  [[nodiscard]] reduce::Digest gradient_digest() const {
    return reduce::Digest::of_floats(*context, "gradient", own, gradient.download());
  }

  const comm::Context* context;
  std::unique_ptr<potts::Objective> objective;
  reduce::Block own;
  exec::Buffer<float> x;
  exec::Buffer<float> gradient;
};

}  // namespace lockstep::test
