/// Products with vectors, reductions and the highest entries, against the serial reference.
#include "lockstep/sparse/vector.hpp"

#include <cmath>
#include <random>

#include "lockstep/error.hpp"
#include "sparse/bridge.hpp"
#include "sparse/product/known_semirings.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

using plain::Id;
using sparse::Matrix;
using sparse::Reduction;
using sparse::Vector;

/// A'x in the promised order: groups of 256 of a column's entries, and then the groups' sums.
plain::Matrix grouped_product(const plain::Matrix& a, const plain::Matrix& x, const Known& known) {
  plain::Matrix y;
  for (const auto& [j, column] : a) {
    std::map<Id, plain::Matrix> groups;
    Id count = 0;
    for (const auto& [i, value] : column) {
      groups[count++ / 256][j][i] = value;
    }
    for (const auto& [number, group] : groups) {
      y = plain::united(y, plain::product(group, x, known.add, known.multiply), known.add);
    }
  }
  return y;
}

TEST_CASE("products with full and sparse vectors match the reference", "[sparse][kernels]") {
  std::mt19937_64 random(7);
  const Id stride = GENERATE(Id{1}, Id{1} << 33);
  plain::Matrix a = plain::random_matrix({900, 70, stride}, 0.03, random);
  Id column = 71;
  for (const Id length : {255, 256, 257, 900}) {
    a[column++ * stride] = plain::random_matrix({length, 1, stride}, 1, random).at(0);
  }
  const Matrix matrix = to_device(a, {900 * stride, 80 * stride});
  const sparse::SlicedMatrix sliced(matrix);
  for (const double share : {1.0, 0.1}) {
    const plain::Matrix x = plain::random_matrix({900, 1, stride}, share, random);
    const Vector vector(to_device(x, {900 * stride, 1}));
    for (const Known& known : kKnown) {
      CAPTURE(stride, share, known.semiring);
      CHECK((to_plain(multiply(sliced, vector, known.semiring).column()) ==
             grouped_product(a, x, known)));
    }
    CHECK(multiply(sparse::SlicedMatrix(matrix.transposed(), true), vector).row().digest() ==
          multiply(sliced, vector).row().digest());
  }
  check_mentions(message_of<InputError>([&] { multiply(sliced, Vector(to_device({}, {5, 1}))); }),
                 "mismatched shapes");
}

TEST_CASE("rows, columns and whole matrices are reduced", "[sparse]") {
  const Matrix a =
      to_device({{0, {{0, 2}, {2, -7}}}, {3, {{0, 5}}}}, {3, 4}).cast(sparse::Type::int32);
  const auto values = [](const Vector& x) { return to_plain(x.column()).at(0); };
  using Values = std::map<Id, double>;
  CHECK(values(reduce_rows(a)) == Values{{0, 7}, {2, -7}});
  CHECK(values(reduce_columns(a)) == Values{{0, -5}, {3, 5}});
  CHECK(values(reduce_columns(a, Reduction::min)) == Values{{0, -7}, {3, 5}});
  CHECK(values(reduce_rows(a.cast(sparse::Type::fp32), Reduction::max)) == Values{{0, 5}, {2, -7}});
  CHECK(values(reduce_rows(a, Reduction::count)) == Values{{0, 2}, {2, 1}});
  CHECK(reduce_all(a, Reduction::min) == -7);
  CHECK(reduce_all(a, Reduction::max) == 5);
  CHECK(std::isnan(reduce_all(to_device({}, {2, 2}), Reduction::max)));
  const Matrix large =
      to_device({{0, {{0, 0x1p62}, {1, 0x1p62}}}}, {2, 1}).cast(sparse::Type::int64);
  check_mentions(message_of<InputError>([&] { reduce_columns(large); }), "overflows int64");
}

TEST_CASE("the highest entries come first, and equal ones by index", "[sparse]") {
  const Vector x(to_device({{0, {{1, -2}, {3, 4}, {4, NAN}, {6, 9}, {8, 4}}}}, {9, 1}));
  CHECK(top_entries(x, 4) ==
        std::vector<sparse::VectorEntry<double>>{{6, 9}, {3, 4}, {8, 4}, {1, -2}});
  CHECK(top_entries(x, 99).size() == 5);
}

}  // namespace
}  // namespace lockstep::test
