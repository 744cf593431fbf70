/// Sets a command's options from a request, finds its context, runs it, and gathers its data.
#include "session.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>

#include "lockstep/commands.hpp"
#include "lockstep/error.hpp"

namespace lockstep::python {
namespace {

/// A hash of a request, by which the ranks notice that they were given different ones. Of an array
/// on a GPU it covers only the shape.
std::uint64_t fingerprint_of(const Request& request) {
  std::uint64_t hash = request.simulation;
  const auto add_bytes = [&](const void* bytes, std::size_t size) {
    hash = crc32_z(hash, reinterpret_cast<const Bytef*>(&size), sizeof size);
    hash = size > 0 ? crc32_z(hash, static_cast<const Bytef*>(bytes), size) : hash;
  };
  const auto add = [&](const std::string& text) { add_bytes(text.data(), text.size()); };
  add(request.name);
  add(request.input);
  for (const std::vector<std::string>& texts : request.arguments) {
    std::ranges::for_each(texts, add);
  }
  for (const auto& [name, text] : std::map(request.flags.begin(), request.flags.end())) {
    add(name);
    add(text);
  }
  for (const auto& [name, data] : request.inputs) {
    for (const auto& [key, text] : data.texts) {
      add(text);
    }
    for (const auto& [key, tensor] : data.arrays) {
      add(tensor.shape_text());
      add_bytes(tensor.values, tensor.is_on_gpu ? 0 : tensor.bytes());
    }
  }
  return hash;
}

void set_options(const comm::Communicator& ranks, const io::Command& command,
                 const io::Parameters& common, const Request& request) {
  for (std::size_t i = 0; i < command.arguments.size(); ++i) {
    const io::Argument& argument = command.arguments[i];
    const std::vector<std::string>& texts = request.arguments.at(i);
    if (argument.values != nullptr) {
      *argument.values = texts;
    } else if (!texts.empty()) {
      *argument.value = texts.front();
    }
    if (texts.empty() && argument.required && !argument.is_optional_output) {
      throw InputError(argument.name + " is required");
    }
  }
  io::set_parameters(
      ranks, {.parameters = io::joined(command.parameters, common), .arguments = command.arguments},
      request.input, request.flags);
}

template <class Named>
const Named& named(const std::vector<Named>& all, const std::string& name) {
  const auto found = std::ranges::find(all, name, &Named::name);
  if (found == all.end()) {
    throw InputError("a simulation has no member " + name);
  }
  return *found;
}

void take_device(const comm::Context& context, const Request& request) {
  context.ranks().together([&] {
    require_own_gpu(context.device(), request.gpus);
    context.device().take_over();
  });
}

Reply reply_of(const comm::Context& context, const io::Report& report) {
  Reply reply{.json = report.json.dump(-1, ' ', false, io::Json::error_handler_t::replace),
              .table = report.as_table(),
              .status = report.status,
              .device = &context.device()};
  for (const auto& [key, make] : report.data) {
    reply.data[key] = io::gathered(context, make());
  }
  context.device().synchronize(exec::Stream::compute);  // Any other stream may now read the data.
  return reply;
}

}  // namespace

void require_own_gpu(const exec::Device& device, const std::set<int>& gpus) {
  for (const int gpu : gpus) {
    if (device.backend() != exec::Backend::cuda) {
      throw InputError("an array is on a GPU, and the back end is cpu; copy it to the host");
    }
    if (gpu != device.ordinal()) {
      throw InputError(fmt::format("an array is on GPU {}, and this rank computes on GPU {}", gpu,
                                   device.ordinal()));
    }
  }
}

Session::OpenContext& Session::context_for(const comm::ContextOptions& options) {
  const auto& [backend, transport, threads, first_gpu, node_ranks, device_memory] = options;
  const auto word = [](auto value) { return static_cast<std::uint64_t>(value); };
  OpenContext& open = contexts_[{word(backend), word(transport), word(threads), word(first_gpu),
                                 word(node_ranks), device_memory}];
  if (!open.context) {
    open.context = std::make_unique<comm::Context>(ranks(), options);
  }
  return open;
}

Reply Session::run(const Request& request, const io::Observer& observer) {
  Reply reply;
  guest_.call(ranks().size() > 1 ? fingerprint_of(request) : 0, [&] {
    free_dropped();
    const io::InputsInMemory inputs(ranks(), request.inputs);
    reply = request.simulation > 0 ? run_method(request, observer) : run_command(request, observer);
  });
  return reply;
}

Reply Session::run_command(const Request& request, const io::Observer& observer) {
  io::Steered steered = request.starts_simulation ? find_steered(request.name)
                                                  : io::Steered{find_command(request.name)};
  const io::Command& command = steered.start;
  comm::ContextOptions options;
  set_options(ranks(), command, io::parameters_of(options), request);
  command.adjust(options);
  OpenContext& open = context_for(options);
  const comm::Context& context = *open.context;
  take_device(context, request);
  const auto run = std::exchange(open.is_described, true) ? io::run_next_command : io::run_command;
  Reply reply = reply_of(context, run(command, context, observer));
  if (request.starts_simulation && reply.status == 0) {
    reply.simulation = ++started_;
    simulations_.emplace(started_, Simulation{std::move(steered), &context});
  }
  return reply;
}

Reply Session::run_method(const Request& request, const io::Observer& observer) {
  const auto& [steered, context] = simulations_.at(request.simulation);
  const std::vector<io::Command> methods = steered.methods();
  const io::Command& method = named(methods, request.name);
  set_options(ranks(), method, {}, request);
  take_device(*context, request);
  return reply_of(*context, io::run_next_command(method, *context, observer));
}

Reply Session::property(std::uint64_t simulation, const std::string& name) {
  const Simulation& own = simulations_.at(simulation);
  const io::Property& property = named(own.steered.properties, name);
  Reply reply;
  const auto get = [&] {
    own.context->device().take_over();
    reply = reply_of(*own.context, property.get());
  };
  if (property.is_collective) {
    guest_.call(fingerprint_of({.name = name, .simulation = simulation}), get);
  } else {
    get();
  }
  return reply;
}

void Session::abstain() {
  try {
    guest_.call(~std::uint64_t{0}, [] {});
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the caller has its own error to give.
  }
}

void Session::run_on_context(const Request& request, const io::Parameters& parameters,
                             const std::function<void(const comm::Context&)>& work) {
  comm::ContextOptions options;  // NOLINT(misc-const-correctness): `common` is bound to it.
  const io::Parameters common = io::parameters_of(options);
  guest_.call(fingerprint_of(request), [&] {
    set_options(ranks(), {.parameters = parameters}, common, request);
    const comm::Context& context = *context_for(options).context;
    take_device(context, request);
    work(context);
  });
}

void Session::free_dropped() {
  std::vector<std::int64_t> is_used;
  is_used.reserve(simulations_.size());
  for (const auto& [number, simulation] : simulations_) {
    is_used.push_back(dropped_.contains(number) ? 0 : 1);
  }
  if (ranks().size() > 1) {
    ranks().max_each(is_used);
  }
  auto simulation = simulations_.begin();
  for (const std::int64_t used : is_used) {
    if (used != 0) {
      ++simulation;
      continue;
    }
    simulation->second.context->device().take_over();
    dropped_.erase(simulation->first);
    simulation = simulations_.erase(simulation);
  }
}

}  // namespace lockstep::python
