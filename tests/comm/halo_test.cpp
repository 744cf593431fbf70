/// Tests halo exchanges and overlapped sweeps against serial answers, on every grid of ranks.

#include "lockstep/comm/halo.hpp"

#include "support/catch.hpp"
#include "support/harness.hpp"
#include "support/kernels.hpp"

namespace lockstep::test {
namespace {

using comm::Coords;

std::int64_t wrapped_index(Coords x, const Coords& size) {
  for (int axis = 0; axis < comm::kAxes; ++axis) {
    x[axis] = (x[axis] % size[axis] + size[axis]) % size[axis];
  }
  return exec::position(x, size);
}

/// Point `i` of the box from `-margin` to `extent + margin`, with x fastest.
Coords point(std::int64_t i, const Coords& extent, const Coords& margin) {
  Coords x{};
  for (int axis = 0; axis < comm::kAxes; ++axis) {
    const int width = extent[axis] + 2 * margin[axis];
    x[axis] = static_cast<int>(i % width) - margin[axis];
    i /= width;
  }
  return x;
}

/// Fills a field with labels of its global positions, exchanges the halo, and counts the values,
/// halo included, that hold a wrong label.
template <class Value, int Components>
int count_wrong_values(const comm::Decomposition& lattice, comm::Reach reach) {
  using Field = comm::Field<Value, Components>;
  const auto label = [](std::int64_t site, int component) {
    Value value{};
    for (std::size_t i = 0; i < value.size(); ++i) {
      value[i] = static_cast<Cell>((site * Components + component) * value.size() + i + 1);
    }
    return value;
  };
  const comm::Layout layout = lattice.layout(reach.depth);
  const std::vector<std::int64_t> sites = global_indices(layout);
  Field field(world().device(), layout);
  field.upload([&](std::int64_t i) {
    return label(sites[i / Components], static_cast<int>(i % Components));
  });
  comm::Halo(world(), lattice, reach, Field::kFormat).exchange(field.data());

  std::vector<std::byte> bytes(layout.places * Field::kSiteBytes);
  world().device().copy(bytes.data(), field.data(), bytes.size(), exec::Stream::compute);
  world().device().synchronize(exec::Stream::compute);
  std::int64_t points = 1;
  for (int axis = 0; axis < comm::kAxes; ++axis) {
    points *= layout.extent[axis] + 2 * layout.halo[axis];
  }
  int wrong = 0;
  for (std::int64_t i = 0; i < points * Components; ++i) {
    const Coords x = point(i / Components, layout.extent, layout.halo);
    const auto component = static_cast<int>(i % Components);
    Coords global{};
    Coords side{};
    Coords on_ring{};
    for (int axis = 0; axis < comm::kAxes; ++axis) {
      global[axis] = x[axis] + layout.origin[axis];
      on_ring[axis] = x[axis] < 0 ? x[axis] + layout.last[axis] + 1 : x[axis];
      side[axis] = static_cast<int>(x[axis] >= layout.extent[axis]) - static_cast<int>(x[axis] < 0);
    }
    const bool filled = side == Coords{} || reach.reads == nullptr || reach.reads(side, component);
    const Value expected =
        filled ? label(wrapped_index(global, layout.global), component) : Value{};
    wrong += typename Field::View(bytes.data()).load(layout.site(on_ring), component) == expected
                 ? 0
                 : 1;
  }
  return wrong;
}

TEST_CASE("a halo of any depth holds its owners' values, corners included", "[comm][exchange]") {
  const Coords size{5, 4, 3, 7};
  const auto picky = [](const Coords& side, int component) { return side[component] > 0; };
  for (const Coords& grid : all_grids(size)) {
    for (const bool everywhere : {false, true}) {
      const comm::Decomposition lattice(size, {grid, everywhere, 0}, world().ranks());
      CAPTURE(grid, everywhere);
      CHECK(count_wrong_values<std::array<Cell, 1>, 1>(lattice, {.depth = 6}) == 0);
      CHECK(count_wrong_values<std::array<Cell, 6>, 4>(lattice, {.depth = 1}) == 0);
      CHECK(count_wrong_values<std::array<Cell, 36>, 4>(lattice, {.depth = 2, .reads = picky}) ==
            0);
    }
  }
}

TEST_CASE("long rows keep their halo when padded for alignment", "[comm][exchange]") {
  const int ranks = world().ranks().size();
  const comm::Decomposition lattice({17 * ranks + 1, 2, 1, 3}, {{ranks, 1, 1, 1}, true},
                                    world().ranks());
  CHECK(lattice.layout(1).stride[1] % comm::kSitesPerGroup == 0);
  CHECK(count_wrong_values<std::array<Cell, 4>, 2>(lattice, {.depth = 1}) == 0);
  CHECK(count_wrong_values<std::array<Cell, 4>, 2>(lattice, {.depth = 11}) == 0);
}

std::vector<Cell> mix_serially(const std::vector<Cell>& cells, const Coords& size, int depth) {
  const int width = 2 * depth + 1;
  std::vector<Cell> mixed(cells.size());
  for (std::int64_t site = 0; site < std::ssize(cells); ++site) {
    const Coords x = point(site, size, {});
    for (int i = 0; i < width * width * width * width; ++i) {
      const Coords d = point(i, {1, 1, 1, 1}, {depth, depth, depth, depth});
      mixed[site] =
          31 * mixed[site] +
          cells[wrapped_index({x[0] + d[0], x[1] + d[1], x[2] + d[2], x[3] + d[3]}, size)];
    }
  }
  return mixed;
}

TEST_CASE("overlapped sweeps never read a halo too early", "[comm][exchange]") {
  constexpr int kSweeps = 3;
  const int depth = GENERATE(1, 2);
  const Coords size{3, 2, 2, GENERATE(5, 11, 43)};
  std::vector<Cell> expected(exec::volume(size));
  for (std::size_t i = 0; i < expected.size(); ++i) {
    expected[i] = static_cast<Cell>(i * i);
  }
  for (int i = 0; i < kSweeps; ++i) {
    expected = mix_serially(expected, size, depth);
  }

  const auto launcher = kernels(world().device());
  for (const Coords& grid : all_grids(size)) {
    for (const bool everywhere : {false, true}) {
      // With remote neighbours, a sweep has one more stage.
      const comm::Decomposition lattice(size, {grid, everywhere, 0, everywhere}, world().ranks());
      const comm::Layout layout = lattice.layout(depth);
      const std::vector<std::int64_t> sites = global_indices(layout);
      comm::Field<Cell> from(world().device(), layout);
      comm::Field<Cell> to(world().device(), layout);
      comm::Halo halo(world(), lattice, {.depth = depth}, comm::Field<Cell>::kFormat);
      from.upload([&](std::int64_t i) { return static_cast<Cell>(sites[i] * sites[i]); });
      halo.exchange(from.data());
      for (int i = 0; i < kSweeps; ++i) {
        halo.sweep(to.data(), [&](const exec::Region& region, exec::Stream stream) {
          launcher->run(region, Mix{layout, from.view(), to.view(), depth}, stream);
        });
        std::swap(from, to);
      }
      halo.finish();
      std::vector<Cell> errors(sites.size());
      from.download([&](std::int64_t i, Cell cell) { errors[i] = cell - expected[sites[i]]; });
      CAPTURE(depth, size, grid, everywhere);
      CHECK(errors == std::vector<Cell>(sites.size()));
    }
  }
}

TEST_CASE("a field of several pieces goes to the device and back", "[comm]") {
  using Value = std::array<Cell, 250>;
  // A slice has an odd number of sites, so a piece takes a multiple of eight slices.
  const comm::Decomposition lattice({7, 9, 5, 150}, {.halo_everywhere = true}, 1, 0);
  const auto label = [](std::int64_t index) {
    Value value{};
    value.front() = value.back() = static_cast<Cell>(index + 1);
    return value;
  };
  comm::Field<Value> field(world().device(), lattice.layout(1));
  field.upload(label);
  std::vector<int> right(exec::volume(lattice.global()));
  field.download(
      [&](std::int64_t i, const Value& value) { right[i] += value == label(i) ? 1 : 0; });
  CHECK(right == std::vector<int>(right.size(), 1));

  std::vector<std::byte> bytes;
  exec::download(world().device(),
                 std::span(static_cast<std::byte*>(field.data()),
                           field.layout().places * comm::Field<Value>::kSiteBytes),
                 bytes);
  const comm::Coords x{3, 4, 2, 141};
  CHECK(comm::Field<Value>::View(bytes.data()).load(field.layout().site(x)) ==
        label(exec::position(x, lattice.global())));
}

}  // namespace
}  // namespace lockstep::test
