/// Solves the stochastic heat equation d phi = (laplacian phi - m^2 phi) dt + sqrt(2) dW on a
/// periodic lattice by the Euler-Maruyama method. docs/developing/tutorial.md explains the program.
#include <iomanip>
#include <iostream>
#include <lockstep/framework.hpp>
#include <memory>

namespace {

using namespace lockstep;
using Field = comm::Field<double>;

struct Settings {
  io::Setting<comm::Coords> size = io::Default(comm::Coords{64, 1, 1, 64});
  int axes = 2;
  io::Setting<double> mass2 = io::Default(0.5);
  io::Setting<double> dt = io::Default(0.1);
  io::Setting<std::uint64_t> seed = io::Default(1);
  io::Setting<std::uint64_t> steps = io::Default(1000);
  io::CheckpointSettings checkpoints;
  comm::ContextOptions context;
};

/// Declares each setting as a flag, a key of an input file, and an attribute of the run file.
io::Parameters declare(Settings& s) {
  using enum io::Role;
  return io::joined(
      {{"size", "The lattice, in 2 to 4 dimensions",
        io::tracked(s.size, io::extents(s.size.storage(), s.axes)), physics},
       {"mass2", "The rate of decay, m^2", io::real(s.mass2, {0, 1}), physics},
       {"dt", "The time step", io::real(s.dt, {1e-6, 0.11}), physics},
       io::seed_parameter(s.seed),
       {"steps", "In all, with those done before", io::whole(s.steps, {1, 1 << 27}), control}},
      io::parameters_of(s.checkpoints), io::parameters_of(s.context));
}

/// The kernel of one time step, which reads `phi` and writes `next`.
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

/// The kernel whose terms, phi^2 at each site, are summed exactly.
struct Square {
  static constexpr exec::Shape kShape{};
  comm::Layout layout;
  Field::View phi;

  LOCKSTEP_HD std::array<double, 1> operator()(const comm::Coords& x, int /*lane*/) const {
    const double here = phi.load(layout.site(x));
    return {here * here};
  }
};

constexpr comm::Reach kReach{.depth = 1};

struct Fields {
  Fields(const comm::Context& context, const comm::Decomposition& lattice)
      : phi(context.device(), lattice.layout(kReach.depth)),
        next(context.device(), phi.layout()),
        halo(context, lattice, kReach, Field::kFormat) {}

  Field phi;
  Field next;
  comm::Halo halo;
};

void simulate(const comm::Context& context, const Settings& s, const io::Parameters& parameters) {
  io::LongRun run(context, s.checkpoints, {"heat", "steps"}, io::console(context.ranks(), "heat"));
  std::unique_ptr<Fields> fields;
  std::uint64_t key = 0;
  std::vector<double> squares;  // The mean of phi^2, after each step.

  run.open(parameters, [&](const io::RunFileReader* file) {
    if (file != nullptr) {
      io::resume_parameters(*file, parameters);
    }
    key = file != nullptr ? io::stored_key(*file) : io::random_key(parameters);
    const comm::Decomposition lattice(s.size, {}, context.ranks());
    context.require_memory({.device = 2 * sizeof(double) * lattice.places(kReach.depth)},
                           "the field");
    fields = std::make_unique<Fields>(context, lattice);
    if (file != nullptr) {
      io::read_field(*file, "phi", fields->phi);
      squares = file->read("squares");
      fields->halo.exchange(fields->phi.data());
    }
  });
  Field& phi = fields->phi;
  Field& next = fields->next;
  comm::Halo& halo = fields->halo;
  const comm::Layout layout = phi.layout();
  const random::Stream noise(key, "heat.noise");
  reduce::Sums sums(context, 1);

  const auto store = [&](io::RunFileWriter& file) {
    file.set(parameters);
    io::store_key(file, key);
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
      squares.push_back(sums.take()[0] / static_cast<double>(exec::volume(*s.size)));
      run.reached(squares.size());
    }
  });
  run.finish();

  const stats::Estimate late =
      stats::estimate(std::span(squares).subspan(stats::thermalisation(squares).discard));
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
