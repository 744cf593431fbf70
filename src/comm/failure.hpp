/// An exception in a form that can travel between ranks.
#pragma once

#include <cstdint>
#include <string>

namespace lockstep::comm {

struct Failure {
  enum class Kind : std::uint8_t { other, input, damaged_file, stopped };

  Kind kind = Kind::other;
  std::string message;

  /// Captures the exception that is being handled.
  static Failure current();
  static Failure decode(const std::string& text);

  [[nodiscard]] std::string encode() const { return static_cast<char>(kind) + message; }
  [[nodiscard]] int exit_status() const;
  [[noreturn]] void raise() const;
};

}  // namespace lockstep::comm
