/// Estimates a census from R-MAT's probabilities, without drawing the graph.
///
/// Before the ids are permuted, a vertex's expected degree depends only on how many of its id's
/// bits are ones. So the vertices fall into scale + 1 classes, between which the expected numbers
/// of edges have a closed form. The classes' vertices are thrown into the plan's bins at random,
/// and the product's own code deals the bins, which gives the imbalance.
#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

#include "sparse/dry_run/census.hpp"
#include "sparse/graph/degrees.hpp"

namespace lockstep::sparse {
namespace {

/// The degrees within a class differ by chance, which directs the edges within it. So a class is
/// cut into this many groups of falling degree.
constexpr int kGroupsPerClass = 8;

double binomial(int n, int k) {
  return std::round(std::tgamma(n + 1) / std::tgamma(k + 1) / std::tgamma(n - k + 1));
}

Index rounded(double count) { return static_cast<Index>(std::llround(count)); }

/// The expected neighbours in class l of one vertex in class k.
double expected_neighbours(int scale, int k, int l) {
  const Rmat rmat;
  const double draws = std::ldexp(static_cast<double>(rmat.edge_factor), scale);
  double sum = 0;
  // The two ids have `shared` ones in common. The probabilities b and c are equal.
  for (int shared = std::max(0, k + l - scale); shared <= std::min(k, l); ++shared) {
    const int differing = k + l - 2 * shared;
    const double chance = std::pow(rmat.a, scale - differing - shared) *
                          std::pow(rmat.b, differing) *
                          std::pow(1 - rmat.a - rmat.b - rmat.c, shared);
    const double others = differing > 0 ? binomial(k, shared) * binomial(scale - k, l - shared) : 0;
    sum -= others * std::expm1(-2 * draws * chance);
  }
  return sum;
}

/// The dot products that have some columns as A's, or as B's. The bitmaps are those of these
/// columns, on all ranks.
struct Roles {
  DotWork as_a;
  DotWork as_b;
};

DotWork scaled(const DotWork& work, double factor) {
  return {work.dots * factor, work.lookups * factor, work.bitmaps * factor,
          work.bitmap_rows * factor};
}

class DegreeClasses {
 public:
  DegreeClasses(int scale, bool is_oriented)
      : scale_(scale), groups_((scale + 1) * kGroupsPerClass), degrees_(scale + 1) {
    rows_.assign(groups_, std::vector<double>(groups_));
    lengths_.resize(groups_);
    for (int k = 0; k <= scale; ++k) {
      for (int l = 0; l <= scale; ++l) {
        const double neighbours = expected_neighbours(scale, k, l);
        degrees_[k] += neighbours;
        for (int pair = 0; pair < kGroupsPerClass * kGroupsPerClass; ++pair) {
          const int from = k * kGroupsPerClass + pair / kGroupsPerClass;
          const int to = l * kGroupsPerClass + pair % kGroupsPerClass;
          const double directed = to == from ? 0.5 : static_cast<double>(to < from);
          rows_[from][to] = neighbours / kGroupsPerClass * (is_oriented ? directed : 1);
          lengths_[from] += rows_[from][to];
        }
      }
    }
  }

  [[nodiscard]] int count() const { return scale_ + 1; }
  [[nodiscard]] double vertices(int k) const { return binomial(scale_, k); }
  [[nodiscard]] double degree(int k) const { return degrees_[k]; }

  /// The sum of `term(degree)` over all vertices.
  template <class Term>
  [[nodiscard]] double sum(const Term& term) const {
    double total = 0;
    for (int k = 0; k < count(); ++k) {
      total += vertices(k) * term(degrees_[k]);
    }
    return total;
  }

