/// An exception in a form that can travel between ranks.
#pragma once

#include <cstdint>
#include <string>

namespace lockstep::comm {

/// The exit status of a job that lost a rank or its network.
inline constexpr int kContactLostStatus = 4;

struct Failure {
  enum class Kind : std::uint8_t { other, input, damaged_file, stopped, contact_lost };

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
