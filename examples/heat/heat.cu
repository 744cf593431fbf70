/// The stochastic heat equation d phi = (laplacian phi - m^2 phi) dt + sqrt(2) dW on a periodic
/// lattice, by Euler's steps. docs/tutorial.md goes through it.
#include <iomanip>
#include <iostream>
#include <lockstep/framework.hpp>

namespace {

using namespace lockstep;
using Field = comm::Field<double>;

struct Settings {
  comm::Coords size{64, 1, 1, 64};
  int axes = 2;
  double mass2 = 0.5;
  double dt = 0.1;
  std::uint64_t seed = 1;
  std::uint64_t steps = 1000;
  io::CheckpointSettings checkpoints;
  comm::ContextOptions context;
};

/// Each is a flag, a key of an input file, and an attribute of the run file.
io::Parameters declare(Settings& s) {
  using enum io::Role;
  return io::joined(
      {{"size", "The lattice, in 2 to 4 dimensions", io::extents(s.size, s.axes), physics},
       {"mass2", "The rate of decay, m^2", io::real(s.mass2, {0, 1}), physics},
       {"dt", "The time step", io::real(s.dt, {1e-6, 0.11}), physics},
       io::seed_parameter(s.seed),
       {"steps", "In all, with those done before", io::whole(s.steps, {1, 1 << 27}), control}},
      io::parameters_of(s.checkpoints), io::parameters_of(s.context));
}

struct Step {
  static constexpr exec::Shape kShape{};
  comm::Layout layout;
  Field::View phi;
  Field::View next;
  random::Stream noise;
  std::uint64_t step;
  double mass2;
  double dt;

  LOCKSTEP_HD void operator()(const comm::Coords& x, int /*lane*/) const {
    const comm::Site site = layout.site(x);
    const double here = phi.load(site);
    double laplacian = 0;
    for (int mu = 0; mu < comm::kAxes; ++mu) {
      const comm::Axis along = layout.axis(x, mu);
      laplacian += phi.load(site + along[1]) + phi.load(site + along[-1]) - 2 * here;
    }
    const std::uint64_t index = layout.global_index(x);
    const double kick = std::sqrt(2 * dt) * noise.normals({index, step})[0];
    next.store(site, 0, here + dt * (laplacian - mass2 * here) + kick);
  }
};

struct Square {
  static constexpr exec::Shape kShape{};
  comm::Layout layout;
  Field::View phi;

  LOCKSTEP_HD std::array<double, 1> operator()(const comm::Coords& x, int /*lane*/) const {
    const double here = phi.load(layout.site(x));
    return {here * here};
  }
};

void simulate(const comm::Context& context, const Settings& s, const io::Parameters& parameters) {
  io::LongRun run(context, s.checkpoints, {"heat", "steps"}, io::console(context.ranks(), "heat"));

  const comm::Decomposition lattice(s.size, {}, context.ranks());
  const comm::Reach reach{.depth = 1};
  context.require_memory({.device = 2 * sizeof(double) * lattice.places(reach.depth)}, "the field");
  const comm::Layout layout = lattice.layout(reach.depth);
  Field phi(context.device(), layout);
  Field next(context.device(), layout);
  comm::Halo halo(context, lattice, reach, Field::kFormat);
  reduce::Sums sums(context, 1);
  const random::Stream noise(s.seed, "heat.noise");
  std::vector<double> squares;  // The mean of phi^2, after each step.

  run.open([&](const io::RunFileReader* file) {
    if (file != nullptr) {
      io::require_same_physics(*file, parameters);
      io::read_field(*file, "phi", phi);
      squares = file->read("squares");
      halo.exchange(phi.data());
    }
  });
  const auto store = [&](io::RunFileWriter& file) {
    file.set(parameters);
    io::write_field(file, "phi", phi);
    file.write("squares", squares);
  };
  run.begin({.done = squares.size(), .total = s.steps, .write = store});

  exec::with_launcher(context.device(), [&](const auto& launcher) {
    while (squares.size() < s.steps) {
      const Step step{layout, phi.view(), next.view(), noise, squares.size(), s.mass2, s.dt};
      halo.sweep(next.data(), [&](const exec::Region& region, exec::Stream stream) {
        launcher.for_each_site(region, step, stream);
      });
      halo.finish();
      std::swap(phi, next);

      reduce::add_sites(launcher, sums, 0, layout.owned(), Square{layout, phi.view()});
      squares.push_back(sums.take()[0] / static_cast<double>(exec::volume(s.size)));
      run.reached(squares.size());
    }
  });
  run.finish();

  const stats::Estimate late = stats::estimate(std::span(squares).subspan(squares.size() / 2));
  const reduce::Digest digest =
      io::digest_of(context, "phi", phi) + reduce::Digest::of("squares", squares);
  if (context.ranks().is_root()) {
    std::cout << std::setprecision(6) << "phi^2  " << late.mean << " +- " << std::setprecision(2)
              << late.error << "\ndigest " << digest.hex() << '\n';
  }
}

}  // namespace

int main(int argc, char** argv) {
  const exec::StopSignals signals;
  return comm::run_program("heat", [&](const comm::Communicator& ranks) {
    Settings settings;
    const io::Usage usage{"heat", "The stochastic heat equation", declare(settings)};
    if (io::read_command_line(ranks, usage, std::span(argv, argc))) {
      simulate(comm::Context(ranks, settings.context), settings, usage.parameters);
    }
    return 0;
  });
}
