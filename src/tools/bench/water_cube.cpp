/// Places rigid water molecules on a simple cubic lattice, in OBC2 implicit solvent.

#include "tools/bench/water_cube.hpp"

#include <array>
#include <cmath>

namespace lockstep::tools {

md::Molecule water_cube(int atoms, double cutoff) {
  constexpr double kSpacing = 0.32;
  const int molecules = (atoms + 2) / 3;
  const auto side = static_cast<int>(std::ceil(std::cbrt(molecules)));
  md::Molecule cube;
  md::System& system = cube.system;
  system.cutoff = cutoff;
  system.solvent = {
      .model = md::SolventModel::obc2, .cutoff = cutoff, .shift = cutoff > 0 ? 1 / cutoff : 0};
  for (int m = 0; m < molecules; ++m) {
    const std::array cell{m % side, m / side % side, m / side / side};
    const double x = kSpacing * cell[0];
    const double y = kSpacing * cell[1];
    const double z = kSpacing * cell[2];
    cube.state.positions.insert(cube.state.positions.end(),
                                {x, y, z, x + 0.0957, y, z, x - 0.024, y + 0.0927, z});
    system.atoms.insert(system.atoms.end(),
                        {{15, -0.834, 0.315, 0.636}, {1.5, 0.417}, {1.5, 0.417}});
    system.solvent.atoms.insert(system.solvent.atoms.end(),
                                {{-0.834, 0.15, 0.85}, {0.417, 0.12, 0.85}, {0.417, 0.12, 0.85}});
    for (const md::Constraint link :
         {md::Constraint{{0, 1}, 0.0957}, {{0, 2}, 0.0957}, {{1, 2}, 0.1514}}) {
      const std::array pair{3 * m + link.atoms[0], 3 * m + link.atoms[1]};
      system.constraints.push_back({pair, link.length});
      system.exceptions.push_back({pair, 0, 0, 0});
    }
  }
  return cube;
}

}  // namespace lockstep::tools
