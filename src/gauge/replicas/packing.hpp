/// A finished chain in the form in which it travels from its group to all ranks.
#pragma once

#include <nlohmann/json.hpp>

#include "gauge/run/averages.hpp"

namespace lockstep::gauge {

nlohmann::json pack_chain(ChainSamples chain);
ChainSamples unpack_chain(const nlohmann::json& packed);

}  // namespace lockstep::gauge
