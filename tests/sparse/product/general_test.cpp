/// The whole product against the serial reference: both methods, all masks, the transposes,
/// accumulation and dense operands. The reference adds in the promised order, so reals must be
/// equal bit for bit.
#include <random>

#include "lockstep/error.hpp"
#include "sparse/bridge.hpp"
#include "sparse/product/custom.hpp"
#include "sparse/product/known_semirings.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

using plain::Id;
using sparse::BuiltIn;
using sparse::Matrix;

TEST_CASE("random products match the reference, by either method", "[sparse][exchange]") {
  std::mt19937_64 random(29);
  const auto flip = [&] { return random() % 2 == 0; };
  for (std::size_t trial = 0; trial < 60; ++trial) {
    const Known& known = kKnown[trial % kKnown.size()];
    const Id stride = trial % 7 == 0 ? (Id{1} << 40) + 3 : 1;
    const std::array<Id, 3> sides{1 + random() % 20, 1 + random() % 90, 1 + random() % 20};
    const auto draw = [&](Id rows, Id columns) {
      return plain::random_matrix({rows, columns, stride},
                                  0.02 * static_cast<double>(random() % 30), random);
    };
    const plain::Matrix left = draw(sides[1], sides[0]);
    const plain::Matrix right = draw(sides[1], sides[2]);
    const plain::Matrix mask = draw(sides[0], sides[2]);
    const sparse::Shape shape{sides[0] * stride, sides[2] * stride};
    const bool has_mask = trial % 3 > 0;
    sparse::ProductOptions options{
        .plain = flip(), .transpose_b = flip(), .complement = has_mask && flip()};
    options.mask_kind =
        has_mask && flip() ? sparse::MaskKind::valued : sparse::MaskKind::structural;
    options.sharing = flip() ? kReplicated : in_ranges(0);
    CAPTURE(trial, options.plain, options.transpose_b, options.complement, options.mask_kind);

    plain::Matrix expected = plain::product(left, right, known.add, known.multiply);
    if (has_mask) {
      expected = plain::filtered(expected, [&](Id i, Id j, double) {
        const bool counts =
            plain::has(mask, i, j) &&
            (options.mask_kind == sparse::MaskKind::structural || mask.at(j).at(i) != 0);
        return counts != options.complement;
      });
    }
    Matrix a = to_device(left, {sides[1] * stride, shape.rows});
    Matrix b = to_device(right, {sides[1] * stride, shape.columns});
    a = options.plain ? a.transposed() : a;
    b = options.transpose_b ? b.transposed() : b;
    for (const sparse::Method method : {sparse::Method::dot, sparse::Method::gustavson}) {
      options.method = method;
      const sparse::Product found =
          has_mask ? multiply(a, b, to_device(mask, shape), known.semiring, options)
                   : multiply(a, b, known.semiring, options);
      CHECK(found.workload.method == method);
      CHECK(found.matrix.shape() == shape);
      CHECK((to_plain(found.matrix) == expected));
    }
  }
}

