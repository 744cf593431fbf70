/// The members of `Alignment`, and the checks of one that a caller has built.
#include "lockstep/potts/alignment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "exec/share.hpp"
#include "lockstep/error.hpp"
#include "potts/alignment/validation.hpp"

namespace lockstep::potts {

Alignment Alignment::of(Alphabet alphabet, int length, std::vector<std::uint8_t> states) {
  std::vector<std::int64_t> numbers(std::max(length, 0));
  std::iota(numbers.begin(), numbers.end(), 1);
  return {alphabet, std::move(states), numbers, numbers};
}

std::string Alignment::text(int n) const {
  std::string spelled(columns.size(), ' ');
  std::ranges::transform(sequence(n), spelled.begin(),
                         [&](int state) { return letters(alphabet)[state]; });
  return spelled;
}

reduce::Digest Alignment::digest() const {
  constexpr int kStateBits = 5;
  constexpr std::size_t kStatesInDouble = 10;
  std::vector<double> packed(exec::ceil_div(states.size(), kStatesInDouble));
  for (std::size_t k = 0; k < packed.size(); ++k) {
    std::int64_t word = 0;
    for (std::size_t i = k * kStatesInDouble;
         i < std::min((k + 1) * kStatesInDouble, states.size()); ++i) {
      word = word << kStateBits | states[i];
    }
    packed[k] = static_cast<double>(word);
  }
  return reduce::Digest::of("states", packed);
}

void require_valid(const Alignment& alignment) {
  const std::size_t length = alignment.columns.size();
  if (length == 0 || alignment.states.empty() || alignment.states.size() % length != 0 ||
      alignment.residues.size() != length) {
    throw InputError("an alignment needs whole sequences, and both numbers for each column");
  }
  if (const std::size_t depth = alignment.states.size() / length;
      length > Alignment::kMaxColumns || depth > Alignment::kMaxSequences) {
    throw InputError(
        fmt::format("the alignment has {} sequences of {} columns, and the limits are {} and {}",
                    depth, length, Alignment::kMaxSequences, Alignment::kMaxColumns));
  }
  std::uint8_t largest = 0;
  for (const std::uint8_t state : alignment.states) {
    largest = std::max(largest, state);
  }
  if (largest >= state_count(alignment.alphabet) || alignment.focus < 0 ||
      alignment.focus >= alignment.depth()) {
    throw InputError("the alignment has a state outside its alphabet, or no such focus sequence");
  }
}

void require_residue_numbers(const Alignment& alignment) {
  if (!alignment.numbering_error.empty()) {
    throw InputError(alignment.numbering_error);
  }
}

}  // namespace lockstep::potts
