/// The first passage of a single field, in the compiled models of a monomial or a table.
#pragma once

#include <memory>

#include "inflation/models/potential.hpp"
#include "lockstep/inflation/kernels/process.hpp"
#include "lockstep/inflation/passage.hpp"

namespace lockstep::inflation {

/// Resolves the monomial's defaults, and returns it.
Potential resolve_monomial(PassageProblem& problem);

/// An absorbing and a reflecting barrier. Throws an `InputError` unless the start is between them.
Barriers barriers_around(double start, double end, double uv);

/// The momentum with which a field starts toward the end on a flat potential.
inline constexpr double kFlatMomentum = 1e-5;

/// Makes the process of slow roll, or of ultra-slow roll if the problem has a momentum. The
/// potential is the table, or the monomial if that is null.
detail::Process inflaton_process(exec::Device& device, const PassageProblem& problem,
                                 const std::shared_ptr<const Spline>& table,
                                 const Barriers& barriers);

/// Resolves all defaults of a monomial's passage, and makes its process.
detail::Process monomial_process(exec::Device& device, PassageProblem& problem);

}  // namespace lockstep::inflation
