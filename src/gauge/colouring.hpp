/// Four colours of links, such that no plaquette has two links of one colour.
///
/// The parities of a site's global coordinates name a corner of a hypercube. A search finds just
/// two such colourings of its 32 edges, and this is one. Each site has one link of each colour. So
/// a sweep reads the lattice four times, where colouring by direction and checkerboard would take
/// eight.
#pragma once

#include <array>
#include <cstdint>

#include "gauge/box.hpp"

namespace lockstep::gauge {

inline constexpr int kLinkColours = 4;

class LinkColour {
 public:
  explicit LinkColour(int colour) {
    // The direction at corner x + 2 y + 4 z + 8 t.
    constexpr std::array<std::array<std::uint32_t, 16>, kLinkColours> kTable{
        {{0, 0, 2, 3, 3, 1, 2, 1, 1, 2, 1, 3, 3, 2, 0, 0},
         {1, 3, 1, 2, 0, 0, 3, 2, 2, 3, 0, 0, 2, 1, 3, 1},
         {2, 1, 3, 1, 2, 3, 0, 0, 0, 0, 3, 2, 1, 3, 1, 2},
         {3, 2, 0, 0, 1, 2, 1, 3, 3, 1, 2, 1, 0, 0, 2, 3}}};
    int shift = 0;
    for (const std::uint32_t direction : kTable[colour]) {
      directions_ |= direction << shift;
      shift += 2;
    }
  }

  /// Of this colour's link at a global site.
  [[nodiscard]] LOCKSTEP_HD int direction(const Coords& x) const {
    const int corner = (x[0] & 1) + 2 * (x[1] & 1) + 4 * (x[2] & 1) + 8 * (x[3] & 1);
    return static_cast<int>(directions_ >> 2 * corner & 3);
  }

 private:
  std::uint32_t directions_ = 0;
};

inline int colour_of_link(const Coords& global, int mu) {
  int colour = 0;
  while (LinkColour(colour).direction(global) != mu) {
    ++colour;
  }
  return colour;
}

}  // namespace lockstep::gauge
