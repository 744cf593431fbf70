/// The one-hot products on the tensor cores: the encoding of X as bits, and each product's
/// epilogue.
#include "lockstep/error.hpp"
#include "lockstep/exec/atomic.hpp"
#include "potts/gemm/gpu_products.cuh"
#include "potts/gemm/tile_product.cuh"
#include "potts/plan/kernel_states.hpp"

namespace lockstep::potts {
namespace {

using tiles::kThreadColumns;
using tiles::kThreadRows;
using tiles::Sparsity;
using tiles::Tile;
using tiles::TileSums;

/// Encodes X (sparse) or X' (dense) as bits. A column has an even number of features, of which at
/// most one is set, so X has the 2:4 sparsity of the tensor cores. X' does not.
template <Sparsity kSparsity, int kGap>
struct EncodeOneHot {
  DeviceAlignment sequences;
  std::int64_t stages;
  std::uint32_t* words;

  __device__ __forceinline__ void operator()(std::int64_t index) const {
    words[index] = tiles::bit_word<kSparsity>(index, stages, [&](int row, int k) {
      const int feature = kSparsity == Sparsity::sparse ? k : row;
      if (feature >= sequences.length * kGap) {
        return kSparsity == Sparsity::dense && feature == sequences.length * kGap;
      }
      return sequences.column(feature / kGap)[kSparsity == Sparsity::sparse ? row : k] ==
             feature % kGap;
    });
  }
};

template <Sparsity kSparsity>
void encode_one_hot(const exec::Cuda& launcher, const DeviceAlignment& sequences,
                    std::int64_t stages, const exec::Buffer<std::uint32_t>& words) {
  with_kernel_states(sequences.gap + 1, [&](auto states) {
    launcher.for_each(
        static_cast<std::int64_t>(words.size()),
        EncodeOneHot<kSparsity, decltype(states)::value - 1>{sequences, stages, words.data()});
  });
}

/// The epilogue of a piece of Z = X J, which adds to the earlier pieces' sums.
struct StoreEnergies {
  Energies out;
  bool is_first;
  bool is_last;

  template <class Sums>
  __device__ __forceinline__ void operator()(const Tile& tile, const Sums& sums) const {
    constexpr int kPairs = kThreadRows / 2;
#pragma unroll
    for (int c = 0; c < kThreadColumns; ++c) {
      const std::int64_t first = tile.column(c) * out.stride + tile.first_row();
      const auto partial = [&](int p) {
        return reinterpret_cast<longlong2*>(out.partial + first) + p;
      };
      std::array<longlong2, kPairs> pairs{};
#pragma unroll
      for (int p = 0; p < kPairs; ++p) {
        pairs[p] = is_first ? longlong2{} : *partial(p);
      }
#pragma unroll
      for (int p = 0; p < kPairs; ++p) {
        pairs[p].x += sums.recombined(2 * p, c);
        pairs[p].y += sums.recombined(2 * p + 1, c);
      }
      if (is_last) {
        const auto rounded = [&](int p) {
          return float4{static_cast<float>(pairs[p].x), static_cast<float>(pairs[p].y),
                        static_cast<float>(pairs[p + 1].x), static_cast<float>(pairs[p + 1].y)};
        };
        auto* to = reinterpret_cast<float4*>(out.values + first);
        to[0] = rounded(0);
        to[1] = rounded(2);
      } else {
#pragma unroll
        for (int p = 0; p < kPairs; ++p) {
          *partial(p) = pairs[p];
        }
      }
    }
  }
};

/// The epilogue of G = X' R, which adds to the earlier batches' moments.
struct StoreMoments {
  Moments out;

  template <class Sums>
  __device__ __forceinline__ void operator()(const Tile& tile, const Sums& sums) const {
    constexpr int kPairs = kThreadColumns / 2;
#pragma unroll
    for (int s = 0; s < kThreadRows; ++s) {
      std::int64_t* row = out.values + (tile.first_row() + s) * out.stride;
      const auto pair = [&](int p) {
        return reinterpret_cast<longlong2*>(row + tile.column(2 * p));
      };
      std::array<longlong2, kPairs> old{};
#pragma unroll
      for (int p = 0; p < kPairs; ++p) {
        old[p] = out.adds ? *pair(p) : longlong2{};
      }
#pragma unroll
      for (int p = 0; p < kPairs; ++p) {
        *pair(p) = {old[p].x + sums.recombined(s, 2 * p), old[p].y + sums.recombined(s, 2 * p + 1)};
      }
    }
  }
};

/// Encodes the sequences from `first` on as the right operand, one in each slice, to compare the
/// others with. A gap is -1 for every state, so the product plus the query's gaps is the number of
/// equal columns.
struct EncodeQueries {
  DeviceAlignment sequences;
  int first;
  tiles::Slices out;

