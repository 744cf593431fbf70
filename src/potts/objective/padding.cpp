/// Copies fields and blocks of couplings between alphabets of different sizes.
#include "potts/objective/padding.hpp"

#include <algorithm>

#include "lockstep/exec/buffer.hpp"

namespace lockstep::potts {
namespace {

/// Copies the couplings of the letters that two sizes of block share, and perhaps the gap's, which
/// are the last row and column of both.
void copy_blocks(std::span<const float> from, std::size_t from_states, float* to,
                 std::size_t to_states, bool copies_gap) {
  const std::size_t gap = std::min(from_states, to_states) - 1;
  const std::size_t copied = copies_gap ? gap + 1 : gap;
  const auto offset = [&](std::size_t pair, std::size_t a, std::size_t b, std::size_t states) {
    return (pair * states + (a < gap ? a : states - 1)) * states + (b < gap ? b : states - 1);
  };
  for (std::size_t pair = 0; pair < from.size() / (from_states * from_states); ++pair) {
    for (std::size_t a = 0; a < copied; ++a) {
      for (std::size_t b = 0; b < copied; ++b) {
        to[offset(pair, a, b, to_states)] = from[offset(pair, a, b, from_states)];
      }
    }
  }
}

}  // namespace

std::vector<float> resized_rows(std::span<const float> values, int from, int to) {
  std::vector<float> resized(values.size() / from * to);
  for (std::size_t row = 0; row < values.size() / from; ++row) {
    std::copy_n(&values[row * from], std::min(from, to), &resized[row * to]);
  }
  return resized;
}

std::vector<float> padded_couplings(const Model& model, Range panel, int states,
                                    bool ignores_gaps) {
  const std::size_t q = state_count(model.alphabet);
  const std::size_t pairs = model.pairs_before(panel.end) - model.pairs_before(panel.begin);
  std::vector<float> padded(pairs * states * states);
  copy_blocks(std::span(model.couplings)
                  .subspan(model.pair_offset(panel.begin, panel.begin + 1), pairs * q * q),
              q, padded.data(), states, !ignores_gaps);
  return padded;
}

void download_couplings(exec::Device& device, std::span<const float> blocks, int states,
                        Range panel, Model& model) {
  float* to = model.couplings.data() + model.pair_offset(panel.begin, panel.begin + 1);
  if (states == state_count(model.alphabet)) {
    device.copy(to, blocks.data(), blocks.size_bytes(), exec::Stream::compute);
  } else {
    copy_blocks(exec::download(device, blocks), states, to, state_count(model.alphabet), true);
  }
}

}  // namespace lockstep::potts
