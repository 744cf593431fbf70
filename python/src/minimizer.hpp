/// Minimises a Python function.
#pragma once

#include <nanobind/nanobind.h>

namespace lockstep::python {

void bind_minimizer(nanobind::module_& module);

}  // namespace lockstep::python
