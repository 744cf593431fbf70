/// The step of the quarks' solver: an iteration of CG with the clover term.

#include "tools/steps/quark_step.hpp"

#include <algorithm>
#include <memory>

#include "gauge/quarks/host_spinors.hpp"
#include "tools/steps/steps.hpp"

namespace lockstep::tools {
namespace {

constexpr gauge::FaceFormat kCgFaces{3, krylov::Precision::fixed16, 1};

// The unit of work is one pass over one site. The figures are from a profile on an H100, and
// together they reproduce `quark.halo_ratio`.
constexpr double kVectorUpdateWork = 0.7;
constexpr double kSplitWork = 1.1;      ///< A pass over one site of a box that has any faces.
constexpr double kFaceWork = 0.3;       ///< For each half spinor that a pass sends.
constexpr double kFirstFaceWork = 0.8;  ///< For each that is projected by a kernel of its own.

/// An exact sum travels as two words for each limb.
constexpr std::uint64_t kExactSumBytes = 2 * sizeof(reduce::ExactSum::Limbs);

struct RandomQuarks {
  RandomQuarks(const comm::Context& context, const gauge::Theory& theory)
      : lattice(context, theory, {}, {bench_quarks()}),
        dirac(lattice, bench_quarks()),
        batch(dirac) {
    lattice.field().randomise(1);
    lattice.update_links();
    dirac.update();
  }

  gauge::QuarkLattice lattice;
  gauge::Dirac dirac;
  CgBatch batch;
};

std::optional<Step> prepare_cg(const comm::Context& context, const StepSizes& sizes) {
  if (std::ranges::any_of(sizes.lattice, [](int extent) { return extent % 2 != 0; })) {
    return std::nullopt;
  }
  const auto quarks = std::make_shared<RandomQuarks>(context, gauge::Theory{.size = sizes.lattice});
  return Step{
      .description = "a CG iteration in 16 bits, clover on " + comm::to_string(sizes.lattice),
      .timed = {CgBatch::kIterations, [=] { quarks->batch.run(); }},
      .digest = [=] { return quarks->batch.digest(); }};
}

/// Lists a batch's kernels and exchanges, with the waits that `gauge::FaceExchange` puts between
/// them.
comm::Schedule cg_schedule(const comm::Decomposition& lattice) {
  const std::vector<gauge::FacePlan> stages = gauge::plan_faces(lattice, kCgFaces);
  comm::Schedule schedule{.rank = lattice.rank_of(lattice.cell())};
  std::vector<std::vector<int>> arrivals(stages.size());
  const auto sweep = [&](const char* name, double site_work, double face_work, bool sends) {
    for (std::size_t s = 0; s < stages.size(); ++s) {
      const gauge::FacePlan& stage = stages[s];
      const double half_spinors = static_cast<double>(stage.bytes) / sizeof(float) /
                                  gauge::face_cells(kCgFaces.precision, kCgFaces.colours);
      const double work =
          site_work * static_cast<double>(exec::volume(stage.buffers.region.extent)) +
          face_work * half_spinors;
      const int kernel = schedule.add_kernel(name, work, arrivals[s]);
      if (sends && stage.bytes > 0) {
        arrivals[s] = {schedule.add_exchange("faces", stage.sent, stage.received, {kernel})};
      }
    }
  };
  const auto sites = static_cast<double>(exec::volume(lattice.extent())) / 2;
  schedule.add_kernel("start", 2 * kVectorUpdateWork * sites);
  schedule.add_collective("norm", kExactSumBytes);
  for (int i = 0; i < CgBatch::kIterations; ++i) {
    schedule.add_kernel("update vectors", kVectorUpdateWork * sites);
    sweep("project faces", 0, kFirstFaceWork, true);
    for (int pass = 1; pass <= 4; ++pass) {
      sweep("hop", stages.front().bytes > 0 ? kSplitWork : 1, kFaceWork, pass < 4);
      if (pass % 2 == 0) {
        schedule.add_collective("inner products", 2 * kExactSumBytes);
      }
    }
  }
  return schedule;
}

StepPlan plan_cg(const comm::Context& /*context*/, const StepSizes& sizes, const PlannedJob& job) {
  gauge::require_quarks_possible({.size = sizes.lattice}, bench_quarks());
  StepPlan plan{CgBatch::kIterations};
  for (const int rank : job.listed) {
    plan.run.schedules.push_back(cg_schedule({sizes.lattice, {}, job.topology, rank}));
  }
  // Without faces, the work is the same for each site.
  constexpr comm::Coords kCell{2, 1, 1, 1};
  for (const comm::Operation& operation : cg_schedule({kCell, {}, 1, 0}).operations) {
    plan.run.serial_work += operation.work * static_cast<double>(exec::volume(sizes.lattice)) / 2;
  }
  return plan;
}

}  // namespace

const StepKind kQuarkCgStep{"quark.cg", prepare_cg, plan_cg};

CgBatch::CgBatch(gauge::Dirac& dirac)
    : lattice_(&dirac.lattice()),
      squared_(dirac),
      workspace_(lattice_->context()),
      iteration_(workspace_, squared_, {.precision = kCgFaces.precision}),
      source_(lattice_->make_vectors()) {
  lattice_->kernels().fill(lattice_->sites(gauge::kEven),
                           {.out = source_, .stream = {1, "bench.quark"}});
}

void CgBatch::run() {
  krylov::copy(lattice_->device(), source_, iteration_.residual());
  workspace_.scalars().columns.front().last_iteration = kIterations;
  iteration_.start(1);
  for (int i = 0; i < kIterations; ++i) {
    iteration_.queue();
  }
}

reduce::Digest CgBatch::digest() const {
  const gauge::QuarkField field = lattice_->make_field();
  krylov::copy(lattice_->device(), iteration_.residual(), field[gauge::kEven]);
  krylov::set_zero(lattice_->device(), field[gauge::kOdd]);
  return digest_of(*lattice_, field);
}

}  // namespace lockstep::tools
