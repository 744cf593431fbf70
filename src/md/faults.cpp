#include "md/faults.hpp"

#include <fmt/format.h>

#include <array>

#include "lockstep/error.hpp"
#include "lockstep/md/system.hpp"

namespace lockstep::md {

static_assert(kMaxAtoms <= 1 << Clock::kAtomBits);
static_assert(kMaxSteps >> (64 - Clock::kAtomBits - Clock::kKindBits) == 0);

void refuse_clash(const std::optional<Fault>& fault) {
  throw InputError(
      fmt::format("{}; look for atoms that lie on each other, or a torsion's atoms in a line",
                  fault ? fault->text : "the energy overflows"));
}

Timekeeper::Timekeeper(exec::Device& device, std::uint64_t step)
    : base_(device, std::span<const std::uint64_t>(&step, 1)), fault_(device, 1) {}

std::optional<Fault> Timekeeper::take_fault() {
  constexpr std::array kTexts{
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
  const std::uint64_t atom = ~word % (1U << Clock::kAtomBits);
  const std::uint64_t rest = ~word >> Clock::kAtomBits;
  return Fault{rest >> Clock::kKindBits,
               fmt::format(fmt::runtime(kTexts.at(rest % (1U << Clock::kKindBits))),
                           fmt::format("atom {} (counted from 0)", atom))};
}

}  // namespace lockstep::md
