/// The masked product against a serial reference, over semirings, types, buckets and ways of
/// sharing.
#include <algorithm>
#include <limits>
#include <random>

#include "lockstep/error.hpp"
#include "lockstep/sparse/custom.hpp"
#include "sparse/bridge.hpp"
#include "sparse/product/custom.hpp"
#include "sparse/product/known_semirings.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

using plain::Id;
using sparse::BuiltIn;
using sparse::Matrix;
using sparse::Type;

/// Columns of every length around a limit of the buckets, the tiles, the loads and the tiers.
struct Problem {
  static constexpr std::array<Id, 13> kLimits{1,   8,   12,  24,  32,  64, 112,
                                              128, 192, 224, 256, 448, 768};

  Id stride;  ///< Between ids that may be used.
  Id columns = 0;
  plain::Matrix a;
  plain::Matrix b;
  plain::Matrix mask;

  /// Values are whole numbers from -`range` to `range`. A narrow mask leaves columns unshared.
  Problem(unsigned seed, Id stride, bool narrow_mask, int range = 9) : stride(stride) {
    std::mt19937_64 random(seed);
    for (const Id limit : kLimits) {
      for (const Id length : {limit - 1, limit, limit + 1}) {
        const Id reach = length + random() % 2 * random() % (3 * length + 1);  // Half are full.
        for (plain::Matrix* matrix : {&a, &b}) {
          draw_column(*matrix, length, reach, range, random);
        }
        ++columns;
      }
    }
    for (Id j = 0; j < columns; ++j) {
      for (Id i = 0; i < columns; ++i) {
        if (narrow_mask ? i + 1 >= j && i <= j + 1 : random() % 3 == 0) {
          mask[j * stride][i * stride] = static_cast<double>(random() % 3);
        }
      }
    }
  }

  /// The next column has `length` of `reach` consecutive rows.
  void draw_column(plain::Matrix& matrix, Id length, Id reach, int range,
                   std::mt19937_64& random) const {
    const Id offset = random() % 8 == 0 ? random() % (2 * length + 1) : 0;
    for (Id row = 0; length > 0; ++row) {
      if (random() % (reach - row) < length) {
        matrix[columns * stride][(offset + row) * stride] =
            static_cast<double>(random() % (2 * range + 1)) - range;
        --length;
      }
    }
  }

  /// A, B and the mask. No two dimensions are equal.
  [[nodiscard]] std::array<Matrix, 3> on(const comm::Context& context = world()) const {
    const sparse::Shape shape{columns * stride, columns * stride + 3};
    const Id inner = 5000 * stride;
    return {to_device(a, {inner, shape.rows}, context),
            to_device(b, {inner, shape.columns}, context), to_device(mask, shape, context)};
  }
};

constexpr Id kWideStride = (Id{1} << 28) + 5;

TEST_CASE("every semiring matches the reference in every bucket", "[sparse][kernels]") {
  const bool narrow_mask = GENERATE(false, true);
  const Id stride = GENERATE(Id{1}, kWideStride);
  const Problem problem(static_cast<unsigned>(stride) + (narrow_mask ? 1 : 0), stride, narrow_mask);
  const auto [a, b, mask] = problem.on();
  CHECK(a.storage().index_bytes == (stride == 1 ? 4 : 8));
  for (const Known& known : kKnown) {
    CAPTURE(narrow_mask, stride, known.semiring);
    const plain::Matrix expected =
        plain::product(problem.a, problem.b, problem.mask, known.add, known.multiply);
    for (const Type type :
         {Type::fp64, known.semiring == BuiltIn::plus_times ? Type::fp32 : Type::int64}) {
      const auto [c, work] = multiply(a, b, mask, known.semiring, {}, type);
      CHECK(c.type() == type);
      CHECK((to_plain(c) == expected));
      CHECK(std::min({work.empty, work.both_short, narrow_mask ? work.merged : work.looked_up}) >
            0);
      CHECK(c.entry_count() < mask.entry_count() - (narrow_mask ? 0 : work.empty));
    }
  }
}

