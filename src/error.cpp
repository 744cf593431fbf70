/// Makes an `InputError`'s message one short, printable line.

#include "lockstep/error.hpp"

#include "io/text/strings.hpp"

namespace lockstep {
namespace {

std::string one_short_line(const std::string& message) {
  constexpr std::size_t kEndBytes = 740;
  constexpr std::string_view kGap = " [...] ";
  std::string line = io::printable(message);
  if (line.size() > 2 * kEndBytes + kGap.size()) {
    line.replace(kEndBytes, line.size() - 2 * kEndBytes, kGap);
  }
  return line;
}

}  // namespace

InputError::InputError(const std::string& message) : Error(one_short_line(message)) {}

}  // namespace lockstep
