/// Measures the latency and bandwidth between pairs of ranks, and verifies the messages. All pairs
/// exchange at once, as they do in a halo exchange.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <numeric>

#include "comm/transport/transports.hpp"
#include "lockstep/random/stream.hpp"
#include "tools/check/check.hpp"

namespace lockstep::tools {
namespace {

/// Within each group of this many consecutive ranks, every pair is tested. That covers a node's
/// GPUs.
constexpr int kAllPairs = 8;
constexpr std::size_t kGpuWords = std::size_t{4} << 20;
constexpr std::size_t kCpuWords = std::size_t{1} << 19;
constexpr int kLatencySamples = 21;
constexpr int kBandwidthSamples = 5;
/// A link counts as slow if it is worse by this factor than the median of its kind: within a host,
/// or between hosts.
constexpr double kSlowFactor = 3;
/// MPI copies through the host, so it beats NCCL by this factor only if NCCL is on a wrong path.
constexpr double kMpiFasterFactor = 1.2;

/// The measurements of the messages that rank `to` received from rank `from`.
struct Link {
  int from;
  int to;
  double latency_us;
  double gigabytes_per_second;
  std::uint64_t wrong_words;
};

/// Returns a pseudo-random message. Each word depends on its offset, its sender and its receiver,
/// so that no stale or misrouted word passes.
std::vector<std::uint64_t> payload(int from, int to, std::size_t words) {
  const random::Stream stream(from, "check.payload");
  std::vector<std::uint64_t> values(words);
  for (std::size_t i = 0; i < words; ++i) {
    values[i] = stream.bits({i, static_cast<std::uint64_t>(to)})[0];
  }
  return values;
}

struct Exchange {
  double seconds;  ///< The median time of an exchange.
  std::uint64_t wrong_words;
};

/// Times and verifies an exchange with `peer`. A rank whose `peer` doesn't exist takes part with no
/// message.
Exchange exchange_with(const comm::Context& context, comm::Transport& transport, int peer,
                       std::size_t words, int samples) {
  using Clock = std::chrono::steady_clock;
  const comm::Communicator& ranks = context.ranks();
  std::vector<comm::Message> messages;
  if (peer < ranks.size()) {
    messages.push_back({peer, 0, words * sizeof(std::uint64_t)});
  }
  const exec::Buffer<std::uint64_t> sent(context.device(), payload(ranks.rank(), peer, words));
  const exec::Buffer<std::uint64_t> received(context.device(), words);
  context.device().synchronize(exec::Stream::compute);
  const auto exchange = transport.connect({sent.data(), messages}, {received.data(), messages});
  const auto once = [&] {
    const Clock::time_point start = Clock::now();
    exchange->start();
    exchange->finish();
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

/// Tests each rank with the ranks whose numbers differ from its own only in the low bits, or in a
/// single higher bit (a hypercube). Returns all ranks' measurements.
std::vector<Link> measure_links(const comm::Context& context, comm::Transport& transport) {
  const comm::Communicator& ranks = context.ranks();
  const std::size_t words =
      context.device().backend() == exec::Backend::cuda ? kGpuWords : kCpuWords;
  const auto end = static_cast<int>(std::bit_ceil(static_cast<unsigned>(ranks.size())));
  io::Json own = io::Json::array();
  for (int flip = 1; flip < end; flip = flip < kAllPairs ? flip + 1 : 2 * flip) {
    const int peer = ranks.rank() ^ flip;
    const Exchange small = exchange_with(context, transport, peer, 1, kLatencySamples);
    const Exchange large = exchange_with(context, transport, peer, words, kBandwidthSamples);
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

/// Compares the links of one kind, within hosts or between hosts, with their median.
void judge_links(const std::string& kind, const std::vector<Link>& links,
                 const std::vector<RankInfo>& infos, io::Rows& grid, Findings& findings) {
  const double latency = median_of(links, &Link::latency_us);
  const double rate = median_of(links, &Link::gigabytes_per_second);
  const Link worst_latency = std::ranges::max(links, {}, &Link::latency_us);
  const Link worst_bandwidth = std::ranges::min(links, {}, &Link::gigabytes_per_second);
  grid.push_back({kind, std::to_string(links.size() / 2), fmt::format("{:.3g}", latency),
                  fmt::format("{:.3g} ({} to {})", worst_latency.latency_us, worst_latency.from,
                              worst_latency.to),
                  fmt::format("{:.3g}", rate),
                  fmt::format("{:.3g} ({} to {})", worst_bandwidth.gigabytes_per_second,
                              worst_bandwidth.from, worst_bandwidth.to)});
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

/// The median can't show that all links are slow, as when NCCL has fallen back on TCP. MPI's rate
/// can.
void compare_with_mpi(const std::string& kind, const std::vector<Link>& links,
                      const std::vector<Link>& by_mpi, io::Report& report, Findings& findings) {
  const double rate = median_of(links, &Link::gigabytes_per_second);
  const double mpi_rate = median_of(by_mpi, &Link::gigabytes_per_second);
  report.json["mpi_bandwidth_gb_per_s"][kind] = mpi_rate;
  report.table.push_back({"MPI " + kind, fmt::format("{:.3g} GB/s", mpi_rate)});
  if (mpi_rate > kMpiFasterFactor * rate) {
    findings.warnings.push_back(fmt::format(
        "{}, NCCL carries {:.3g} GB/s and MPI {:.3g}, so NCCL is not using the fast network; "
        "NCCL_DEBUG=INFO shows its choice, and --transport mpi avoids it",
        kind, rate, mpi_rate));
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
  const auto kind_of = [&](const Link& link) {
    return infos[link.from].host == infos[link.to].host ? 0 : 1;
  };
  std::array<std::vector<Link>, 2> kinds;
  std::array<std::vector<Link>, 2> kinds_by_mpi;
  if (context.transport().name() != "mpi") {
    for (const Link& link :
         measure_links(context, *make_mpi_transport(context.ranks(), context.device()))) {
      kinds_by_mpi.at(kind_of(link)).push_back(link);
    }
  }
  for (const Link& link : measure_links(context, context.transport())) {
    kinds.at(kind_of(link)).push_back(link);
    report.json["links"].push_back({{"from", link.from},
                                    {"to", link.to},
                                    {"latency_us", link.latency_us},
                                    {"bandwidth_gb_per_s", link.gigabytes_per_second},
                                    {"wrong_words", link.wrong_words}});
  }
  io::Rows& grid = report.grids.emplace_back(io::Rows{
      {"links", "pairs", "latency, us", "worst (ranks)", "bandwidth, GB/s", "worst (ranks)"}});
  for (const int kind : {0, 1}) {
    const std::string name = kind == 0 ? "within a host" : "between hosts";
    if (!kinds.at(kind).empty()) {
      judge_links(name, kinds.at(kind), infos, grid, findings);
    }
    if (!kinds_by_mpi.at(kind).empty()) {
      compare_with_mpi(name, kinds.at(kind), kinds_by_mpi.at(kind), report, findings);
    }
  }
}

}  // namespace lockstep::tools
