/// Defines the launches of the kernels that use a fitted model.
#pragma once

#include "potts/energy/energy_kernels.hpp"
#include "potts/teams/teams.hpp"

namespace lockstep::potts {

template <class Launcher>
void EnergyLaunches<Launcher>::run(std::int64_t count, const FillTable& kernel) const {
  launcher.for_each(count, kernel);
}

template <class Launcher>
void EnergyLaunches<Launcher>::run(std::int64_t count, const ColumnEnergy& kernel) const {
  launcher.for_each(count, kernel);
}

template <class Launcher>
void EnergyLaunches<Launcher>::run(std::int64_t count, const SumColumnEnergies& kernel) const {
  launcher.for_each(count, kernel);
}

template <class Launcher>
void EnergyLaunches<Launcher>::run(std::int64_t count, const WildTypeLogits& kernel) const {
  launcher.for_each(count, kernel);
}

template <class Launcher>
void EnergyLaunches<Launcher>::run(std::int64_t count, const MutantEffect& kernel) const {
  launcher.for_each(count, kernel);
}

template <class Launcher>
void EnergyLaunches<Launcher>::run(std::int64_t count, const GibbsUpdate& kernel) const {
  Teams<Launcher>::template for_each<GibbsUpdate::kScratch>(launcher, count, kernel);
}

}  // namespace lockstep::potts
