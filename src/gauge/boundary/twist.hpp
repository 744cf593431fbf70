/// Reads and checks a twist.
#pragma once

#include <optional>
#include <string_view>

#include "lockstep/gauge/theory.hpp"

namespace lockstep::gauge {

/// Reads "none", or a list such as "xy=1,zt=-1". A plane in the other order, such as yx, has the
/// opposite twist.
std::optional<Twist> parse_twist(std::string_view text);

/// The same twist, with each n from 0 to N - 1.
Twist reduced(Twist twist, Group group);

/// Throws an `InputError` unless the twist suits the group, the dimensions and the boundary.
void require_valid_twist(const Theory& theory);

}  // namespace lockstep::gauge
