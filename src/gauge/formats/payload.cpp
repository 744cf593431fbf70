/// Encodes, decodes and checksums the binary data of NERSC, LIME and MILC files.
#include "gauge/formats/payload.hpp"

#include <zlib.h>

#include <array>
#include <atomic>

#include "gauge/group/groups.hpp"
#include "gauge/lattice/host_links.hpp"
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

std::int64_t count_links(const Encoding& encoding, std::span<const std::byte> bytes) {
  return std::ssize(bytes) / encoding.site_bytes() * kDirections;
}

/// Calls `visit(index among the full matrices' numbers, offset in bytes)` for each stored number.
template <class Visit>
void each_real(exec::Device& device, const Encoding& encoding, std::int64_t links,
               const Visit& visit) {
  const int stored = encoding.link_reals();
  const int full = 2 * colours(encoding.group) * colours(encoding.group);
  exec::OpenMp{&device}.for_each(links, [&](std::int64_t link) {
    for (int i = 0; i < stored; ++i) {
      visit(link * full + i, (link * stored + i) * encoding.real_bytes());
    }
  });
}

}  // namespace

void encode_links(exec::Device& device, const Encoding& encoding, std::span<const double> links,
                  std::span<std::byte> bytes) {
  const auto write = encoding.precision == Precision::fp32 ? encode<float> : encode<double>;
  each_real(device, encoding, count_links(encoding, bytes),
            [&](std::size_t number, std::size_t byte) {
              write(links[number], encoding.order, &bytes[byte]);
            });
}

void decode_links(exec::Device& device, const Encoding& encoding, std::span<const std::byte> bytes,
                  std::span<double> links) {
  const std::int64_t count = count_links(encoding, bytes);
  const auto read = encoding.precision == Precision::fp32 ? decode<float> : decode<double>;
  each_real(device, encoding, count, [&](std::size_t number, std::size_t byte) {
    links[number] = read(&bytes[byte], encoding.order);
  });
  if (encoding.compact) {
    with_group(encoding.group, [&]<class G>() {
      exec::OpenMp{&device}.for_each(count, [&](std::int64_t i) {
        set_link(links, i, with_last_row<G>(link_at<G::kColours>(links, i)));
      });
    });
  }
}

PayloadChecksum::PayloadChecksum(const comm::Context& context, const Encoding& encoding,
                                 Checksum kind, const comm::Decomposition& lattice)
    : context_(&context), encoding_(encoding), kind_(kind), sites_(site_block(lattice)) {}

void PayloadChecksum::add(std::uint64_t first, std::span<const std::byte> bytes) {
  const auto word = [&](std::size_t index) {
    return number_at<std::uint32_t>(&bytes[index * sizeof(std::uint32_t)], encoding_.order);
  };
  if (kind_ == Checksum::nersc) {
    std::uint32_t sum = 0;
    for (std::size_t i = 0; i < bytes.size() / sizeof sum; ++i) {
      sum += word(i);
    }
    own_ += sum;
    return;
  }
  const std::size_t site_bytes = encoding_.site_bytes();
  const std::size_t site_words = site_bytes / sizeof(std::uint32_t);
  std::atomic<std::uint64_t> xors = own_;
  exec::parallel_for(
      context_->device(), std::ssize(bytes) / encoding_.site_bytes(),
      [&](std::size_t site, std::size_t end) {
        std::uint64_t sums = 0;
        for (; site < end; ++site) {
          const std::uint64_t number = sites_.position(first + site);
          if (kind_ == Checksum::scidac) {
            const auto* data = reinterpret_cast<const Bytef*>(&bytes[site * site_bytes]);
            sums ^= rotated_twice(static_cast<std::uint32_t>(crc32_z(0, data, site_bytes)), number);
            continue;
          }
          for (std::size_t i = 0; i < site_words; ++i) {
            sums ^= rotated_twice(word(site * site_words + i), number * site_words + i);
          }
        }
        xors ^= sums;
      });
  own_ = xors;
}

std::string PayloadChecksum::text() const {
  if (kind_ == Checksum::nersc) {
    return checksum_text({static_cast<std::uint32_t>(context_->ranks().sum(own_))});
  }
  const std::uint64_t sums = xor_over(context_->ranks(), own_);
  return checksum_text({static_cast<std::uint32_t>(sums >> 32), static_cast<std::uint32_t>(sums)});
}

}  // namespace lockstep::gauge
