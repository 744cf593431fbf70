/// Tests tilings, buffers, host threads and the fast special functions.

#include <algorithm>
#include <numeric>
#include <random>

#include "exec/device/machine.hpp"
#include "lockstep/exec/buffer.hpp"
#include "lockstep/exec/math.hpp"
#include "lockstep/exec/openmp.hpp"
#include "lockstep/exec/tiling.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

/// Counts how often the threads of a launch visit each site of a box.
std::vector<int> visits(const exec::Tiling& tiling, int tile_sites, const exec::Coords& box) {
  std::vector<int> counts(exec::volume(box));
  const auto [wide, high, deep] = tiling.blocks;
  for (unsigned block = 0; block < wide * high * deep; ++block) {
    for (int thread = 0; thread < tile_sites; ++thread) {
      if (exec::Coords x{};
          tiling.locate({block % wide, block / wide % high, block / wide / high}, thread, x)) {
        ++counts.at(exec::position(x, box));
      }
    }
  }
  return counts;
}

TEST_CASE("tiles cover each site of a region once", "[exec]") {
  std::mt19937 random(1);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  for (int trial = 0; trial < 100; ++trial) {
    const exec::Region region{.extent = {1 + below(20), 1 + below(9), 1 + below(9), 2 + below(6)},
                              .first = below(3),
                              .first_run = below(3),
                              .gap = below(4)};
    const exec::Shape shape{.tile_sites = 32 << below(3), .row_sites = 8 << below(3)};
    exec::Coords box = region.extent;
    box[exec::kTime] += region.first + region.gap;
    std::vector<int> expected(exec::volume(box));
    const auto slice = static_cast<std::ptrdiff_t>(expected.size()) / box[exec::kTime];
    std::fill(expected.begin() + slice * region.first, expected.end(), 1);
    std::fill_n(expected.begin() + slice * (region.first + region.first_run), slice * region.gap,
                0);
    CHECK(visits(make_tiling(region, shape), shape.tile_sites, box) == expected);
  }
}

TEST_CASE("the longest axes stay within CUDA's limits on blocks", "[exec]") {
  for (const exec::Coords extent :
       {exec::Coords{1, 1, 64, exec::kMaxExtent}, exec::Coords{64, 1, exec::kMaxExtent, 1}}) {
    const exec::Tiling tiling = exec::make_tiling({.extent = extent}, {});
    CHECK(std::max(tiling.blocks[1], tiling.blocks[2]) <= 65535);
  }
}

TEST_CASE("a buffer starts as zeros and returns what it was given", "[exec]") {
  exec::Buffer<int> buffer(world().device(), 1000);
  std::vector<int> values(1000);
  CHECK(buffer.download() == values);
  std::iota(values.begin(), values.end(), -5);
  buffer.upload(values);
  CHECK(buffer.download() == values);
  CHECK(exec::Buffer<int>(world().device(), 0).download().empty());
}

TEST_CASE("threads share out any count", "[exec]") {
  const comm::Context context = alone(3);
  for (const int count : {0, 1, 2, 3, 100}) {
    std::vector<int> hits(count);
    exec::parallel_for(context.device(), count, [&](std::int64_t begin, std::int64_t end) {
      std::for_each(hits.begin() + begin, hits.begin() + end, [](int& hit) { ++hit; });
    });
    CHECK(hits == std::vector<int>(count, 1));
    exec::in_grains(context.device(), {hits.size(), 7}, [&](int, int begin, int end) {
      std::for_each(hits.begin() + begin, hits.begin() + end, [](int& hit) { ++hit; });
    });
    CHECK(hits == std::vector<int>(count, 2));
  }
}

TEST_CASE("a thread's exception reaches the caller", "[exec]") {
  const auto fail_last = [](std::int64_t /*begin*/, std::int64_t end) {
    if (end == 3) {
      throw std::bad_alloc();
    }
  };
  CHECK_THROWS_AS(exec::parallel_for(alone(3).device(), 3, fail_last), std::bad_alloc);
}

TEST_CASE("the host's logarithm, cosine and sine are the library's, to rounding", "[exec]") {
  std::mt19937_64 generator(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const auto word = static_cast<std::int32_t>(generator());
    const long double angle = std::numbers::pi_v<long double> * (word + 0.5L) / 0x1p31L;
    const auto [cosine, sine] = math::fast::cos_sin_pi<double>(word);
    check_near(cosine, static_cast<double>(std::cos(angle)), 5e-16);
    check_near(sine, static_cast<double>(std::sin(angle)), 5e-16);
    const double x = std::exp2(word / (trial % 2 == 0 ? 0x1p22 : 0x1p32));
    check_near(math::fast::log2(x) / std::log2(x), 1, 1e-15);
  }
}

TEST_CASE("the ranks of a node don't oversubscribe its cores", "[exec]") {
  if (!environment("OMP_NUM_THREADS").empty()) {
    skip("OMP_NUM_THREADS overrides the sharing of cores");
    return;
  }
  const comm::Communicator node = world().ranks().node();
  std::vector<std::uint64_t> used(1024);
  for (const int cpu : exec::allowed_cpus()) {
    used.at(cpu) = 1;
  }
  node.sum(used);
  const std::uint64_t cores = used.size() - std::ranges::count(used, 0);
  CHECK(node.sum(world().device().threads()) <= std::max<std::uint64_t>(cores, node.size()));
}

}  // namespace
}  // namespace lockstep::test
