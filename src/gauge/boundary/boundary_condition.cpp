/// The list of boundary conditions, and the searches in it.
#include "gauge/boundary/boundary_condition.hpp"

#include <array>
#include <tuple>

#include "gauge/boundary/open.hpp"
#include "gauge/boundary/periodic.hpp"
#include "gauge/boundary/schrodinger.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {
namespace {

template <class... Each>
std::span<const BoundaryCondition* const> instances_of() {
  static const std::tuple<Each...> kInstances;
  static const std::array<const BoundaryCondition*, sizeof...(Each)> kList{
      &std::get<Each>(kInstances)...};
  return kList;
}

}  // namespace

std::span<const BoundaryCondition* const> boundary_conditions() {
  return instances_of<PeriodicBoundary, OpenBoundary, SfBoundary, OrbifoldBoundary,
                      OpenSfBoundary>();
}

const BoundaryCondition& boundary_condition(Boundary boundary) {
  for (const BoundaryCondition* condition : boundary_conditions()) {
    if (condition->kind() == boundary) {
      return *condition;
    }
  }
  throw InputError("there is no boundary condition number " +
                   std::to_string(static_cast<int>(boundary)));
}

std::string to_string(Boundary boundary) { return boundary_condition(boundary).name(); }

}  // namespace lockstep::gauge
