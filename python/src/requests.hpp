/// Reads a request from Python.
#pragma once

#include "session.hpp"
#include "tensors.hpp"

namespace lockstep::python {

/// Converts an object of the package's class `Request`, whose arrays `borrowed` then holds. If this
/// rank can't use them, it abstains from the call, and throws an `InputError`. It needs the GIL.
Request request_of(Session& session, nb::handle asked, Borrowed& borrowed);

}  // namespace lockstep::python