TEST_CASE("operands are cast first, and an iso operand counts like any other",
          "[sparse][kernels]") {
  Problem problem(5, 1, GENERATE(false, true));
  problem.a = plain::mapped(problem.a, [](double x) { return 0.75 * x; });
  problem.b = plain::mapped(problem.b, [](double) { return 2.5; });
  const auto [a, b, mask] = problem.on();
  CHECK(b.storage().iso);
  const auto expected = [&](const auto& cast, const Known& known) {
    return plain::mapped(
        plain::product(plain::mapped(problem.a, cast), plain::mapped(problem.b, cast), problem.mask,
                       known.add, known.multiply),
        cast);
  };
  for (const Known& known : {kKnown[0], kKnown[2], kKnown[4], kKnown[6]}) {
    CAPTURE(known.semiring);
    const auto found = [&, &a = a, &b = b, &mask = mask](Type type) {
      return to_plain(multiply(a, b, mask, known.semiring, {}, type).matrix);
    };
    CHECK((found(Type::int64) == expected([](double x) { return std::trunc(x); }, known)));
    CHECK((found(Type::int32) == found(Type::int64)));
    CHECK((found(Type::boolean) == expected([](double x) { return x != 0 ? 1.0 : 0.0; }, known)));
    CHECK((found(Type::fp32) == expected([](double x) { return x; }, known)));
  }
  CHECK(multiply(a.cast(Type::int32), b.cast(Type::fp32), mask).matrix.type() == Type::fp64);
  CHECK(multiply(a.cast(Type::boolean), b.cast(Type::int32), mask).matrix.type() == Type::int32);
  CHECK(multiply(a, b, mask, BuiltIn::or_and).matrix.type() == Type::boolean);
}

TEST_CASE("a rounded product has the same bits however it is shared out", "[sparse][exchange]") {
  Problem problem(6, GENERATE(Id{1}, kWideStride), false, 1000);
  problem.a = plain::mapped(problem.a, [](double x) { return std::sin(x) * x; });
  const Type type = problem.stride == 1 ? Type::fp32 : Type::fp64;
  const comm::Context cpu(world().ranks().split(world().ranks().rank()),
                          {.backend = comm::BackendChoice::cpu, .threads = 3});
  const auto [lone_a, lone_b, lone_mask] = problem.on(cpu);
  const sparse::Product lone = multiply(lone_a, lone_b, lone_mask, BuiltIn::plus_times, {}, type);

  const auto [a, b, mask] = problem.on();
  for (const sparse::Sharing& sharing : {kReplicated, in_ranges(2000), on_grid(1000)}) {
    const auto [c, work] = multiply(a, b, mask, BuiltIn::plus_times, {.sharing = sharing}, type);
    CHECK(c.digest() == lone.matrix.digest());
    if (!work.replicated) {  // Fewer entries then share a column, so other kernels take them.
      CHECK(work.batches > 3);
      CHECK(work.merged > lone.workload.merged);
    }
  }
  const plain::Matrix expected = plain::product(problem.a, problem.b, problem.mask, kPlus, kTimes);
  double worst = 0;
  for (const auto& [i, j, value] : all_entries(lone.matrix)) {
    worst = std::max(worst, std::abs(value - expected.at(j).at(i)));
  }
  // The sums reach 1e7. In double, the reference rounds just as the product does.
  CHECK((type == Type::fp32 ? worst > 0 && worst <= 1e7 * 1e-6 : worst == 0));
}