TEST_CASE("columns on both sides of each limit of Gustavson's kernels match the reference",
          "[sparse][kernels]") {
  // With the larger count, the rows need several windows of the bitmap.
  const Id rows = GENERATE(Id{6000}, Id{600'000});
  std::mt19937_64 random(rows);
  plain::Matrix a;
  plain::Matrix b;
  Id column = 0;
  for (const Id length : {1, 31, 33, 128, 255, 256, 257, 511, 512, 513, 1025, 3000}) {
    for (const Id step : {Id{1}, rows / length}) {
      // Three columns of A share half of their rows, and one column of B adds them up.
      for (Id k = 3 * column; k < 3 * column + 3; ++k) {
        for (Id n = 0; n < length; ++n) {
          if (k % 3 == 0 || random() % 2 == 0) {
            a[k][n * step] = plain::random_value(random);
          }
        }
        b[column][k] = plain::random_value(random);
        b[100][k] = plain::random_value(random);
      }
      ++column;
    }
  }
  // A column that B doesn't use gives A as many entries as rows, which then keep their indices.
  std::vector<sparse::Entry<double>> own;
  for (Id i = 0; i < rows && world().ranks().is_root(); ++i) {
    own.push_back({i, 99, 1});
  }
  const Matrix left =
      ewise_add(to_device(a, {rows, 100}), Matrix::from_entries<double>(world(), {rows, 100}, own));
  const Matrix right = to_device(b, {100, 101});
  const sparse::ProductOptions options{
      .plain = true, .sharing = kReplicated, .method = sparse::Method::gustavson};
  const Matrix c = multiply(left, right, BuiltIn::plus_times, options).matrix;
  CHECK((to_plain(c) == plain::product(plain::transposed(a), b, kPlus, kTimes)));
  const Matrix mask = select(c, sparse::Keep::above, 0);
  CHECK(multiply(left, right, mask, BuiltIn::plus_times, options).matrix.digest() == mask.digest());
}

TEST_CASE("dense operands have their own kernels, and the same bits", "[sparse][kernels]") {
  std::mt19937_64 random(3);
  const Id inner = GENERATE(Id{64}, Id{67}, Id{300});
  const plain::Matrix mask = plain::random_matrix({23, 17}, 0.5, random);
  for (const auto& [a_share, b_share] : {std::pair{1.0, 1.0}, {0.05, 1.0}, {0.6, 0.4}}) {
    const plain::Matrix a = plain::random_matrix({inner, 23}, a_share, random);
    const plain::Matrix b = plain::random_matrix({inner, 17}, b_share, random);
    const Matrix left = to_device(a, {inner, 23});
    const Matrix right = to_device(b, {inner, 17});
    const Matrix wanted = to_device(mask, {23, 17});
    for (const Known& known : {kKnown[0], kKnown[1], kKnown[4], kKnown[8]}) {
      CAPTURE(inner, a_share, known.semiring);
      const auto [c, work] =
          multiply(left, right, wanted, known.semiring, {.method = sparse::Method::dot});
      CHECK((to_plain(c) == plain::product(a, b, mask, known.add, known.multiply)));
      CHECK((work.dense == wanted.entry_count() || world().ranks().size() > 1));
    }
    const auto in_floats = [&](const sparse::ProductOptions& options) {
      return multiply(left, right, wanted, BuiltIn::plus_times, options, sparse::Type::fp32)
          .matrix.digest();
    };
    const reduce::Digest expected = in_floats({.method = sparse::Method::gustavson});
    for (const sparse::Sharing& sharing : {kReplicated, in_ranges(500), on_grid(500)}) {
      CHECK(in_floats({.sharing = sharing, .method = sparse::Method::dot}) == expected);
    }
  }
}

TEST_CASE("a full matrix is built from whole columns", "[sparse]") {
  const std::vector<float> own{1, 0, 3, 4, 5, 6};
  const Matrix full = Matrix::from_columns<float>(world(), 3, own);
  const auto columns = 2 * static_cast<Id>(world().ranks().size());
  CHECK(full.shape() == sparse::Shape{3, columns});
  CHECK(to_plain(full).at(columns - 2) == std::map<Id, double>{{0, 1}, {1, 0}, {2, 3}});
  CHECK(to_plain(multiply(full, full).matrix).at(0).at(1) == 22);
  check_mentions(message_of<InputError>([&] { Matrix::from_columns<float>(world(), 4, own); }),
                 "whole columns");
}

TEST_CASE("a product is written into C as GraphBLAS does it", "[sparse]") {
  std::mt19937_64 random(4);
  const auto draw = [&] { return plain::random_matrix({12, 12}, 0.3, random); };
  const plain::Matrix a = draw();
  const plain::Matrix c = draw();
  const plain::Matrix mask = draw();
  const plain::Matrix product = plain::product(a, a, kPlus, kTimes);
  const Matrix on_device = to_device(a, {12, 12});
  sparse::ProductOptions options{.into = to_device(c, {12, 12}),
                                 .accumulate = sparse::Operator::min};
  CHECK((to_plain(multiply(on_device, on_device, BuiltIn::plus_times, options).matrix) ==
         plain::united(c, product, kMin)));
  for (const bool complement : {false, true}) {
    const auto selected = [&](const plain::Matrix& matrix, bool wanted) {
      return plain::filtered(matrix, [&](Id i, Id j, double) {
        return (plain::has(mask, i, j) != complement) == wanted;
      });
    };
    const auto found = [&](std::optional<sparse::Operator> accumulate, bool replace) {
      options.complement = complement;
      options.accumulate = accumulate;
      options.replace = replace;
      return to_plain(
          multiply(on_device, on_device, to_device(mask, {12, 12}), BuiltIn::plus_times, options)
              .matrix);
    };
    const plain::Matrix computed = selected(product, true);
    CHECK((found(sparse::Operator::plus, false) == plain::united(c, computed, kPlus)));
    CHECK(
        (found(sparse::Operator::plus, true) == plain::united(selected(c, true), computed, kPlus)));
    CHECK((found({}, false) == plain::united(selected(c, false), computed, kPlus)));
    CHECK((found({}, true) == computed));
  }
}

TEST_CASE("a user's semirings run without a mask, and with vectors", "[sparse][kernels]") {
  std::mt19937_64 random(5);
  const auto draw = [&](Id columns) {
    return plain::mapped(plain::random_matrix({700, columns}, 0.5, random),
                         [](double x) { return std::round(9 * x); });
  };
  const plain::Matrix a = draw(9);
  const plain::Matrix b = draw(1);
  const auto check = [&]<class S>(S /*semiring*/, const plain::Operation& add,
                                  const plain::Operation& times) {
    const plain::Matrix expected = plain::product(a, b, add, times);
    for (const Matrix& c : unmasked_products<S>(to_device(a, {700, 9}), to_device(b, {700, 1}))) {
      CHECK((to_plain(c) == expected));
    }
  };
  check(
      XorMinus{}, [](double x, double y) { return static_cast<int>(x) ^ static_cast<int>(y); },
      std::minus<>());
  check(AnyFirst{}, kFirst, kFirst);
}

TEST_CASE("the cheaper method is chosen", "[sparse]") {
  std::mt19937_64 random(6);
  const Matrix thin = to_device(plain::random_matrix({300, 300}, 0.01, random), {300, 300});
  const Matrix tall = to_device(plain::random_matrix({300, 6}, 0.9, random), {300, 6});
  CHECK(multiply(thin, thin).workload.method == sparse::Method::gustavson);
  CHECK(multiply(thin, thin, thin).workload.method == sparse::Method::dot);
  CHECK(multiply(tall, tall).workload.method == sparse::Method::dot);
  const Matrix large_mask = to_device(plain::random_matrix({300, 300}, 0.2, random), {300, 300});
  CHECK(multiply(thin, thin, large_mask).workload.method == sparse::Method::gustavson);
}

TEST_CASE("a product that is too large is refused with its size", "[sparse]") {
  // The square of a star is full, but for its centre.
  const auto star = [](Id leaves) {
    std::vector<sparse::Entry<bool>> own;
    for (Id leaf = 1; leaf <= leaves && world().ranks().is_root(); ++leaf) {
      own.insert(own.end(), {{0, leaf, true}, {leaf, 0, true}});
    }
    return Matrix::from_entries<bool>(world(), {leaves + 1, leaves + 1}, own);
  };
  const Matrix huge = star(200'000);
  check_mentions(message_of<InputError>([&] { multiply(huge, huge); }),
                 "with at least 40000000001 entries, is too big");
  const Matrix small = star(2000);
  world().device().limit_bytes(4 << 20);
  const std::string message = message_of<InputError>([&] { multiply(small, small); });
  world().device().limit_bytes(0);
  check_mentions(message, "with 4000001 entries, is too big for memory");
}

TEST_CASE("an unmasked integer product that overflows is refused", "[sparse]") {
  const Matrix a =
      to_device({{0, {{0, 0x1p31}, {1, 0x1p31}}}, {1, {{0, 1}}}}, {2, 2}).cast(sparse::Type::int64);
  for (const sparse::Method method : {sparse::Method::dot, sparse::Method::gustavson}) {
    check_mentions(
        message_of<InputError>([&] { multiply(a, a, BuiltIn::plus_times, {.method = method}); }),
        "overflows int64 in row 1 and column 1");
    CHECK(multiply(a, a, BuiltIn::plus_times, {.plain = true, .method = method})
              .matrix.entry_count() == 4);
  }
}

}  // namespace
}  // namespace lockstep::test
