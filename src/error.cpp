/// Makes an `InputError`'s message one short, printable line, above any marked excerpt.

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

/// A message may end with two more lines: a piece of the input, and a caret under a place in it.
std::string with_excerpt(const std::string& message) {
  const std::size_t caret_line = message.rfind('\n');
  if (caret_line == std::string::npos || caret_line == 0 || !message.ends_with(" ^") ||
      message.find_first_not_of(' ', caret_line + 1) != message.size() - 1) {
    return one_short_line(message);
  }
  const std::size_t excerpt = message.rfind('\n', caret_line - 1);
  if (excerpt == std::string::npos) {
    return one_short_line(message);
  }
  return one_short_line(message.substr(0, excerpt)) + '\n' +
         one_short_line(message.substr(excerpt + 1, caret_line - excerpt - 1)) + '\n' +
         one_short_line(message.substr(caret_line + 1));
}

}  // namespace

InputError::InputError(const std::string& message) : Error(with_excerpt(message)) {}

}  // namespace lockstep
