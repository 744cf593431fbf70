/// All that a new application needs, for both back ends. docs/developing/tutorial.md writes one.
#pragma once

#include "lockstep/comm/halo.hpp"
#include "lockstep/comm/world.hpp"
#include "lockstep/exec/launch.hpp"
#include "lockstep/exec/signals.hpp"
#include "lockstep/exec/trace.hpp"
#include "lockstep/io/command_line.hpp"
#include "lockstep/io/fields.hpp"
#include "lockstep/io/long_run.hpp"
#include "lockstep/random/stream.hpp"
#include "lockstep/reduce/accumulator.hpp"
#include "lockstep/reduce/sums.hpp"
#include "lockstep/stats/estimate.hpp"
#include "lockstep/stats/thermalisation.hpp"

#ifdef __CUDACC__
#include "lockstep/reduce/sums.cuh"
#endif
