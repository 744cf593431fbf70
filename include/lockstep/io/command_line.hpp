/// Sets a program's parameters from its flags and from an input file.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "lockstep/comm/context.hpp"
#include "lockstep/io/parameters.hpp"

namespace lockstep::io {

/// A positional argument of a command line.
struct Argument {
  std::string name;
  std::string help;
  std::string* value = nullptr;
  bool required = true;
  /// Replaces `value` in a last argument that is a list.
  std::vector<std::string>* values = nullptr;
  std::string holds;  ///< See `Binding::holds`.
  /// Whether the argument names an output that a caller who `takes_data` may leave out.
  bool is_optional_output = false;
};

/// The command-line syntax of a program or of one of its commands: parameters and positional
/// arguments, or else subcommands.
// NOLINTNEXTLINE(misc-no-recursion): it is a tree.
struct Usage {
  std::string name;
  std::string help;
  Parameters parameters;
  std::vector<Argument> arguments;
  std::vector<Usage> commands;
  std::string version;  ///< What --version prints. If this is empty, there is no such flag.
};

/// The command that a command line selected.
struct Selection {
  const Usage* command;  ///< The program, or the command that was named.
  Names unset;           ///< The parameters that neither a flag nor the input file set.
  std::string input;     ///< The file of --input, if any.
  std::string name;      ///< The words that named the command, such as "gauge run".
};

/// Parses `words`, which is `main`'s `argv`, and sets the bound variables. Returns nothing if the
/// words ask only for help or the version, which the root has then printed. Throws an `InputError`
/// for bad usage. Every rank makes the call.
std::optional<Selection> read_command_line(const comm::Communicator& ranks, const Usage& usage,
                                           std::span<char*> words);

/// The names of parameters, each with its value as it would be typed after the flag.
using Flags = std::vector<std::pair<std::string, std::string>>;

/// Sets a command's parameters from the TOML file `input`, unless that is empty, and then from the
/// flags in their order. Throws an `InputError` for a bad value, or for an option that names the
/// TOML file. Every rank makes the call.
Selection set_parameters(const comm::Communicator& ranks, const Usage& command,
                         const std::string& input, const Flags& flags);

/// Declares the parameters `backend`, `transport` and `threads`.
Parameters parameters_of(comm::ContextOptions& options);

}  // namespace lockstep::io
