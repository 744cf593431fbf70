/// Describes the commands' tables of parameters, from which the package makes its functions.
#include <variant>

#include "lockstep/commands.hpp"
#include "session.hpp"

namespace lockstep::python {
namespace {

io::Json describe_command(const io::Command& command) {
  io::Json arguments = io::Json::array();
  for (const io::Argument& argument : command.arguments) {
    arguments.push_back({{"name", argument.name},
                         {"help", argument.help},
                         {"holds", argument.holds},
                         {"is_required", argument.required && !argument.is_optional_output},
                         {"is_list", argument.values != nullptr}});
  }
  return {{"name", command.name},
          {"help", command.help},
          {"has_result", command.has_result},
          {"arguments", arguments},
          {"parameters", describe(command.parameters)}};
}

io::Json describe_all(const std::vector<io::Command>& commands) {
  io::Json list = io::Json::array();
  for (const io::Command& command : commands) {
    list.push_back(describe_command(command));
  }
  return list;
}

io::Json describe_steered(const io::Steered& steered) {
  io::Json properties = io::Json::array();
  for (const io::Property& property : steered.properties) {
    properties.push_back({{"name", property.name},
                          {"help", property.help},
                          {"type", property.type},
                          {"is_collective", property.is_collective}});
  }
  return {{"start", describe_command(steered.start)},
          {"methods", describe_all(steered.methods())},
          {"properties", properties}};
}

}  // namespace

io::Json describe(const io::Parameters& parameters) {
  io::Json list = io::Json::array();
  for (const io::Parameter& parameter : parameters) {
    const io::Binding& binding = parameter.binding;
    list.push_back({{"name", parameter.name},
                    {"help", parameter.help},
                    {"type", binding.is_switch ? "SWITCH" : binding.type},
                    {"expected", binding.expected},
                    {"choices", binding.choices},
                    {"holds", binding.holds},
                    {"default", std::visit([](const auto& value) { return io::Json(value); },
                                           binding.value())}});
  }
  return list;
}

std::string describe_commands() {
  comm::ContextOptions defaults;
  io::Json tables{{"context", describe(io::parameters_of(defaults))}};
  for (const io::CommandGroup& group : command_groups()) {
    io::Json steered = io::Json::array();
    for (const auto& make : group.steered) {
      steered.push_back(describe_steered(make()));
    }
    tables["groups"][group.name] = {
        {"help", group.help}, {"commands", describe_all(group.commands)}, {"steered", steered}};
  }
  return tables.dump();
}

}  // namespace lockstep::python
