/// Runs a minimiser whose function, and whose callback, are Python's.
#include "minimizer.hpp"

#include <fmt/format.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>

#include <bit>
#include <cmath>
#include <map>

#include "listener.hpp"
#include "lockstep/error.hpp"
#include "lockstep/optimize/minimizer.hpp"
#include "requests.hpp"
#include "runtime.hpp"

namespace lockstep::python {
namespace {

/// What Python gives. The vectors are this rank's parts: "x", and perhaps "lower", "upper" and
/// "l1".
struct Task {
  std::map<std::string, io::Tensor> vectors;
  std::uint64_t length;
  bool lends_device_memory;  ///< Whether the function gets x where it lies, and not a host copy.
  nb::handle evaluate;
  nb::handle progress;
};

struct Outcome {
  optimize::Status status;
  io::Data vectors;
  exec::Device* device = nullptr;
};

template <class Real>
class Minimization {
 public:
  Minimization(const comm::Context& context, const Task& task, const optimize::Settings& settings,
               Listener& listener)
      : context_(&context),
        task_(&task),
        listener_(&listener),
        minimizer_(std::make_shared<optimize::Minimizer<Real>>(
            context, optimize::Layout{task.length}, settings)) {
    context.ranks().together([&] {
      for (const auto& [name, tensor] : task.vectors) {
        check(tensor, name);
      }
    });
    minimizer_->reset(vector("x"));
    if (task.vectors.contains("lower")) {
      minimizer_->set_bounds(vector("lower"), vector("upper"));
    }
    if (task.vectors.contains("l1")) {
      minimizer_->set_l1(vector("l1"));
    }
  }

  Outcome run() {
    const optimize::Status status = minimizer_->run(
        {.evaluate = [&](auto x, auto gradient) { return evaluate(x, gradient); },
         .progress = [&](const optimize::Status& latest) { return report(latest); }});
    Outcome outcome{.status = status, .device = &device()};
    outcome.vectors.arrays["x"] = shown(minimizer_->x());
    outcome.vectors.arrays["gradient"] = shown(minimizer_->gradient());
    return outcome;
  }

 private:
  static constexpr io::Element kElement =
      std::is_same_v<Real, float> ? io::Element::float32 : io::Element::float64;

  [[nodiscard]] exec::Device& device() const { return context_->device(); }

  void check(const io::Tensor& tensor, const std::string& name) const {
    if (tensor.element != kElement || tensor.size() != minimizer_->x().size()) {
      throw InputError(fmt::format("{} has {} values, and needs {} real ones on rank {}", name,
                                   tensor.size(), minimizer_->x().size(),
                                   context_->ranks().rank()));
    }
  }

  [[nodiscard]] std::span<const Real> vector(const std::string& name) const {
    const io::Tensor& tensor = task_->vectors.at(name);
    return {static_cast<const Real*>(tensor.values), tensor.size()};
  }

  /// Returns one of the minimiser's vectors in the form that Python is to see.
  [[nodiscard]] io::Tensor shown(std::span<const Real> values) const {
    if (!task_->lends_device_memory) {
      return io::Tensor::of(exec::download(device(), values));
    }
    device().synchronize(exec::Stream::compute);
    return {kElement, {values.size()}, values.data(), true, minimizer_};
  }

  double evaluate(std::span<const Real> x, std::span<Real> gradient) {
    const comm::Communicator& ranks = context_->ranks();
    double value = 0;
    ranks.together([&] {
      const io::Tensor point = shown(x);
      const bool has_returned = listener_->call([&] {
        const nb::object answer = task_->evaluate(lend(point, device()));
        value = nb::cast<double>(answer[0]);
        Borrowed borrowed;
        const io::Tensor found = borrowed.tensor(answer[1]);
        check(found, "the gradient");
        require_own_gpu(device(), borrowed.gpus());
        device().take_over();
        exec::upload(device(), gradient, static_cast<const Real*>(found.values));
      });
      if (!has_returned) {
        throw Error(fmt::format("the function raised an exception on rank {}", ranks.rank()));
      }
    });
    const auto bits = std::bit_cast<std::uint64_t>(std::isnan(value) ? std::nan("") : value);
    if (ranks.any(ranks.max_whole(bits) != bits)) {
      throw InputError("the function's value must be the whole sum, and the same on all ranks");
    }
    return value;
  }

  bool report(const optimize::Status& status) {
    bool goes_on = true;
    if (!task_->progress.is_none() && status.iterations > 0) {
      const io::Tensor point = shown(minimizer_->x());
      goes_on = listener_->call([&] {
        goes_on = nb::cast<bool>(task_->progress(lend(point, device()), status.value));
        device().take_over();
      }) && goes_on;
    }
    return goes_on;
  }

  const comm::Context* context_;
  const Task* task_;
  Listener* listener_;
  std::shared_ptr<optimize::Minimizer<Real>> minimizer_;
};

nb::dict minimize(Session& session, nb::handle asked, nb::handle callbacks, const nb::dict& vectors,
                  std::uint64_t length, bool on_device, nb::handle evaluate, nb::handle progress) {
  Borrowed borrowed;
  Task task{{}, length, on_device, evaluate, progress};
  for (const auto [name, array] : vectors) {
    task.vectors[nb::cast<std::string>(name)] = borrowed.tensor(array);
  }
  Request request = request_of(session, asked, borrowed);
  request.name += std::to_string(length);  // The ranks must agree on it.
  Listener listener(callbacks, session.ranks());
  optimize::Settings settings;
  Outcome outcome;
  Runtime::instance().run([&] {
    session.run_on_context(request, parameters_of(settings), [&](const comm::Context& context) {
      outcome = task.vectors.at("x").element == io::Element::float32
                    ? Minimization<float>(context, task, settings, listener).run()
                    : Minimization<double>(context, task, settings, listener).run();
    });
  });
  const optimize::Status& status = outcome.status;
  auto found = nb::cast<nb::dict>(lend(outcome.vectors, *outcome.device)[1]);
  found["stop"] = to_string(status.stop);
  found["value"] = status.value;
  found["gradient_norm"] = status.gradient_norm;
  found["iterations"] = status.iterations;
  found["evaluations"] = status.evaluations;
  return found;
}

}  // namespace

void bind_minimizer(nb::module_& module) {
  module.def("describe_minimizer", [] {
    optimize::Settings defaults;
    return describe(parameters_of(defaults)).dump();
  });
  module.def("own_part", [](const Session& session, std::uint64_t length) {
    const reduce::Block own = optimize::Layout{length}.own(session.ranks());
    return std::pair(own.start[0], own.start[0] + own.count[0]);
  });
  module.def("minimize", minimize, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg(), nb::arg().none());
}

}  // namespace lockstep::python
