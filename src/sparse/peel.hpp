/// Peels weak edges off a graph, and updates the supports of the rest.
///
/// A round costs what its leaving edges' neighbourhoods cost, whatever the graph's size. An edge is
/// held in the columns of both its ends. The owner of u finds the triangles of each leaving edge
/// (u, v), charges them to its own entries (u, w), and tells the owner of w.
#pragma once

#include "sparse/analytics.hpp"

namespace lockstep::sparse {

enum EdgeState : std::uint8_t { kStaying, kLeaving, kGone };

/// Places that kernels append to. Their order may vary, and nothing depends on it.
struct PlaceList {
  Offset* places;
  Offset* size;

  LOCKSTEP_HD void append(Word p) const {
    places[exec::atomic_add(*size, 1)] = static_cast<Offset>(p);
  }
};

struct PeelView {
  ColumnsView own;  ///< Its values are the states.
  View vertices;    ///< Each entry's column.
  Offset* supports;
  Offset* losses;  ///< Of this round.
  PlaceList charged;
  PlaceList leaving;
  Word least_support;

  /// Charges every `lanes`-th triangle of the leaving entry p. `other` holds its far end's column.
  LOCKSTEP_HD void charge(Word p, const ColumnsView& other, Word other_slot, Word lane,
                          Word lanes) const {
    const Word u = vertices[p];
    const Word slot = own.slot(u);
    const bool own_is_shorter = own.length(slot) <= other.length(other_slot);
    const Offset* bounds = own_is_shorter ? own.starts + slot : other.starts + other_slot;
    for (Word q = bounds[0] + lane; q < bounds[1]; q += lanes) {
      if ((own_is_shorter ? own.values[q] : other.values[q]) == kGone) {
        continue;
      }
      const Word uw = own_is_shorter ? q : own.find(slot, other.rows[q]);
      const Word vw = own_is_shorter ? other.find(other_slot, own.rows[q]) : q;
      if (uw == detail::kNowhere || vw == detail::kNowhere || own.values[uw] != kStaying) {
        continue;
      }
      // If (v, w) is leaving too, the owner of w finds the same triangle: the smaller id charges
      // it.
      const bool counts =
          other.values[vw] == kStaying || (other.values[vw] == kLeaving && u < own.rows[uw]);
      if (counts && exec::atomic_add(losses[uw], 1) == 0) {
        charged.append(uw);
      }
    }
  }

