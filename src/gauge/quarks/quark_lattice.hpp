/// A gauge field as quarks see it: its links for the hopping term, its faces, and its kernels.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "gauge/quarks/backends/quark_kernels.hpp"
#include "gauge/quarks/faces.hpp"
#include "lockstep/gauge/quarks.hpp"

namespace lockstep::gauge {

/// A quark field in double precision, indexed by `Parity`.
using QuarkField = std::array<krylov::Vectors, 2>;

/// What is to be allocated on a `QuarkLattice`, for the check of the memory.
struct QuarkNeeds {
  QuarkAction action;
  int operators = 1;
  int columns = 1;     ///< The right-hand sides of a solve.
  double vectors = 0;  ///< Further vectors of one parity, in double precision.
  bool has_force = false;
};

/// Throws an `InputError` unless the quarks suit the group, the lattice and its boundary.
void require_quarks_possible(const Theory& theory, const QuarkAction& action);

/// The device memory that the quarks need at each site, without their halos.
double quark_site_bytes(Group group, const QuarkNeeds& needs);

/// Every rank makes every call.
class QuarkLattice {
 public:
  /// Throws an `InputError`, before allocating, if the quarks are impossible or don't fit.
  QuarkLattice(const comm::Context& context, const Theory& theory, const comm::Split& split,
               const QuarkNeeds& needs);

  /// The field that takes the links. Call `update_links` after they change.
  [[nodiscard]] GaugeField& field() const { return *field_; }
  void update_links();

  [[nodiscard]] const comm::Context& context() const { return *setup_.context; }
  [[nodiscard]] exec::Device& device() const { return context().device(); }
  [[nodiscard]] const LatticeSetup& setup() const { return setup_; }
  [[nodiscard]] const QuarkKernels& kernels() const { return *kernels_; }
  [[nodiscard]] int colours() const { return gauge::colours(setup_.theory.group); }
  [[nodiscard]] ParitySites sites(Parity parity) const;

  /// The space of one parity's spinors, or of `entries` complex numbers at each of its sites.
  [[nodiscard]] krylov::Space space() const;
  [[nodiscard]] krylov::Space space(int entries) const;
  /// These allocate fields whose values are undefined.
  [[nodiscard]] krylov::Vectors make_vectors(int columns = 1) const {
    return {device(), space(), krylov::Precision::fp64, columns};
  }
  [[nodiscard]] QuarkField make_field(int columns = 1) const {
    return {make_vectors(columns), make_vectors(columns)};
  }

  /// Queues a pass, after the exchange of its hop's faces unless the last pass sent them.
  void run(const DiracPass& pass);
  /// Queues a `HopForce` on the sites of one parity, likewise.
  void add_hop_force(Parity parity, const HopForceArguments& arguments);

 private:
  using Launch = std::function<void(const StageGeometry&)>;

  /// Sends the faces of a hop that ends on this parity, unless they are under way.
  void send_faces(Parity parity, const Hop& hop, const krylov::ActiveColumns& active);
  void sweep(Parity parity, const VectorsView& shape, bool sends, const Launch& launch);

  LatticeSetup setup_;
  Box box_;
  Checkerboard board_;
  std::unique_ptr<QuarkKernels> kernels_;
  std::unique_ptr<GaugeField> field_;
  std::array<std::vector<krylov::Vectors>, 2> links_;  ///< By parity, and then by precision.
  std::map<FaceFormat, FaceExchange> exchanges_;
  Hop sent_;  ///< The hop whose faces the last pass sent.
};

/// Allocates a field in each `krylov::Precision`.
std::vector<krylov::Vectors> in_each_precision(exec::Device& device, const krylov::Space& space,
                                               int columns);
EachPrecision views_of(const std::vector<krylov::Vectors>& each);

}  // namespace lockstep::gauge
