/// Parses an input file with toml++, and passes each value to its parameter as a flag's text.

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>

#include "io/parameters/toml.hpp"
#include "io/text/strings.hpp"
#include "io/text/text_file.hpp"
#include "lockstep/error.hpp"
#include "lockstep/io/parameters.hpp"

namespace lockstep::io {
namespace {

constexpr std::size_t kMaxFileBytes = std::size_t{1} << 20;
/// The limit on dots guards the stack: each dot in a key nests a table, and toml++ walks its tables
/// by recursion.
constexpr std::ptrdiff_t kMaxDots = 10'000;

std::string scalar_text(const toml::node& node, std::string_view where) {
  if (const auto* text = node.as_string()) {
    return text->get();
  }
  if (const auto* whole = node.as_integer()) {
    return std::to_string(whole->get());
  }
  if (const auto* real = node.as_floating_point()) {
    return to_text(real->get());
  }
  if (const auto* boolean = node.as_boolean()) {
    return boolean->get() ? "true" : "false";
  }
  if (const auto* clock = node.as_time()) {  // TOML reads an unquoted H:MM:SS as a time.
    return fmt::format("{}:{:02}:{:02}", clock->get().hour, clock->get().minute,
                       clock->get().second);
  }
  throw InputError(
      fmt::format("{} must be a number, a text, true, false or a flat list of these", where));
}

/// Returns a value as it would be typed after a flag.
std::string flag_text(const toml::node& node, std::string_view where) {
  const auto* list = node.as_array();
  if (list == nullptr) {
    return scalar_text(node, where);
  }
  std::string text;
  for (const toml::node& item : *list) {
    text.append(&item == &list->front() ? "" : ",").append(scalar_text(item, where));
  }
  return text;
}

std::string_view line_of(std::string_view text, std::size_t number) {
  for (; number > 1 && text.find('\n') != std::string_view::npos; --number) {
    text.remove_prefix(text.find('\n') + 1);
  }
  return trimmed(text.substr(0, text.find('\n')));
}

toml::table parse(const std::string& text, const std::string& path) {
  if (std::ranges::count(text, '.') > kMaxDots) {
    throw InputError(fmt::format(
        "{}: has more than the limit of {} dots; keys go at the top level, and are not dotted",
        path, kMaxDots));
  }
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    const auto line = error.source().begin.line;
    throw InputError(
        fmt::format("{}:{}: not valid TOML: {} (the line is {}; write key = 1.5, key = \"text\" or "
                    "key = [1, 2])",
                    path, line, error.description(), in_quotes(line_of(text, line))));
  }
}

}  // namespace

Names read_toml(const comm::Communicator& ranks, const std::string& path,
                const Parameters& parameters) {
  const toml::table table =
      parse(ranks.ask_root([&] { return read_text(path, kMaxFileBytes); }), path);
  if (table.empty()) {
    throw InputError(path + ": is empty: an input file must set at least one option");
  }
  Names given;
  for (const auto& [key, node] : table) {
    const std::string where = fmt::format("{}:{}:", path, key.source().begin.line);
    if (node.is_table()) {
      throw InputError(fmt::format("{} table {} is not supported: put its keys at the top level",
                                   where, in_quotes(key.str())));
    }
    std::string name = lower_case(key.str());
    std::ranges::replace(name, '_', '-');
    const auto parameter = std::ranges::find(parameters, name, &Parameter::name);
    if (parameter == parameters.end()) {
      throw InputError(fmt::format("{} unknown key {}; the nearest known key is '{}'", where,
                                   in_quotes(key.str()), nearest_name(parameters, name)));
    }
    const std::string subject = fmt::format("{} {}", where, name);
    if (!given.insert(name).second) {
      throw InputError(subject + " is set twice, in different spellings");
    }
    parameter->give(flag_text(node, subject), subject);
  }
  return given;
}

}  // namespace lockstep::io
