/// Splits titles into words, and matches the words against lists of the usual ones.
#include "sparse/formats/tables/titles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <vector>

#include "io/text/strings.hpp"
#include "sparse/formats/parse/number_scanner.hpp"

namespace lockstep::sparse {
namespace {

using TitleWords = std::vector<std::string>;

bool is_among(std::string_view word, std::string_view list) {
  for (std::string_view next; !(next = io::next_word(list)).empty();) {
    if (next == word) {
      return true;
    }
  }
  return false;
}

/// A title's words in lower case. "FromNodeId", "from_node_id" and "From node ID" give the same
/// three.
TitleWords words_in_title(std::string_view title) {
  TitleWords words;
  unsigned char before = ' ';
  for (const unsigned char letter : title) {
    const auto is_wordy = [](unsigned char byte) {
      return std::isalnum(byte) != 0 || byte >= 0x80;
    };
    if (is_wordy(letter)) {
      if (!is_wordy(before) || (std::islower(before) != 0 && std::isupper(letter) != 0) ||
          (std::isdigit(before) != 0) != (std::isdigit(letter) != 0)) {
        words.emplace_back();
      }
      words.back() += static_cast<char>(std::tolower(letter));
    }
    before = letter;
  }
  return words;
}

constexpr std::string_view kFillers = "node vertex id nid nodeid idx ind index name";

/// The title's one word apart from fillers such as "node" and "id". Empty if it has more or fewer.
std::string key_word(std::string_view title) {
  TitleWords words = words_in_title(title);
  std::erase_if(words, [](const std::string& word) { return is_among(word, kFillers); });
  return words.size() == 1 ? words[0] : std::string();
}

struct EndpointWords {
  std::array<std::string_view, 2> words;
  bool is_certain;
};

/// An earlier pair wins, so that "row" may number the lines beside "source" and "target".
constexpr std::array kEndpointWords{
    EndpointWords{{"source src from origin sender",
                   "target tgt trg dst dest destination to receiver recipient"},
                  true},
    EndpointWords{{"row rows", "col cols column columns"}, true},
    EndpointWords{{"subject", "object"}, true},
    EndpointWords{{"start", "end"}, false},
    EndpointWords{{"u", "v"}, false},
    EndpointWords{{"i", "j"}, false},
    EndpointWords{{"x", "y"}, false}};

/// The columns whose titles are one of these words, or failing that, have one as their key word.
std::vector<int> columns_titled(Titles titles, std::string_view list) {
  std::vector<int> exact;
  std::vector<int> near;
  for (int field = 0; field < std::ssize(titles); ++field) {
    if (is_among(key_word(titles[field]), list)) {
      (words_in_title(titles[field]).size() == 1 ? exact : near).push_back(field);
    }
  }
  return exact.empty() ? near : exact;
}

/// Whether two titles differ only in the word that tells the ends apart, as in "gene_a" and
/// "gene_b", or "source_airport" and "destination_airport".
bool are_paired(TitleWords first, TitleWords second) {
  if (first.size() < 2 || first.size() != second.size()) {
    return false;
  }
  if (is_among(first[0], kEndpointWords[0].words[0]) &&
      is_among(second[0], kEndpointWords[0].words[1])) {
    first[0] = second[0];
    return first == second;
  }
  const bool counts = is_among(first.back() + second.back(), "01 12 ab");
  first.back() = second.back();
  return counts && first == second;
}

/// The one pair of titles for which `are_paired` holds, if there is exactly one.
std::optional<EndpointColumns> only_pair(Titles titles) {
  constexpr std::size_t kMaxTitles = 256;
  std::vector<TitleWords> words;
  for (const std::string& title : titles.first(std::min(titles.size(), kMaxTitles))) {
    words.push_back(words_in_title(title));
  }
  std::vector<EndpointColumns> pairs;
  for (int first = 0; first < std::ssize(words); ++first) {
    for (int second = 0; second < std::ssize(words); ++second) {
      if (are_paired(words[first], words[second])) {
        pairs.push_back({{first, second}, false});
      }
    }
  }
  return pairs.size() == 1 ? std::optional(pairs[0]) : std::nullopt;
}

}  // namespace

std::optional<EndpointColumns> endpoint_columns(Titles titles) {
  for (const auto& [words, is_certain] : kEndpointWords) {
    const std::vector<int> from = columns_titled(titles, words[0]);
    const std::vector<int> to = columns_titled(titles, words[1]);
    if (from.empty() || to.empty()) {
      continue;
    }
    if (const std::vector<int>& rivals = from.size() > 1 ? from : to; rivals.size() > 1) {
      throw BadLine(fmt::format(
          "the columns {} and {} could each hold the same end of an edge; give --columns FROM,TO",
          io::in_quotes(titles[rivals[0]]), io::in_quotes(titles[rivals[1]])));
    }
    return EndpointColumns{{from[0], to[0]}, is_certain};
  }
  return only_pair(titles);
}

std::optional<int> endpoint_titled(std::string_view title) {
  for (const int end : {0, 1}) {
    if (is_among(key_word(title), kEndpointWords[0].words.at(end))) {
      return end;
    }
  }
  return std::nullopt;
}

ColumnRole role_of_title(std::string_view title) {
  TitleWords words = words_in_title(title);
  if (words.size() > 1 && is_among(words[0], "edge link line row")) {
    words.erase(words.begin());
  }
  if (title.empty() || title.starts_with("Unnamed: ")) {
    return ColumnRole::bookkeeping;
  }
  const std::string word = words.size() == 1 ? words[0] : std::string();
  if (is_among(word, "weight weights value values val")) {
    return ColumnRole::weight;
  }
  // R titles a sparse matrix's values x, and a table's Freq; pandas titles a series 0.
  if (is_among(word,
               "w wt x 0 data freq frequency count cost distance dist length capacity "
               "score rating amount strength")) {
    return ColumnRole::quantity;
  }
  return is_among(word,
                  "id eid index idx key no nr number edge line label type note notes comment "
                  "timestamp date datetime year")
             ? ColumnRole::bookkeeping
             : ColumnRole::unknown;
}

std::optional<int> first_default_title(Titles titles) {
  for (const auto& [prefix, first] : {std::pair{"", 0}, {"V", 1}, {"X", 1}}) {
    int number = first;
    if (std::ranges::all_of(titles, [&, prefix = prefix](const std::string& title) {
          return title == fmt::format("{}{}", prefix, number++);
        })) {
      return first;
    }
  }
  return std::nullopt;
}

std::string as_r_title(std::string_view name) {
  const auto is_letter = [](unsigned char byte) { return std::isalpha(byte) != 0 || byte >= 0x80; };
  std::string title = !name.empty() && (is_letter(name[0]) || name[0] == '.') ? "" : "X";
  for (const unsigned char byte : name) {
    const bool stays = is_letter(byte) || std::isdigit(byte) != 0 || byte == '_';
    title += stays ? static_cast<char>(byte) : '.';
  }
  return title;
}

}  // namespace lockstep::sparse
