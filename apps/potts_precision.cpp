#include "potts_precision.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "lockstep/error.hpp"

namespace lockstep::app {

void ContactPrecision::declare(io::Parameters& parameters) {
  parameters.insert(
      parameters.end(),
      {{"contacts", "Print the precision against these known contacts",
        io::text(path_, "a file with two numbers on each line")},
       {"contacts-by", "What those numbers count: the alignment's columns, or the focus's residues",
        io::choice(by_residue_, {{"column", false}, {"residue", true}})}});
}

void ContactPrecision::read(const Invocation& invocation, const potts::LoadedAlignment& loaded) {
  if (path_.empty()) {
    return;
  }
  if (by_residue_ && invocation.unset.contains("focus")) {
    throw InputError("--contacts-by residue needs --focus, whose residues it counts");
  }
  contacts_ = potts::read_contacts(invocation.context->ranks(), path_);
  const std::int64_t last = std::ranges::max(contacts_.pairs, {}, &potts::Pair::second).second;
  if (!by_residue_ && last > loaded.file_columns) {
    throw InputError(fmt::format(
        "{}: names column {}, and the alignment has {}; for residue numbers, give --focus and "
        "--contacts-by residue",
        path_, last, loaded.file_columns));
  }
  const std::vector<std::int64_t>& numbers =
      by_residue_ ? loaded.alignment.residues : loaded.alignment.columns;
  const auto outside = std::ranges::count_if(contacts_.pairs, [&](const potts::Pair& pair) {
    return !std::ranges::binary_search(numbers, pair.first) ||
           !std::ranges::binary_search(numbers, pair.second);
  });
  if (outside > 0) {
    const std::string text =
        fmt::format("{}: {} of its {} contacts lie outside the fitted {}, which run from {} to {}",
                    path_, outside, contacts_.pairs.size(), by_residue_ ? "residues" : "columns",
                    numbers.front(), numbers.back());
    if (outside == std::ssize(contacts_.pairs)) {
      throw InputError(text);
    }
    invocation.notify(text);
  }
  if (contacts_.distant > 0) {
    invocation.notify(
        fmt::format("{}: left out {} pairs over 8 angstroms apart", path_, contacts_.distant));
  }
  if (invocation.unset.contains("contacts-by") &&
      loaded.alignment.columns != loaded.alignment.residues) {
    invocation.notify(path_ +
                      ": its numbers are taken as the alignment's columns; if they are the focus's "
                      "residues, give --contacts-by residue");
  }
}

void ContactPrecision::add(const potts::Scores& scores, const potts::Alignment& alignment,
                           Report& report) const {
  constexpr int kLongRange = 24;
  if (path_.empty()) {
    return;
  }
  std::vector<potts::Prediction> ranking = rank_pairs(scores, alignment);
  for (const int separation : {potts::kUsualSeparation, kLongRange}) {
    std::erase_if(ranking, [&](const potts::Prediction& pair) {
      return alignment.residues[pair.j] - alignment.residues[pair.i] < separation;
    });
    std::vector<std::string> cells;
    for (const auto& [name, part] : {std::pair{"L/5", 5}, {"L/2", 2}, {"L", 1}}) {
      const std::size_t top = std::min<std::size_t>(scores.length / part, ranking.size());
      const int hits = count_contacts(std::span(ranking).first(top), contacts_,
                                      by_residue_ ? alignment.residues : alignment.columns);
      const double share = hits / static_cast<double>(top);
      report.json["precision"].push_back({{"separation", separation},
                                          {"top", name},
                                          {"pairs", top},
                                          {"contacts", hits},
                                          {"precision", share}});
      cells.push_back(top > 0 ? fmt::format("{} {:.3f} ({}/{})", name, share, hits, top)
                              : fmt::format("{} -", name));
    }
    report.table.push_back({fmt::format("precision, {}+ apart", separation),
                            fmt::format("{}", fmt::join(cells, ", "))});
  }
}

}  // namespace lockstep::app
