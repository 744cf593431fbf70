/// Gives each column the residue that a structure has for it, and finds the pairs in contact.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <optional>
#include <span>
#include <utility>

#include "io/text/cells.hpp"
#include "io/text/strings.hpp"
#include "lockstep/error.hpp"
#include "lockstep/potts/contacts.hpp"
#include "potts/structure/local_alignment.hpp"
#include "potts/structure/structure.hpp"

namespace lockstep::potts {
namespace {

bool are_in_contact(const Residue& left, const Residue& right) {
  constexpr double kCutoff = 8;
  if (!left.is_nucleotide && !right.is_nucleotide) {
    return distance_between(left.beta, right.beta) < kCutoff;
  }
  constexpr double kReach = 12;  // No atom of a residue is farther from its backbone.
  return distance_between(left.backbone, right.backbone) < kCutoff + 2 * kReach &&
         std::ranges::any_of(
             left.heavy_atoms,
             [&](const Point& one) {
               return std::ranges::any_of(right.heavy_atoms, [&](const Point& other) {
                 return distance_between(one, other) < kCutoff;
               });
             });
}

SpacedSequence spaced_focus(const Alignment& alignment) {
  const std::string text = io::upper_case(alignment.text(alignment.focus));
  SpacedSequence spaced;
  std::int64_t previous = Alignment::kNoResidue;
  for (int i = 0; i < alignment.length(); ++i) {
    const std::int64_t number = alignment.residues[i];
    if (number != Alignment::kNoResidue) {
      // A gap with a residue number is an unknown residue.
      const bool is_residue = text[i] != '-' || alignment.numbering == Numbering::residue;
      spaced.append(text[i] == '-' ? SpacedSequence::kPlaceholder : text[i], is_residue ? i : -1,
                    previous == Alignment::kNoResidue ? 0 : std::abs(number - previous) - 1);
      previous = number;
    }
  }
  return spaced;
}

/// Residues are missing where a chain is broken in space, and its numbers tell how many.
SpacedSequence spaced_chain(const Chain& chain) {
  SpacedSequence spaced;
  for (int k = 0; k < std::ssize(chain.residues); ++k) {
    const Residue& residue = chain.residues[k];
    const Residue& previous = chain.residues[std::max(k - 1, 0)];
    const std::int64_t missing = residue.number - previous.number - 1;
    spaced.append(residue.letter, k,
                  std::max<std::int64_t>(missing, previous.may_precede(residue) ? 0 : 1));
  }
  return spaced;
}

bool is_nucleic_chain(const Chain& chain) {
  return 2 * std::ranges::count(chain.residues, true, &Residue::is_nucleotide) >
         std::ssize(chain.residues);
}

/// A chain's residue for each of some columns.
struct Placement {
  ChainMatch match;
  std::vector<std::pair<int, const Residue*>> residues;
  const Chain* chain = nullptr;
  int score = 0;
  /// The number of contacts with the chains that are already placed.
  std::int64_t interface = 0;
};

/// Places chains on the focus sequence one after another, best first, so that a focus that joins
/// several molecules gets a chain for each.
class ChainPlacer {
 public:
  ChainPlacer(std::string path, const Alignment& alignment)
      : path_(std::move(path)), focus_(spaced_focus(alignment)), residues_(alignment.length()) {}

  /// Places the best of the chains, and removes it from them. Returns nothing if none matches.
  std::optional<ChainMatch> place_best(std::vector<const Chain*>& chains) {
    alignments_.clear();
    std::vector<Placement> candidates;
    int top_score = 0;
    for (const Chain* chain : chains) {
      Placement candidate = try_chain(*chain);
      // A copy of a placed chain must not fill in the residues which that chain lacks.
      if (candidate.score >=
          kCopyShare * first_scores_.try_emplace(chain, candidate.score).first->second) {
        top_score = std::max(top_score, candidate.score);
        candidates.push_back(std::move(candidate));
      }
    }
    if (top_score == 0) {
      return std::nullopt;
    }
    // Copies of one molecule differ in their missing residues. Of those, the partner of the chains
    // so far is the one with the largest interface.
    std::erase_if(candidates,
                  [&](const Placement& one) { return one.score < kCopyShare * top_score; });
    for (Placement& candidate : candidates) {
      candidate.interface = count_interface(candidate);
    }
    const Placement& best = *std::ranges::max_element(
        candidates, {}, [](const Placement& one) { return std::pair(one.interface, one.score); });
    for (const auto& [column, residue] : best.residues) {
      residues_[column] = residue;
    }
    for (std::size_t k = 0; k < focus_.letters.size(); ++k) {
      if (focus_.origins[k] >= best.residues.front().first &&
          focus_.origins[k] <= best.residues.back().first) {
        focus_.letters[k] = SpacedSequence::kTaken;
      }
    }
    std::erase(chains, best.chain);
    return best.match;
  }

