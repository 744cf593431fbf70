/// The benchmark rows of the product without a mask, of the products with dense operands, and of
/// breadth-first search. On one GPU, cuSPARSE computes the same products, and must agree.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "lockstep/error.hpp"
#include "lockstep/exec/openmp.hpp"
#include "lockstep/random/stream.hpp"
#include "lockstep/sparse/traversal.hpp"
#include "sparse/matrix/compress.hpp"
#include "tools/bench/bench.hpp"
#include "tools/bench/cusparse.hpp"
#include "tools/steps/sparse_step.hpp"

namespace lockstep::tools {
namespace {

using exec::Index;

constexpr int kProductSamples = 9;
/// Sums of floats are compared to this relative error.
constexpr double kFloatTolerance = 1e-5;

float dense_value(std::uint64_t seed, Index row, Index column) {
  return static_cast<float>(0.5 + random::Stream(seed, "bench.dense").uniforms({row, column})[0]);
}

sparse::Matrix dense_matrix(const comm::Context& context, sparse::Shape shape, std::uint64_t seed) {
  const comm::Communicator& ranks = context.ranks();
  const Index first = exec::share(shape.columns, ranks.rank(), ranks.size());
  std::vector<float> values((exec::share(shape.columns, ranks.rank() + 1, ranks.size()) - first) *
                            shape.rows);
  exec::parallel_for(context.device(), std::ssize(values), [&](Index begin, Index end) {
    for (Index p = begin; p < end; ++p) {
      values[p] = dense_value(seed, p % shape.rows, first + p / shape.rows);
    }
  });
  return sparse::Matrix::from_columns<float>(context, shape.rows, values);
}

/// The 27-point stencil on a cube with open faces, with random values.
sparse::Matrix stencil_matrix(const comm::Context& context, Index side) {
  const comm::Communicator& ranks = context.ranks();
  const Index order = side * side * side;
  std::vector<sparse::Entry<bool>> entries;
  for (Index j = exec::share(order, ranks.rank(), ranks.size());
       j < exec::share(order, ranks.rank() + 1, ranks.size()); ++j) {
    for (Index step = 0; step < 27; ++step) {
      const std::array at{j % side + step % 3 - 1, j / side % side + step / 3 % 3 - 1,
                          j / side / side + step / 9 - 1};
      if (std::ranges::max(at) < side) {
        entries.push_back({(at[2] * side + at[1]) * side + at[0], j, true});
      }
    }
  }
  return with_random_values(sparse::Matrix::from_entries<bool>(context, {order, order}, entries));
}

class GeneralBench {
 public:
  GeneralBench(const comm::Context& context, io::Log log, std::vector<Result>& results)
      : context_(&context), log_(std::move(log)), results_(&results) {}

  [[nodiscard]] reduce::Digest digest() const { return digest_; }

  void load_peer() {
    if (context_->device().backend() == exec::Backend::cuda && context_->ranks().size() == 1) {
      try {
        peer_ = load_cusparse(*context_);
      } catch (const Error& error) {
        log_.note(
            fmt::format("the rows that compare with cuSPARSE are left out: {}", error.what()));
      }
    }
  }

  void spgemm(int scale) {
    const Index side = Index{1} << (scale + 5) / 3;
    const double first = square(fmt::format("sparse.spgemm.rmat{}", scale), rmat_operand(scale));
    add_ratio("sparse.spgemm", std::min(first, square(fmt::format("sparse.spgemm.stencil{}", side),
                                                      stencil_matrix(*context_, side))));
  }

  void sddmm(int scale) {
    constexpr Index kInner = 64;
    const sparse::Matrix mask = sparse::generate(*context_, {.scale = scale}).adjacency();
    const sparse::Matrix a = dense_matrix(*context_, {kInner, mask.shape().rows}, 1);
    const sparse::Matrix b = dense_matrix(*context_, {kInner, mask.shape().rows}, 2);
    const auto [ms, c] = timed([&] { return multiply(a, b, mask).matrix; });
    const sparse::Coo found = sparse::local_entries(c);
    context_->ranks().together([&] {
      constexpr Index kChecks = 200;
      for (Index p = 0; p < found.size(); p += found.size() / kChecks + 1) {
        const Index i = found.rows.at(p);
        const Index j = found.columns.at(p);
        double expected = 0;
        for (Index k = 0; k < kInner; ++k) {
          expected += double{dense_value(1, k, i)} * dense_value(2, k, j);
        }
        require_close("sampled product", sparse::detail::from_bits<float>(found.values.at(p)),
                      expected, kFloatTolerance * expected);
      }
    });
    add_ratio("sparse.sddmm", compare(fmt::format("sparse.sddmm.rmat{}", scale), ms, c,
                                      [&] { return peer_->sampled_product(a, b, mask); }));
  }

  void spmv(int scale) {
    const sparse::Matrix a = rmat_operand(scale);
    const sparse::Vector x(dense_matrix(*context_, {1, a.shape().rows}, 1));
    const sparse::SlicedMatrix sliced(a);
    const auto [ms, y] = timed([&] { return multiply(sliced, x).row(); });
    const double expected = reduce_all(ewise_multiply(reduce_rows(a), x));
    require_close("sum of A'x", y.sum(), expected, kFloatTolerance * expected);
    const std::string name = fmt::format("sparse.spmv.rmat{}", scale);
    results_->push_back(
        {name + ".slicing", median_ms(*context_, 1, [&] { sparse::SlicedMatrix{a}; }), "ms"});
    add_ratio("sparse.spmv", compare(name, ms, y, [&, entries = y.entry_count()] {
                PeerResult peer = peer_->vector_product(a, x);
                peer.entries = entries;  // It stores the zeros of empty columns too.
                return peer;
              }));
  }

