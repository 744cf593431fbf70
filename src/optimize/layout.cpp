/// Distributes a vector's grains over the ranks, and reads a layout from a run file.
#include "optimize/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "exec/share.hpp"
#include "io/text/strings.hpp"
#include "lockstep/error.hpp"
#include "optimize/checkpoint.hpp"
#include "optimize/vectors/linear_combination.hpp"

namespace lockstep::optimize {

reduce::Block Layout::own(const comm::Communicator& ranks) const {
  const std::uint64_t grains = exec::ceil_div(length, grain);
  const auto begin = [&](int rank) {
    return std::min(length, exec::share(grains, rank, ranks.size()) * grain);
  };
  return {{length}, {begin(ranks.rank())}, {begin(ranks.rank() + 1) - begin(ranks.rank())}};
}

Layout Layout::stored(const io::RunFileReader& file) {
  const std::string kind = io::to_text(file.get(stored_name("kind")));
  const auto number_after = [&](std::string_view words) {
    const std::size_t place = kind.rfind(words);
    std::string_view rest = std::string_view(kind).substr(
        place == std::string::npos ? kind.size() : place + words.size());
    return io::parse_whole(io::next_word(rest));
  };
  const auto length = number_after(", on ");
  const auto grain = number_after(" in grains of ");
  if (!length || !grain || *grain == 0) {
    throw DamagedFile(file.path() + ": damaged: its minimiser has no layout");
  }
  return {*length, *grain};
}

bool have_same_chunks(const Layout& left, const Layout& right) {
  const auto period = [](const Layout& layout) {
    return layout.grain % kChunk == 0 || layout.grain >= layout.length ? kChunk : layout.grain;
  };
  return left.length == right.length && period(left) == period(right);
}

std::string describe_layout(const Layout& layout, std::size_t value_bits) {
  return fmt::format("on {} fp{} values in grains of {}", layout.length, value_bits, layout.grain);
}

}  // namespace lockstep::optimize
