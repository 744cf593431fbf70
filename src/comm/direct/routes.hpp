/// How a kernel stores its boundary values where they are going: in a neighbour's halo, or in a
/// send buffer.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include "comm/halo/pack.hpp"

namespace lockstep::comm {

/// The destinations of each value of one field. Every address is worked out in advance, so a value
/// inside the box costs a kernel one small load, and no geometry is a special case.
struct Routes {
  /// These flags lie in the low bits of an address, which is that of a value's first word.
  static constexpr std::uint64_t kTakesUpdate = 1;
  static constexpr std::uint64_t kHasNext = 2;

  /// For each `value_index`, the place of its first address, or 0. Null if there is no halo.
  const std::uint32_t* first = nullptr;
  const std::uint64_t* addresses = nullptr;

  /// The start of one value's list.
  struct Found {
    std::uint32_t place = 0;
    std::uint64_t address = 0;
  };

  /// The two loads depend on each other, so a kernel should call this well before `store`.
  [[nodiscard]] LOCKSTEP_HD Found find(ValueIndex value) const {
    const std::uint32_t place = first != nullptr ? read(first + value) : 0;
    return {place, place != 0 ? read(addresses + place) : 0};
  }

  /// Calls `visit(address, takes_update)` for each of a value's destinations.
  template <class Visit>
  LOCKSTEP_HD void each_destination(Found found, const Visit& visit) const {
    LOCKSTEP_NO_UNROLL
    while (found.address != 0) {
      const std::uint64_t next =
          (found.address & kHasNext) != 0 ? read(addresses + ++found.place) : 0;
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the address carries flags.
      visit(reinterpret_cast<void*>(found.address & ~(kTakesUpdate | kHasNext)),
            (found.address & kTakesUpdate) != 0);
      found.address = next;
    }
  }

  /// Stores a value at each of its destinations, or its update at those that take updates.
  template <class Value, class Update = Value>
  LOCKSTEP_HD void store(Found found, const Value& value, const Update& update) const {
    each_destination(found, [&](void* address, bool takes_update) {
      if (takes_update) {
        FieldView<Update>(address).store(0, 0, update);
      } else {
        FieldView<Value>(address).store(0, 0, value);
      }
    });
  }

 private:
  template <class T>
  static LOCKSTEP_HD T read(const T* from) {
#ifdef __CUDA_ARCH__
    return __ldcs(from);
#else
    return *from;
#endif
  }
};

/// The updates that have arrived in one stage. Item i of `buffer` is `pairs[i].from`, and belongs
/// to the field's value `pairs[i].to`.
struct Arrivals {
  void* buffer;
  const IndexPair* pairs;
  std::int64_t count;
};

}  // namespace lockstep::comm
