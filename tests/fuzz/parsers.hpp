/// Lockstep's parsers, as the fuzzer and the suite drive them. Every rank makes every call.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lockstep/comm/context.hpp"

namespace lockstep::test::fuzz {

/// A folder that all ranks share, which holds the file to be parsed and any files that it needs.
class Workspace {
 public:
  Workspace(const comm::Context& context, std::string folder);

  [[nodiscard]] const comm::Context& context() const { return *context_; }
  [[nodiscard]] std::string path(std::string_view name = "input") const;
  void write(std::string_view name, std::string_view bytes) const;

 private:
  const comm::Context* context_;
  std::string folder_;
};

using Seeds = std::vector<std::string>;

struct Parser {
  std::string_view name;
  /// Parses the file at `Workspace::path()`, which holds `bytes`.
  void (*read)(const Workspace&, std::string_view bytes);
  /// Returns small valid files, from which mutations start.
  Seeds (*seeds)(const Workspace&);
  /// Keywords of the format that the seeds lack, separated by `|`.
  std::string_view words;
};

std::span<const Parser> parsers();
/// Throws an `InputError` if there is none of this name.
const Parser& parser_named(std::string_view name);

/// Returns the fuzzing dictionary: the parser's keywords, and the numbers and marks that are edge
/// cases for any parser.
std::vector<std::string> dictionary_of(const Parser& parser);

/// Returns the message with which the parser refuses these bytes, or an empty string. An exception
/// from this function is a bug: the parser threw something other than an `InputError`, or its
/// message wasn't one short line.
std::string refusal_of(const Parser& parser, const Workspace& workspace, std::string_view bytes);

}  // namespace lockstep::test::fuzz
