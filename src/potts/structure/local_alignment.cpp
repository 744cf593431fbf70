/// The scores, the recursion and the traceback of the local alignment.
#include "potts/structure/local_alignment.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace lockstep::potts {
namespace {

/// The scores are in tenths of a nat of log-odds, roughly.
constexpr double kScorePerNat = 10;
constexpr int kGapOpening = 45;
constexpr int kGapExtension = 4;
constexpr int kForbidden = -(1 << 20);

int pair_score(char left, char right, bool is_nucleic) {
  constexpr std::array<std::string_view, 8> kSimilar{"ILMV", "FWY", "KRQ", "DEN",
                                                     "EQK",  "AST", "NSH", "HY"};
  if (left == SpacedSequence::kTaken) {
    return kForbidden;
  }
  if (left == SpacedSequence::kPlaceholder || right == SpacedSequence::kPlaceholder) {
    return 0;
  }
  if (is_same_residue(left, right, is_nucleic)) {
    return is_nucleic ? 10 : 20;
  }
  if (is_nucleic) {
    return -12;
  }
  const bool is_similar = std::ranges::any_of(kSimilar, [&](std::string_view group) {
    return group.find(left) != std::string_view::npos &&
           group.find(right) != std::string_view::npos;
  });
  return is_similar ? 5 : -10;
}

/// The costs of leaving a letter unpaired, as the first of a run and as a later one. A run is cheap
/// opposite a placeholder too, since more residues may be missing than the numbers say.
struct SkipCosts {
  int opening;
  int extension;

  SkipCosts(char skipped, char opposite) {
    const bool is_cheap =
        skipped == SpacedSequence::kPlaceholder || opposite == SpacedSequence::kPlaceholder;
    opening = is_cheap ? 1 : kGapOpening;
    extension = is_cheap ? 1 : kGapExtension;
  }
};

/// A cell's trace holds its best move in the low bits, and says which runs of skips extend others.
enum Move : std::uint8_t { kBegin, kPair, kSkipFocus, kSkipChain };
constexpr int kMoveMask = 3;
constexpr int kExtendsFocus = 4;
constexpr int kExtendsChain = 8;

std::vector<std::pair<int, int>> trace_back(const std::vector<std::uint8_t>& traces,
                                            std::size_t width, std::pair<int, int> last) {
  std::vector<std::pair<int, int>> pairs;
  auto [i, j] = last;
  int run = kBegin;  // The skip that is being extended, if any.
  while (i >= 0 && j >= 0) {
    const int trace = traces[i * width + j];
    const int move = run != kBegin ? run : trace & kMoveMask;
    if (move == kBegin) {
      break;
    }
    if (move == kPair) {
      pairs.emplace_back(i--, j--);
    } else {
      run =
          (trace & (move == kSkipFocus ? kExtendsFocus : kExtendsChain)) != 0 ? move : int{kBegin};
      --(move == kSkipFocus ? i : j);
    }
  }
  std::ranges::reverse(pairs);
  return pairs;
}

}  // namespace

void SpacedSequence::append(char letter, int origin, std::int64_t missing) {
  // A longer jump in the numbers marks a fused domain, and no loop.
  constexpr std::int64_t kMaxMissing = 200;
  const std::size_t count = missing > kMaxMissing ? 1 : std::max<std::int64_t>(missing, 0);
  letters.append(count, kPlaceholder);
  origins.insert(origins.end(), count, -1);
  letters += letter;
  origins.push_back(origin);
}

bool is_same_residue(char left, char right, bool is_nucleic) {
  const auto is_t_or_u = [](char letter) { return letter == 'T' || letter == 'U'; };
  return left == right || (is_nucleic && is_t_or_u(left) && is_t_or_u(right));
}

LocalAlignment align_locally(std::string_view focus, std::string_view chain, bool is_nucleic) {
  const std::size_t width = chain.size();
  std::vector<std::uint8_t> traces(focus.size() * width);
  std::vector<int> best(width);
  std::vector<int> skipping_focus(width, kForbidden);
  LocalAlignment found;
  std::pair last{-1, -1};
  for (std::size_t i = 0; i < focus.size(); ++i) {
    std::array<int, 'Z' - 'A' + 1> scores{};
    for (char letter = 'A'; letter <= 'Z'; ++letter) {
      scores[letter - 'A'] = pair_score(focus[i], letter, is_nucleic);
    }
    int diagonal = 0;
    int left = 0;
    int skipping_chain = kForbidden;
    for (std::size_t j = 0; j < width; ++j) {
      int trace = 0;
      const auto skip = [&](int& run, int from, const SkipCosts& costs, int flag) {
        trace |= run - costs.extension > from - costs.opening ? flag : 0;
        run = std::max(run - costs.extension, from - costs.opening);
      };
      skip(skipping_focus[j], best[j], {focus[i], chain[j]}, kExtendsFocus);
      skip(skipping_chain, left, {chain[j], focus[i]}, kExtendsChain);
      const std::array moves{0, diagonal + scores[chain[j] - 'A'], skipping_focus[j],
                             skipping_chain};
      const auto move = std::ranges::max_element(moves) - moves.begin();
      traces[i * width + j] = static_cast<std::uint8_t>(trace | move);
      diagonal = std::exchange(best[j], left = moves[move]);
      if (left > found.score) {
        found.score = left;
        last = {static_cast<int>(i), static_cast<int>(j)};
      }
    }
  }
  found.pairs = trace_back(traces, width, last);
  // By Karlin and Altschul's statistics, a chance score is about the logarithm of the cells'
  // number.
  constexpr double kMarginNats = 4;
  found.is_significant =
      found.score > kScorePerNat * (std::log(static_cast<double>(traces.size())) + kMarginNats);
  return found;
}

}  // namespace lockstep::potts