TEST_CASE("a valued mask drops its zeros, and the plain product transposes", "[sparse]") {
  const Problem problem(7, 3, false, 1);
  const auto [a, b, mask] = problem.on();
  plain::Matrix nonzero = problem.mask;
  for (auto& [j, column] : nonzero) {
    std::erase_if(column, [](const auto& entry) { return entry.second == 0; });
  }
  const Matrix turned =
      to_device(plain::transposed(problem.a), {a.shape().columns, a.shape().rows});
  const Matrix c =
      multiply(turned, b, mask, BuiltIn::plus_times,
               {.mask_kind = sparse::MaskKind::valued, .plain = true, .sharing = in_batches(0)})
          .matrix;
  CHECK((to_plain(c) == plain::product(problem.a, problem.b, nonzero, kPlus, kTimes)));
  CHECK(std::ranges::count(all_entries(c), 0.0, &sparse::Entry<double>::value) > 0);

  check_mentions(message_of<InputError>([&, &b = b, &mask = mask] { multiply(turned, b, mask); }),
                 "A is 117 x 15000 and B is 15000 x 120");
  check_mentions(message_of<InputError>([&a = a, &mask = mask] { multiply(a, a, mask); }),
                 "A'B is 117 x 117, but the mask is 117 x 120");
}

TEST_CASE("very long columns, and many entries on one, match the reference", "[sparse][kernels]") {
  std::mt19937_64 random(8);
  const Id stride = GENERATE(Id{1}, kWideStride);
  constexpr std::array<Id, 8> kLong{4096, 4097, 6144, 6145, 15360, 15361, 30721, 65537};
  constexpr Id kShort = 2500;
  plain::Matrix a;
  plain::Matrix mask;
  for (Id j = 0; j < kLong.size() + kShort; ++j) {
    const bool is_long = j < kLong.size();
    for (Id n = is_long ? kLong.at(j) : 1 + j % 20, row = 0; n > 0; --n) {
      row += 1 + random() % (is_long ? 3 : 400);
      a[j].emplace_hint(a[j].end(), row * stride, random() % 5);
    }
    mask[j][j % 4 == 0 ? j / 4 % kLong.size() : 1] = mask[j % 2 + 5][j] = 1;
  }
  const Matrix operand = to_device(a, {200000 * stride, a.size()});
  const Matrix wanted = to_device(mask, {a.size(), a.size()});
  for (const Known& known : {kKnown[0], kKnown[1]}) {
    const plain::Matrix expected = plain::product(a, a, mask, known.add, known.multiply);
    for (const Type type : {Type::fp32, Type::fp64}) {
      CHECK((to_plain(multiply(operand, operand, wanted, known.semiring, {}, type).matrix) ==
             expected));
    }
  }
}

TEST_CASE("infinities end a minimum early, and NaN loses to a number", "[sparse][kernels]") {
  Problem problem(9, 1, GENERATE(false, true), 40);
  problem.a = plain::mapped(problem.a, [](double x) {
    return std::abs(x) == 40 ? x * HUGE_VAL : x + (std::abs(x) < 9 ? std::nan("") : 0);
  });
  const auto [a, b, mask] = problem.on();
  const auto comparable = [](double x) { return std::isnan(x) ? 0.5 : x; };
  for (const Known& known : {kKnown[0], kKnown[4], kKnown[5], kKnown[6], kKnown[7]}) {
    CHECK((
        plain::mapped(to_plain(multiply(a, b, mask, known.semiring).matrix), comparable) ==
        plain::mapped(plain::product(problem.a, problem.b, problem.mask, known.add, known.multiply),
                      comparable)));
  }
}

TEST_CASE("a user's semirings run in every bucket, and any takes the first match",
          "[sparse][kernels]") {
  const Problem problem(10, 1, GENERATE(false, true), 1000);
  const auto [a, b, mask] = problem.on();
  const auto exclusive_or = [](double x, double y) {
    return static_cast<int>(x) ^ static_cast<int>(y);
  };
  const plain::Matrix expected =
      plain::product(problem.a, problem.b, problem.mask, exclusive_or, std::minus<>());
  if (world().device().backend() == exec::Backend::cpu) {
    CHECK((to_plain(sparse::multiply<XorMinus>(a, b, mask).matrix) == expected));
  } else {
    check_mentions(message_of<InputError>(
                       [&a = a, &b = b, &mask = mask] { sparse::multiply<XorMinus>(a, b, mask); }),
                   "nvcc");
  }
  CHECK((to_plain(multiply_by_nvcc<XorMinus>(a, b, mask).matrix) == expected));
  const Matrix first = multiply_by_nvcc<AnyFirst>(a, b, mask).matrix;
  CHECK((to_plain(first) == plain::product(problem.a, problem.b, problem.mask, kFirst, kFirst)));
}

