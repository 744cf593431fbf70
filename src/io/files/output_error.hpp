/// The one message for an output that can't be created.
#pragma once

#include <string>

#include "lockstep/error.hpp"

namespace lockstep::io {

/// Throws an `InputError` that names the file, its folder and the meaning of `error_number`.
[[noreturn]] void refuse_output(const std::string& path, int error_number);

}  // namespace lockstep::io
