/// The benchmark's untuned serial baselines for the sparse rows.
#include <algorithm>
#include <numeric>

#include "tools/bench/plain/plain.hpp"

namespace lockstep::tools::plain {
namespace {

template <class Visit>
void each_entry(const Columns& a, const Visit& visit) {
  for (std::uint32_t column = 0; column + 1 < a.starts.size(); ++column) {
    for (std::size_t p = a.starts[column]; p < a.starts[column + 1]; ++p) {
      visit(a.rows[p], column);
    }
  }
}

Columns oriented(const Columns& edges) {
  std::vector<std::uint32_t> degrees(edges.starts.size());
  each_entry(edges, [&](auto u, auto v) { ++degrees[u], ++degrees[v]; });
  Columns out{std::vector<std::size_t>(edges.starts.size()), edges.rows, {}};
  each_entry(edges, [&](auto u, auto v) { ++out.starts[1 + (degrees[u] < degrees[v] ? u : v)]; });
  std::partial_sum(out.starts.begin(), out.starts.end(), out.starts.begin());
  std::vector<std::size_t> ends = out.starts;
  each_entry(edges, [&](auto u, auto v) {
    const bool turns = degrees[u] < degrees[v];
    out.rows[ends[turns ? u : v]++] = turns ? v : u;
  });
  return out;
}

}  // namespace

std::uint64_t triangles(const Columns& edges) {
  const Columns a = oriented(edges);
  std::uint64_t count = 0;
  each_entry(a, [&](auto i, auto j) {
    for (std::size_t p = a.starts[i], q = a.starts[j];
         p < a.starts[i + 1] && q < a.starts[j + 1];) {
      if (a.rows[p] < a.rows[q]) {
        ++p;
      } else if (a.rows[q] < a.rows[p]) {
        ++q;
      } else {
        ++count, ++p, ++q;
      }
    }
  });
  return count;
}

double masked_product_sum(const Columns& a) {
  double total = 0;
  each_entry(a, [&](auto i, auto j) {
    if (a.starts[i + 1] - a.starts[i] > a.starts[j + 1] - a.starts[j]) {
      std::swap(i, j);
    }
    const std::uint32_t* found = a.rows.data() + a.starts[j];
    const std::uint32_t* end = a.rows.data() + a.starts[j + 1];
    float sum = 0;
    for (std::size_t p = a.starts[i]; p < a.starts[i + 1]; ++p) {
      found = std::lower_bound(found, end, a.rows[p]);
      if (found != end && *found == a.rows[p]) {
        sum += a.values[p] * a.values[found - a.rows.data()];
      }
    }
    total += sum;
  });
  return total;
}

}  // namespace lockstep::tools::plain
