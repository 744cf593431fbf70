/// Declares the parameters of meson correlators.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "lockstep/gauge/correlators.hpp"

namespace lockstep::gauge {
namespace {

io::Binding bind_site(std::optional<comm::Coords>& site) {
  const auto read = [&site](std::string_view text) {
    std::vector<double> numbers;
    if (!io::reals(numbers, {0, exec::kMaxExtent}).read(text)) {
      return false;
    }
    if (numbers.empty()) {
      site.reset();
      return true;
    }
    if (numbers.size() != comm::kAxes ||
        std::ranges::any_of(numbers, [](double x) { return x != std::floor(x); })) {
      return false;
    }
    std::ranges::transform(numbers, site.emplace().begin(),
                           [](double x) { return static_cast<int>(x); });
    return true;
  };
  return {.expected = "four whole numbers X,Y,Z,T that count from 0, or auto",
          .read = read,
          .value = [&site] { return site ? fmt::format("{}", fmt::join(*site, ",")) : "auto"; },
          .is_given = [&site] { return site.has_value(); },
          .type = "X,Y,Z,T"};
}

}  // namespace

io::Parameters parameters_of(CorrelatorSettings& settings) {
  using enum io::Role;
  io::Parameters action = parameters_of(settings.action);
  action.front().help += "; 0 takes that of the configurations' sea quarks, if they state it";
  io::Parameters solver = parameters_of(settings.solver);
  solver.insert(solver.begin(), {.name = "tolerance",
                                 .help = "The true relative residual of each solve",
                                 .binding = io::real(settings.tolerance, {1e-14, 1e-2}),
                                 .role = physics,
                                 .group = solver.front().group});
  return io::joined(
      std::move(action),
      io::in_group(
          "Correlators",
          {{"source", "The source's site; auto is 0,0,0,0, or 0,0,0,1 on an open lattice",
            bind_site(settings.source), physics},
           {"source-type",
            "The source: that site, its whole time slice, or the site after Gaussian smearing",
            io::choice(settings.source_type, {{"point", QuarkSource::point},
                                              {"wall", QuarkSource::wall},
                                              {"smeared", QuarkSource::smeared}}),
            physics},
           {"smearing-width", "The width w of a smeared source's profile exp(-r^2 / w^2), in sites",
            io::real(settings.smearing_width, {0.1, 30}), physics},
           {"fit-from",
            "The first time of the plateau fits, counted from the source; auto finds where each "
            "effective mass levels off",
            io::whole(settings.fit_from, {1, exec::kMaxExtent}), control},
           {"fit-to", "Their last time; auto is the last at which each effective mass is defined",
            io::whole(settings.fit_to, {1, exec::kMaxExtent}), control}}),
      std::move(solver));
}

}  // namespace lockstep::gauge
