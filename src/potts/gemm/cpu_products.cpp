/// The one-hot products on the CPU, as sums of rows of integers in loops that vectorise.
#include "potts/gemm/cpu_products.hpp"

#include "lockstep/exec/atomic.hpp"
#include "potts/plan/kernel_states.hpp"

namespace lockstep::potts {
namespace {

using tiles::kColumns;

/// A sum of this many 24-bit integers fits in 32 bits, which the vector units add twice as fast as
/// 64.
constexpr int kNarrowTerms = 256;
constexpr int kMaxStates = kKernelStates.back();

struct alignas(64) Narrow : std::array<std::uint32_t, kColumns> {};
using Wide = std::array<std::int64_t, kColumns>;

void add_row(Narrow& sums, const std::uint32_t* __restrict row) {
  for (int c = 0; c < kColumns; ++c) {
    sums[c] += row[c];
  }
}

void widen(Wide& sums, const Narrow& part) {
  for (int c = 0; c < kColumns; ++c) {
    sums[c] += static_cast<std::int32_t>(part[c]);
  }
}

/// Returns the number of columns in which two sequences agree. Bytes hold the partial counts, so
/// that the loop vectorises widely.
int agreement(std::span<const std::uint8_t> left, std::span<const std::uint8_t> right) {
  constexpr std::size_t kMaxInByte = 224;
  int total = 0;
  for (std::size_t begin = 0; begin < left.size(); begin += kMaxInByte) {
    const std::size_t end = std::min(begin + kMaxInByte, left.size());
    std::uint8_t equal = 0;
    for (std::size_t i = begin; i < end; ++i) {
      equal = static_cast<std::uint8_t>(equal + (left[i] == right[i] ? 1 : 0));
    }
    total += equal;
  }
  return total;
}

}  // namespace

std::vector<std::uint32_t> OneHotProducts<exec::OpenMp>::count_neighbours(
    const Alignment& alignment, int threshold) const {
  const int depth = alignment.depth();
  std::vector<std::uint32_t> counts(depth);
  const comm::Communicator& ranks = context_->ranks();
  const int threads = context_->device().threads();
  launcher_.for_each(threads, [&](std::int64_t thread) {
    // Sequence n is compared with the n before it, so the sequences are dealt out in turn to
    // balance the work.
    const int first = static_cast<int>(thread) * ranks.size() + ranks.rank();
    for (int n = first; n < depth; n += threads * ranks.size()) {
      std::uint32_t found = 0;
      for (int m = 0; m < n; ++m) {
        if (agreement(alignment.sequence(n), alignment.sequence(m)) > threshold) {
          exec::atomic_add(counts[m], 1);
          ++found;
        }
      }
      exec::atomic_add(counts[n], found);
    }
  });
  return counts;
}

void OneHotProducts<exec::OpenMp>::energies(Range batch, const Piece& piece,
                                            const Operand& couplings, const Energies& out) const {
  const auto size = exec::round_up<std::int64_t>(batch.size(), tiles::kDepth);
  const int gap = sequences_.gap;
  launcher_.for_each(
      exec::ceil_div<std::int64_t>(out.features, kColumns) * size, [&](std::int64_t item) {
        const std::int64_t tile = item / size;
        const std::int64_t n = item % size;
        Wide sums{};
        for (int first = 0; first < piece.arc.size(); first += kNarrowTerms) {
          Narrow part{};
          for (int k = first; k < std::min(first + kNarrowTerms, piece.arc.size()); ++k) {
            const int j = piece.arc.around(k, sequences_.length);
            if (const int b = sequences_.column(j)[batch.begin + n]; b != gap) {
              add_row(part, couplings.row(tile, j * gap + b));
            }
          }
          widen(sums, part);
        }
        for (int c = 0; c < kColumns; ++c) {
          const std::int64_t at = (tile * kColumns + c) * out.stride + n;
          const std::int64_t sum = sums[c] + (piece.is_first ? 0 : out.partial[at]);
          if (piece.is_last) {
            out.values[at] = static_cast<float>(sum);
          } else {
            out.partial[at] = sum;
          }
        }
      });
}

void OneHotProducts<exec::OpenMp>::moments(Range batch, const Piece& piece,
                                           const Operand& residuals, const Moments& out) const {
  const int gap = sequences_.gap;
  const int length = sequences_.length;
  // Any column's sums give the totals. If the first piece has no column, it takes one for them.
  const int columns = std::max(piece.arc.size(), piece.is_first ? 1 : 0);
  launcher_.for_each(
      exec::ceil_div<std::int64_t>(out.features, kColumns) * columns, [&](std::int64_t item) {
        const std::int64_t tile = item / columns;
        const int k = static_cast<int>(item % columns);
        const int j = piece.arc.around(k, length);
        const std::uint8_t* states = sequences_.column(j) + batch.begin;
        std::array<Wide, kMaxStates> sums;  // NOLINT(cppcoreguidelines-pro-type-member-init)
        std::fill_n(sums.begin(), gap + 1, Wide{});
        for (int first = 0; first < batch.size(); first += kNarrowTerms) {
          std::array<Narrow, kMaxStates> parts;  // NOLINT(cppcoreguidelines-pro-type-member-init)
          std::fill_n(parts.begin(), gap + 1, Narrow{});
          for (int n = first; n < std::min(first + kNarrowTerms, batch.size()); ++n) {
            add_row(parts[states[n]], residuals.row(tile, n));
          }
          for (int b = 0; b <= gap; ++b) {
            widen(sums[b], parts[b]);
          }
        }
        const auto put = [&](int row, const Wide& values) {
          std::int64_t* to = out.values + row * out.stride + tile * kColumns;
          for (int c = 0; c < kColumns; ++c) {
            to[c] = values[c] + (out.adds ? to[c] : 0);
          }
        };
        for (int b = 0; b < gap; ++b) {
          if (k < piece.arc.size()) {
            put(j * gap + b, sums[b]);
          }
          std::ranges::transform(sums[gap], sums[b], sums[gap].begin(), std::plus<>());
        }
        if (k == 0 && piece.is_first) {
          put(length * gap, sums[gap]);
        }
      });
}

}  // namespace lockstep::potts
