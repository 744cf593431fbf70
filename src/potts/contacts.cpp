#include "lockstep/potts/contacts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "io/raw_file.hpp"
#include "io/text.hpp"
#include "io/text_file.hpp"
#include "lockstep/error.hpp"

namespace lockstep::potts {
namespace {

constexpr double kContactAngstroms = 8;

/// Anything less is a label, a probability or a bound, and says something else.
constexpr double kLeastAngstroms = 2;

/// False if the line is no pair.
bool add_contact(std::string_view line, Contacts& contacts) {
  const auto next = [&] { return io::next_word(line, " \t,;\""); };
  const auto i = io::parse_whole_real(next());
  const auto j = io::parse_whole_real(next());
  const std::string_view third = next();
  const auto distance = third.empty() ? kContactAngstroms : io::parse_real(third);
  if (!i || !j || *i < 1 || *j < 1 || *i == *j || !distance || !(*distance >= kLeastAngstroms) ||
      !next().empty()) {
    return false;
  }
  if (*distance > kContactAngstroms) {
    ++contacts.distant;
  } else {
    contacts.pairs.emplace(std::min(*i, *j), std::max(*i, *j));
  }
  return true;
}

}  // namespace

std::vector<Prediction> rank_pairs(const Scores& scores, const Alignment& alignment,
                                   int separation) {
  std::vector<Prediction> ranking;
  for (int i = 0; i < scores.length; ++i) {
    for (int j = i + 1; j < scores.length; ++j) {
      if (alignment.residues.at(j) - alignment.residues[i] >= separation) {
        ranking.push_back({i, j, scores(i, j)});
      }
    }
  }
  std::ranges::sort(ranking, {},
                    [](const Prediction& pair) { return std::tuple(-pair.score, pair.i, pair.j); });
  return ranking;
}

void write_ranking(const comm::Communicator& ranks, std::span<const Prediction> ranking,
                   const Alignment& alignment, const std::string& path) {
  const std::string focus = alignment.text(alignment.focus);
  io::write_text(ranks, path, [&] {
    std::string text = "i\tj\tresidue_i\tresidue_j\tscore\n";
    for (const auto& [i, j, score] : ranking) {
      text += fmt::format("{}\t{}\t{}\t{}\t{}\n", alignment.residues[i], alignment.residues[j],
                          focus[i], focus[j], score);
    }
    return text;
  });
}

Contacts read_contacts(const comm::Communicator& ranks, const std::string& path) {
  Contacts contacts;
  ranks.together([&] {
    bool is_first = true;
    io::each_line(path, [&](std::uint64_t number, std::string_view line) {
      if (line[0] == '#') {
        return;
      }
      const bool may_be_titles =
          std::exchange(is_first, false) && (line[0] < '0' || line[0] > '9') && line[0] != '-';
      if (!add_contact(line.substr(0, line.find('#')), contacts) && !may_be_titles) {
        throw InputError(fmt::format(
            "{}: line {}: expected two numbers from 1 that differ, and perhaps a distance of 2 "
            "angstroms or more, and found {}; labels, matrices and CASP's RR are not supported",
            path, number, io::in_quotes(line)));
      }
    });
    if (contacts.pairs.empty()) {
      throw InputError(path + ": lists no contacts");
    }
  });
  return contacts;
}

void write_contacts(const comm::Communicator& ranks, std::span<const Pair> pairs,
                    const std::string& path) {
  io::write_text(ranks, path, [&] {
    std::string text = "# Columns i and j, from 1\n";
    for (const auto& [i, j] : pairs) {
      text += fmt::format("{} {}\n", i, j);
    }
    return text;
  });
}

int count_contacts(std::span<const Prediction> predictions, const Contacts& contacts,
                   std::span<const std::int64_t> numbers) {
  return static_cast<int>(std::ranges::count_if(predictions, [&](const Prediction& pair) {
    return contacts.pairs.contains({numbers[pair.i], numbers[pair.j]});
  }));
}

}  // namespace lockstep::potts
