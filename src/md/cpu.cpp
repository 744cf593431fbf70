/// The CPU's schedules. A tile runs its row's 32 atoms through vector instructions, against one
/// atom of the column at a time.

#include "lockstep/exec/openmp.hpp"
#include "md/kernels.hpp"

namespace lockstep::md {
namespace {

/// One array of values for each atom of a block, stored value by value.
template <class Array>
struct Lanes {
  static constexpr std::size_t kSize = std::tuple_size_v<Array>;
  std::array<std::array<typename Array::value_type, kBlockAtoms>, kSize> values;

  [[nodiscard]] Array get(int lane) const {
    Array array;
    LOCKSTEP_UNROLL
    for (std::size_t k = 0; k < kSize; ++k) {
      array[k] = values[k][lane];
    }
    return array;
  }

  void set(int lane, const Array& array) {
    LOCKSTEP_UNROLL
    for (std::size_t k = 0; k < kSize; ++k) {
      values[k][lane] = array[k];
    }
  }

  /// The sums over the lanes, by halves.
  Array fold() {
    LOCKSTEP_UNROLL
    for (auto& row : values) {
      LOCKSTEP_UNROLL
      for (int half = kBlockAtoms / 2; half > 0; half /= 2) {
        for (int lane = 0; lane < half; ++lane) {
          row[lane] += row[lane + half];
        }
      }
    }
    return get(0);
  }
};

template <class Pass>
class HostStrip {
 public:
  HostStrip(const Strips<Pass>& strips, int own)
      : grid_(strips.grid),
        pass_(strips.pass),
        strip_(grid_.strip(own)),
        origin_(pass_.positions[grid_.origin(strip_.row)]) {
    for (int i = 0; i < kBlockAtoms; ++i) {
      row_.set(i, load(strip_.row, i));
    }
    for (int c = 0; c < 3; ++c) {
      box_.low[c] = std::ranges::min(row_.values[c]);
      box_.high[c] = std::ranges::max(row_.values[c]);
    }
  }

  void run() {
    for (int tile = strip_.first_tile; tile < grid_.row_tiles(strip_.row);
         tile += grid_.strips_per_row) {
      add_tile(grid_.column(strip_.row, tile));
    }
    for (int i = 0; i < kBlockAtoms; ++i) {
      pass_.commit(strip_.row * kBlockAtoms + i, row_sums_.get(i));
    }
  }

 private:
  using Real = typename Pass::Real;
  using Words = typename Pass::Words;
  using Sums = typename Pass::Sums;
  /// As wide as a value, so that flags and values share one vector loop.
  using Flags =
      std::array<std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>, kBlockAtoms>;

  [[nodiscard]] Words load(int block, int i) const {
    return pass_.load(grid_.source(block * kBlockAtoms + i), origin_);
  }

  void add_tile(int column) {
    const TileMask* mask = Pass::kHasExceptions ? grid_.mask(strip_.row, column) : nullptr;
    const bool is_plain =
        Pass::kHasFarTiles && mask == nullptr && grid_.is_full(strip_.row, column);
    for (int i = 0; i < kBlockAtoms; ++i) {
      partners_[i] = grid_.partners(strip_.row, column, i);
      excepted_[i] = mask != nullptr ? (*mask)[i] : 0;
    }
    for (int j = 0; j < kBlockAtoms && column * kBlockAtoms + j < grid_.atoms; ++j) {
      const Words other = load(column, j);
      const Real gap = box_.squared_gap(other);
      if (Pass::kHasCutoff && gap > pass_.reach.none) {
        continue;
      }
      if (is_plain && gap >= pass_.reach.far) {
        add_atom<true>(column, j, other);
      } else {
        add_atom<false>(column, j, other);
      }
    }
  }

  template <bool kFar>
  void add_atom(int column, int j, const Words& other) {
    Lanes<Sums> parts;
    Flags close;
    const typename Flags::value_type bit = std::uint32_t{1} << j;
    LOCKSTEP_NO_UNROLL
    for (int i = 0; i < kBlockAtoms; ++i) {
      const Pairing pair =
          kFar ? Pairing{} : Pairing{(partners_[i] & bit) != 0, (excepted_[i] & bit) != 0};
      Sums on_row = row_sums_.get(i);
      Sums on_other{};
      close[i] = pass_.template add<kFar>(row_.get(i), other, pair, on_row, on_other) ? 1 : 0;
      row_sums_.set(i, on_row);
      parts.set(i, on_other);
    }
    pass_.commit(column * kBlockAtoms + j, parts.fold());
    for (int i = 0; !kFar && i < kBlockAtoms; ++i) {
      if (close[i] != 0) {
        pass_.add_close(strip_.row * kBlockAtoms + i, column * kBlockAtoms + j);
      }
    }
  }

  TileGrid grid_;
  Pass pass_;
  TileGrid::Strip strip_;
  Vec origin_;
  Box<Real> box_{};
  Lanes<Words> row_{};
  Lanes<Sums> row_sums_{};
  Flags partners_{};
  Flags excepted_{};
};

/// Calls `work(i)` for each i below `count`, in vector instructions.
template <class Work>
void share_out(const exec::Device& device, unsigned count, unsigned batch, const Work& work) {
  exec::in_grains(device, {count, batch},
                  [&](int /*thread*/, std::uint64_t begin, std::uint64_t end) {
                    exec::run_native([&] {
                      for (std::uint64_t i = begin; i < end; ++i) {
                        work(static_cast<int>(i));
                      }
                    });
                  });
}

template <class Pass>
void run_on_host(const exec::Device& device, const Strips<Pass>& strips) {
  constexpr int kBatch = 16;
  share_out(device, strips.grid.own_strips(), kBatch,
            [&](int own) { HostStrip(strips, own).run(); });
}

template <class Items>
void run_on_host(const exec::Device& device, const Items& items) {
  constexpr int kBatch = 1024;
  share_out(device, items.count(), kBatch, items);
}

}  // namespace

void launch_on_cpu(exec::Device& device, const Kernel& kernel) {
  std::visit([&](const auto& chosen) { run_on_host(device, chosen); }, kernel);
}

}  // namespace lockstep::md