  /// The work of one vertex of class k, if its dot products as A's column are spread over `a_tiles`
  /// tiles, and those as B's over `b_tiles`.
  [[nodiscard]] Roles roles(int k, double a_tiles, double b_tiles) const {
    Roles roles;
    for (int own = k * kGroupsPerClass; own < (k + 1) * kGroupsPerClass; ++own) {
      roles.as_a += scaled(work(own, a_tiles, true), 1.0 / kGroupsPerClass);
      roles.as_b += scaled(work(own, b_tiles, false), 1.0 / kGroupsPerClass);
    }
    return roles;
  }

 private:
  [[nodiscard]] DotWork work(int own, double tiles, bool as_a) const {
    const double length = lengths_[own];
    DotWork sums;
    double as_longer = 0;
    for (int other = 0; other < groups_; ++other) {
      const double dots = as_a ? rows_[other][own] * vertices(other / kGroupsPerClass) /
                                     vertices(own / kGroupsPerClass)
                               : rows_[own][other];
      sums += {dots, dots * std::min(length, lengths_[other])};
      as_longer +=
          dots * (length == lengths_[other] ? 0.5 : static_cast<double>(length > lengths_[other]));
    }
    sums.bitmaps = length > detail::kMaxShortLength ? -tiles * std::expm1(-as_longer / tiles) : 0;
    sums.bitmap_rows = sums.bitmaps * length;
    return sums;
  }

