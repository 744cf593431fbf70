/// The kernels of the built-in semirings. The library compiles 18 of them, and computes every other
/// combination of semiring and type with one of those in a wider type.
#pragma once

#include "lockstep/sparse/kernels/semiring_kernels.hpp"
#include "lockstep/sparse/product.hpp"

namespace lockstep::sparse {

/// The type of a product of operands of these types, unless another is asked for.
Type default_type(BuiltIn semiring, Type a, Type b);

/// The kernels that serve for a semiring over `type`. Where they have a wider type, casting their
/// result gives what `type` itself would, or for a sum of floats a more accurate value.
detail::SemiringKernels built_in_kernels(exec::Device& device, BuiltIn semiring, Type type);

/// The kernels of the semirings that are compiled for T, which is int64 or double: all but
/// plus_pair, any_pair and or_and.
template <Scalar T, class Launcher>
detail::SemiringKernels wide_kernels(Launcher launcher, BuiltIn semiring);

/// The kernels of plus_pair on int32, any_pair and or_and on bool, and plus_times on float.
template <class Launcher>
detail::SemiringKernels narrow_kernels(Launcher launcher, BuiltIn semiring);

}  // namespace lockstep::sparse
