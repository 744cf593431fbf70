/// Lockstep's parsers, as the fuzzer and the suite drive them. Every rank makes every call.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lockstep/comm/context.hpp"

namespace lockstep::test::fuzz {

/// A folder that all ranks share, with the file to be read and those that go with it.
class Bench {
 public:
  Bench(const comm::Context& context, std::string folder);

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
  /// Reads the bench's input, which holds these bytes.
  void (*read)(const Bench&, std::string_view bytes);
  /// Small files that it accepts.
  Seeds (*seeds)(const Bench&);
  /// Words of the format that the seeds lack, with bars between them.
  std::string_view words;
};

std::span<const Parser> parsers();
/// Throws an `InputError` if there is none of this name.
const Parser& parser_named(std::string_view name);

/// Its words, and the numbers and marks that trouble any parser.
std::vector<std::string> dictionary_of(const Parser& parser);

/// Why the parser refuses these bytes, or nothing. Any exception is a finding: it means something
/// other than an `InputError`, or a message that isn't one short line.
std::string refusal_of(const Parser& parser, const Bench& bench, std::string_view bytes);

}  // namespace lockstep::test::fuzz