TEST_CASE("an integer product that overflows is refused, and one that cancels isn't", "[sparse]") {
  for (const auto& [type, large] : {std::pair{Type::int32, 0x1p15}, {Type::int64, 0x1p31}}) {
    const Matrix a =
        to_device({{0, {{0, large}, {1, large}}}, {1, {{0, large}, {1, -large}}}}, {2, 2})
            .cast(type);
    CHECK((to_plain(multiply(a, a, to_device({{0, {{1, 1}}}}, {2, 2})).matrix) ==
           plain::Matrix{{0, {{1, 0}}}}));
    check_mentions(message_of<InputError>([&] { multiply(a, a, a); }),
                   "overflows " + to_string(type) + " in row 1 and column 1");
  }
}

TEST_CASE("int64 results near the ends of the range are exact or refused", "[sparse]") {
  using Column = std::array<std::int64_t, 2>;
  constexpr std::int64_t kMax = std::numeric_limits<std::int64_t>::max();
  constexpr std::int64_t kHalf = std::int64_t{1} << 62;
  const auto dot = [](BuiltIn semiring, Column a, Column b) {
    const auto matrix = [](Column values) {
      const std::vector<sparse::Entry<std::int64_t>> entries{{0, 0, values[0]}, {1, 0, values[1]}};
      return Matrix::from_entries<std::int64_t>(
          world(), {2, 1}, std::span(entries).first(world().ranks().is_root() ? 2 : 0));
    };
    return all_entries<std::int64_t>(
               multiply(matrix(a), matrix(b), to_device({{0, {{0, 1}}}}, {1, 1}), semiring).matrix)
        .at(0)
        .value;
  };
  CHECK(dot(BuiltIn::min_plus, {kMax, 3}, {kMax, 3}) == 6);
  CHECK(dot(BuiltIn::max_plus, {-kMax, -3}, {-kMax, -3}) == -6);
  CHECK(dot(BuiltIn::plus_times, {kMax, 0}, {1, kMax}) == kMax);
  CHECK(dot(BuiltIn::plus_times, {kHalf + 1, -kHalf}, {8, 8}) == 8);
  for (const auto& [semiring, a, b] :
       {std::tuple{BuiltIn::max_plus, Column{kMax, 3}, Column{2, 3}},
        {BuiltIn::min_plus, {-kMax, 3}, {-2, 3}},
        {BuiltIn::plus_second, {0, 0}, {kMax, 1}},
        {BuiltIn::plus_times, {kHalf + 4, -kHalf}, {kHalf, kHalf}}}) {
    check_mentions(
        message_of<InputError>([&, &semiring = semiring, &a = a, &b = b] { dot(semiring, a, b); }),
        "overflows int64");
  }
}

TEST_CASE("empty operands and masks give an empty product", "[sparse]") {
  const Matrix none = to_device({}, {3, 3});
  const Matrix one = to_device({{2, {{2, 4}}}}, {3, 3});
  const Matrix nothing = to_device({}, {0, 0});
  for (const sparse::Sharing& sharing : {kReplicated, in_ranges(1), on_grid(1)}) {
    const auto sum = [&](const Matrix& a, const Matrix& b, const Matrix& mask) {
      const Matrix c = multiply(a, b, mask, BuiltIn::plus_times, {.sharing = sharing}).matrix;
      return std::pair(c.entry_count(), c.sum());
    };
    const std::pair<std::uint64_t, double> empty;
    CHECK((sum(none, one, one) == empty && sum(one, none, one) == empty));
    CHECK((sum(one, one, none) == empty && sum(nothing, nothing, nothing) == empty));
    CHECK(sum(one, one, one).second == 16);
  }
}

}  // namespace
}  // namespace lockstep::test
