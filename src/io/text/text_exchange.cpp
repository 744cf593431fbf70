/// Implements the exchange of texts with MPI_Alltoallv.

#include "io/text/text_exchange.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "comm/mpi.hpp"
#include "lockstep/error.hpp"

namespace lockstep::io {

std::string exchange_texts(const comm::Communicator& ranks, const std::vector<std::string>& texts) {
  std::string outgoing;
  std::vector<std::uint64_t> sent;
  for (const std::string& text : texts) {
    outgoing += text;
    sent.push_back(text.size());
  }
  const std::vector<std::uint64_t> received = ranks.all_to_all(sent);
  const std::uint64_t total = std::reduce(received.begin(), received.end());
  if (ranks.max_whole(std::max<std::uint64_t>(outgoing.size(), total)) >
      std::numeric_limits<int>::max()) {
    throw InputError("a rank would have to exchange 2 GiB of text or more");
  }
  const auto starts_of = [](const std::vector<int>& counts) {
    std::vector<int> starts(counts.size());
    std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
    return starts;
  };
  const std::vector<int> sent_counts(sent.begin(), sent.end());
  const std::vector<int> received_counts(received.begin(), received.end());
  std::string incoming(total, '\0');
  comm::check_messages(
      MPI_Alltoallv(outgoing.data(), sent_counts.data(), starts_of(sent_counts).data(), MPI_CHAR,
                    incoming.data(), received_counts.data(), starts_of(received_counts).data(),
                    MPI_CHAR, comm::native(ranks)),
      "exchange texts");
  return incoming;
}

}  // namespace lockstep::io
