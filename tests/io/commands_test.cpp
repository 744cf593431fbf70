/// The table of commands, as a front end other than the program uses it.
#include "lockstep/commands.hpp"

#include <set>

#include "lockstep/error.hpp"
#include "lockstep/gauge/run.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

void give_option(const io::Command& command, const std::string& name, const std::string& value) {
  const auto found = std::ranges::find(command.parameters, name, &io::Parameter::name);
  REQUIRE(found != command.parameters.end());
  found->give(value, name);
}

TEST_CASE("a command found by name reports what the typed call returns", "[io]") {
  const io::Command command = find_command("gauge run");
  give_option(command, "group", "u1");
  give_option(command, "size", "4,4,4,12");
  give_option(command, "beta", "1.1");
  give_option(command, "updates", "3");
  const io::Report report = run_command(command, world());

  const gauge::RunResult result =
      gauge::run(world(), {.theory = {gauge::Group::u1, {4, 4, 4, 12}, 1.1}, .updates = 3});
  CHECK(report.status == 0);
  CHECK(report.json["digest"] == result.digest.hex());
  CHECK(report.json["ranks"] == world().ranks().size());
  REQUIRE_FALSE(result.warnings.empty());
  CHECK(report.json["warnings"].back() == result.warnings.back());
}

TEST_CASE("each look-up gives fresh options, and an unknown name is refused", "[io]") {
  give_option(find_command("md run"), "steps", "7");
  CHECK(io::left_out(find_command("md run").parameters).contains("steps"));
  check_mentions(message_of<InputError>([] { find_command("run"); }), "no command 'run'");
}

TEST_CASE("every command has a name of its own, and options that are grouped and valid", "[io]") {
  std::set<std::string> names;
  for (const io::CommandGroup& group : command_groups()) {
    for (const io::Command& command : group.commands) {
      CAPTURE(command.name);
      CHECK(command.name.starts_with(group.name));
      CHECK(names.insert(command.name).second);
      CHECK_NOTHROW(io::validate(command.parameters));
      std::set<std::string> options;
      for (const io::Parameter& parameter : command.parameters) {
        CAPTURE(parameter.name);
        CHECK(options.insert(parameter.name).second);
        CHECK_FALSE(parameter.group.empty());
      }
    }
  }
  CHECK(names.contains("sparse truss"));
}

}  // namespace
}  // namespace lockstep::test
