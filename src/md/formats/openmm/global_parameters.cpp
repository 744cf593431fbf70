/// Parses and prints lists of global parameters.
#include "md/formats/openmm/global_parameters.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "io/text/strings.hpp"
#include "lockstep/error.hpp"

namespace lockstep::md {

bool is_global_name(std::string_view name) {
  const std::string letters = io::lower_case(name);
  return letters.find_first_not_of("0123456789") == 0 &&
         letters.find_first_not_of("abcdefghijklmnopqrstuvwxyz_0123456789") == std::string::npos;
}

GlobalParameters parse_global_parameters(std::string_view text) {
  GlobalParameters globals;
  std::string_view rest = io::lower_case(text) == "none" ? std::string_view() : text;
  for (std::string_view item = io::next_word(rest, ","); !item.empty();
       item = io::next_word(rest, ",")) {
    const std::size_t sign = item.find('=');
    const std::string_view name = io::trimmed(item.substr(0, sign));
    const std::optional<double> value =
        io::parse_real(sign == std::string_view::npos ? "" : io::trimmed(item.substr(sign + 1)));
    if (!is_global_name(name) || !value || !std::isfinite(*value) ||
        !globals.emplace(name, *value).second) {
      throw InputError(fmt::format(
          "--global-parameters has {}, expected none, or a list such as k=100,x0=2 with each name "
          "once",
          io::in_quotes(item)));
    }
  }
  return globals;
}

std::string text_of(const GlobalParameters& globals) {
  std::string text;
  for (const auto& [name, value] : globals) {
    text += fmt::format("{}{}={}", text.empty() ? "" : ",", name, value);
  }
  return text.empty() ? "none" : text;
}

}  // namespace lockstep::md
