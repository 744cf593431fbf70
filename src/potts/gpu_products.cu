#include "lockstep/error.hpp"
#include "lockstep/exec/atomic.hpp"
#include "potts/gpu_products.cuh"
#include "potts/tile_product.cuh"

namespace lockstep::potts {
namespace {

using tiles::Form;
using tiles::kThreadRows;
using tiles::TileSums;

/// A column has an even number of features, and one at most is set, so X is sparse. X' is not.
template <Form kForm, int kGap>
struct MakeBits {
  Sequences sequences;
  std::int64_t stages;
  std::uint32_t* words;

  __device__ __forceinline__ void operator()(std::int64_t index) const {
    words[index] = tiles::bit_word<kForm>(index, stages, [&](int row, int k) {
      const int feature = kForm == Form::sparse ? k : row;
      if (feature >= sequences.length * kGap) {
        return kForm == Form::dense && feature == sequences.length * kGap;
      }
      return sequences.column(feature / kGap)[kForm == Form::sparse ? row : k] == feature % kGap;
    });
  }
};

template <Form kForm>
void make_bits(const exec::Cuda& launcher, const Sequences& sequences, std::int64_t stages,
               const exec::Buffer<std::uint32_t>& words) {
  constexpr int kProtein = state_count(Alphabet::protein) - 1;
  constexpr int kRna = state_count(Alphabet::rna) - 1;
  const auto count = static_cast<std::int64_t>(words.size());
  if (sequences.gap == kProtein) {
    launcher.for_each(count, MakeBits<kForm, kProtein>{sequences, stages, words.data()});
  } else {
    launcher.for_each(count, MakeBits<kForm, kRna>{sequences, stages, words.data()});
  }
}

struct StoreEnergies {
  Energies out;

  __device__ __forceinline__ void operator()(const TileSums& sums) const {
#pragma unroll
    for (int c = 0; c < TileSums::kThreadColumns; ++c) {
      const auto at = [&](int s) { return static_cast<float>(sums.whole(s, c)); };
      auto* to = reinterpret_cast<float4*>(out.values + TileSums::column(c) * out.stride +
                                           TileSums::first_row());
      to[0] = {at(0), at(1), at(2), at(3)};
      to[1] = {at(4), at(5), at(6), at(7)};
    }
  }
};

struct StoreMoments {
  Moments out;
  bool adds;

  __device__ __forceinline__ void operator()(const TileSums& sums) const {
    constexpr int kPairs = TileSums::kThreadColumns / 2;
#pragma unroll
    for (int s = 0; s < kThreadRows; ++s) {
      std::int64_t* row = out.values + (TileSums::first_row() + s) * out.stride;
      const auto pair = [&](int p) {
        return reinterpret_cast<longlong2*>(row + TileSums::column(2 * p));
      };
      std::array<longlong2, kPairs> old{};
#pragma unroll
      for (int p = 0; p < kPairs; ++p) {
        old[p] = adds ? *pair(p) : longlong2{};
      }
#pragma unroll
      for (int p = 0; p < kPairs; ++p) {
        *pair(p) = {old[p].x + sums.whole(s, 2 * p), old[p].y + sums.whole(s, 2 * p + 1)};
      }
    }
  }
};

/// The right operand for comparing with the sequences from `first` on, each of which takes one
/// slice. A gap is -1 for every state, so a product plus the sequence's gaps is the agreement.
struct MakeProbes {
  Sequences sequences;
  int first;
  tiles::Slices out;

  __device__ __forceinline__ void operator()(std::int64_t item) const {
    const int words = sequences.length * sequences.gap / 4;
    const int m = static_cast<int>(item) / words;
    const int k = static_cast<int>(item) % words * 4;
    const int state = first + m < sequences.padded_depth
                          ? sequences.column(k / sequences.gap)[first + m]
                          : sequences.gap;
    const unsigned place = state - k % sequences.gap;
    const std::uint32_t match = place < 4 ? 1U << 8 * place : 0;
    out.word(m / tiles::kSlices, k, m % tiles::kSlices) = state == sequences.gap ? ~0U : match;
  }
};

/// How far a product with each sequence's probe must get.
struct MakeBars {
  Sequences sequences;
  int threshold;
  std::int32_t* bars;

  __device__ __forceinline__ void operator()(std::int64_t m) const {
    int bar = threshold;
    for (int i = 0; i < sequences.length; ++i) {
      bar -= sequences.column(i)[m] == sequences.gap ? 1 : 0;
    }
    bars[m] = bar;
  }
};

/// Counts each pair m < n for both.
struct CountAlike {
  int first;
  int depth;
  const std::int32_t* bars;
  std::uint32_t* counts;

