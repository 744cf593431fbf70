/// Defines the maps and reductions over a matrix's values.
#pragma once

#include "lockstep/random/stream.hpp"
#include "sparse/matrix/cast.hpp"
#include "sparse/matrix/compress.hpp"
#include "sparse/matrix/primitives.hpp"
#include "sparse/matrix/values.hpp"

namespace lockstep::sparse {

template <class Launcher>
Array cast_array(Launcher launcher, const Array& values, Type from, Type to) {
  if (from == to) {
    return values;
  }
  if (values.is_constant()) {
    return Array::constant(values.size(), cast_bits(values.view().constant, from, to));
  }
  return tabulate(launcher, values.size(), value_width(to),
                  [from, to, values = values.view()] LOCKSTEP_KERNEL(Index p) {
                    return cast_bits(values[p], from, to);
                  });
}

template <class Launcher>
Matrix cast_values(Launcher launcher, const Matrix& matrix, Type to) {
  const Array cast = cast_array(launcher, matrix.data().local.values, matrix.type(), to);
  return with_values(matrix, to, iso_if_possible(launcher, matrix.data().ranks(), cast));
}

template <class Launcher>
Matrix absolute_values(Launcher launcher, const Matrix& matrix) {
  const Array& old = matrix.data().local.values;
  const Array absolute =
      tabulate(launcher, old.size(), sizeof(double),
               [from = matrix.type(), values = old.view()] LOCKSTEP_KERNEL(Index p) {
                 const auto value = value_as<double>(values[p], from);
                 return detail::to_bits(value < 0 ? -value : value);
               });
  return with_values(matrix, Type::fp64, absolute);
}

template <class Launcher>
std::uint64_t max_absolute_value(Launcher launcher, const Matrix& matrix) {
  const Array& values = matrix.data().local.values;
  const std::uint64_t local =
      launcher.fold(values.size(), FoldMax{},
                    [type = matrix.type(), all = values.view()] LOCKSTEP_KERNEL(Index p) {
                      const auto value = value_as<std::int64_t>(all[p], type);
                      return value < 0 ? std::uint64_t{0} - value : std::uint64_t{0} + value;
                    });
  return matrix.data().ranks().max_whole(local);
}

template <class Launcher>
reduce::Digest digest_entries(Launcher launcher, const Matrix& matrix) {
  const Coo entries = expand(launcher, matrix.data());
  const Word local = launcher.fold(
      entries.size(), FoldSum{},
      [key = random::make_key(0, "sparse.entries"), type = matrix.type(),
       rows = entries.rows.view(), columns = entries.columns.view(),
       values = entries.values.view()] LOCKSTEP_KERNEL(Index p) {
        // All NaNs hash alike, since processors disagree on a NaN's sign and payload.
        const Word bits = detail::is_nan(value_as<double>(values[p], type)) ? ~Word{0} : values[p];
        return random::philox({random::philox({rows[p], columns[p]}, key)[0], bits}, key)[0];
      });
  return {matrix.data().ranks().sum(local)};
}

template Array cast_array(UnitLauncher, const Array&, Type, Type);
template Matrix cast_values(UnitLauncher, const Matrix&, Type);
template Matrix absolute_values(UnitLauncher, const Matrix&);
template std::uint64_t max_absolute_value(UnitLauncher, const Matrix&);
template reduce::Digest digest_entries(UnitLauncher, const Matrix&);

}  // namespace lockstep::sparse
