/// Ranks meet in pairs, all at once, as they do in a halo exchange.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <numeric>

#include "lockstep/random/stream.hpp"
#include "tools/check/check.hpp"

namespace lockstep::tools {
namespace {

/// Up to this many neighbouring ranks, every pair meets. That covers a node's GPUs.
constexpr int kAllPairs = 8;
constexpr std::size_t kGpuWords = std::size_t{4} << 20;
constexpr std::size_t kCpuWords = std::size_t{1} << 19;
constexpr int kLatencySamples = 21;
constexpr int kBandwidthSamples = 5;
/// A link is slow if it falls this far behind the median of its kind.
constexpr double kSlowFactor = 3;

/// What one rank has received from another.
struct Link {
  int from;
  int to;
  double latency_us;
  double gigabytes_per_second;
  std::uint64_t wrong_words;
};

/// Each word depends on its info and its sender, so that no stale or misrouted word passes.
std::vector<std::uint64_t> payload(int from, int to, std::size_t words) {
  const random::Stream stream(from, "check.payload");
  std::vector<std::uint64_t> values(words);
  for (std::size_t i = 0; i < words; ++i) {
    values[i] = stream.bits({i, static_cast<std::uint64_t>(to)})[0];
  }
  return values;
}

struct Exchange {
  double seconds;  ///< The median.
  std::uint64_t wrong_words;
};

/// A rank whose `peer` doesn't exist takes part with no message.
Exchange exchange_with(const comm::Context& context, int peer, std::size_t words, int samples) {
  using Clock = std::chrono::steady_clock;
  const comm::Communicator& ranks = context.ranks();
  std::vector<comm::Message> messages;
  if (peer < ranks.size()) {
    messages.push_back({peer, 0, words * sizeof(std::uint64_t)});
  }
  const exec::Buffer<std::uint64_t> sent(context.device(), payload(ranks.rank(), peer, words));
  const exec::Buffer<std::uint64_t> received(context.device(), words);
  context.device().synchronize(exec::Stream::compute);
  const auto route =
      context.transport().connect({sent.data(), messages}, {received.data(), messages});
  const auto once = [&] {
    const Clock::time_point start = Clock::now();
    route->start();
    route->finish();
    context.device().synchronize(exec::Stream::transfer);
    return std::chrono::duration<double>(Clock::now() - start).count();
  };
  once();  // The first message opens the connection.
  ranks.barrier();
  std::vector<double> seconds(samples);
  std::ranges::generate(seconds, once);
  std::ranges::sort(seconds);

  const std::vector<std::uint64_t> found = received.download();
  const std::vector<std::uint64_t> expected = payload(peer, ranks.rank(), words);
  return {seconds[samples / 2],
          std::transform_reduce(found.begin(), found.end(), expected.begin(), std::uint64_t{0},
                                std::plus(), std::not_equal_to())};
}

/// A rank meets those whose numbers differ from its own in the low bits, or in one higher bit.
std::vector<Link> measure_links(const comm::Context& context) {
  const comm::Communicator& ranks = context.ranks();
  const std::size_t words =
      context.device().backend() == exec::Backend::cuda ? kGpuWords : kCpuWords;
  const auto end = static_cast<int>(std::bit_ceil(static_cast<unsigned>(ranks.size())));
  io::Json own = io::Json::array();
  for (int flip = 1; flip < end; flip = flip < kAllPairs ? flip + 1 : 2 * flip) {
    const int peer = ranks.rank() ^ flip;
    const Exchange small = exchange_with(context, peer, 1, kLatencySamples);
    const Exchange large = exchange_with(context, peer, words, kBandwidthSamples);
    if (peer < ranks.size()) {
      const auto bytes = static_cast<double>(words * sizeof(std::uint64_t));
      own.push_back({peer, ranks.rank(), 1e6 * small.seconds, bytes / large.seconds / 1e9,
                     small.wrong_words + large.wrong_words});
    }
  }
  std::vector<Link> links;
  for (const std::string& text : ranks.gather(own.dump())) {
    for (const io::Json& link : io::Json::parse(text)) {
      links.push_back({link[0], link[1], link[2], link[3], link[4]});
    }
  }
  return links;
}

double median_of(std::vector<Link> links, double Link::* field) {
  std::ranges::sort(links, {}, field);
  return links[links.size() / 2].*field;
}

/// Links within hosts, or those between them, are judged against each other.
void judge_kind(const std::string& kind, const std::vector<Link>& links,
                const std::vector<RankInfo>& infos, io::Rows& grid, Findings& findings) {
  const double latency = median_of(links, &Link::latency_us);
  const double rate = median_of(links, &Link::gigabytes_per_second);
  const Link latest = std::ranges::max(links, {}, &Link::latency_us);
  const Link slowest = std::ranges::min(links, {}, &Link::gigabytes_per_second);
  grid.push_back(
      {kind, std::to_string(links.size() / 2), fmt::format("{:.3g}", latency),
       fmt::format("{:.3g} ({} to {})", latest.latency_us, latest.from, latest.to),
       fmt::format("{:.3g}", rate),
       fmt::format("{:.3g} ({} to {})", slowest.gigabytes_per_second, slowest.from, slowest.to)});
  for (const Link& link : links) {
    const std::string name =
        fmt::format("the link from {} to {}", infos[link.from].name(), infos[link.to].name());
    if (link.wrong_words > 0) {
      findings.faults.push_back(fmt::format("{} changed {} of its words", name, link.wrong_words));
    } else if (link.gigabytes_per_second < rate / kSlowFactor ||
               link.latency_us > latency * kSlowFactor) {
      findings.warnings.push_back(fmt::format(
          "{} is slow: {:.3g} us and {:.3g} GB/s, where the median is {:.3g} and {:.3g}", name,
          link.latency_us, link.gigabytes_per_second, latency, rate));
    }
  }
}

}  // namespace

void check_links(const comm::Context& context, const io::Log& log,
                 const std::vector<RankInfo>& infos, io::Report& report, Findings& findings) {
  report.json["links"] = io::Json::array();
  if (infos.size() == 1) {
    log.note("one rank has no link to test");
    return;
  }
  log.note("testing the links");
  std::array<std::vector<Link>, 2> kinds;
  for (const Link& link : measure_links(context)) {
    kinds.at(infos[link.from].host == infos[link.to].host ? 0 : 1).push_back(link);
    report.json["links"].push_back({{"from", link.from},
                                    {"to", link.to},
                                    {"latency_us", link.latency_us},
                                    {"bandwidth_gb_per_s", link.gigabytes_per_second},
                                    {"wrong_words", link.wrong_words}});
  }
  io::Rows& grid = report.grids.emplace_back(io::Rows{
      {"links", "pairs", "latency, us", "worst (ranks)", "bandwidth, GB/s", "worst (ranks)"}});
  for (const int kind : {0, 1}) {
    if (!kinds.at(kind).empty()) {
      judge_kind(kind == 0 ? "within a host" : "between hosts", kinds.at(kind), infos, grid,
                 findings);
    }
  }
}

}  // namespace lockstep::tools