  /// Returns each column's residue, or null.
  [[nodiscard]] const std::vector<const Residue*>& residues() const { return residues_; }

 private:
  /// Two chains whose scores are within this ratio count as copies of one molecule.
  static constexpr double kCopyShare = 0.8;

  /// The placement has no score unless the chain matches.
  Placement try_chain(const Chain& chain) {
    const SpacedSequence spaced = spaced_chain(chain);
    if (spaced.letters.size() * focus_.letters.size() > kMaxAlignmentCells) {
      throw InputError(fmt::format(
          "{}: chain {} is too long to align: its length times the focus's may be up to {}", path_,
          io::in_quotes(chain.name), kMaxAlignmentCells));
    }
    const bool is_nucleic = is_nucleic_chain(chain);
    const auto [cached, is_new] = alignments_.try_emplace({spaced.letters, is_nucleic});
    LocalAlignment& aligned = cached->second;
    if (is_new) {
      aligned = align_locally(focus_.letters, spaced.letters, is_nucleic);
    }
    Placement placement{.match = {chain.name}, .chain = &chain};
    for (const auto& [i, j] : extended(aligned.pairs, spaced)) {
      if (focus_.origins[i] >= 0 && spaced.origins[j] >= 0) {
        placement.residues.emplace_back(focus_.origins[i], &chain.residues[spaced.origins[j]]);
        ++placement.match.matched;
        placement.match.identical +=
            is_same_residue(focus_.letters[i], spaced.letters[j], is_nucleic) ? 1 : 0;
      }
    }
    // A focus may be too short for any match to be significant.
    const bool is_whole = placement.match.identical == std::ssize(residues_);
    const double min_identity = is_nucleic ? 0.5 : 0.2;
    if (is_whole || (aligned.is_significant &&
                     placement.match.identical > min_identity * placement.match.matched)) {
      placement.score = aligned.score;
    }
    return placement;
  }

  /// A local alignment stops short of a substitution near an end. This adds the last few pairs, if
  /// the focus and the chain end together.
  [[nodiscard]] std::vector<std::pair<int, int>> extended(std::vector<std::pair<int, int>> pairs,
                                                          const SpacedSequence& chain) const {
    constexpr int kMaxOverhang = 3;
    if (pairs.empty()) {
      return pairs;
    }
    const auto [first_i, first_j] = pairs.front();
    for (int k = 1; first_i == first_j && first_i <= kMaxOverhang && k <= first_i; ++k) {
      pairs.emplace(pairs.begin(), first_i - k, first_j - k);
    }
    const auto [last_i, last_j] = pairs.back();
    const std::int64_t rest = std::ssize(focus_.letters) - last_i - 1;
    for (int k = 1;
         rest == std::ssize(chain.letters) - last_j - 1 && rest <= kMaxOverhang && k <= rest; ++k) {
      pairs.emplace_back(last_i + k, last_j + k);
    }
    std::erase_if(pairs, [&](const auto& pair) {
      return focus_.letters[pair.first] == SpacedSequence::kTaken;
    });
    return pairs;
  }

  [[nodiscard]] std::int64_t count_interface(const Placement& placement) const {
    std::int64_t count = 0;
    for (const Residue* placed : residues_) {
      if (placed != nullptr) {
        count += std::ranges::count_if(placement.residues, [&](const auto& one) {
          return are_in_contact(*placed, *one.second);
        });
      }
    }
    return count;
  }

