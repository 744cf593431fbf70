/// Notes the first thing that goes wrong on the device, for the host to find at its next wait.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "lockstep/exec/atomic.hpp"
#include "lockstep/exec/buffer.hpp"

namespace lockstep::md {

/// In the order in which a step meets them, so that the first is the cause of the others.
enum class FaultKind : std::uint8_t {
  born_sum,
  born_radius,
  pair,
  overflow,
  not_a_number,
  constraint
};

/// The step that a kernel works on. A recorded graph holds offsets, and the device holds their
/// base.
struct Clock {
  std::uint64_t* base;
  std::uint64_t* first_fault;  ///< Its complement, so that zero is none.
  int offset;

  static constexpr int kAtomBits = 20;
  static constexpr int kKindBits = 3;

  [[nodiscard]] LOCKSTEP_HD std::uint64_t step() const { return *base + offset; }

  LOCKSTEP_HD void fail(FaultKind kind, int atom) const {
    exec::atomic_max(*first_fault,
                     ~((step() << kKindBits | static_cast<unsigned>(kind)) << kAtomBits | atom));
  }
};

struct Fault {
  std::uint64_t step;  ///< Steps done before it.
  std::string text;    ///< Names the atom.
};

/// Throws an `InputError` for positions that gave this fault, or else an energy that isn't finite.
[[noreturn]] void refuse_clash(const std::optional<Fault>& fault);

/// Owns a clock's words. Every rank sees the same faults, since all take the same sums.
class Timekeeper {
 public:
  Timekeeper(exec::Device& device, std::uint64_t step);

  [[nodiscard]] Clock clock(int offset = 0) const { return {base_.data(), fault_.data(), offset}; }

  /// Waits for the device, and forgets the fault that it returns.
  std::optional<Fault> take_fault();

 private:
  exec::Buffer<std::uint64_t> base_;
  exec::Buffer<std::uint64_t> fault_;
};

}  // namespace lockstep::md
