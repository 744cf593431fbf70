/// Defines the slicing of columns, and the steps around their product with a vector.
#pragma once

#include <algorithm>
#include <utility>

#include "lockstep/exec/trace.hpp"
#include "sparse/matrix/compress.hpp"
#include "sparse/matrix/operators.hpp"
#include "sparse/matrix/values.hpp"
#include "sparse/product/fetch.hpp"
#include "sparse/product/vector/sliced.hpp"

namespace lockstep::sparse {

/// The different rows by falling use, and each entry's offset among them.
template <class Launcher>
Unique rows_by_use(Launcher launcher, Array rows, Index row_count) {
  const Index size = rows.size();
  const Array entries = sort_with_permutation(launcher, rows, row_count);
  const Array starts = run_starts(launcher, rows);
  const Index count = starts.size();
  Array unused = tabulate(launcher, count, kOffsetBytes,
                          [size, count, starts = starts.data()] LOCKSTEP_KERNEL(Index i) {
                            return size - ((i + 1 < count ? starts[i + 1] : size) - starts[i]);
                          });
  const Array order = sort_with_permutation(launcher, unused, size + 1);
  const Array places(*launcher.device, count, kOffsetBytes);
  scatter(launcher, identity(launcher, count), order, places);
  Unique used{gather(launcher, rows, gather(launcher, starts, order)),
              Array(*launcher.device, size, kOffsetBytes)};
  launcher.for_each_uneven(
      size, [count, starts = starts.view(), places = places.data(), entries = entries.data(),
             offsets = used.inverse.data()] LOCKSTEP_KERNEL(Index p) {
        offsets[entries[p]] = places[starts.lower_bound(0, count, p + 1) - 1];
      });
  return used;
}

/// For each place of the interleaved slices, the entry that it holds. Padding holds entry 0.
template <class Launcher>
Array interleaved_entries(Launcher launcher, const SlicedColumns& sliced, const Array& sources) {
  constexpr Index kHeight = Launcher::kWarpLanes;
  const Array entries =
      filled(launcher, sliced.slice_starts.at(sliced.slice_starts.size() - 1), kOffsetBytes, 0);
  launcher.for_each_uneven(
      sources.size(),
      [starts = sliced.slice_starts.data(), lengths = sliced.lengths.data(),
       sources = sources.data(), entries = entries.data()] LOCKSTEP_KERNEL(Index chunk) {
        for (Offset i = 0; i < lengths[chunk]; ++i) {
          entries[starts[chunk / kHeight] + i * kHeight + chunk % kHeight] = sources[chunk] + i;
        }
      });
  return entries;
}

template <class Launcher>
SlicedColumns slice_columns(Launcher launcher, const Csc& columns, Index row_count) {
  constexpr Index kHeight = Launcher::kWarpLanes;
  constexpr Index kChunk = detail::kChunkEntries;
  const CscView view = columns.view();
  SlicedColumns sliced;
  sliced.first_chunks =
      prefix_sums(launcher, view.slots, kOffsetBytes, [view] LOCKSTEP_KERNEL(Index slot) {
        return exec::ceil_div<Index>(view.length(slot), kChunk);
      });
  const Index count = sliced.first_chunks.at(view.slots);
  const Array sources(*launcher.device, count, kOffsetBytes);
  Array shortfalls = tabulate(
      launcher, count, kOffsetBytes,
      [view, first = sliced.first_chunks.view(),
       sources = sources.data()] LOCKSTEP_KERNEL(Index chunk) {
        const Index slot = first.lower_bound(0, view.slots, chunk + 1) - 1;
        sources[chunk] = static_cast<Offset>(view.starts[slot] + (chunk - first[slot]) * kChunk);
        const Index left = view.starts[slot + 1] - sources[chunk];
        return left < kChunk ? kChunk - left : 0;
      });
  sliced.chunks = sort_with_permutation(launcher, shortfalls, kChunk);
  sliced.lengths = tabulate(launcher, count, kOffsetBytes,
                            [shortfalls = shortfalls.data()] LOCKSTEP_KERNEL(Index chunk) {
                              return kChunk - shortfalls[chunk];
                            });
  sliced.slice_starts = prefix_sums(launcher, exec::ceil_div(count, kHeight), kOffsetBytes,
                                    [lengths = sliced.lengths.data()] LOCKSTEP_KERNEL(Index slice) {
                                      return lengths[slice * kHeight] * kHeight;
                                    });
  const Array entries =
      interleaved_entries(launcher, sliced, gather(launcher, sources, sliced.chunks));
  const Unique used = rows_by_use(launcher, columns.rows, row_count);
  sliced.used_rows = used.keys;
  sliced.rows = gather(launcher, used.inverse, entries);
  sliced.values = gather(launcher, columns.values, entries);
  return sliced;
}

template <class Launcher>
DotResults multiply_sliced(Launcher launcher, const SlicedColumns& a, const DotResults& x,
                           const SemiringKernels& kernels) {
  exec::Device& device = *launcher.device;
  const auto allocate = [&](Index size) {
    return DotResults{Array(device, size, value_width(kernels.type)),
                      x.absent.is_constant() ? Array() : Array(device, size, 1)};
  };
  const auto values_of = [&](const Array& values, const void* rows) {
    return detail::OperandView{rows, kernels.reads_values ? values.data<void>() : nullptr,
                               values.view().constant};
  };
  const DotResults sums = allocate(a.chunks.size());
  DotResults results = allocate(a.first_chunks.size() - 1);
  kernels.vector_product(
      device, {a.chunks.size(), a.slice_starts.data(), a.lengths.data(), a.chunks.data(),
               values_of(a.values, a.rows.data()), values_of(x.values, nullptr),
               x.absent.data<std::uint8_t>(), sums.values.data<void>(),
               sums.absent.data<std::uint8_t>(), results.values.size(), a.first_chunks.data(),
               results.values.data<void>(), results.absent.data<std::uint8_t>()});
  return results;
}

template <class Launcher>
detail::SlicedData slice_matrix(Launcher launcher, const Matrix& matrix) {
  const Csc& local = matrix.data().local;
  const Array ids = nonempty_columns(launcher, matrix.data());
  Csc packed = local;
  packed.starts = column_pointers(launcher, local_column_lengths(launcher, local, ids));
  Distribution distribution = matrix.data();
  distribution.shape.rows = 1;
  return {matrix, slice_columns(launcher, packed, matrix.shape().rows),
          make_matrix(launcher, distribution, Type::boolean,
                      Coo{filled(launcher, ids.size(), index_width(1), 0), ids,
                          Array::constant(ids.size(), 1)})};
}

/// The values of a vector at some indices, which other ranks may own.
template <class Launcher>
DotResults values_at(Launcher launcher, const Vector& x, const Array& indices) {
  const MatrixData& row = x.row().data();
  const bool is_full = x.entry_count() == x.size();
  if (is_full && row.ranks().size() == 1) {
    return {gather(launcher, row.local.values, indices)};
  }
  const FetchedColumns copy = row.ranks().size() > 1 ? fetch_columns(launcher, row, indices)
                                                     : FetchedColumns{row.local, indices};
  const DotResults found = allocate_results(*launcher.device, indices.size(), x.type());
  launcher.for_each_uneven(indices.size(), [view = copy.columns.view(), ids = copy.ids.view(),
                                            values = found.values.view(),
                                            absent = found.absent.view()] LOCKSTEP_KERNEL(Index i) {
    const Index slot = view.slot(ids[i]);
    values.set(i, view.length(slot) > 0 ? view.values[view.starts[slot]] : 0);
    absent.set(i, view.length(slot) > 0 ? 0 : 1);
  });
  return {found.values, is_full ? Array() : found.absent};
}

template <class Launcher>
Vector multiply_vector(Launcher launcher, const detail::SlicedData& a, const Vector* x,
                       Word constant, const SemiringKernels& kernels) {
  const exec::TraceRange range("sparse.spmv");
  SlicedColumns sliced = a.sliced;
  if (kernels.reads_values) {
    sliced.values = cast_array(launcher, sliced.values, a.matrix.type(), kernels.type);
  }
  const DotResults y =
      multiply_sliced(launcher, sliced,
                      x != nullptr ? values_at(launcher, *x, sliced.used_rows)
                                   : DotResults{Array::constant(sliced.used_rows.size(), constant)},
                      kernels);
  if (x == nullptr || x->entry_count() == x->size()) {
    return Vector(with_values(a.pattern, kernels.type, y.values));
  }
  Coo entries = expand(launcher, a.pattern.data());
  entries.values = y.values;
  return Vector(make_matrix(launcher, a.pattern.data(), kernels.type,
                            without_absent(launcher, entries, y.absent)));
}

template <class Launcher>
Coo own_top_entries(Launcher launcher, const Vector& x, Index count) {
  const Coo entries = expand(launcher, x.row().data());
  Array keys = tabulate(launcher, entries.size(), sizeof(Word),
                        [type = x.type(), values = entries.values.view()] LOCKSTEP_KERNEL(Index p) {
                          const auto value = value_as<double>(values[p], type);
                          return detail::is_nan(value) ? ~Word{0} : ~ordered_bits(value);
                        });
  const Index kept = std::min(count, entries.size());
  const Array order = sort_with_permutation(launcher, keys, ~Word{0}).slice(0, kept);
  return {Array(), gather(launcher, entries.columns, order), keys.slice(0, kept)};
}

template SlicedColumns slice_columns(UnitLauncher, const Csc&, Index);
template DotResults multiply_sliced(UnitLauncher, const SlicedColumns&, const DotResults&,
                                    const SemiringKernels&);
template detail::SlicedData slice_matrix(UnitLauncher, const Matrix&);
template Vector multiply_vector(UnitLauncher, const detail::SlicedData&, const Vector*, Word,
                                const SemiringKernels&);
template Coo own_top_entries(UnitLauncher, const Vector&, Index);

}  // namespace lockstep::sparse
