/// The short list of semirings that the library holds compiled.
#pragma once

#include "lockstep/sparse/kernels/batch.hpp"
#include "lockstep/sparse/product.hpp"
#include "lockstep/sparse/semiring.hpp"

namespace lockstep::sparse {

template <class T, class Visit>
auto visit_wide(BuiltIn semiring, const Visit& visit) {
  switch (semiring) {
    case BuiltIn::plus_first:
      return visit(PlusFirst<T>{});
    case BuiltIn::plus_second:
      return visit(PlusSecond<T>{});
    case BuiltIn::min_plus:
      return visit(MinPlus<T>{});
    case BuiltIn::max_plus:
      return visit(MaxPlus<T>{});
    case BuiltIn::max_min:
      return visit(MaxMin<T>{});
    case BuiltIn::min_max:
      return visit(MinMax<T>{});
    default:
      return visit(PlusTimes<T>{});
  }
}

/// Calls `visit` with the compiled semiring that serves for `type`. Where that is of a wider type,
/// casting its result gives what `type` itself would, or for a float sum a more accurate value.
template <class Visit>
auto visit_compiled(BuiltIn semiring, Type type, const Visit& visit) {
  if (semiring == BuiltIn::plus_pair) {
    return visit(PlusPair<std::int32_t>{});
  }
  if (semiring == BuiltIn::any_pair) {
    return visit(AnyPair<bool>{});
  }
  if (semiring == BuiltIn::or_and || (type == Type::boolean && semiring == BuiltIn::plus_times)) {
    return visit(OrAnd{});
  }
  if (type == Type::fp32 && semiring == BuiltIn::plus_times) {
    return visit(PlusTimes<float>{});
  }
  return is_real(type) ? visit_wide<double>(semiring, visit)
                       : visit_wide<std::int64_t>(semiring, visit);
}

detail::Kernels compiled_kernels(BuiltIn semiring, Type type);
detail::Kernels::Run compiled_for_gpu(BuiltIn semiring, Type type);

}  // namespace lockstep::sparse