  std::string path_;
  SpacedSequence focus_;
  std::vector<const Residue*> residues_;
  std::map<const Chain*, int> first_scores_;  ///< Each chain's score before any was placed.
  /// The alignments of this round, since many chains may have one sequence.
  std::map<std::pair<std::string, bool>, LocalAlignment> alignments_;
};

std::string list_chain_names(const std::vector<Chain>& chains) {
  constexpr std::size_t kMaxShown = 12;
  std::vector<std::string> names;
  for (const Chain& chain : std::span(chains).first(std::min(chains.size(), kMaxShown))) {
    names.push_back(io::in_quotes(chain.name));
  }
  return fmt::format("{}{}", fmt::join(names, ", "), chains.size() > kMaxShown ? " and more" : "");
}

/// Returns the chains that are named in `wanted`, or else all, of the kinds that the alphabet has.
std::vector<const Chain*> eligible_chains(const std::string& path, const std::vector<Chain>& chains,
                                          const std::string& wanted, const Alphabet& alphabet) {
  const io::Cells names = wanted.empty() ? io::Cells() : io::split_cells(wanted, ',');
  for (const std::string& name : names) {
    if (std::ranges::count(chains, name, &Chain::name) == 0) {
      throw InputError(fmt::format("{}: has no chain {}, but only {}", path, io::in_quotes(name),
                                   list_chain_names(chains)));
    }
  }
  std::vector<const Chain*> eligible;
  for (const Chain& chain : chains) {
    if ((names.empty() || std::ranges::count(names, chain.name) > 0) &&
        (alphabet.is_custom() || is_nucleic_chain(chain) == (alphabet != Alphabet::protein))) {
      eligible.push_back(&chain);
    }
  }
  return eligible;
}

void add_residue_pairs(const std::string& path, const std::vector<const Residue*>& residues,
                       const Alignment& alignment, Contacts& contacts) {
  for (int i = 0; i < alignment.length(); ++i) {
    if (residues[i] == nullptr) {
      contacts.unresolved.push_back(i);
      continue;
    }
    for (int j = i + 1; j < alignment.length(); ++j) {
      if (residues[j] != nullptr && are_in_contact(*residues[i], *residues[j])) {
        contacts.pairs.emplace(alignment.columns[i], alignment.columns[j]);
      }
    }
    if (contacts.pairs.size() > Contacts::kMaxPairs) {
      throw InputError(
          fmt::format("{}: has more contacts than the limit of {}", path, Contacts::kMaxPairs));
    }
  }
}

void report_matches(const std::string& path, const Contacts& contacts, std::int64_t without_beta,
                    const io::Log& log) {
  constexpr double kSameMolecule = 0.9;
  for (const auto& [name, matched, identical] : contacts.chains) {
    if (identical < kSameMolecule * matched) {
      log.warn(
          fmt::format("{}: chain {} has the focus's residue in only {} of {} matched columns, so "
                      "it is at best a homologue, and its alignment may be wrong in places",
                      path, io::in_quotes(name), identical, matched));
    }
  }
  if (!contacts.unresolved.empty()) {
    log.note(fmt::format("{}: has no residue for {} columns, whose pairs the precision leaves out",
                         path, contacts.unresolved.size()));
  }
  if (without_beta > 0) {
    log.warn(
        fmt::format("{}: {} residues other than glycine lack C-beta, and C-alpha stands in for it",
                    path, without_beta));
  }
}

}  // namespace

Contacts read_structure_contacts(const comm::Communicator& ranks, const std::string& path,
                                 const Alignment& alignment, const std::string& chains,
                                 const io::Log& log) {
  Contacts contacts{.numbering = Numbering::column};
  std::int64_t without_beta = 0;
  ranks.together([&] {
    const std::vector<Chain> all = read_chains(ranks, path);
    std::vector<const Chain*> left = eligible_chains(path, all, chains, alignment.alphabet);
    ChainPlacer placer(path, alignment);
    while (const std::optional<ChainMatch> match = placer.place_best(left)) {
      contacts.chains.push_back(*match);
    }
    if (contacts.chains.empty()) {
      throw InputError(
          fmt::format("{}: the focus sequence matches none of the chains {}; name the structure's "
                      "sequence with --focus",
                      path, chains.empty() ? list_chain_names(all) : io::in_quotes(chains)));
    }
    add_residue_pairs(path, placer.residues(), alignment, contacts);
    without_beta = std::ranges::count_if(
        placer.residues(), [](const Residue* one) { return one != nullptr && one->lacks_beta; });
  });
  report_matches(path, contacts, without_beta, log);
  return contacts;
}

}  // namespace lockstep::potts
