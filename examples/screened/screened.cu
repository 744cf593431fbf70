/// Solves the screened Poisson equation (m^2 - laplacian) phi = delta on a periodic lattice, with
/// an operator of its own and Lockstep's solvers. docs/guide/solvers.md explains the program.
#include <iomanip>
#include <iostream>
#include <lockstep/framework.hpp>
#include <lockstep/krylov/solver.hpp>

namespace {

using namespace lockstep;
using Field = comm::Field<double>;

/// Copies one column of a solver's vector, whose sites are in lexicographic order, into a field
/// that has a halo.
template <class Real>
struct Scatter {
  static constexpr exec::Shape kShape{};
  comm::Layout layout;
  const Real* in;
  Field::View phi;

  LOCKSTEP_HD void operator()(const comm::Coords& x, int /*lane*/) const {
    phi.store(layout.site(x), 0, in[exec::position(x, layout.extent)]);
  }
};

/// Sets a column to minus the Laplacian of a field, unless the solver has paused that column.
template <class Real>
struct Stencil {
  static constexpr exec::Shape kShape{};
  comm::Layout layout;
  Field::View phi;
  krylov::VectorsView out;
  krylov::ActiveColumns active;
  int column;

  LOCKSTEP_HD void operator()(const comm::Coords& x, int /*lane*/) const {
    const comm::Site site = layout.site(x);
    double sum = 0;
    for (int mu = 0; mu < comm::kAxes; ++mu) {
      const comm::Axis along = layout.axis(x, mu);
      sum += 2 * phi.load(site) - phi.load(site + along[1]) - phi.load(site + along[-1]);
    }
    if (active.has(column)) {
      out.numbers<Real>(column)[exec::position(x, layout.extent)] = static_cast<Real>(sum);
    }
  }
};

/// Minus the Laplacian. The solver adds m^2 as a shift.
class Laplacian final : public krylov::LinearOperator {
 public:
  Laplacian(const comm::Context& context, const comm::Decomposition& lattice)
      : device_(&context.device()),
        phi_(*device_, lattice.layout(1)),
        halo_(context, lattice, {.depth = 1}, Field::kFormat) {}

  [[nodiscard]] krylov::Space space() const override {
    return {.sites = exec::volume(phi_.layout().extent), .width = 1};
  }
  [[nodiscard]] krylov::Precision lowest_precision() const override {
    return krylov::Precision::fp32;
  }

  void apply(const krylov::VectorsView& in, const krylov::VectorsView& out,
             const krylov::ActiveColumns& active) override {
    for (int column = 0; column < in.columns; ++column) {
      if (in.precision == krylov::Precision::fp64) {
        apply_to<double>(in, out, active, column);
      } else {
        apply_to<float>(in, out, active, column);
      }
    }
  }

 private:
  template <class Real>
  void apply_to(const krylov::VectorsView& in, const krylov::VectorsView& out,
                const krylov::ActiveColumns& active, int column) {
    const comm::Layout& layout = phi_.layout();
    exec::with_launcher(*device_, [&](auto launcher) {
      launcher.for_each_site(layout.owned(),
                             Scatter<Real>{layout, in.numbers<Real>(column), phi_.view()});
      halo_.exchange(phi_.data());
      launcher.for_each_site(layout.owned(),
                             Stencil<Real>{layout, phi_.view(), out, active, column});
    });
  }

  exec::Device* device_;
  Field phi_;
  comm::Halo halo_;
};

void solve(const comm::Context& context, const comm::Coords& size) {
  const comm::Decomposition lattice(size, {}, context.ranks());
  Laplacian laplacian(context, lattice);
  exec::Device& device = context.device();

  const krylov::Vectors delta(device, laplacian.space());
  std::vector<double> own(laplacian.space().sites);
  own.front() = lattice.origin() == comm::Coords{} ? 1 : 0;
  exec::upload(device, delta.span<double>(), own.data());

  // One multi-shift solve serves all the masses.
  const std::vector masses2{0.01, 0.1, 1.0};
  const krylov::Vectors phi(device, laplacian.space(), krylov::Precision::fp64, 3);
  krylov::Solver solver(context);
  const std::vector<krylov::Outcome> outcomes =
      solver.multi_shift_cg(laplacian, masses2, delta, phi, {.tolerance = 1e-12});

  for (int k = 0; k < phi.columns; ++k) {
    const double at_origin = solver.inner_products(delta, phi.column(k)).front().real();
    if (context.ranks().is_root()) {
      std::cout << "m^2 " << std::setprecision(6) << masses2[k] << "  phi(0) "
                << std::setprecision(17) << at_origin << "  iterations " << outcomes[k].iterations
                << '\n';
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  return comm::run_program("screened", [&](const comm::Communicator& ranks) {
    comm::Coords size{32, 32, 1, 32};
    int axes = 3;
    comm::ContextOptions options;
    const io::Usage usage{
        "screened", "The screened Poisson equation",
        io::joined({{"size", "The lattice, in 2 to 4 dimensions", io::extents(size, axes)}},
                   io::parameters_of(options))};
    if (io::read_command_line(ranks, usage, std::span(argv, argc))) {
      solve(comm::Context(ranks, options), size);
    }
    return 0;
  });
}