  int scale_;
  int groups_;
  std::vector<double> degrees_;
  /// The entries of one group's column whose rows are in another group.
  std::vector<std::vector<double>> rows_;
  std::vector<double> lengths_;
};

/// Throws the vertices into the bins, deals those, and returns the work of each rank's slices.
std::vector<Roles> deal_classes(const CensusJob& job, const GridPlan& plan,
                                const DegreeClasses& classes) {
  const ProcessGrid& grid = plan.grid;
  std::mt19937_64 random(job.scale);
  std::vector<Roles> bins(plan.a_bins.count);
  std::vector<Index> weights(bins.size());
  for (int k = 0; k < classes.count(); ++k) {
    const Roles one = classes.roles(k, static_cast<double>(grid.columns() * plan.dots.kept.pieces),
                                    static_cast<double>(grid.rows() * plan.slices()));
    Index left = rounded(classes.vertices(k));
    for (Index bin = 0; bin < bins.size() && left > 0; ++bin) {
      const Index drawn = std::binomial_distribution<Index>(
          left, 1 / static_cast<double>(bins.size() - bin))(random);
      left -= drawn;
      bins[bin].as_a += scaled(one.as_a, static_cast<double>(drawn));
      bins[bin].as_b += scaled(one.as_b, static_cast<double>(drawn));
      weights[bin] += rounded(classes.degree(k) * static_cast<double>(drawn));
    }
  }
  const std::vector<Word> words = deal_on_host(job, plan, weights);
  std::vector<Roles> slices(grid.size() * plan.slices());
  for (Index bin = 0; bin < bins.size(); ++bin) {
    const Place place = DealView{plan.a_bins, words.data()}.place_of(plan.a_bins.id_at(bin, 0));
    const Index rank = grid.ranks()[place.row * grid.columns() + place.column];
    Roles& slice = slices[rank * plan.slices() + place.local / plan.dots.streamed.width];
    slice.as_a += bins[bin].as_a;
    slice.as_b += bins[bin].as_b;
  }
  return slices;
}

/// See `Census::vertices`. Of a graph, a rank owns the edges whose smaller end lies in its range,
/// so later ranks have wider ranges and fewer rows beyond them.
PairCounts estimate_vertices(const CensusJob& job, const DegreeClasses& classes) {
  const auto ranks = static_cast<double>(job.ranks());
  const auto reached = [&](double share) {
    return classes.sum([=](double degree) { return -std::expm1(-degree * share); });
  };
  std::vector<Index> to_each(job.ranks());
  for (Index rank = 0; rank < job.ranks(); ++rank) {
    const double from_start = std::sqrt(1 - static_cast<double>(rank) / ranks);
    const double beyond = std::sqrt(1 - static_cast<double>(rank + 1) / ranks);
    const double own = from_start - beyond;
    const double vertices = job.step == GraphStep::triangles
                                ? beyond * reached(own) + own * reached(from_start)
                                : reached(1) / ranks;
    to_each[rank] = rounded(vertices / ranks);
  }
  return [to_each](int from, int /*to*/) { return to_each[from]; };
}

/// Fills in a census's slices, tiles and messages. A tile's share of the work is its streamed
/// piece's share times its kept piece's.
void share_out(const std::vector<Roles>& slices, bool is_graph, Census& census) {
  const ProcessGrid& grid = census.plan.grid;
  const Index streamed = census.plan.dots.streamed.pieces;
  const Index kept = census.plan.dots.kept.pieces;
  std::vector<DotWork> of_streamed(grid.rows() * streamed);
  std::vector<DotWork> of_kept(grid.columns() * kept);
  std::vector<double> part_entries(grid.size());
  std::vector<double> column_entries(grid.columns());
  for (Index slice = 0; slice < slices.size(); ++slice) {
    const auto rank = static_cast<int>(slice / streamed);
    const auto& [as_a, as_b] = slices[slice];
    of_streamed[grid.row_of(rank) * streamed + slice % streamed] += as_a;
    of_kept[grid.column_of(rank) * kept + slice % streamed / (streamed / kept)] += as_b;
    part_entries[rank] += as_b.dots;
    column_entries[grid.column_of(rank)] += as_b.dots;
    census.slice_entries.push_back(rounded(as_b.dots));
  }
  const DotWork& all = census.alone;
  std::vector<double> rank_dots(grid.size());
  for (int rank = 0; std::cmp_less(rank, grid.size()); ++rank) {
    for (Index tile = 0; tile < streamed * kept; ++tile) {
      const DotWork& a = of_streamed[grid.row_of(rank) * streamed + tile / kept];
      const DotWork& b = of_kept[grid.column_of(rank) * kept + tile % kept];
      const double a_share = a.dots / all.dots;
      const double b_share = b.dots / all.dots;
      census.work.push_back({a.dots * b_share, a.lookups * b.lookups / all.lookups,
                             a.bitmaps * b_share + b.bitmaps * a_share,
                             a.bitmap_rows * b_share + b.bitmap_rows * a_share});
      rank_dots[rank] += a.dots * b_share;
    }
  }

  const auto ranks = static_cast<double>(grid.size());
  census.entries = [=](int /*from*/, int to) { return rounded(part_entries[to] / ranks); };
  census.dots = [=](int from, int to) -> Index {
    const Index column = grid.column_of(to);
    if (!is_graph) {
      return rounded(rank_dots[to] / ranks);
    }
    return grid.column_of(from) == column
               ? rounded(rank_dots[to] * part_entries[from] / column_entries[column])
               : 0;
  };
}

}  // namespace

Census estimate_census(const CensusJob& job) {
  const bool is_graph = job.step == GraphStep::triangles;
  const DegreeClasses classes(job.scale, is_graph);
  DotWork alone;
  for (int k = 0; k < classes.count(); ++k) {
    Roles one = classes.roles(k, 1, 1);
    one.as_a += {.bitmaps = one.as_b.bitmaps, .bitmap_rows = one.as_b.bitmap_rows};
    alone += scaled(one.as_a, classes.vertices(k));
  }
  const OperandSize size{rounded(std::ldexp(1.0, job.scale)), rounded(alone.dots)};
  const Index squares = rounded(classes.sum(
      [](double degree) { return static_cast<double>(squared_length(rounded(degree))); }));
  const Index cut = size.entries - size.entries / job.ranks();
  Census census{
      size, GridPlan(*job.topology, job.backend, size, size, 0),
      is_graph ? locality_of_graph(size.entries, squares, cut)
               : Locality{size.entries, {size.entries, squares, cut}, {size.entries, squares, 0}},
      alone, estimate_vertices(job, classes)};
  share_out(deal_classes(job, census.plan, classes), is_graph, census);
  return census;
}

}  // namespace lockstep::sparse
