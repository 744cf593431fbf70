/// Checks that quarks are possible, holds their links, and runs passes through the face exchange.
#include "gauge/quarks/quark_lattice.hpp"

#include <fmt/format.h>

#include "gauge/lattice/counts.hpp"
#include "gauge/quarks/kernels/diagonal.hpp"
#include "gauge/quarks/kernels/quark_link.hpp"

namespace lockstep::gauge {
namespace {

int link_record_entries(Group group) {
  return 2 * (group == Group::su2 ? kLinkEntries<2> : kLinkEntries<3>);
}

LatticeSetup checked_quark_setup(const comm::Context& context, const Theory& theory,
                                 const comm::Split& split, const QuarkNeeds& needs) {
  require_valid_lattice(theory);
  require_quarks_possible(theory, needs.action);
  const comm::Decomposition lattice(theory.size, split, context.ranks());
  const Storage storage{.reach = kCloverReach};
  comm::MemoryNeed need = memory_for(storage, theory.group, Precision::fp64, lattice);
  // The halo's places also cover the holes of an odd box. The faces have two buffers in each
  // precision, and over MPI as many on the host.
  const double faces = 2 * 2 * needs.columns * lattice.halo_sites(1) * colours(theory.group) *
                       sizeof(std::complex<double>);
  need.device += lattice.places(1) * quark_site_bytes(theory.group, needs) + faces;
  need.host += faces;
  context.require_memory(need,
                         fmt::format("the {} lattice with quarks", comm::to_string(theory.size)));
  return {&context, theory, lattice, storage};
}

}  // namespace

void require_quarks_possible(const Theory& theory, const QuarkAction& action) {
  constexpr int kFewestOpenSlices = 4;
  if (theory.group != Group::su2 && theory.group != Group::su3) {
    throw InputError(
        fmt::format("quarks need the group su2 or su3, and this is {}", to_string(theory.group)));
  }
  if (theory.geometry.dimensions != kDirections) {
    throw InputError(fmt::format("quarks need four dimensions, and this lattice has {}",
                                 theory.geometry.dimensions));
  }
  if (std::ranges::any_of(theory.size, [](int extent) { return extent % 2 != 0; })) {
    throw InputError(
        fmt::format("quarks need even extents, for even-odd preconditioning, and the lattice is {}",
                    comm::to_string(theory.size)));
  }
  if (boundary_of(theory.geometry).fixed_ends() > 0) {
    throw InputError(fmt::format("quarks are not supported with the boundary {}",
                                 to_string(theory.geometry.boundary)));
  }
  if (theory.geometry.twist != Twist()) {
    throw InputError("quarks are not supported with a twist, which they don't admit");
  }
  const bool has_ends = boundary_of(theory.geometry).time_slices(theory.size[kTime]).has_ends();
  if (has_ends && theory.size[kTime] < kFewestOpenSlices) {
    throw InputError("quarks vanish on an open lattice's end slices, so it needs four or more");
  }
  if (has_ends && action.boundary != QuarkBoundary::antiperiodic) {
    throw InputError(
        "--quark-boundary has no effect on an open lattice, at whose ends quarks vanish");
  }
  if (!has_ends && action.cf != 1) {
    throw InputError("--cf has no effect on a periodic lattice");
  }
}

double quark_site_bytes(Group group, const QuarkNeeds& needs) {
  constexpr double kEntryBytes = sizeof(std::complex<double>);
  constexpr double kAllPrecisions = 1.8;  // A field in double, single and 16 bits, over the first.
  const double n = colours(group);
  const QuarkAction& action = needs.action;
  const double links = kAllPrecisions * kDirections * link_record_entries(group);
  const double blocks =
      action.csw == 0 && action.cf == 1 ? 0 : (1 + kAllPrecisions) * kSpins * n * n;
  // A solve holds the solver's vectors, two scratch vectors in each precision, and its own six.
  const krylov::Space space{1024, 2 * kSpins * colours(group)};
  const double solver = krylov::Solver::bytes_per_column(space) /
                        static_cast<double>(krylov::Vectors::bytes(space, krylov::Precision::fp64));
  const double vectors =
      needs.columns * (solver + 2 * kAllPrecisions * needs.operators + 6) + needs.vectors;
  const double force = needs.has_force ? (kPlanes + 2) * n * n : 0;
  return kEntryBytes * (links + needs.operators * blocks * (action.twisted_mass != 0 ? 2 : 1) +
                        vectors * kSpins * n / 2 + force);
}

std::vector<krylov::Vectors> in_each_precision(exec::Device& device, const krylov::Space& space,
                                               int columns) {
  using enum krylov::Precision;
  std::vector<krylov::Vectors> each;
  for (const krylov::Precision precision : {fp64, fp32, fixed16}) {
    each.emplace_back(device, space, precision, columns);
  }
  return each;
}

EachPrecision views_of(const std::vector<krylov::Vectors>& each) {
  return {each.at(0), each.at(1), each.at(2)};
}

QuarkLattice::QuarkLattice(const comm::Context& context, const Theory& theory,
                           const comm::Split& split, const QuarkNeeds& needs)
    : setup_(checked_quark_setup(context, theory, split, needs)),
      box_(setup_.lattice.layout(kCloverReach.depth), theory.geometry),
      board_(box_),
      kernels_(exec::with_launcher(
          device(), [&](auto launcher) { return make_quark_kernels(launcher, theory.group); })),
      field_(kernels_->make_field(setup_)) {
  for (std::vector<krylov::Vectors>& links : links_) {
    links = in_each_precision(device(), space(link_record_entries(theory.group)), kDirections);
  }
}

void QuarkLattice::update_links() {
  for (const Parity parity : kParities) {
    kernels_->pack_links(sites(parity), views_of(links_[parity]));
  }
}

ParitySites QuarkLattice::sites(Parity parity) const {
  return {box_, board_, parity, field_->on_device().data};
}

krylov::Space QuarkLattice::space() const { return space(kSpins * colours()); }

krylov::Space QuarkLattice::space(int entries) const {
  return {exec::volume(board_.cells), 2 * entries};
}

void QuarkLattice::run(const DiracPass& pass) {
  if (pass.hop.in.exists()) {
    send_faces(pass.parity, pass.hop, pass.active);
  }
  sweep(pass.parity, pass.shape(), pass.sends,
        [&](const StageGeometry& stage) { kernels_->run(stage, pass); });
  sent_ = pass.sends ? Hop{pass.second.exists() ? pass.second : pass.out, pass.next} : Hop{};
}

void QuarkLattice::add_hop_force(Parity parity, const HopForceArguments& arguments) {
  send_faces(parity, arguments.hop, {});
  sweep(parity, arguments.hop.in, false, [&](const StageGeometry& stage) {
    kernels_->add_hop_force(sites(parity), stage, arguments);
  });
  sent_ = {};
}

void QuarkLattice::send_faces(Parity parity, const Hop& hop, const krylov::ActiveColumns& active) {
  if (board_.split_axes != 0 && (sent_.in.data != hop.in.data || sent_.dagger != hop.dagger)) {
    const DiracPass pass{.parity = opposite(parity),
                         .base = hop.in,
                         .sends = true,
                         .next = hop.dagger,
                         .active = active};
    sweep(pass.parity, hop.in, true,
          [&](const StageGeometry& stage) { kernels_->run(stage, pass); });
  }
}

void QuarkLattice::sweep(Parity parity, const VectorsView& shape, bool sends,
                         const Launch& launch) {
  const FaceFormat format{colours(), shape.precision, shape.columns};
  FaceExchange& exchange =
      exchanges_.try_emplace(format, context(), setup_.lattice, format).first->second;
  const VectorsView& links = links_[parity][static_cast<std::size_t>(shape.precision)];
  exchange.sweep(sends, [&](const FaceBuffers& faces) { launch({board_, links, faces}); });
}

}  // namespace lockstep::gauge
