/// Lays out the faces in messages, and pipelines their exchange.
#include "gauge/quarks/faces.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "exec/share.hpp"

namespace lockstep::gauge {
namespace {

std::vector<exec::Region> face_stages(const comm::Decomposition& lattice,
                                      const Checkerboard& board) {
  constexpr int kFewestSlices = 4;
  const std::int64_t mean_sites = exec::volume(lattice.global()) / exec::volume(lattice.grid());
  if (board.split_axes == 0 || mean_sites < lattice.split().overlap_sites ||
      lattice.global()[kTime] / lattice.grid()[kTime] < kFewestSlices) {
    return {board.region()};
  }
  const int slices = board.cells[kTime];
  const int each_end = slices / 4;
  exec::Region outer{.extent = board.cells, .first_run = each_end, .gap = slices - 2 * each_end};
  exec::Region inner{.extent = board.cells, .first = each_end};
  outer.extent[kTime] = 2 * each_end;
  inner.extent[kTime] = outer.gap;
  return {outer, inner};
}

int neighbouring_rank(const comm::Decomposition& lattice, int mu, int side) {
  Coords cell = lattice.cell();
  cell[mu] = (cell[mu] + side + lattice.grid()[mu]) % lattice.grid()[mu];
  return lattice.rank_of(cell);
}

/// Joins the faces that go to one peer (`way` -1), or come from one (`way` +1), into a message.
/// Both ranks take them in the order of their numbers.
std::vector<comm::Message> join_faces(const comm::Decomposition& lattice, int way,
                                      const std::array<Site, kDirections>& places,
                                      std::size_t place_bytes, std::array<Site, kFaces>& firsts) {
  const int own = lattice.rank_of(lattice.cell());
  std::vector<std::tuple<bool, int, int>> order;
  for (int face = 0; face < kFaces; ++face) {
    if (places[face / 2] > 0) {
      const int peer = neighbouring_rank(lattice, face / 2, face % 2 == 0 ? way : -way);
      order.emplace_back(peer == own, peer, face);
    }
  }
  std::ranges::sort(order);
  std::vector<comm::Message> messages;
  Site next = 0;
  for (const auto& [is_own, peer, face] : order) {
    if (messages.empty() || messages.back().peer != peer) {
      messages.push_back({peer, next * place_bytes, 0});
    }
    firsts[face] = next;
    next += places[face / 2];
    messages.back().bytes += places[face / 2] * place_bytes;
  }
  return messages;
}

}  // namespace

std::vector<FacePlan> plan_faces(const comm::Decomposition& lattice, const FaceFormat& format) {
  const Checkerboard board(Box(lattice.layout(1), Geometry()));
  const std::size_t place_bytes =
      face_cells(format.precision, format.colours) *
      (format.precision == krylov::Precision::fp64 ? sizeof(double) : sizeof(float));
  std::vector<FacePlan> plans;
  for (const exec::Region& region : face_stages(lattice, board)) {
    // The inner stage starts while the outer one drains.
    FacePlan plan{
        .buffers = {.region = region,
                    .stream = plans.empty() ? exec::Stream::compute : exec::Stream::auxiliary}};
    std::array<Site, kDirections> places{};
    for (int mu = 0; mu < kDirections; ++mu) {
      if (board.is_split(mu) && (mu != kTime || plans.empty())) {
        const int slices = mu == kTime ? 1 : region.extent[kTime];
        plan.buffers.column_places[mu] =
            exec::round_up(board.face_places(mu) * slices, comm::kSitesPerGroup);
        places[mu] = plan.buffers.column_places[mu] * format.columns;
        plan.bytes += 2 * place_bytes * places[mu];
      }
    }
    plan.sent = join_faces(lattice, -1, places, place_bytes, plan.buffers.first_outgoing);
    plan.received = join_faces(lattice, +1, places, place_bytes, plan.buffers.first_incoming);
    plans.push_back(std::move(plan));
  }
  return plans;
}

FaceExchange::FaceExchange(const comm::Context& context, const comm::Decomposition& lattice,
                           const FaceFormat& format)
    : device_(&context.device()), written_(device_->make_event()) {
  for (FacePlan& plan : plan_faces(lattice, format)) {
    Stage stage{plan.buffers, {*device_, plan.bytes}, {*device_, plan.bytes}};
    stage.buffers.outgoing = stage.outgoing.data();
    stage.buffers.incoming = stage.incoming.data();
    if (!plan.sent.empty() && plan.sent.back().peer == context.ranks().rank() &&
        !lattice.split().remote_neighbours) {
      stage.own = plan.sent.back();
      plan.sent.pop_back();
      plan.received.pop_back();
    }
    // A split axis gives every rank a message, so all ranks connect or none does.
    if (!plan.sent.empty()) {
      stage.channel = context.transport().connect({stage.outgoing.data(), plan.sent},
                                                  {stage.incoming.data(), plan.received},
                                                  comm::Overlap::with_kernels);
    }
    stage.arrived = device_->make_event();
    stages_.push_back(std::move(stage));
  }
}

void FaceExchange::sweep(bool sends, const std::function<void(const FaceBuffers&)>& launch) {
  make_wait(stages_.back().buffers.stream, exec::Stream::compute);
  for (Stage& stage : stages_) {
    const bool has_faces = stage.outgoing.size() > 0;
    if (in_flight_ == &stage) {
      receive();
    }
    if (has_faces) {
      stage.arrived->hold(stage.buffers.stream);
    }
    launch(stage.buffers);
    // Over MPI the host blocks here, so the other stage's exchange completes after this launch.
    receive();
    if (sends && has_faces) {
      send(stage);
    }
  }
  make_wait(exec::Stream::compute, stages_.back().buffers.stream);
}

void FaceExchange::make_wait(exec::Stream waiting, exec::Stream awaited) {
  if (waiting != awaited) {
    written_->record(awaited);
    written_->hold(waiting);
  }
}

void FaceExchange::send(Stage& stage) {
  make_wait(exec::Stream::transfer, stage.buffers.stream);
  device_->copy(stage.incoming.data() + stage.own.offset, stage.outgoing.data() + stage.own.offset,
                stage.own.bytes, exec::Stream::transfer);
  if (stage.channel) {
    stage.channel->start();
  }
  in_flight_ = &stage;
}

void FaceExchange::receive() {
  if (const Stage* stage = std::exchange(in_flight_, nullptr)) {
    if (stage->channel) {
      stage->channel->finish();
    }
    stage->arrived->record(exec::Stream::transfer);
  }
}

}  // namespace lockstep::gauge
