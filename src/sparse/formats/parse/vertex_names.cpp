/// Interns, checks, orders and gathers the names of vertices.
#include "sparse/formats/parse/vertex_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <span>
#include <tuple>
#include <utility>

#include "exec/share.hpp"
#include "io/text/strings.hpp"
#include "io/text/text_exchange.hpp"
#include "lockstep/error.hpp"
#include "lockstep/sparse/matrix.hpp"
#include "sparse/formats/parse/number_scanner.hpp"

namespace lockstep::sparse {
namespace {

std::string_view without_leading_zeros(std::string_view digits) {
  return digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
}

void sort_distinct(std::vector<std::string>& names) {
  std::ranges::sort(names, name_precedes);
  names.erase(std::ranges::unique(names).begin(), names.end());
}

std::string as_lines(std::span<const std::string> names) {
  std::string lines;
  for (const std::string& name : names) {
    lines.append(name).push_back('\n');
  }
  return lines;
}

std::vector<std::string> from_lines(std::span<const std::string> texts) {
  std::vector<std::string> names;
  for (const std::string& text : texts) {
    for (std::string_view rest = text; rest.size() > 1;) {
      names.emplace_back(io::next_word(rest, "\n"));
    }
  }
  return names;
}

/// One round of a sample sort. It takes each rank's sorted names, and returns one range of their
/// union on each rank, in the ranks' order.
std::vector<std::string> own_range_of_union(const comm::Communicator& ranks,
                                            const std::vector<std::string>& sorted) {
  constexpr std::uint64_t kSamples = 16;
  const std::uint64_t parts = ranks.size();
  std::vector<std::string> samples;
  for (std::uint64_t i = 0; i < kSamples && !sorted.empty(); ++i) {
    // Ranks with the same names take different samples.
    samples.push_back(
        sorted[exec::share(sorted.size(), i * parts + ranks.rank(), kSamples * parts)]);
  }
  samples = from_lines(ranks.gather(as_lines(samples)));
  std::ranges::sort(samples, name_precedes);
  std::vector<std::string> texts;
  auto begin = sorted.begin();
  for (std::uint64_t next = 1; next <= parts; ++next) {
    const std::uint64_t splitter = exec::share(samples.size(), next, parts);
    const auto end = splitter < samples.size()
                         ? std::lower_bound(begin, sorted.end(), samples[splitter], name_precedes)
                         : sorted.end();
    texts.push_back(as_lines({std::exchange(begin, end), end}));
  }
  const std::string received = io::exchange_texts(ranks, texts);
  std::vector<std::string> names = from_lines({&received, 1});
  sort_distinct(names);
  return names;
}

}  // namespace

std::uint64_t NameTable::add(std::string_view name, std::uint64_t uses) {
  auto found = numbers_.find(name);
  if (found == numbers_.end()) {
    const std::uint64_t number = names_.size();
    found = numbers_.emplace(names_.emplace_back(name), number).first;
    uses_.push_back(0);
    bytes_ += name.size();
  }
  uses_[found->second] += uses;
  return found->second;
}

std::vector<std::uint64_t> NameTable::add(const NameTable& other) {
  std::vector<std::uint64_t> numbers(other.names_.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    numbers[i] = add(other.names_[i], other.uses_[i]);
  }
  return numbers;
}

std::uint64_t NameTable::uses(std::string_view name) const {
  const auto found = numbers_.find(name);
  return found == numbers_.end() ? 0 : uses_[found->second];
}

void check_name(std::string_view name) {
  if (name.empty()) {
    throw BadLine("has an empty field in place of an id");
  }
  if (name.size() > kMaxNameLength) {
    throw BadLine(
        fmt::format("has a name of {} bytes, and the limit is {}", name.size(), kMaxNameLength));
  }
  if (std::ranges::any_of(name, [](unsigned char byte) { return byte < ' ' && byte != '\t'; })) {
    throw BadLine(fmt::format("the name {} has a control character", io::in_quotes(name)));
  }
}

bool needs_name(std::string_view digits) {
  return (digits.size() > 1 && digits[0] == '0') ||
         io::parse_whole(digits).value_or(kMaxDimension) >= kMaxDimension;
}

bool name_precedes(std::string_view left, std::string_view right) {
  const auto key = [](std::string_view name) {
    const bool is_text = !is_digits(name);
    const std::string_view value = is_text ? std::string_view() : without_leading_zeros(name);
    return std::tuple(is_text, value.size(), value, name);
  };
  return key(left) < key(right);
}

std::vector<std::string> gather_names(const comm::Communicator& ranks,
                                      std::vector<std::string> local) {
  sort_distinct(local);
  if (ranks.size() > 1) {
    local = own_range_of_union(ranks, local);
  }
  std::uint64_t bytes = 0;
  for (const std::string& name : local) {
    bytes += name.size();
  }
  if (ranks.sum(bytes) > kMaxNameBytes) {
    throw InputError(
        fmt::format("the names are past the limit of {} bytes in all; number them", kMaxNameBytes));
  }
  return from_lines(ranks.gather(as_lines(std::exchange(local, {}))));
}

void refuse_twin_numbers(const std::vector<std::string>& names) {
  const auto twin = std::ranges::adjacent_find(names, [](const auto& left, const auto& right) {
    return is_digits(right) && without_leading_zeros(left) == without_leading_zeros(right);
  });
  if (twin != names.end()) {
    throw InputError(fmt::format(
        "the ids {} and {} may be one number or two names; give --ids numbers or --ids names",
        io::in_quotes(*twin), io::in_quotes(*std::next(twin))));
  }
}

}  // namespace lockstep::sparse
