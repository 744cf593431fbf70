#include "lockstep/potts/fit.hpp"
#include "potts/backends.hpp"

namespace lockstep::potts {

io::Parameters parameters_of(FitSettings& settings) {
  using enum io::Role;
  using optimize::Settings;
  constexpr std::uint64_t kMaxIterations = 100'000'000;
  io::Parameters parameters{
      {"iterations", "The most to take", io::whole(settings.iterations, {0, kMaxIterations}),
       control, 'n'},
      {"tolerance", "Stop once a window of iterations gains under this part of the objective",
       io::real(settings.tolerance, {0, 1e9}), control, 'e'},
      {"window", "That window, in iterations",
       io::whole(settings.window, {1, Settings::kLongestWindow}), control, 'k'},
      {"method", "L-BFGS, or a kind of conjugate gradients, which need less memory",
       io::tracked(settings.method, bind(settings.method.storage())), physics},
      {"line-search", "How each step's length is found",
       io::tracked(settings.line_search, bind(settings.line_search.storage())), physics},
      {"history", "Pairs of vectors that L-BFGS keeps; 0 is 8, or down to 3 for long alignments",
       io::whole(settings.history, {0, Settings::kMaxHistory}), physics},
      {"start", "Start from this model, with the settings that it states",
       io::text(settings.start, "a .raw file, or a model in HDF5"), local, 'i'},
      {"no-apc", "Leave out the scores' average-product correction",
       io::on_off(settings.scores.uncorrected), control, 'A'},
      {"rescale", "Map the scores onto [0, 1]", io::on_off(settings.scores.rescaled), control,
       'R'}};
  return io::joined(std::move(parameters), parameters_of(settings.objective),
                    io::parameters_of(settings.checkpoints, "iterations"));
}

}  // namespace lockstep::potts
