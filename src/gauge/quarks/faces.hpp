/// The exchange of spin-projected faces, overlapped with the passes that compute and read them.
///
/// A large box is cut in time into two stages, of the outer slices and of the inner ones. A pass
/// projects its result into the outgoing faces as it goes. One stage's faces then travel while the
/// other stage is computed, since a hop reads only the faces of its own slices, and both faces in
/// time belong to the outer stage. So the faces across x overlap the work too, and every kernel
/// runs on whole rows.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "gauge/quarks/kernels/dirac_pass.hpp"
#include "lockstep/comm/context.hpp"
#include "lockstep/comm/decomposition.hpp"

namespace lockstep::gauge {

/// What the faces are of.
struct FaceFormat {
  int colours;
  krylov::Precision precision;
  int columns;

  auto operator<=>(const FaceFormat&) const = default;
};

/// One stage's slices and messages. A message to the rank itself comes last.
struct FacePlan {
  FaceBuffers buffers;  ///< Its addresses are null.
  std::vector<comm::Message> sent;
  std::vector<comm::Message> received;
  std::size_t bytes = 0;  ///< The size of each buffer.
};

/// Plans a rank's stages. All ranks have as many.
std::vector<FacePlan> plan_faces(const comm::Decomposition& lattice, const FaceFormat& format);

/// Every rank makes every call.
class FaceExchange {
 public:
  FaceExchange(const comm::Context& context, const comm::Decomposition& lattice,
               const FaceFormat& format);

  /// Calls `launch` for each stage, once the faces that were last sent have come in. It must queue
  /// its kernel in the stage's stream, which the compute stream then awaits. If `sends`, that
  /// kernel fills the outgoing faces.
  void sweep(bool sends, const std::function<void(const FaceBuffers&)>& launch);

 private:
  struct Stage {
    FaceBuffers buffers;
    exec::Buffer<std::byte> outgoing;
    exec::Buffer<std::byte> incoming;
    comm::Message own{};  ///< The part that this rank copies to itself.
    std::unique_ptr<comm::PersistentExchange> channel;
    std::unique_ptr<exec::Event> arrived;
  };

  void make_wait(exec::Stream waiting, exec::Stream awaited);
  void send(Stage& stage);
  void receive();

  exec::Device* device_;
  std::vector<Stage> stages_;
  std::unique_ptr<exec::Event> written_;
  Stage* in_flight_ = nullptr;
};

}  // namespace lockstep::gauge
