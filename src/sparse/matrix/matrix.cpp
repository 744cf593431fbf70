/// The members of `Matrix`.
#include "lockstep/sparse/matrix.hpp"

#include <fmt/format.h>

#include <bit>

#include "lockstep/error.hpp"
#include "lockstep/exec/launch.hpp"
#include "lockstep/reduce/sums.hpp"
#include "sparse/matrix/assemble.hpp"
#include "sparse/matrix/cast.hpp"
#include "sparse/matrix/compress.hpp"
#include "sparse/matrix/values.hpp"

namespace lockstep::sparse {
namespace {

void require_valid(Shape shape) {
  if (std::max(shape.rows, shape.columns) > kMaxDimension) {
    throw InputError(fmt::format("a matrix of {} x {} is past the limit of {} rows or columns",
                                 shape.rows, shape.columns, kMaxDimension));
  }
}

void add_exactly(reduce::ExactSum& sum, Word bits, Type type) {
  if (type == Type::int64) {  // A double holds each 32-bit half exactly.
    const auto value = detail::from_bits<std::int64_t>(bits);
    sum.add(static_cast<double>(value >> 32) * 0x1p32);
    sum.add(static_cast<double>(value & 0xffffffff));
  } else {
    sum.add(value_as<double>(bits, type));
  }
}

}  // namespace

std::string to_string(Type type) {
  constexpr std::array kNames{"bool", "int32", "int64", "float", "double"};
  return kNames.at(static_cast<int>(type));
}

template <Scalar T>
Matrix Matrix::from_entries(const comm::Context& context, Shape shape,
                            std::span<const Entry<T>> entries) {
  using Wide = std::conditional_t<std::floating_point<T>, double, std::int64_t>;
  require_valid(shape);
  context.ranks().together([&] {
    for (const Entry<T>& entry : entries) {
      if (entry.row >= shape.rows || entry.column >= shape.columns) {
        throw InputError(fmt::format(
            "the entry in row {} and column {}, counted from 0, is outside a matrix of {} x {}",
            entry.row, entry.column, shape.rows, shape.columns));
      }
    }
  });
  const auto upload = [&](int width, const auto& word_of) {
    std::vector<Word> words(entries.size());
    std::ranges::transform(entries, words.begin(), word_of);
    return Array(context.device(), words, width);
  };
  Coo local{upload(index_width(shape.rows), &Entry<T>::row),
            upload(index_width(shape.columns), &Entry<T>::column),
            upload(sizeof(Wide),
                   [](const Entry<T>& entry) { return detail::to_bits<Wide>(entry.value); })};
  return assemble(context, std::move(local), shape, type_of<Wide>(), Assembly::sum_duplicates)
      .cast(type_of<T>());
}

Matrix detail::full_matrix(const comm::Context& context, std::uint64_t rows, Type type,
                           std::span<const std::byte> own_values) {
  const Index count = own_values.size() / value_width(type);
  Array values;
  context.ranks().together([&] {
    if (rows == 0 || count % rows != 0) {
      throw InputError(fmt::format("{} values don't make whole columns of {} rows", count, rows));
    }
    values = Array(context.device(), count, value_width(type));
    exec::upload(context.device(), std::span(values.data<std::byte>(), own_values.size()),
                 own_values.data());
  });
  return exec::with_launcher(context.device(), [&](auto launcher) {
    return make_full_matrix(launcher, context, rows, type, values);
  });
}

template <Scalar T>
std::vector<Entry<T>> Matrix::own_entries() const {
  const Coo local = local_entries(*this);
  const std::vector<Index> rows = local.rows.download();
  const std::vector<Index> columns = local.columns.download();
  const std::vector<Word> values = local.values.download();
  std::vector<Entry<T>> entries(local.size());
  for (Index p = 0; p < local.size(); ++p) {
    entries[p] = {rows[p], columns[p], value_as<T>(values[p], type())};
  }
  return entries;
}

template Matrix Matrix::from_entries(const comm::Context&, Shape, std::span<const Entry<bool>>);
template std::vector<Entry<bool>> Matrix::own_entries() const;
template Matrix Matrix::from_entries(const comm::Context&, Shape,
                                     std::span<const Entry<std::int32_t>>);
template std::vector<Entry<std::int32_t>> Matrix::own_entries() const;
template Matrix Matrix::from_entries(const comm::Context&, Shape,
                                     std::span<const Entry<std::int64_t>>);
template std::vector<Entry<std::int64_t>> Matrix::own_entries() const;
template Matrix Matrix::from_entries(const comm::Context&, Shape, std::span<const Entry<float>>);
template std::vector<Entry<float>> Matrix::own_entries() const;
template Matrix Matrix::from_entries(const comm::Context&, Shape, std::span<const Entry<double>>);
template std::vector<Entry<double>> Matrix::own_entries() const;

const comm::Context& Matrix::context() const { return *data_->context; }
Shape Matrix::shape() const { return data_->shape; }
Type Matrix::type() const { return data_->type; }
std::uint64_t Matrix::entry_count() const { return data_->entry_count; }

Storage Matrix::storage() const {
  const Csc& local = data_->local;
  return {!local.hash.empty(), local.values.is_constant(), local.rows.width(),
          local.ids.bytes() + local.hash.bytes() + local.starts.bytes() + local.rows.bytes() +
              local.values.bytes()};
}

Matrix Matrix::cast(Type type) const {
  if (type == data_->type) {
    return *this;
  }
  return exec::with_launcher(context().device(),
                             [&](auto launcher) { return cast_values(launcher, *this, type); });
}

Matrix Matrix::transposed() const {
  Coo local = local_entries(*this);
  std::swap(local.rows, local.columns);
  return assemble(context(), std::move(local), {shape().columns, shape().rows}, type(),
                  Assembly::presorted);
}

Matrix Matrix::enlarged(Shape shape) const {
  const Shape old = data_->shape;
  if (shape == old) {
    return *this;
  }
  require_valid(shape);
  if (shape.rows < old.rows || shape.columns < old.columns) {
    throw InputError(fmt::format("a matrix of {} x {} cannot be enlarged to {} x {}", old.rows,
                                 old.columns, shape.rows, shape.columns));
  }
  return with_shape(*this, shape);
}

double Matrix::sum() const {
  constexpr Index kValuesPerThread = 1 << 18;
  const exec::Device& device = context().device();
  const Array& values = data_->local.values;
  const Index round = kValuesPerThread * device.threads();
  std::vector<reduce::ExactSum> parts(device.threads());
  exec::HostWords bits;
  for (Index first = 0; first < values.size(); first += round) {
    values.slice(first, std::min<Index>(first + round, values.size())).download(bits);
    exec::in_grains(device, {bits.size(), kValuesPerThread},
                    [&](int thread, Index begin, Index end) {
                      reduce::ExactSum part = parts[thread];
                      for (Index p = begin; p < end; ++p) {
                        add_exactly(part, bits[p], data_->type);
                      }
                      parts[thread] = part;
                    });
  }
  reduce::ExactSum::Limbs limbs{};
  for (const reduce::ExactSum& part : parts) {
    std::ranges::transform(limbs, part.limbs(), limbs.begin(), std::plus<>());
  }
  return reduce::totals(context().ranks(), std::array{reduce::ExactSum(limbs)})[0];
}

reduce::Digest Matrix::digest() const {
  return exec::with_launcher(context().device(),
                             [&](auto launcher) { return digest_entries(launcher, *this); });
}

std::uint64_t max_absolute_value(const Matrix& matrix) {
  return exec::with_launcher(matrix.context().device(),
                             [&](auto launcher) { return max_absolute_value(launcher, matrix); });
}

}  // namespace lockstep::sparse
