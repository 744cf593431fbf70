/// Encodes, decodes and checksums the binary data of NERSC, LIME and MILC files.
#include "gauge/formats/payload.hpp"

#include <zlib.h>

#include <array>
#include <atomic>

#include "gauge/group/groups.hpp"
#include "gauge/lattice/host_links.hpp"
#include "lockstep/exec/buffer.hpp"
#include "lockstep/exec/openmp.hpp"

namespace lockstep::gauge {
namespace {

template <class Real>
double decode(const std::byte* from, std::endian order) {
  return number_at<Real>(from, order);
}

template <class Real>
void encode(double value, std::endian order, std::byte* to) {
  const Real stored = reordered(static_cast<Real>(value), order);
  std::memcpy(to, &stored, sizeof stored);
}

/// A value's contributions to the two checksums of SciDAC and MILC, with the first in the upper
/// half.
std::uint64_t rotated_twice(std::uint32_t value, std::uint64_t number) {
  return std::uint64_t{std::rotl(value, static_cast<int>(number % 29))} << 32 |
         std::rotl(value, static_cast<int>(number % 31));
}

/// The xor over all ranks, found as the parity of each bit's sum.
std::uint64_t xor_over(const comm::Communicator& ranks, std::uint64_t own) {
  std::array<std::uint64_t, 64> counts{};
  for (std::size_t bit = 0; bit < counts.size(); ++bit) {
    counts[bit] = own >> bit & 1;
  }
  ranks.sum(counts);
  std::uint64_t all = 0;
  for (std::size_t bit = 0; bit < counts.size(); ++bit) {
    all |= (counts[bit] & 1) << bit;
  }
  return all;
}

}  // namespace

template <class Visit>
void Payload::each_link(const Visit& visit) const {
  exec::OpenMp{&context_->device()}.for_each(exec::volume(lattice_.extent()) * kDirections, visit);
}

/// Calls `visit(index in Configuration::links, offset in the payload)` for each stored number.
template <class Visit>
void Payload::each_real(const Visit& visit) const {
  const int stored = encoding_.link_reals();
  const int full = 2 * colours(encoding_.group) * colours(encoding_.group);
  each_link([&](std::int64_t link) {
    for (int i = 0; i < stored; ++i) {
      visit(link * full + i, (link * stored + i) * encoding_.real_bytes());
    }
  });
}

Payload::Payload(const comm::Context& context, const Encoding& encoding,
                 const comm::Decomposition& lattice)
    : context_(&context),
      encoding_(encoding),
      lattice_(lattice),
      bytes_(exec::host_vector<std::byte>(
          context.device(), exec::volume(lattice.extent()) * encoding.site_bytes())) {}

reduce::Block Payload::block() const { return site_block(lattice_); }

std::uint32_t Payload::word(std::size_t index) const {
  return number_at<std::uint32_t>(&bytes_[index * sizeof(std::uint32_t)], encoding_.order);
}

std::string Payload::checksum(Checksum kind) const {
  if (kind == Checksum::nersc) {
    std::uint32_t sum = 0;
    for (std::size_t i = 0; i < bytes_.size() / sizeof sum; ++i) {
      sum += word(i);
    }
    return checksum_text({static_cast<std::uint32_t>(context_->ranks().sum(sum))});
  }
  const reduce::Block sites = block();
  const std::size_t site_bytes = encoding_.site_bytes();
  const std::size_t site_words = site_bytes / sizeof(std::uint32_t);
  std::atomic<std::uint64_t> own = 0;
  exec::parallel_for(
      context_->device(), exec::volume(lattice_.extent()), [&](std::size_t site, std::size_t end) {
        std::uint64_t sums = 0;
        for (; site < end; ++site) {
          const std::uint64_t number = sites.position(site);
          if (kind == Checksum::scidac) {
            const auto* first = reinterpret_cast<const Bytef*>(&bytes_[site * site_bytes]);
            sums ^=
                rotated_twice(static_cast<std::uint32_t>(crc32_z(0, first, site_bytes)), number);
            continue;
          }
          for (std::size_t i = 0; i < site_words; ++i) {
            sums ^= rotated_twice(word(site * site_words + i), number * site_words + i);
          }
        }
        own ^= sums;
      });
  const std::uint64_t sums = xor_over(context_->ranks(), own);
  return checksum_text({static_cast<std::uint32_t>(sums >> 32), static_cast<std::uint32_t>(sums)});
}

void Payload::fill(const Configuration& configuration) {
  const auto write = encoding_.precision == Precision::fp32 ? encode<float> : encode<double>;
  each_real([&](std::size_t number, std::size_t byte) {
    write(configuration.links[number], encoding_.order, &bytes_[byte]);
  });
}

Configuration Payload::configuration() const {
  Configuration result{encoding_.group, lattice_};
  result.links = exec::host_vector<double>(context_->device(), result.block().size());
  const auto read = encoding_.precision == Precision::fp32 ? decode<float> : decode<double>;
  each_real([&](std::size_t number, std::size_t byte) {
    result.links[number] = read(&bytes_[byte], encoding_.order);
  });
  if (encoding_.compact) {
    with_group(encoding_.group, [&]<class G>() {
      each_link([&](std::int64_t i) {
        set_link(result.links, i, to_matrix(G::from_matrix(link_at<G::kColours>(result.links, i))));
      });
    });
  }
  return result;
}

}  // namespace lockstep::gauge
