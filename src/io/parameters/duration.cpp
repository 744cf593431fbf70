/// Parses a duration that is written with a unit, or in one of SLURM's clock formats.

#include <algorithm>
#include <array>
#include <cmath>

#include "io/text/strings.hpp"
#include "lockstep/io/parameters.hpp"

namespace lockstep::io {
namespace {

constexpr double kMinute = 60;
constexpr double kHour = 60 * kMinute;
constexpr double kDay = 24 * kHour;

/// Parses MM:SS, H:MM:SS or D-HH:MM:SS into seconds.
std::optional<double> parse_clock(std::string_view text) {
  const std::size_t dash = text.find('-');
  const bool has_days = dash != std::string_view::npos;
  const auto days = has_days ? parse_whole(text.substr(0, dash)) : 0;
  text.remove_prefix(has_days ? dash + 1 : 0);
  double seconds = 0;
  int fields = 0;
  for (bool is_last = false; !is_last; ++fields) {
    const std::size_t colon = text.find(':');
    const auto field = parse_whole(text.substr(0, colon));
    if (!field || (fields > 0 && *field >= 60)) {
      return std::nullopt;
    }
    seconds = 60 * seconds + static_cast<double>(*field);
    is_last = colon == std::string_view::npos;
    text.remove_prefix(is_last ? 0 : colon + 1);
  }
  if (!days || fields > 3 || (has_days && fields < 3)) {
    return std::nullopt;
  }
  return kDay * static_cast<double>(*days) + seconds;
}

std::optional<double> parse_duration(std::string_view text) {
  if (text == "none" || text == "unlimited" || text == "0") {
    return 0;
  }
  if (text.find(':') != std::string_view::npos) {
    return parse_clock(text);
  }
  constexpr std::array<std::pair<std::string_view, double>, 5> kUnits{
      {{"s", 1}, {"min", kMinute}, {"m", kMinute}, {"h", kHour}, {"d", kDay}}};
  for (const auto& [unit, seconds] : kUnits) {
    if (text.ends_with(unit)) {
      const auto count = parse_real(text.substr(0, text.size() - unit.size()));
      return count ? std::optional(*count * seconds) : std::nullopt;
    }
  }
  return std::nullopt;
}

}  // namespace

Binding duration(double& seconds) {
  return {.expected =
              "a time with its unit, such as 90s, 30m, 2h, MM:SS, H:MM:SS or D-HH:MM:SS, or none",
          .read =
              [&seconds](std::string_view text) {
                const double found = parse_duration(lower_case(trimmed(text))).value_or(-1);
                const bool is_valid = found >= 0 && std::isfinite(found);
                seconds = is_valid ? found : seconds;
                return is_valid;
              },
          .value = [&seconds] { return seconds == 0 ? "none" : to_text(seconds) + "s"; },
          .type = "TIME"};
}

}  // namespace lockstep::io
