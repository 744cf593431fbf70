/// The steps on arrays of vertices that the traversals share: folds, access to any rank's vertices,
/// numbering, and the making of a result.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "lockstep/exec/atomic.hpp"
#include "sparse/matrix/assemble.hpp"
#include "sparse/matrix/primitives.hpp"
#include "sparse/traversal/algorithms.hpp"

namespace lockstep::sparse {

struct FoldOr {
  LOCKSTEP_HD Word operator()(Word x, Word y) const { return x | y; }
};

/// Sends each owner its part of an array that covers a line, and combines the parts that arrive.
template <class Launcher, class Operation>
Array fold_line(Launcher launcher, const VertexGrid& grid, Line line, const Array& words,
                Operation operation) {
  const Index parts = grid.ranks_in(line);
  if (parts == 1) {
    return words;
  }
  const Index size = words.size() / parts;
  std::vector<Index> cuts(parts + 1);
  for (Index part = 0; part <= parts; ++part) {
    cuts[part] = part * size;
  }
  const Array arrived = grid.to_owners(line, cuts).forward(words);
  return tabulate(launcher, size, words.width(),
                  [parts, size, operation, arrived = arrived.view()] LOCKSTEP_KERNEL(Index i) {
                    Word word = arrived[i];
                    for (Index part = 1; part < parts; ++part) {
                      word = operation(word, arrived[part * size + i]);
                    }
                    return word;
                  });
}

/// The number of each own vertex. The padding after them repeats vertex 0.
template <class Launcher>
Array own_numbers(Launcher launcher, const VertexGrid& grid) {
  return tabulate(launcher, grid.depth(), sizeof(Index),
                  [bins = grid.places().bins, own = grid.own(),
                   rank = static_cast<Index>(grid.ranks().rank())] LOCKSTEP_KERNEL(Index local) {
                    return local < own ? bins.id_at(rank, local) : 0;
                  });
}

/// The way from a list of any vertices to their owners. A rank asks for each vertex only once.
struct Routes {
  Array locals;                          ///< The own vertices that are asked for.
  std::optional<comm::Shuffle> shuffle;  ///< A single rank has none.
  Array inverse;  ///< For each vertex of the list, its offset in what is sent.
};

template <class Launcher>
Routes route(Launcher launcher, const VertexGrid& grid, const Array& vertices) {
  const Index ranks = grid.ranks().size();
  if (ranks == 1) {
    return {vertices};
  }
  const Index depth = grid.depth();
  const Unique places = unique_keys(
      launcher,
      tabulate(launcher, vertices.size(), exec::width_for(ranks * depth),
               [bins = grid.places().bins, vertices = vertices.view()] LOCKSTEP_KERNEL(Index i) {
                 return bins.bin_of(vertices[i]) * bins.depth + bins.level_of(vertices[i]);
               }),
      ranks * depth);
  std::vector<Index> first_places(ranks + 1);
  for (Index rank = 0; rank <= ranks; ++rank) {
    first_places[rank] = rank * depth;
  }
  const comm::Shuffle shuffle(grid.context(), lower_bounds(launcher, places.keys, first_places));
  return {shuffle.forward(tabulate(launcher, places.keys.size(), kOffsetBytes,
                                   [depth, keys = places.keys.view()] LOCKSTEP_KERNEL(Index i) {
                                     return keys[i] % depth;
                                   })),
          shuffle, places.inverse};
}

/// For each vertex of the routes' list, its owner's element of `own`.
template <class Launcher>
Array read_from_owners(Launcher launcher, const Routes& routes, const Array& own) {
  const Array found = gather(launcher, own, routes.locals);
  return routes.shuffle ? gather(launcher, routes.shuffle->back(found), routes.inverse) : found;
}

enum class Merge : std::uint8_t { min, sum };

/// Merges `values[i]` into the word `targets[offsets[i]]`.
template <class Launcher>
void merge_into(Launcher launcher, const Array& values, const Array& offsets, const Array& targets,
                Merge merge) {
  launcher.for_each_uneven(offsets.size(),
                           [merge, values = values.view(), offsets = offsets.view(),
                            targets = targets.data<Word>()] LOCKSTEP_KERNEL(Index i) {
                             if (merge == Merge::sum) {
                               exec::atomic_add(targets[offsets[i]], values[i]);
                             } else {
                               exec::atomic_lower(targets[offsets[i]], values[i]);
                             }
                           });
}

/// Merges a value for each vertex of the routes' list into its owner's word of `own`.
template <class Launcher>
void write_to_owners(Launcher launcher, const Routes& routes, Array values, const Array& own,
                     Merge merge) {
  if (routes.shuffle) {
    const Array merged = filled(launcher, routes.shuffle->sent().back(), sizeof(Word),
                                merge == Merge::sum ? 0 : ~Word{0});
    merge_into(launcher, values, routes.inverse, merged, merge);
    values = routes.shuffle->forward(merged);
  }
  merge_into(launcher, values, routes.locals, own, merge);
}

/// The different keys of all ranks, numbered in ascending order.
struct Numbering {
  Array numbers;   ///< For each key that this rank gave.
  Array own_keys;  ///< This rank's range of the different keys.
  Index first;     ///< The number of the first of those.
  Index count;
};

template <class Launcher>
Numbering number_keys(Launcher launcher, const comm::Context& context, Array keys, Index bound) {
  const comm::Communicator& ranks = context.ranks();
  const Unique given = unique_keys(launcher, std::move(keys), bound);
  const comm::Shuffle shuffle(
      context, lower_bounds(launcher, given.keys,
                            balanced_partition(launcher, ranks, given.keys, bound, ranks.size())));
  const Unique own = unique_keys(launcher, shuffle.forward(given.keys), bound);
  const std::vector<Index> offsets = ranks.offsets(own.keys.size());
  const Index first = offsets[ranks.rank()];
  const Array numbers = tabulate(launcher, own.inverse.size(), index_width(offsets.back()),
                                 [first, inverse = own.inverse.data()] LOCKSTEP_KERNEL(Index i) {
                                   return first + inverse[i];
                                 });
  return {gather(launcher, shuffle.back(numbers), given.inverse), own.keys, first, offsets.back()};
}

/// Makes a vector from entries in any order, of which no two have one index.
template <class Launcher>
Vector assemble_vector(Launcher launcher, const comm::Context& context, Index size, Type type,
                       const Array& indices, const Array& values) {
  return Vector(assemble(launcher, context,
                         {filled(launcher, indices.size(), index_width(1), 0),
                          concatenate(launcher, {indices}, index_width(size)),
                          concatenate(launcher, {values}, value_width(type))},
                         {1, size}, type, Assembly::presorted));
}

/// The vector of the values of some own vertices.
template <class Launcher>
Vector vector_of_vertices(Launcher launcher, const PartitionedData& graph, Type type,
                          const Array& locals, const Array& values) {
  return assemble_vector(launcher, graph.grid.context(), graph.order, type,
                         gather(launcher, graph.indices, locals), values);
}

}  // namespace lockstep::sparse
