/// Parses a command line with CLI11, and sets the selected command's parameters.

#include "lockstep/io/command_line.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "io/parameters/toml.hpp"
#include "lockstep/error.hpp"
#include "lockstep/io/output.hpp"

namespace lockstep::io {
namespace {

/// A command with its CLI11 parser. CLI11 only collects the flags' texts, which the parameters'
/// bindings then parse.
struct RegisteredCommand {
  const Usage* command;
  CLI::App* parser;
  std::string name;  ///< The full name, such as "gauge run".
};

void add_flag(CLI::App& parser, const Parameter& parameter) {
  const Binding& binding = parameter.binding;
  const char letter = parameter.name.size() == 1 ? parameter.name[0] : parameter.letter;
  const std::string flag =
      fmt::format("{}--{}", letter != 0 ? fmt::format("-{},", letter) : "", parameter.name);
  const std::string group = parameter.group.empty() ? "Options" : parameter.group;
  if (binding.is_switch) {
    parser.add_flag(flag)->description(parameter.help + ".")->group(group);
    return;
  }
  const std::string default_text = to_text(binding.value());
  parser.add_option(flag)
      ->description(fmt::format("{}.\nTakes {}.{}", parameter.help, binding.expected,
                                default_text.empty() ? "" : " Default: " + default_text))
      ->type_name(binding.type)
      ->group(group)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
}

// NOLINTNEXTLINE(misc-no-recursion)
void add_usage(CLI::App& parser, const Usage& usage, const std::string& name,
               std::vector<RegisteredCommand>& leaves) {
  if (!usage.version.empty()) {
    parser.set_version_flag("--version", usage.version);
  }
  if (!usage.commands.empty()) {
    parser.require_subcommand(0, 1);
    for (const Usage& command : usage.commands) {
      add_usage(*parser.add_subcommand(command.name, command.help), command,
                name.empty() ? command.name : name + " " + command.name, leaves);
    }
    return;
  }
  for (const Argument& argument : usage.arguments) {
    CLI::Option* option = argument.values != nullptr
                              ? parser.add_option(argument.name, *argument.values, argument.help)
                              : parser.add_option(argument.name, *argument.value, argument.help);
    option->required(argument.required)->type_name("");
  }
  parser.add_option("--input")
      ->description("A TOML file whose keys are these options' names. Flags win.")
      ->type_name("FILE");
  for (const Parameter& parameter : usage.parameters) {
    add_flag(parser, parameter);
  }
  leaves.push_back({&usage, &parser, name});
}

[[noreturn]] void refuse_missing_command(const CLI::App& program) {
  const std::vector<CLI::App*> chosen = program.get_subcommands();
  const CLI::App& level = chosen.empty() ? program : *chosen.front();
  std::string names;
  for (const CLI::App* option : level.get_subcommands({})) {
    names += (names.empty() ? "" : ", ") + option->get_name();
  }
  const std::vector<std::string> extra = level.remaining();
  throw InputError(fmt::format("{}: expected one of: {} (--help says more)",
                               extra.empty() ? "no command" : "unknown command '" + extra[0] + "'",
                               names));
}

void refuse_extra_words(const std::vector<std::string>& extra, Parameters parameters) {
  if (extra.empty()) {
    return;
  }
  const std::string flag = extra[0].substr(0, extra[0].find('='));
  if (!flag.starts_with("--")) {
    throw InputError(fmt::format("unexpected argument '{}' (--help lists the options)", extra[0]));
  }
  parameters.insert(parameters.end(), {{.name = "input"}, {.name = "help"}});
  const std::string nearest = "--" + nearest_name(parameters, flag.substr(2));
  throw InputError(nearest == flag ? fmt::format("{} must come after the command's name", flag)
                                   : fmt::format("unknown option {}; the nearest known one is {}",
                                                 flag, nearest));
}

/// Refuses an option or argument that names the file of --input, since an output would replace that
/// file.
void guard_input_file(const comm::Communicator& ranks, const Selection& selection) {
  std::vector<std::string> names;
  for (const Parameter& parameter : selection.command->parameters) {
    if (parameter.is_given()) {
      names.push_back(to_text(parameter.binding.value()));
    }
  }
  for (const Argument& argument : selection.command->arguments) {
    names.push_back(argument.value != nullptr ? *argument.value : "");
  }
  ranks.on_root([&] {
    for (const std::string& name : names) {
      if (is_same_file(name, selection.input)) {
        throw InputError(name + ": is an input too, as the file of --input; name another file");
      }
    }
  });
}

std::string flag_of(const Parameter& parameter) {
  const std::string name = "--" + parameter.name;
  return parameter.letter != 0 ? fmt::format("-{} ({})", parameter.letter, name) : name;
}

/// Sets the parameters from what the parser has collected.
Selection apply(const comm::Communicator& ranks, const RegisteredCommand& chosen) {
  const Parameters& parameters = chosen.command->parameters;
  Flags flags;
  for (const CLI::Option* option : chosen.parser->parse_order()) {
    const auto parameter = std::ranges::find_if(
        parameters, [&](const Parameter& known) { return option->check_lname(known.name); });
    if (parameter == parameters.end()) {
      continue;
    }
    const std::string& text = option->results().back();
    if (text.starts_with("--")) {
      throw InputError(
          fmt::format("{} needs a value, and is followed by {}", flag_of(*parameter), text));
    }
    flags.emplace_back(parameter->name, text);
  }
  const CLI::Option* input = chosen.parser->get_option("--input");
  if (input->count() > 0 && input->results().back().empty()) {
    throw InputError("--input needs a file's name");
  }
  Selection selection = set_parameters(ranks, *chosen.command,
                                       input->count() > 0 ? input->results().back() : "", flags);
  selection.name = chosen.name;
  return selection;
}

}  // namespace

Selection set_parameters(const comm::Communicator& ranks, const Usage& command,
                         const std::string& input, const Flags& flags) {
  const Parameters& parameters = command.parameters;
  Selection selection{.command = &command, .input = input};
  Names given = input.empty() ? Names() : read_toml(ranks, input, parameters);
  for (const auto& [name, text] : flags) {
    const auto parameter = std::ranges::find(parameters, name, &Parameter::name);
    if (parameter == parameters.end()) {
      refuse_extra_words({"--" + name}, parameters);
    }
    parameter->give(text, flag_of(*parameter));
    given.insert(name);
  }
  for (const Parameter& parameter : parameters) {
    if (!given.contains(parameter.name)) {
      selection.unset.insert(parameter.name);
    }
  }
  if (!input.empty()) {
    guard_input_file(ranks, selection);
  }
  return selection;
}

std::optional<Selection> read_command_line(const comm::Communicator& ranks, const Usage& usage,
                                           std::span<char*> words) {
  CLI::App program(usage.help, usage.name);
  program.allow_extras();
  std::vector<RegisteredCommand> commands;
  add_usage(program, usage, "", commands);

  try {
    program.parse(static_cast<int>(words.size()), words.data());
  } catch (const CLI::Success& request) {
    if (ranks.is_root()) {
      program.exit(request);
    }
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{} (--help lists the options)", error.what()));
  }

  for (const RegisteredCommand& candidate : commands) {
    if (candidate.parser->parsed()) {
      refuse_extra_words(program.remaining(true), candidate.command->parameters);
      return apply(ranks, candidate);
    }
  }
  refuse_missing_command(program);
}

Parameters parameters_of(comm::ContextOptions& options) {
  using comm::BackendChoice;
  using comm::TransportChoice;
  constexpr int kMaxThreads = 1024;
  constexpr int kMaxNodeRanks = 1 << 20;
  return in_group(
      "Devices and ranks",
      {{"backend", "Where to compute; auto takes the GPU if every rank has one",
        choice(options.backend, {{"auto", BackendChoice::automatic},
                                 {"cpu", BackendChoice::cpu},
                                 {"cuda", BackendChoice::cuda}})},
       {"transport", "How ranks exchange data; auto takes NCCL if each rank has a GPU of its own",
        choice(options.transport, {{"auto", TransportChoice::automatic},
                                   {"nccl", TransportChoice::nccl},
                                   {"mpi", TransportChoice::mpi}})},
       {"threads",
        "Host threads for each rank; 0 takes OMP_NUM_THREADS, or else the rank's share of the node",
        whole(options.threads, {0, kMaxThreads})},
       {"node-ranks",
        "The number of consecutive ranks that share fast links; 0 takes the ranks of each host",
        whole(options.node_ranks, {0, kMaxNodeRanks})},
       {"device-memory", "The most device memory that a rank may use",
        memory_size(options.device_memory)}});
}

}  // namespace lockstep::io
