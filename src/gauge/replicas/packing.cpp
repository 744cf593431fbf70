/// Converts a chain's settings, history and records to and from JSON values.
#include "gauge/replicas/packing.hpp"

#include "lockstep/io/replica_set.hpp"

namespace lockstep::gauge {
namespace {

using nlohmann::json;

template <class Own>
json pack_samples(Own& samples) {
  return {{"settings", io::packed(parameters_of(samples.settings))},
          {"values", io::packed(samples.values)},
          {"lengths", samples.lengths},
          {"drifting_chains", samples.drifting_chains},
          {"digest", samples.digest.value}};
}

template <class Own>
void unpack_samples(const json& packed, Own& samples) {
  io::unpack(packed.at("settings"), parameters_of(samples.settings));
  samples.values = io::unpacked(packed.at("values"));
  packed.at("lengths").get_to(samples.lengths);
  samples.drifting_chains = packed.at("drifting_chains");
  samples.digest = {packed.at("digest").get<std::uint64_t>()};
}

}  // namespace

json pack_chain(ChainSamples chain) {
  RunResult& run = chain.run;
  json packed{{"settings", io::packed(parameters_of(run.settings))},
              {"warm_up_updates", run.history.warm_up_updates},
              {"resumed_at", run.effort.resumed_at},
              {"seconds", run.effort.seconds},
              {"discarded", run.discarded},
              {"steps", run.steps},
              {"digest", run.digest.value},
              {"warnings", chain.warnings}};
  for (const auto& [name, series] : kSeries) {
    packed[name] = io::packed(run.history.*series);
  }
  if (run.reversibility) {
    packed["reversibility"] =
        io::packed(std::vector{run.reversibility->delta_h, run.reversibility->links});
  }
  if (chain.flow) {
    packed["flow"] = pack_samples(*chain.flow);
    packed["flow_t"] = io::packed(chain.flow->t);
  }
  if (chain.loops) {
    packed["loops"] = pack_samples(*chain.loops);
  }
  return packed;
}

ChainSamples unpack_chain(const json& packed) {
  ChainSamples chain;
  RunResult& run = chain.run;
  io::unpack(packed.at("settings"), parameters_of(run.settings));
  run.history.warm_up_updates = packed.at("warm_up_updates");
  run.effort = {packed.at("resumed_at"), packed.at("seconds")};
  run.discarded = packed.at("discarded");
  run.steps = packed.at("steps");
  run.digest = {packed.at("digest").get<std::uint64_t>()};
  packed.at("warnings").get_to(run.warnings);
  for (const auto& [name, series] : kSeries) {
    run.history.*series = io::unpacked(packed.at(name));
  }
  if (packed.contains("reversibility")) {
    const std::vector<double> miss = io::unpacked(packed.at("reversibility"));
    run.reversibility = {miss.at(0), miss.at(1)};
  }
  if (packed.contains("flow")) {
    FlowSamples& flow = chain.flow.emplace();
    unpack_samples(packed.at("flow"), flow);
    flow.t = io::unpacked(packed.at("flow_t"));
  }
  if (packed.contains("loops")) {
    unpack_samples(packed.at("loops"), chain.loops.emplace());
  }
  return chain;
}

}  // namespace lockstep::gauge
