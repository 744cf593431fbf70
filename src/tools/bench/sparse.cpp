/// The sparse application's benchmark rows. Each times the calls that a command makes, on an R-MAT
/// graph, and checks their result.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lockstep/error.hpp"
#include "lockstep/sparse/graph.hpp"
#include "tools/bench/bench.hpp"
#include "tools/bench/plain/plain.hpp"
#include "tools/steps/sparse_step.hpp"

namespace lockstep::tools {
namespace {

using sparse::Graph;
using sparse::Matrix;
using Entries = std::vector<sparse::Entry<float>>;

constexpr int kSparseSamples = 9;

plain::Columns plain_columns(const Matrix& matrix) {
  plain::Columns columns{std::vector<std::size_t>(matrix.shape().columns + 1)};
  for (const sparse::Entry<float>& entry : matrix.own_entries<float>()) {
    ++columns.starts[entry.column + 1];
    columns.rows.push_back(static_cast<std::uint32_t>(entry.row));
    columns.values.push_back(entry.value);
  }
  std::partial_sum(columns.starts.begin(), columns.starts.end(), columns.starts.begin());
  return columns;
}

/// Times the triangle count from a graph's sorted edges, so the degrees and the orientation count
/// too.
reduce::Digest bench_triangles(const Graph& graph, int scale, std::vector<Result>& results) {
  std::uint64_t count = 0;
  const double ms = median_ms(graph.edges().context(), kSparseSamples,
                              [&] { count = count_triangles(graph).count; });

  if (const std::uint64_t unoriented = clustering(graph).triangles; count != unoriented) {
    throw Error(fmt::format("the benchmark counts {} triangles, and {} without orientation", count,
                            unoriented));
  }
  results.push_back({fmt::format("sparse.triangles.rmat{}", scale), ms, "ms"});
  if (times_plain(graph.edges().context())) {
    const plain::Columns edges = plain_columns(graph.edges());
    results.back().plain = plain_ms([&] {
      require_close("plain count of triangles", static_cast<double>(plain::triangles(edges)),
                    static_cast<double>(count), 0);
    });
  }
  return reduce::Digest::of("triangles", std::array{static_cast<double>(count)});
}

/// The dot product of two columns by a serial merge, in double precision. It is NaN if this rank
/// has no entry of column i.
double plain_dot(const Entries& entries, std::uint64_t i, std::uint64_t j) {
  const auto left = std::ranges::equal_range(entries, i, {}, &sparse::Entry<float>::column);
  const auto right = std::ranges::equal_range(entries, j, {}, &sparse::Entry<float>::column);
  double sum = left.empty() ? NAN : 0;
  auto r = right.begin();
  for (const sparse::Entry<float>& l : left) {
    r = std::find_if(r, right.end(), [&](const auto& entry) { return entry.row >= l.row; });
    sum += r != right.end() && r->row == l.row ? double{l.value} * r->value : 0;
  }
  return sum;
}

/// Compares a sample of the mask's positions with serial dot products, whether the product has
/// entries there or not.
void check_product(const Entries& a, const Matrix& product) {
  constexpr std::size_t kChecks = 2000;
  constexpr double kTolerance = 1e-5;
  const Entries c = product.own_entries<float>();
  const auto position = [](const sparse::Entry<float>& entry) {
    return std::pair(entry.column, entry.row);
  };
  product.context().ranks().together([&] {
    for (std::size_t p = 0; p < a.size(); p += a.size() / kChecks + 1) {
      const auto match = std::ranges::equal_range(c, position(a[p]), {}, position);
      const double found = match.empty() ? 0 : match.front().value;
      const double expected = plain_dot(a, a[p].row, a[p].column);
      if (std::isnan(found) || std::abs(found - expected) > kTolerance * expected) {
        throw Error(fmt::format(
            "the benchmark's product has {} in row {} and column {}, and should have {}", found,
            a[p].row, a[p].column, expected));
      }
    }
  });
}

/// Times C<A> = A'A over plus_times in float.
reduce::Digest bench_product(const Graph& graph, int scale, std::vector<Result>& results) {
  const comm::Context& context = graph.edges().context();
  const Matrix a = product_operand(graph);
  Matrix product = a;
  const double ms = median_ms(context, kSparseSamples, [&] { product = multiply(a, a, a).matrix; });
  check_product(a.own_entries<float>(), product);
  results.push_back({fmt::format("sparse.multiply.rmat{}", scale), ms, "ms"});
  if (times_plain(context)) {
    const plain::Columns columns = plain_columns(a);
    const double sum = product.sum();
    results.back().plain = plain_ms([&] {
      require_close("plain product's sum", plain::masked_product_sum(columns), sum, 1e-6 * sum);
    });
  }
  return product.digest();
}

}  // namespace

reduce::Digest bench_sparse(const comm::Context& context, const std::vector<int>& scales,
                            const RowChoice& rows, std::vector<Result>& results) {
  reduce::Digest digest;
  for (const int scale : scales) {
    if (rows.has_family("sparse.triangles")) {
      digest =
          digest + bench_triangles(sparse::generate(context, {.scale = scale}), scale, results);
    }
  }
  if (rows.has_family("sparse.multiply")) {
    digest =
        digest + bench_product(sparse::generate(context, {.scale = scales[0]}), scales[0], results);
  }
  return digest;
}

}  // namespace lockstep::tools
