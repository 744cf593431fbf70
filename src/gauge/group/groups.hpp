/// The list of gauge groups, and the step from a `Group` at run time to its type.
#pragma once

#include <array>
#include <optional>
#include <type_traits>
#include <utility>

#include "gauge/group/su2.hpp"
#include "gauge/group/su3.hpp"
#include "gauge/group/sun.hpp"
#include "gauge/group/u1.hpp"
#include "lockstep/error.hpp"
#include "lockstep/gauge/configuration.hpp"

namespace lockstep::gauge {

/// A list of group types in double precision. No two have the same `kColours`.
template <class... Each>
struct GroupList {
  static constexpr std::array kValues{static_cast<Group>(Each::kColours)...};
};

template <int... N>
using GroupsWith = GroupList<U1<double>, SU2<double>, SU3<double>, SUN<double, N>...>;

/// The groups that the library is compiled for. CMake defines the macro if its option of that name
/// is not the default.
#ifdef LOCKSTEP_SU_N
using Groups = GroupsWith<LOCKSTEP_SU_N>;
#else
using Groups = GroupsWith<4, 5, 6, 8>;
#endif

inline constexpr auto kGroups = Groups::kValues;

/// The group whose matrices have this many rows, if the library has one.
inline std::optional<Group> group_with_colours(std::uint64_t rows) {
  for (const Group group : kGroups) {
    if (std::cmp_equal(colours(group), rows)) {
      return group;
    }
  }
  return std::nullopt;
}

template <class Real, class Visit, class First, class... Rest>
decltype(auto) with_group_from(GroupList<First, Rest...> /*list*/, Group group,
                               const Visit& visit) {
  if (colours(group) == First::kColours) {
    using G = std::conditional_t<std::is_same_v<Real, float>, typename First::Single, First>;
    return visit.template operator()<G>();
  }
  if constexpr (sizeof...(Rest) > 0) {
    return with_group_from<Real>(GroupList<Rest...>{}, group, visit);
  } else {
    throw InputError("this build has no gauge group " + to_string(group) +
                     "; the CMake option LOCKSTEP_SU_N lists the groups beyond SU(3)");
  }
}

/// Returns `visit.operator()<G>()`, where `G` is the group's type in the precision `Real`. Throws
/// an `InputError` for a group that isn't in the list.
template <class Real = double, class Visit>
decltype(auto) with_group(Group group, const Visit& visit) {
  return with_group_from<Real>(Groups{}, group, visit);
}

/// The same, for a precision that is chosen at run time.
template <class Visit>
decltype(auto) with_group(Group group, Precision precision, const Visit& visit) {
  return precision == Precision::fp32 ? with_group<float>(group, visit)
                                      : with_group<double>(group, visit);
}

}  // namespace lockstep::gauge