  __device__ __forceinline__ void operator()(std::int64_t item) const {
    const int words = sequences.length * sequences.gap / 4;
    const int m = static_cast<int>(item) / words;
    const int k = static_cast<int>(item) % words * 4;
    const int state = first + m < sequences.padded_depth
                          ? sequences.column(k / sequences.gap)[first + m]
                          : sequences.gap;
    const unsigned offset = state - k % sequences.gap;
    const std::uint32_t match = offset < 4 ? 1U << 8 * offset : 0;
    out.word(m / tiles::kSlices, k, m % tiles::kSlices) = state == sequences.gap ? ~0U : match;
  }
};

/// Sets the value that a product with query m must exceed: the threshold, less the query's gaps.
struct ComputeThresholds {
  DeviceAlignment sequences;
  int threshold;
  std::int32_t* thresholds;

  __device__ __forceinline__ void operator()(std::int64_t m) const {
    int limit = threshold;
    for (int i = 0; i < sequences.length; ++i) {
      limit -= sequences.column(i)[m] == sequences.gap ? 1 : 0;
    }
    thresholds[m] = limit;
  }
};

/// The epilogue of sequence reweighting, which counts each similar pair m < n for both sequences.
struct CountSimilar {
  int first;
  int depth;
  const std::int32_t* thresholds;
  std::uint32_t* counts;

  __device__ __forceinline__ void operator()(const Tile& tile, const TileSums& sums) const {
    const int n = first + static_cast<int>(tile.first_row());
    std::array<std::uint32_t, kThreadRows> by_row{};
    const auto add = [&](int sequence, std::uint32_t count) {
      if (count > 0) {
        exec::atomic_add(counts[sequence], count);
      }
    };
#pragma unroll
    for (int query = 0; query < kThreadColumns * tiles::kSlices; ++query) {
      const int c = query / tiles::kSlices;
      const int slice = query % tiles::kSlices;
      const int m = first + tile.column(c) * tiles::kSlices + slice;
      const int limit = m < depth ? thresholds[m] : 0;
      std::uint32_t found = 0;
#pragma unroll
      for (int s = 0; s < kThreadRows; ++s) {
        const bool is_similar = m < n + s && n + s < depth && sums.slice(s, c, slice) > limit;
        found += is_similar ? 1 : 0;
        by_row[s] += is_similar ? 1 : 0;
      }
      add(m, found);
    }
#pragma unroll
    for (int s = 0; s < kThreadRows; ++s) {
      add(n + s, by_row[s]);
    }
  }
};

int count_multiprocessors() {
  int device = 0;
  int count = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device);
  exec::check_launch();
  return count;
}

void require_tensor_cores() {
  constexpr int kAmpere = 80;
  cudaFuncAttributes built{};
  cudaFuncGetAttributes(&built, tiles::multiply_tiles<Sparsity::dense, StoreMoments>);
  exec::check_launch();
  if (built.ptxVersion < kAmpere) {
    throw InputError(
        "Potts models need a GPU, and a build, of compute capability 8.0 or more; or give "
        "--backend cpu");
  }
}

}  // namespace

OneHotProducts<exec::Cuda>::OneHotProducts(exec::Cuda launcher, const comm::Context& context,
                                           const DeviceAlignment& sequences,
                                           const tiles::Resources& resources)
    : context_(&context),
      launcher_(launcher),
      sequences_(sequences),
      features_(sequences.length * sequences.gap),
      feature_stages_(exec::ceil_div(features_, tiles::kDepth)),
      by_sequence_(context.device(), exec::round_up<std::int64_t>(features_, tiles::kDepth) *
                                         sequences.padded_depth / 32),
      by_feature_(context.device(), exec::round_up<std::int64_t>(features_ + 1, tiles::kRows) *
                                        sequences.padded_depth / 32),
      resources_(resources),
      multiprocessors_(count_multiprocessors()),
      split_sums_(context.device(),
                  static_cast<std::size_t>(resources.split_tiles) * tiles::kSplitWords) {
  context.ranks().together(require_tensor_cores);
  encode_one_hot<Sparsity::sparse>(launcher_, sequences, feature_stages_, by_sequence_);
  encode_one_hot<Sparsity::dense>(launcher_, sequences, sequences.padded_depth / tiles::kDepth,
                                  by_feature_);
}