  __device__ __forceinline__ void operator()(const TileSums& sums) const {
    const int n = first + static_cast<int>(TileSums::first_row());
    std::array<std::uint32_t, kThreadRows> by_row{};
    const auto add = [&](int sequence, std::uint32_t count) {
      if (count > 0) {
        exec::atomic_add(counts[sequence], count);
      }
    };
#pragma unroll
    for (int probe = 0; probe < TileSums::kThreadColumns * tiles::kSlices; ++probe) {
      const int c = probe / tiles::kSlices;
      const int slice = probe % tiles::kSlices;
      const int m = first + TileSums::column(c) * tiles::kSlices + slice;
      const int bar = m < depth ? bars[m] : 0;
      std::uint32_t found = 0;
#pragma unroll
      for (int s = 0; s < kThreadRows; ++s) {
        const bool alike = m < n + s && n + s < depth && sums.slice(s, c, slice) > bar;
        found += alike ? 1 : 0;
        by_row[s] += alike ? 1 : 0;
      }
      add(m, found);
    }
#pragma unroll
    for (int s = 0; s < kThreadRows; ++s) {
      add(n + s, by_row[s]);
    }
  }
};

template <Form kForm, class Use>
void multiply(const exec::Cuda& launcher, const tiles::Operands& in, int rows, int columns,
              const Use& use) {
  const auto kernel = tiles::multiply_tiles<kForm, Use>;
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, tiles::kSharedBytes);
  const dim3 blocks(exec::pieces<std::int64_t>(rows, tiles::kRows),
                    exec::pieces<std::int64_t>(columns, tiles::kColumns));
  kernel<<<blocks, tiles::kThreads, tiles::kSharedBytes, launcher.queue(exec::Stream::compute)>>>(
      in, use);
  exec::check_launch();
}

void require_tensor_cores() {
  constexpr int kAmpere = 80;
  cudaFuncAttributes built{};
  cudaFuncGetAttributes(&built, tiles::multiply_tiles<Form::dense, StoreMoments>);
  exec::check_launch();
  if (built.ptxVersion < kAmpere) {
    throw InputError(
        "Potts models need a GPU, and a build, of compute capability 8.0 or more; or give "
        "--backend cpu");
  }
}

}  // namespace

GpuProducts::GpuProducts(const comm::Context& context, const Sequences& sequences)
    : context_(&context),
      launcher_{&context.device()},
      sequences_(sequences),
      features_(sequences.length * sequences.gap),
      feature_stages_(exec::pieces(features_, tiles::kDepth)),
      by_sequence_(context.device(), exec::round_up<std::int64_t>(features_, tiles::kDepth) *
                                         sequences.padded_depth / 32),
      by_feature_(context.device(), exec::round_up<std::int64_t>(features_ + 1, tiles::kRows) *
                                        sequences.padded_depth / 32) {
  context.ranks().together(require_tensor_cores);
  make_bits<Form::sparse>(launcher_, sequences, feature_stages_, by_sequence_);
  make_bits<Form::dense>(launcher_, sequences, sequences.padded_depth / tiles::kDepth, by_feature_);
}

template <class Use>
void GpuProducts::multiply_sequences(Range rows, const Operand& right, int columns,
                                     const Use& use) const {
  const std::int64_t skipped = std::int64_t{rows.begin / tiles::kRows} * feature_stages_;
  multiply<Form::sparse>(
      launcher_,
      {by_sequence_.data() + skipped * tiles::kBitWords, feature_stages_, right, feature_stages_},
      rows.size(), columns, use);
}

std::vector<std::uint32_t> GpuProducts::neighbours(const Alignment& alignment,
                                                   int threshold) const {
  constexpr int kProbes = tiles::kSlices * tiles::kRows;
  const int depth = alignment.depth();
  exec::Device& device = context_->device();
  const exec::Buffer<std::uint32_t> counts(device, depth);
  const exec::Buffer<std::int32_t> bars(device, depth);
  const exec::Buffer<std::uint32_t> words(
      device, exec::round_up<std::int64_t>(features_, tiles::kDepth) / 4 * kProbes);
  const Operand probes{words.data(), feature_stages_};
  launcher_.for_each(depth, MakeBars{sequences_, threshold, bars.data()});
  const comm::Communicator& ranks = context_->ranks();
  for (int first = ranks.rank() * kProbes; first < depth; first += ranks.size() * kProbes) {
    launcher_.for_each(std::int64_t{kProbes} * features_ / 4,
                       MakeProbes{sequences_, first, probes});
    multiply_sequences({first, depth}, probes, kProbes / tiles::kSlices,
                       CountAlike{first, depth, bars.data(), counts.data()});
  }
  return counts.download();
}

void GpuProducts::energies(Range batch, const Operand& couplings, const Energies& out) const {
  multiply_sequences(batch, couplings, out.features, StoreEnergies{out});
}

void GpuProducts::moments(Range batch, const Operand& residuals, const Moments& out) const {
  const std::int64_t skipped = batch.begin / tiles::kDepth;
  multiply<Form::dense>(
      launcher_,
      {by_feature_.data() + skipped * tiles::kBitWords, sequences_.padded_depth / tiles::kDepth,
       residuals, exec::pieces(batch.size(), tiles::kDepth)},
      features_ + 1, out.features, StoreMoments{out, batch.begin > 0});
}

}  // namespace lockstep::potts
