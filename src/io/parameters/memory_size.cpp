/// Parses an amount of memory that is written with a unit.

#include <cmath>

#include "io/text/strings.hpp"
#include "lockstep/io/parameters.hpp"

namespace lockstep::io {
namespace {

std::optional<std::uint64_t> parse_memory_size(std::string_view text) {
  constexpr std::string_view kPrefixes = "kmgt";
  constexpr double kMaxBytes = 0x1p62;
  if (text == "all") {
    return 0;
  }
  const std::size_t start = text.find_last_of("0123456789. ") + 1;
  const std::string_view unit = text.substr(start);
  const std::size_t prefix = unit.empty() ? std::string_view::npos : kPrefixes.find(unit.front());
  const bool has_prefix = prefix != std::string_view::npos;
  const std::string_view ending = unit.substr(has_prefix ? 1 : 0);
  const bool is_binary = has_prefix && (ending.empty() || ending == "ib");
  if (!is_binary && ending != "b") {
    return std::nullopt;
  }
  const double bytes = parse_real(trimmed(text.substr(0, start))).value_or(0) *
                       std::pow(is_binary ? 1024 : 1000, has_prefix ? prefix + 1 : 0);
  if (bytes < 1 || bytes > kMaxBytes) {
    return std::nullopt;
  }
  return static_cast<std::uint64_t>(bytes);
}

}  // namespace

Binding memory_size(std::uint64_t& bytes) {
  return {.expected = "an amount of memory with its unit, such as 500MB, 40GB or 8GiB, or all",
          .read =
              [&bytes](std::string_view text) {
                const auto found = parse_memory_size(lower_case(trimmed(text)));
                bytes = found.value_or(bytes);
                return found.has_value();
              },
          .value = [&bytes] { return bytes == 0 ? "all" : to_text(bytes) + "B"; },
          .type = "SIZE"};
}

}  // namespace lockstep::io
