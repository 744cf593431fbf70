/// Gets at columns that other ranks own. Every rank makes every call, even with nothing to ask.
#pragma once

#include <algorithm>

#include "comm/transport/shuffle.hpp"
#include "sparse/compress.hpp"

namespace lockstep::sparse {

template <class On>
Array lengths_in(const On& on, const Columns& columns, const Array& ids) {
  return tabulate(on, ids.size(), kOffsetBytes,
                  [view = columns.view(), ids = ids.view()] LOCKSTEP_KERNEL(Word i) {
                    return view.length(view.slot(ids[i]));
                  });
}

/// A question to the owners of some columns.
struct Request {
  Array places;  ///< For each id given, its place among the different ones, which ascend.
  comm::Shuffle shuffle;
  Array asked;    ///< The ids that the ranks want from this one.
  Array offered;  ///< Their lengths.
  Array lengths;  ///< Of the different columns that this rank wants.
};

template <class On>
Request request(const On& on, const MatrixData& matrix, const Array& ids) {
  const Distinct wanted = distinct(on, ids, matrix.shape.columns);
  const comm::Shuffle shuffle(*on.context, count_below(on, wanted.words, matrix.bounds));
  const Array asked = shuffle.forward(wanted.words);
  const Array offered = lengths_in(on, matrix.own, asked);
  return {wanted.places, shuffle, asked, offered, shuffle.back(offered)};
}

/// The lengths of any columns.
template <class On>
Array lengths_of(const On& on, const MatrixData& matrix, const Array& ids) {
  if (on.context->ranks().size() == 1) {
    return lengths_in(on, matrix.own, ids);
  }
  const Request answer = request(on, matrix, ids);
  return gather(on, answer.lengths, answer.places);
}

/// Where columns of these lengths begin, laid end to end, as `Columns::starts` has it.
template <class On>
Array starts_for(const On& on, const Array& lengths) {
  return sums_before(on, Word{lengths.size()} + 1, kOffsetBytes,
                     [size = lengths.size(), lengths = lengths.view()] LOCKSTEP_KERNEL(Word i) {
                       return i < size ? lengths[i] : 0;
                     });
}

/// The places of all entries in the given columns, end to end.
template <class On>
Array places_in(const On& on, const Columns& columns, const Array& ids, const Array& lengths) {
  const Array starts = starts_for(on, lengths);
  return tabulate(on, starts.at(ids.size()), kOffsetBytes,
                  [view = columns.view(), count = ids.size(), ids = ids.view(),
                   starts = starts.view()] LOCKSTEP_KERNEL(Word p) {
                    const Word i = starts.lower_bound(0, count, p + 1) - 1;
                    return view.starts[view.slot(ids[i])] + (p - starts[i]);
                  });
}

/// Copies of some columns, and the id in them of each that was asked for.
struct Fetched {
  Columns columns;
  Array ids;
};

/// An owner serves one rank at a time, so it never packs more than that rank asked for.
template <class On>
Fetched fetch(const On& on, const MatrixData& matrix, const Array& ids) {
  const comm::Communicator& ranks = on.context->ranks();
  const Request answer = request(on, matrix, ids);
  const std::vector<Word>& sent = answer.shuffle.sent();
  const std::vector<Word>& received = answer.shuffle.received();
  const Columns& own = matrix.own;

  Columns copies{.starts = starts_for(on, answer.lengths)};
  const std::vector<Word> from_owner =
      gather(on, copies.starts, Array(on.context->device(), sent, kOffsetBytes)).download();
  copies.rows = Array(on.context->device(), from_owner.back(), own.rows.width());
  copies.values = own.values.is_constant()
                      ? Array::constant(from_owner.back(), own.values.view().constant)
                      : Array(on.context->device(), from_owner.back(), own.values.width());

  // At distance d, a rank fetches from the rank d above it. Most distances go unused.
  const int size = ranks.size();
  std::vector<Word> used(size);
  for (int d = 0; d < size; ++d) {
    const int owner = (ranks.rank() + d) % size;
    used[d] = from_owner[owner + 1] - from_owner[owner];
  }
  ranks.sum(used);
  for (int d = 0; d < size; ++d) {
    if (used[d] == 0) {
      continue;
    }
    const int owner = (ranks.rank() + d) % size;
    const int client = (ranks.rank() + size - d) % size;
    const Array places =
        places_in(on, own, answer.asked.slice(received[client], received[client + 1]),
                  answer.offered.slice(received[client], received[client + 1]));
    for (const auto part : {&Columns::rows, &Columns::values}) {
      comm::pass(*on.context, gather(on, own.*part, places), client,
                 (copies.*part).slice(from_owner[owner], from_owner[owner + 1]), owner);
    }
  }
  return {copies, answer.places};
}

/// The whole matrix, on every rank.
template <class On>
Columns replicate(const On& on, const MatrixData& matrix) {
  if (on.context->ranks().size() == 1) {
    return matrix.own;
  }
  Entries entries = expand(on, matrix);
  for (Array* array : {&entries.rows, &entries.columns, &entries.values}) {
    *array = comm::concatenate(*on.context, *array);
  }
  return compress(on, entries);
}

/// A batch for each of some items, as a number below `count`.
struct Batches {
  Array numbers;
  Word count;
};

/// Cuts the wanted columns into stretches of about `entries` entries, or 0 for the usual size.
/// Each rank begins at another stretch, so that they don't all turn to one owner at once.
template <class On>
Batches batches_for(const On& on, const MatrixData& matrix, const Array& ids, Word entries) {
  const comm::Communicator& ranks = on.context->ranks();
  if (entries == 0) {
    entries = std::clamp(matrix.entry_count / ranks.size() / 2, Word{1} << 20, Word{1} << 27);
  }
  const Request answer = request(on, matrix, ids);
  const Array before =
      sums_before(on, answer.lengths.size(), sizeof(Word),
                  [lengths = answer.lengths.view()] LOCKSTEP_KERNEL(Word i) { return lengths[i]; });
  const Word count = before.at(answer.lengths.size()) / entries + 1;
  const Word turn = count - share(count, ranks.rank(), ranks.size());
  return {tabulate(on, ids.size(), exec::width_for(count),
                   [=, before = before.view(), places = answer.places.view()] LOCKSTEP_KERNEL(
                       Word i) { return (before[places[i]] / entries + turn) % count; }),
          count};
}

/// Calls `visit(places)` with the items of each batch, and then with none until all ranks are done.
/// Returns the number of calls.
template <class On, class Visit>
Word for_each_batch(const On& on, Batches batches, const Visit& visit) {
  const Array order = sort(on, batches.numbers, batches.count);
  std::vector<Word> starts = run_starts(on, batches.numbers).download();
  batches.numbers = {};
  const Word rounds = on.context->ranks().max_whole(starts.size());
  starts.resize(rounds + 1, order.size());
  for (Word round = 0; round < rounds; ++round) {
    visit(order.slice(starts[round], starts[round + 1]));
  }
  return rounds;
}

}  // namespace lockstep::sparse
