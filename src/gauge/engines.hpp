/// Every engine, for one back end.
#pragma once

#include "gauge/backends.hpp"
#include "gauge/dynamics_engine.hpp"
#include "gauge/flow_engine.hpp"
#include "gauge/heatbath_engine.hpp"
#include "gauge/loops_engine.hpp"
#include "gauge/measure_engine.hpp"

namespace lockstep::gauge {

/// An updating engine, in either precision.
template <class Interface, template <class, class> class Engine, class Launcher>
std::unique_ptr<Interface> make_updating(const Ground& ground, Precision precision) {
  return with_group(ground.theory.group, precision, [&]<class G>() -> std::unique_ptr<Interface> {
    return std::make_unique<Engine<Launcher, G>>(*ground.context, ground.theory, ground.lattice);
  });
}

/// A measuring engine, in double precision.
template <class Interface, template <class, class> class Engine, class Launcher, class Settings>
std::unique_ptr<Interface> make_measuring(const Ground& ground, const Settings& settings) {
  return with_group(ground.theory.group, [&]<class G>() -> std::unique_ptr<Interface> {
    return std::make_unique<Engine<Launcher, G>>(*ground.context, ground.theory, ground.lattice,
                                                 settings);
  });
}

template <class Launcher>
Backend make_backend() {
  return {make_updating<Dynamics, DynamicsEngine, Launcher>,
          make_updating<Heatbath, HeatbathEngine, Launcher>,
          make_measuring<Flow, FlowEngine, Launcher, FlowSettings>,
          make_measuring<WilsonLoops, LoopEngine, Launcher, LoopShapes>, measure_on<Launcher>};
}

}  // namespace lockstep::gauge