  /// No two threads of a launch have the same p.
  LOCKSTEP_HD void weaken(Word p, Word loss) const {
    supports[p] -= static_cast<Offset>(loss);
    if (supports[p] < least_support && own.values[p] == kStaying) {
      own.values.set(p, kLeaving);
      leaving.append(p);
    }
  }
};

template <class On>
void charge_triangles(const On& on, const PeelView& peel, const Array& leaving,
                      const Columns& other, const Array& other_ids) {
  on.for_each(Word{leaving.size()} * On::kLanes,
              [peel, places = leaving.data(), other = other.view(),
               ids = other_ids.view()] LOCKSTEP_KERNEL(Word i) {
                const Word e = i / On::kLanes;
                peel.charge(places[e], other, other.slot(ids[e]), i % On::kLanes, On::kLanes);
              });
}

/// Takes the losses off the charged entries and their mirror images.
template <class On>
void settle(const On& on, const PeelView& peel, const MatrixData& graph, const Array& charged) {
  const int width = graph.own.rows.width();
  exec::Device& device = on.context->device();
  Entries mirrors{Array(device, charged.size(), width), Array(device, charged.size(), width),
                  Array(device, charged.size(), kOffsetBytes)};
  on.for_each(charged.size(), [peel, places = charged.data(), rows = mirrors.rows.view(),
                               columns = mirrors.columns.view(),
                               losses = mirrors.values.view()] LOCKSTEP_KERNEL(Word i) {
    const Offset p = places[i];
    rows.set(i, peel.vertices[p]);
    columns.set(i, peel.own.rows[p]);
    losses.set(i, peel.losses[p]);
    peel.weaken(p, peel.losses[p]);
    peel.losses[p] = 0;
  });
  if (on.context->ranks().size() > 1) {
    sort_entries(on, mirrors.columns, graph.shape.columns, mirrors.rows, mirrors.values);
    send_to_owners(on, mirrors, graph.bounds);
  }
  on.for_each(mirrors.size(), [peel, rows = mirrors.rows.view(), columns = mirrors.columns.view(),
                               losses = mirrors.values.view()] LOCKSTEP_KERNEL(Word i) {
    peel.weaken(peel.own.find(peel.own.slot(columns[i]), rows[i]), losses[i]);
  });
}

/// An update looks at a leaving edge from both ends, by binary search. So when more than this share
/// of the edges leaves at once, counting what is left afresh is quicker.
inline bool is_worth_updating(Word leaving, Word entries) { return leaving <= entries / 16; }

/// Peels for as long as that is worth it. The supports that it returns are exact.
template <class On>
Matrix peel_rounds(const On& on, const Matrix& matrix, Word least_support, const Sharing& sharing) {
  const comm::Communicator& ranks = on.context->ranks();
  Entries entries = expand(on, matrix.data());
  const Word size = entries.size();
  entries.values = join(on, {entries.values}, kOffsetBytes);
  MatrixData graph = matrix.data();
  graph.own.values = filled(on, size, 1, kStaying);
  const Array losses = filled(on, size, kOffsetBytes, 0);
  const Array charged(on.context->device(), size, kOffsetBytes);
  const Array departures(on.context->device(), size, kOffsetBytes);  // Of all rounds, in turn.
  const Array sizes = filled(on, 2, kOffsetBytes, 0);
  const PeelView peel{
      graph.own.view(), entries.columns.view(),         entries.values.data(),
      losses.data(),    {charged.data(), sizes.data()}, {departures.data(), sizes.data() + 1},
      least_support};
  on.for_each(size, [peel] LOCKSTEP_KERNEL(Word p) { peel.weaken(p, 0); });

  for (Word gone = 0, left = matrix.entry_count();;) {
    const Array leaving = departures.slice(gone, sizes.at(1));
    const Word all_leaving = ranks.sum(leaving.size());
    if (all_leaving == 0 || !is_worth_updating(all_leaving, left)) {
      break;
    }
    const Array far_ends = gather(on, entries.rows, leaving);
    if (ranks.size() == 1) {
      charge_triangles(on, peel, leaving, graph.own, far_ends);
    } else {
      for_each_batch(
          on, batches_for(on, graph, far_ends, sharing.batch_entries), [&](const Array& places) {
            const Fetched far = fetch(on, graph, gather(on, far_ends, places));
            charge_triangles(on, peel, gather(on, leaving, places), far.columns, far.ids);
          });
    }
    scatter(on, Array::constant(leaving.size(), kGone), leaving, graph.own.values);
    settle(on, peel, graph, charged.slice(0, sizes.at(0)));
    on.for_each(1, [peel] LOCKSTEP_KERNEL(Word) { *peel.charged.size = 0; });
    gone += leaving.size();
    left -= all_leaving;
  }
  const Array kept =
      where(on, size, [peel] LOCKSTEP_KERNEL(Word p) { return peel.own.values[p] != kGone; });
  return make_matrix(on, graph, Type::int32, gather(on, entries, kept));
}

/// From a graph with its supports, the largest subgraph in which none is below `least_support`.
template <class On>
Matrix peel(const On& on, Matrix supports, Word least_support, const Sharing& sharing) {
  const exec::TraceRange range("sparse.peel");
  while (true) {
    const Columns& own = supports.data().own;
    const Array strong =
        where(on, own.size(), [least_support, values = own.values.view()] LOCKSTEP_KERNEL(Word p) {
          return values[p] >= least_support;
        });
    const Word weak = on.context->ranks().sum(own.size() - strong.size());
    if (weak == 0) {
      return supports;
    }
    if (is_worth_updating(weak, supports.entry_count())) {
      supports = peel_rounds(on, supports, least_support, sharing);
    } else {
      supports = make_matrix(on, supports.data(), Type::int32,
                             gather(on, expand(on, supports.data()), strong));
      supports = supports.entry_count() > 0 ? supports_of(on, supports, sharing) : supports;
    }
  }
}

}  // namespace lockstep::sparse
