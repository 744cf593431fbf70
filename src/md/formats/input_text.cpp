/// Error messages with line numbers, and numbers in Fortran's fixed-width fields.
#include "md/formats/input_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/strings.hpp"
#include "lockstep/error.hpp"

namespace lockstep::md {

void InputText::refuse(std::string_view reason) const {
  throw InputError(fmt::format("{}: {}", path, reason));
}

void InputText::refuse_at(std::ptrdiff_t offset, std::string_view reason) const {
  const auto before = std::string_view(content).substr(0, std::max<std::ptrdiff_t>(offset, 0));
  refuse(fmt::format("line {}: {}", std::ranges::count(before, '\n') + 1, reason));
}

void InputText::refuse(std::string_view part, std::string_view reason) const {
  refuse_at(part.data() - content.data(), reason);
}

void InputText::read_fields(std::string_view line, std::size_t width, bool are_whole,
                            std::vector<double>& values) const {
  const auto parse = [](std::string_view word) {
    std::string digits(word);
    std::ranges::replace_if(
        digits, [](char letter) { return letter == 'D' || letter == 'd'; }, 'e');
    return io::parse_real(digits);
  };
  for (std::string_view word = io::next_word(line); !word.empty(); word = io::next_word(line)) {
    // Fields are right-aligned, so among fields that touch, all but the first are full.
    const bool is_one = !are_whole && parse(word);
    for (std::size_t size = is_one ? word.size() : (word.size() - 1) % width + 1; !word.empty();
         size = width) {
      const std::string_view field = word.substr(0, size);
      const std::optional<double> value = parse(field);
      if (!value || !std::isfinite(*value) || (are_whole && *value != std::floor(*value))) {
        refuse(field, fmt::format("found {}, expected a {} number{}", io::in_quotes(word),
                                  are_whole ? "whole" : "finite",
                                  word.find('*') != std::string_view::npos
                                      ? "; stars stand for one too large for its field"
                                      : ""));
      }
      values.push_back(*value);
      word.remove_prefix(size);
    }
  }
}

}  // namespace lockstep::md
