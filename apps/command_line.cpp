#include "command_line.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "lockstep/error.hpp"
#include "lockstep/version.hpp"

namespace lockstep::app {
namespace {

/// A command as CLI11 knows it. CLI11 only collects the flags' text: the parameters judge it.
struct Registered {
  Command* command;
  CLI::App* parser;
  io::Parameters parameters;
};

void add_flag(CLI::App& parser, const io::Parameter& parameter) {
  const io::Binding& binding = parameter.binding;
  const char letter = parameter.name.size() == 1 ? parameter.name[0] : parameter.letter;
  const std::string flag =
      fmt::format("{}--{}", letter != 0 ? fmt::format("-{},", letter) : "", parameter.name);
  if (binding.is_switch) {
    parser.add_flag(flag)->description(parameter.help);
    return;
  }
  const std::string usual = io::to_text(binding.value());
  parser.add_option(flag)
      ->description(fmt::format("{}.\nTakes {}.{}", parameter.help, binding.expected,
                                usual.empty() ? "" : " Default: " + usual))
      ->type_name("VALUE")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
}

Registered add_command(CLI::App& program, const Entry& entry, const io::Parameters& common) {
  CLI::App* parent =
      entry.application.empty() ? &program : program.get_subcommand(entry.application);
  Registered added{entry.command.get(), parent->add_subcommand(entry.name, entry.help),
                   entry.command->parameters()};
  for (const Argument& argument : entry.command->arguments()) {
    CLI::Option* option =
        argument.values != nullptr
            ? added.parser->add_option(argument.name, *argument.values, argument.help)
            : added.parser->add_option(argument.name, *argument.value, argument.help);
    option->required(argument.required)->type_name("");
  }
  added.parameters.insert(added.parameters.end(), common.begin(), common.end());
  for (const io::Parameter& parameter : added.parameters) {
    add_flag(*added.parser, parameter);
  }
  added.parser->add_option("--input")
      ->description("A TOML file whose keys are these options' names. Flags win.")
      ->type_name("FILE");
  return added;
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

void refuse_extra_words(const std::vector<std::string>& extra, io::Parameters parameters) {
  if (extra.empty()) {
    return;
  }
  const std::string flag = extra[0].substr(0, extra[0].find('='));
  if (!flag.starts_with("--")) {
    throw InputError(fmt::format("unexpected argument '{}' (--help lists the options)", extra[0]));
  }
  parameters.insert(parameters.end(), {{.name = "input"}, {.name = "help"}});
  const std::string nearest = "--" + io::nearest_name(parameters, flag.substr(2));
  throw InputError(nearest == flag ? fmt::format("{} must come after the command's name", flag)
                                   : fmt::format("unknown option {}; the nearest known one is {}",
                                                 flag, nearest));
}

/// From the input file, and then from the flags in their order.
Selection set_parameters(const comm::Communicator& ranks, const Registered& chosen) {
  Selection selection{chosen.command};
  io::Names given;
  if (const CLI::Option* input = chosen.parser->get_option("--input"); input->count() > 0) {
    selection.input = input->results().back();
    given = io::read_toml(ranks, selection.input, chosen.parameters);
  }
  for (const CLI::Option* option : chosen.parser->parse_order()) {
    const auto parameter = std::ranges::find_if(chosen.parameters, [&](const io::Parameter& known) {
      return option->check_lname(known.name);
    });
    if (parameter == chosen.parameters.end()) {
      continue;
    }
    const std::string name = "--" + parameter->name;
    const std::string flag =
        parameter->letter != 0 ? fmt::format("-{} ({})", parameter->letter, name) : name;
    const std::string& text = option->results().back();
    if (text.starts_with("--")) {
      throw InputError(fmt::format("{} needs a value, and is followed by {}", flag, text));
    }
    parameter->set(text, flag);
    given.insert(parameter->name);
  }
  for (const io::Parameter& parameter : chosen.parameters) {
    if (!given.contains(parameter.name)) {
      selection.unset.insert(parameter.name);
    }
  }
  return selection;
}

}  // namespace

std::optional<Selection> select(const comm::Communicator& ranks, const Menu& menu,
                                std::span<char*> words) {
  CLI::App program("Lockstep: the same bits on any number of GPUs.", "lockstep");
  program.set_version_flag("--version", "lockstep " + build().version);
  program.allow_extras()->require_subcommand(0, 1);
  for (const auto& [name, help] : menu.applications) {
    program.add_subcommand(name, help)->require_subcommand(0, 1);
  }
  std::vector<Registered> commands;
  commands.reserve(menu.entries.size());
  for (const Entry& entry : menu.entries) {
    commands.push_back(add_command(program, entry, menu.common));
  }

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

  for (const Registered& candidate : commands) {
    if (candidate.parser->parsed()) {
      refuse_extra_words(program.remaining(true), candidate.parameters);
      return set_parameters(ranks, candidate);
    }
  }
  refuse_missing_command(program);
}

}  // namespace lockstep::app
