/// Decodes the device's fault record into a message.
#include "md/forces/faults.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "lockstep/error.hpp"
#include "lockstep/md/system.hpp"

namespace lockstep::md {

static_assert(kMaxAtoms <= 1 << StepClock::kAtomBits);
static_assert(kMaxSteps >> (64 - StepClock::kAtomBits - StepClock::kKindBits) == 0);

Clash::Clash(const std::optional<Fault>& fault)
    : InputError(
          fmt::format("{}; look for atoms that lie on each other, or a torsion's atoms in a line",
                      fault ? fault->text : "the energy overflows")),
      atom(fault ? fault->atom : 0) {}

StepMonitor::StepMonitor(exec::Device& device, std::uint64_t step)
    : base_(device, std::span<const std::uint64_t>(&step, 1)), fault_(device, 1) {}

std::optional<Fault> StepMonitor::take_fault() {
  constexpr std::array kTexts{
      "{} has flown off to over 1e6 nm",
      "the Born sum of {} is not finite",
      "the Born radius of {} is not positive, as happens to deeply buried atoms in the HCT model",
      "the solvent's force on {} overflows or is NaN",
      "the force on {} overflows",
      "the force on {} is NaN",
      "the constraints on {} can't be met"};
  const std::uint64_t word = fault_.download()[0];
  if (word == 0) {
    return std::nullopt;
  }
  fault_.upload(std::array<std::uint64_t, 1>{});
  const std::uint64_t atom = ~word % (1U << StepClock::kAtomBits);
  const std::uint64_t rest = ~word >> StepClock::kAtomBits;
  return Fault{rest >> StepClock::kKindBits,
               fmt::format(fmt::runtime(kTexts.at(rest % (1U << StepClock::kKindBits))),
                           fmt::format("atom {} (counted from 0)", atom)),
               static_cast<int>(atom)};
}

}  // namespace lockstep::md
