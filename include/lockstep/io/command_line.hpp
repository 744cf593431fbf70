/// Sets a program's parameters from its flags and from an input file.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lockstep/comm/context.hpp"
#include "lockstep/io/parameters.hpp"

namespace lockstep::io {

/// A word that isn't a flag.
struct Argument {
  std::string name;
  std::string help;
  std::string* value = nullptr;
  bool required = true;
  std::vector<std::string>* values = nullptr;  ///< In place of `value`, for the last and a list.
};

/// What a program or one of its commands takes: parameters and arguments, or else further commands.
// NOLINTNEXTLINE(misc-no-recursion): it is a tree.
struct Usage {
  std::string name;
  std::string help;
  Parameters parameters;
  std::vector<Argument> arguments;
  std::vector<Usage> commands;
  std::string version;  ///< What --version prints. Empty: there is no such flag.
};

struct Selection {
  const Usage* command;  ///< The program, or the command that was named.
  Names unset;           ///< Its parameters that neither a flag nor the input file set.
  std::string input;     ///< The file of --input, if any.
  std::string name;      ///< The words that named the command, such as "gauge run".
};

/// `words` are `main`'s. Empty if they ask only for help or the version, which the root has then
/// printed. Throws an `InputError` for bad usage. Every rank calls it.
std::optional<Selection> read_command_line(const comm::Communicator& ranks, const Usage& usage,
                                           std::span<char*> words);

/// `backend`, `transport` and `threads`.
Parameters parameters_of(comm::ContextOptions& options);

}  // namespace lockstep::io
