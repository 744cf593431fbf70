/// Finds the command that was asked for, and sets its parameters from flags and an input file.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "command.hpp"

namespace lockstep::app {

struct Entry {
  std::string application;  ///< Empty for a command at the top level.
  std::string name;
  std::string help;
  std::unique_ptr<Command> command;
};

struct Menu {
  std::vector<std::pair<std::string, std::string>> applications;  ///< Each one's name and help.
  std::vector<Entry> entries;
  io::Parameters common;  ///< Every command takes these.
};

struct Selection {
  Command* command;
  io::Names unset;
  std::string input;
};

/// Empty if the user asked only for help or the version, which the root has then printed.
std::optional<Selection> select(const comm::Communicator& ranks, const Menu& menu,
                                std::span<char*> words);

}  // namespace lockstep::app