tiles::Operands OneHotProducts<exec::Cuda>::sequence_operands(Range rows, Range stages,
                                                              const Operand& right) const {
  const std::int64_t skipped = std::int64_t{rows.begin / tiles::kRows} * feature_stages_;
  const int row_tiles = exec::ceil_div(rows.size(), tiles::kRows);
  return {.bits = by_sequence_.data() + skipped * tiles::kBitWords,
          .bit_stages = feature_stages_,
          .slices = right,
          .stages = stages,
          .stage_ring = feature_stages_,
          .rows = {0, row_tiles},
          .row_ring = row_tiles,
          .row_tiles = row_tiles};
}

template <Sparsity kSparsity, class Epilogue>
void OneHotProducts<exec::Cuda>::multiply(tiles::Operands in, int columns,
                                          const Epilogue& epilogue) const {
  in.waves = tiles::Waves::best(in.row_tiles * exec::ceil_div(columns, tiles::kColumns),
                                in.stages.size(), multiprocessors_,
                                tiles::kMaySplit<Epilogue> ? resources_ : tiles::Resources{});
  in.split_sums = split_sums_.data();
  if (in.waves.tiles == 0) {
    return;
  }
  cudaStream_t stream = launcher_.queue(exec::Stream::compute);
  const auto kernel = tiles::multiply_tiles<kSparsity, Epilogue>;
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, tiles::kSharedBytes);
  kernel<<<in.waves.blocks(), tiles::kThreads, tiles::kSharedBytes, stream>>>(in, epilogue);
  exec::check_launch();
}

std::vector<std::uint32_t> OneHotProducts<exec::Cuda>::count_neighbours(const Alignment& alignment,
                                                                        int threshold) const {
  constexpr int kQueries = tiles::kSlices * tiles::kRows;
  const int depth = alignment.depth();
  exec::Device& device = context_->device();
  const exec::Buffer<std::uint32_t> counts(device, depth);
  const exec::Buffer<std::int32_t> thresholds(device, depth);
  const exec::Buffer<std::uint32_t> words(
      device, exec::round_up<std::int64_t>(features_, tiles::kDepth) / 4 * kQueries);
  const Operand queries{words.data(), feature_stages_};
  launcher_.for_each(depth, ComputeThresholds{sequences_, threshold, thresholds.data()});
  const comm::Communicator& ranks = context_->ranks();
  for (int first = ranks.rank() * kQueries; first < depth; first += ranks.size() * kQueries) {
    launcher_.for_each(std::int64_t{kQueries} * features_ / 4,
                       EncodeQueries{sequences_, first, queries});
    multiply<Sparsity::sparse>(sequence_operands({first, depth}, {0, feature_stages_}, queries),
                               kQueries / tiles::kSlices,
                               CountSimilar{first, depth, thresholds.data(), counts.data()});
  }
  return counts.download();
}

void OneHotProducts<exec::Cuda>::energies(Range batch, const Piece& piece, const Operand& couplings,
                                          const Energies& out) const {
  multiply<Sparsity::sparse>(sequence_operands(batch, piece.arc, couplings), out.features,
                             StoreEnergies{out, piece.is_first, piece.is_last});
}

void OneHotProducts<exec::Cuda>::moments(Range batch, const Piece& piece, const Operand& residuals,
                                         const Moments& out) const {
  const std::int64_t skipped = batch.begin / tiles::kDepth;
  const int stages = exec::ceil_div(batch.size(), tiles::kDepth);
  multiply<Sparsity::dense>({.bits = by_feature_.data() + skipped * tiles::kBitWords,
                             .bit_stages = sequences_.padded_depth / tiles::kDepth,
                             .slices = residuals,
                             .stages = {0, stages},
                             .stage_ring = stages,
                             .rows = piece.arc,
                             .row_ring = features_ / tiles::kRows,
                             .row_tiles = piece.arc.size() + (piece.is_first ? 1 : 0)},
                            out.features, StoreMoments{out});
}

}  // namespace lockstep::potts