  /// As in the Graph 500, the harmonic mean of the rates from 64 random sources. They are drawn
  /// from the giant component, since one search in a component of one edge would decide that mean.
  void bfs(int scale) {
    constexpr int kSources = 64;
    constexpr Index kMaxDraws = 1000;
    const sparse::PartitionedGraph graph(sparse::generate(*context_, {.scale = scale}).edges());
    const random::Stream stream(1, "bench.sources");
    double ms_per_edge = 0;
    int searches = 0;
    for (Index draw = 0; searches < kSources && draw < kMaxDraws; ++draw) {
      const auto source = static_cast<Index>(stream.uniforms({draw, 0})[0] *
                                             static_cast<double>(graph.vertex_count()));
      sparse::BreadthFirst found;
      const double ms =
          median_ms(*context_, 1, [&] { found = breadth_first_search(graph, source); });
      if (2 * found.edges > graph.edge_count()) {
        ms_per_edge += ms / static_cast<double>(found.edges);
        if (searches++ == 0) {
          check_search(graph, source, found);
        }
      }
    }
    results_->push_back({fmt::format("sparse.bfs.rmat{}", scale),
                         searches > 0 ? 1e-6 * searches / ms_per_edge : 0, "G edges/s"});
  }

 private:
  [[nodiscard]] sparse::Matrix rmat_operand(int scale) const {
    return product_operand(sparse::generate(*context_, {.scale = scale}));
  }

  /// The time of a product, and its result. No result is held while the next is computed.
  template <class Work>
  std::pair<double, sparse::Matrix> timed(const Work& work) {
    const double ms = median_ms(*context_, kProductSamples, [&] { work(); });
    const sparse::Matrix result = work();
    digest_ = digest_ + result.digest();
    return {ms, result};
  }

  /// The sum of AA is the dot product of A's column sums and its row sums.
  double square(const std::string& name, const sparse::Matrix& a) {
    const auto [ms, c] =
        timed([&] { return multiply(a, a, sparse::BuiltIn::plus_times, {.plain = true}).matrix; });
    const double expected = reduce_all(ewise_multiply(reduce_columns(a), reduce_rows(a)));
    require_close("sum of AA", c.sum(), expected, kFloatTolerance * expected);
    return compare(name, ms, c, [&] { return peer_->square(a); });
  }

  /// Adds our row and the peer's, and returns the peer's time over ours.
  double compare(const std::string& name, double ms, const sparse::Matrix& ours,
                 const std::function<PeerResult()>& run_peer) {
    results_->push_back({name, ms, "ms"});
    if (!peer_ || ours.storage().iso) {
      return NAN;
    }
    const PeerResult theirs = run_peer();
    require_close("count of cuSPARSE's entries", static_cast<double>(theirs.entries),
                  static_cast<double>(ours.entry_count()), 0);
    require_close("sum of cuSPARSE's values", theirs.sum, ours.sum(), kFloatTolerance * theirs.sum);
    log_.note(fmt::format("{}: cuSPARSE's best algorithm is {}", name, theirs.algorithm));
    results_->push_back({name + ".cusparse", theirs.ms, "ms"});
    return theirs.ms / ms;
  }

  void add_ratio(const std::string& name, double ratio) {
    if (!std::isnan(ratio)) {
      results_->push_back({name, ratio, "times cuSPARSE's speed"});
    }
  }

  void check_search(const sparse::PartitionedGraph& graph, Index source,
                    const sparse::BreadthFirst& found) {
    const reduce::Digest digest = found.distances().row().digest();
    if (digest !=
        shortest_paths(graph, source).distances.row().cast(sparse::Type::int64).digest()) {
      throw Error("the benchmark's breadth-first search and Bellman-Ford find other distances");
    }
    digest_ = digest_ + digest;
  }

  const comm::Context* context_;
  io::Log log_;
  std::vector<Result>* results_;
  std::unique_ptr<SparsePeer> peer_;
  reduce::Digest digest_;
};

}  // namespace

reduce::Digest bench_general_sparse(const comm::Context& context, const std::vector<int>& scales,
                                    const RowChoice& rows, const io::Log& log,
                                    std::vector<Result>& results) {
  // A graph's square is far larger than the graph, so a smaller one is squared.
  constexpr int kSquaredScales = 4;
  GeneralBench bench(context, log, results);
  if (rows.has_family("sparse.sp") || rows.has_family("sparse.sddmm")) {
    bench.load_peer();
  }
  if (rows.has_family("sparse.spgemm")) {
    bench.spgemm(std::max(scales.front() - kSquaredScales, 1));
  }
  if (rows.has_family("sparse.sddmm")) {
    bench.sddmm(scales.front());
  }
  if (rows.has_family("sparse.spmv")) {
    bench.spmv(scales.back());
  }
  if (rows.has_family("sparse.bfs")) {
    bench.bfs(scales.back());
  }
  return bench.digest();
}

}  // namespace lockstep::tools
