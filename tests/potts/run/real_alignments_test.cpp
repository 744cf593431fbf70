/// Tests fits of real alignments against CCMpred's answers.
#include <fmt/format.h>

#include <numeric>
#include <sstream>

#include "lockstep/potts/contacts.hpp"
#include "optimize/problems.hpp"
#include "potts/random_inputs.hpp"

namespace lockstep::test {
namespace {

using Expected = std::map<std::string, std::string>;

std::string potts_file(const std::string& name) {
  return environment("LOCKSTEP_TEST_DATA") + "/potts/" + name;
}

std::vector<Expected> expected_rows() {
  std::vector<Expected> rows = read_table(potts_file("expected.tsv"));
  if (rows.empty()) {
    skip("LOCKSTEP_TEST_DATA has no potts/expected.tsv");
  }
  return rows;
}

Alignment real_alignment(const std::string& name) {
  return potts::read_alignment(world(), potts_file(name)).alignment;
}

std::vector<double> matrix_in(const std::string& name) {
  std::istringstream text(read_file(potts_file(name)));
  return {std::istream_iterator<double>(text), {}};
}

/// Returns Pearson's correlation over the pairs i < j.
double correlation(const potts::Scores& found, const std::vector<double>& expected) {
  std::array<std::vector<double>, 2> sides;
  for (int i = 0; i < found.length; ++i) {
    for (int j = i + 1; j < found.length; ++j) {
      sides[0].push_back(found(i, j));
      sides[1].push_back(expected.at(i * found.length + j));
    }
  }
  const auto sum = [&](int side) {
    return std::accumulate(sides[side].begin(), sides[side].end(), 0.0);
  };
  const auto covariance = [&](int a, int b) {
    return std::inner_product(sides[a].begin(), sides[a].end(), sides[b].begin(), 0.0) -
           sum(a) * sum(b) / static_cast<double>(sides[a].size());
  };
  return covariance(0, 1) / std::sqrt(covariance(0, 0) * covariance(1, 1));
}

TEST_CASE("Neff and the start are CCMpred's, and the default fit ends under it",
          "[.data][potts-data]") {
  for (const Expected& row : expected_rows()) {
    if (row.at("run") == "true_optimum") {
      continue;
    }
    CAPTURE(row.at("name"));
    const Alignment alignment = real_alignment(row.at("file"));
    CHECK(alignment.depth() == std::stoi(row.at("N")));
    CHECK(alignment.length() == std::stoi(row.at("L")));
    // The largest set takes a CPU minutes, so there only its start is checked.
    const bool is_quick =
        alignment.depth() < 10'000 || world().device().backend() == exec::Backend::cuda;
    const potts::FitResult result = fit(
        world(), alignment, is_quick ? potts::FitSettings{} : potts::FitSettings{.iterations = 0});
    check_near(result.neff / std::stod(row.at("neff")), 1, 1e-6);
    check_near(result.objectives.front() / std::stod(row.at("f_start")), 1, 1e-6);
    if (is_quick) {
      CHECK(result.status.value <= std::stod(row.at("f_final")));
    }
  }
}

TEST_CASE("on 1atzA every method beats CCMpred, and a tight fit finds the minimum",
          "[.data][potts-data]") {
  if (expected_rows().empty()) {
    return;
  }
  const Alignment alignment = real_alignment("1atzA.aln");
  CHECK(alignment.states == real_alignment("1atzA.fas").states);
  for (const optimize::Method method : kMethods) {
    for (const optimize::LineSearch search : kSearches) {
      CAPTURE(method, search);
      const potts::FitResult result =
          fit(world(), alignment, {.method = method, .line_search = search});
      CHECK(result.status.value < 92474.658072);
      CHECK(correlation(result.scores, matrix_in("1atzA.ccmpred.mat")) >= 0.99);
    }
  }
  const potts::FitResult tight = fit(world(), alignment, {.tolerance = 1e-8});
  check_near(tight.status.value / 91291.011183, 1, 1e-6);
  CHECK(largest_difference(tight.scores.values, matrix_in("1atzA.optimum.mat")) < 1e-3);
}

TEST_CASE("CCMpred's scores have the published counts of true contacts", "[.data][potts-data]") {
  for (const Expected& row : expected_rows()) {
    const std::string name = row.at("name");
    const std::vector<double> values =
        matrix_in(name + (row.at("run") == "true_optimum" ? ".optimum.mat" : ".ccmpred.mat"));
    if (name != "1atzA" && name != "1a3aA") {
      continue;
    }
    const Alignment alignment = real_alignment(row.at("file"));
    const potts::Contacts contacts =
        potts::read_contacts(world().ranks(), potts_file(name + ".contacts"));
    for (const int separation : {6, 24}) {
      const auto ranking = potts::rank_pairs({alignment.length(), values}, alignment, separation);
      for (const auto& [title, part] : {std::pair{"L5", 5}, {"L2", 2}, {"L", 1}}) {
        const auto top = std::span(ranking).first(alignment.length() / part);
        CHECK(fmt::format("{}/{}", count_contacts(top, contacts, alignment.columns), top.size()) ==
              row.at(fmt::format("sep{}_{}", separation, title)));
      }
    }
  }
}

}  // namespace
}  // namespace lockstep::test
