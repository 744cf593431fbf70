/// The exceptions that the library throws. Each message names its cause and is fit for a user.
#pragma once

#include <stdexcept>
#include <string>

namespace lockstep {

/// Something failed that the user's input doesn't explain. Exit status 1.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Bad usage or input. Exit status 2.
class InputError : public Error {
 public:
  /// The message may quote any input. It is cut to one line of under 1,500 bytes, and control
  /// characters are escaped in hexadecimal. Two more lines may follow it: a piece of the input,
  /// and a caret under the mistake.
  explicit InputError(const std::string& message);
};

/// A file that is truncated, or doesn't match its checksum.
class DamagedFile : public InputError {
 public:
  using InputError::InputError;
};

/// A run was asked to stop early, and its run file holds all that it did. Exit status 3.
class Stopped : public Error {
 public:
  using Error::Error;
};

/// A rank or the network stopped answering, so the same job may succeed on a second try. Exit
/// status 4.
class ContactLost : public Error {
 public:
  using Error::Error;
};

}  // namespace lockstep
