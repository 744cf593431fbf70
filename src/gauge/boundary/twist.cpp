/// Converts a twist to and from text, and refuses one that makes no sense.
#include "gauge/boundary/twist.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>
#include <vector>

#include "gauge/lattice/box.hpp"
#include "io/text/strings.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {
namespace {

struct TwistedPlane {
  std::string_view name;
  int Twist::* units;
  int mu;
  int nu;
};

constexpr std::array<TwistedPlane, 6> kTwistedPlanes{{{"xy", &Twist::xy, 0, 1},
                                                      {"xz", &Twist::xz, 0, 2},
                                                      {"xt", &Twist::xt, 0, kTime},
                                                      {"yz", &Twist::yz, 1, 2},
                                                      {"yt", &Twist::yt, 1, kTime},
                                                      {"zt", &Twist::zt, 2, kTime}}};

/// Says why a plane can't be twisted by n. The text is empty if it can.
std::string twist_obstacle(const Theory& theory, const TwistedPlane& plane, int n) {
  const Geometry& geometry = theory.geometry;
  if (theory.group == Group::u1) {
    return "a twist is an element of the centre of SU(N), and this is U(1)";
  }
  if (!has_axis(geometry, plane.mu) || !has_axis(geometry, plane.nu)) {
    return fmt::format("a lattice of {} dimensions has only the axes {}", geometry.dimensions,
                       geometry.dimensions == 2 ? "x and t" : "x, y and t");
  }
  if (plane.nu == kTime && !boundary_of(geometry).has_polyakov_loop()) {
    return fmt::format("a twist in time needs periodic time, and the boundary is {}",
                       to_string(geometry.boundary));
  }
  if (n % colours(theory.group) == 0) {
    return fmt::format("a multiple of {} is no twist for {}", colours(theory.group),
                       to_string(theory.group));
  }
  return "";
}

}  // namespace

std::string to_string(const Twist& twist) {
  std::vector<std::string> entries;
  for (const TwistedPlane& plane : kTwistedPlanes) {
    if (twist.*plane.units != 0) {
      entries.push_back(fmt::format("{}={}", plane.name, twist.*plane.units));
    }
  }
  return entries.empty() ? "none" : fmt::format("{}", fmt::join(entries, ","));
}

std::optional<Twist> parse_twist(std::string_view text) {
  constexpr std::uint64_t kMaxUnits = 1000;
  const std::string list = io::lower_case(io::trimmed(text));
  Twist twist;
  if (list == "none") {
    return twist;
  }
  std::set<std::string> seen;
  for (std::string_view rest = list; !rest.empty();) {
    const std::string_view entry = io::next_word(rest, ",");
    if (entry.empty()) {
      break;
    }
    const std::size_t equals = entry.find('=');
    std::string name(io::trimmed(entry.substr(0, equals)));
    std::string_view number = io::trimmed(entry.substr(equals + 1));
    int sign = number.starts_with('-') ? -1 : 1;
    number.remove_prefix(sign < 0 ? 1 : 0);
    if (std::ranges::count(kTwistedPlanes, name, &TwistedPlane::name) == 0) {
      std::ranges::reverse(name);
      sign = -sign;
    }
    const auto* plane = std::ranges::find(kTwistedPlanes, name, &TwistedPlane::name);
    const std::optional<std::uint64_t> units = io::parse_whole(number);
    if (plane == kTwistedPlanes.end() || !units || *units > kMaxUnits ||
        !seen.insert(name).second) {
      return std::nullopt;
    }
    twist.*plane->units = sign * static_cast<int>(*units);
  }
  return seen.empty() ? std::nullopt : std::optional(twist);
}

Twist reduced(Twist twist, Group group) {
  const int n = colours(group);
  for (const TwistedPlane& plane : kTwistedPlanes) {
    twist.*plane.units = (twist.*plane.units % n + n) % n;
  }
  return twist;
}

void require_valid_twist(const Theory& theory) {
  for (const TwistedPlane& plane : kTwistedPlanes) {
    const int n = theory.geometry.twist.*plane.units;
    if (const std::string obstacle = n != 0 ? twist_obstacle(theory, plane, n) : "";
        !obstacle.empty()) {
      throw InputError(fmt::format("--twist {}={}: {}", plane.name, n, obstacle));
    }
  }
}

}  // namespace lockstep::gauge
