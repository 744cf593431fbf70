/// The data of a NERSC file: matrices in the order of `Configuration::links`, perhaps without their
/// last row, in either precision and byte order.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gauge/backends.hpp"
#include "gauge/formats.hpp"
#include "gauge/host_links.hpp"
#include "io/input_file.hpp"
#include "io/raw_file.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/openmp.hpp"

namespace lockstep::gauge {
namespace {

/// Grid's tolerances, which headers of six digits meet.
constexpr double kPlaquetteTolerance = 1e-5;
constexpr double kLinkTraceTolerance = 1e-6;

/// Turns the file's byte order into the host's, or back.
template <class Bits>
Bits reordered(Bits bits, std::endian order) {
  if (order == std::endian::native) {
    return bits;
  }
  return static_cast<Bits>(__builtin_bswap64(bits) >> (64 - 8 * sizeof(Bits)));
}

template <class Real>
using BitsOf = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;

template <class Real>
double decode(const std::byte* from, std::endian order) {
  BitsOf<Real> bits = 0;
  std::memcpy(&bits, from, sizeof bits);
  return std::bit_cast<Real>(reordered(bits, order));
}

template <class Real>
void encode(double value, std::endian order, std::byte* to) {
  const auto bits = reordered(std::bit_cast<BitsOf<Real>>(static_cast<Real>(value)), order);
  std::memcpy(to, &bits, sizeof bits);
}

/// A rank's part of the data, as the file holds it.
class Payload {
 public:
  Payload(const comm::Context& context, const NerscHeader& header, comm::Decomposition lattice)
      : context_(&context),
        header_(&header),
        lattice_(lattice),
        bytes_(link_count() * header.link_reals() * header.real_bytes()) {}

  [[nodiscard]] std::span<std::byte> bytes() { return bytes_; }

  [[nodiscard]] reduce::Block block() const { return site_block(lattice_); }

  /// The sum of all ranks' 32-bit words.
  [[nodiscard]] std::uint32_t checksum() const {
    std::uint32_t sum = 0;
    for (std::size_t i = 0; i < bytes_.size(); i += sizeof sum) {
      std::uint32_t word = 0;
      std::memcpy(&word, &bytes_[i], sizeof word);
      sum += reordered(word, header_->order);
    }
    return static_cast<std::uint32_t>(context_->ranks().sum(sum));
  }

  void fill(const Configuration& configuration) {
    const auto write = header_->precision == Precision::fp32 ? encode<float> : encode<double>;
    each_real([&](std::size_t number, std::size_t byte) {
      write(configuration.links[number], header_->order, &bytes_[byte]);
    });
  }

  /// Widens the numbers, and rebuilds a missing row in double precision.
  [[nodiscard]] Configuration configuration() const {
    Configuration result{header_->group, lattice_, {}, header_->labels};
    result.links.resize(result.block().size());
    const auto read = header_->precision == Precision::fp32 ? decode<float> : decode<double>;
    each_real([&](std::size_t number, std::size_t byte) {
      result.links[number] = read(&bytes_[byte], header_->order);
    });
    if (header_->compact) {
      with_group(header_->group, [&]<class G>() {
        each_link([&](std::int64_t i) {
          set_link(result.links, i,
                   to_matrix(G::from_matrix(link_at<G::kColours>(result.links, i))));
        });
      });
    }
    return result;
  }

 private:
  [[nodiscard]] std::int64_t link_count() const {
    return exec::volume(lattice_.extent()) * comm::kAxes;
  }

  template <class Visit>
  void each_link(const Visit& visit) const {
    exec::OpenMp{&context_->device()}.for_each(link_count(), visit);
  }

  /// Calls `visit(index in Configuration::links, offset in the payload)` for each stored number.
  template <class Visit>
  void each_real(const Visit& visit) const {
    const int stored = header_->link_reals();
    const int full = 2 * colours(header_->group) * colours(header_->group);
    each_link([&](std::int64_t link) {
      for (int i = 0; i < stored; ++i) {
        visit(link * full + i, (link * stored + i) * header_->real_bytes());
      }
    });
  }

  const comm::Context* context_;
  const NerscHeader* header_;
  comm::Decomposition lattice_;
  std::vector<std::byte> bytes_;
};

Configuration read_data(const comm::Context& context, const std::string& path,
                        const NerscHeader& header, const comm::Decomposition& lattice) {
  Payload payload(context, header, lattice);
  io::read_block(context.ranks(), path, header.length, payload.block(), payload.bytes());
  const std::uint32_t sum = payload.checksum();
  if (header.checksum && sum != *header.checksum) {
    throw DamagedFile(
        fmt::format("{}: wrong checksum: the header says {:08x}, and the data give {:08x}", path,
                    *header.checksum, sum));
  }
  return payload.configuration();
}

void verify_mean(const std::string& path, std::string_view key, std::optional<double> stated,
                 double found, double tolerance, std::vector<std::string>& notices) {
  if (!stated) {
    notices.push_back(fmt::format("{}: the header has no {} to verify", path, key));
  } else if (std::abs(*stated - found) > tolerance) {
    throw DamagedFile(
        fmt::format("{}: wrong {}: the header says {} = {}, and the links give {:.10f}", path,
                    key == "PLAQUETTE" ? "plaquette" : "link trace", key, *stated, found));
  }
}

}  // namespace

void check_nersc_length(const comm::Context& context, const std::string& path,
                        const NerscHeader& header) {
  double data = comm::kAxes * header.link_reals() * header.real_bytes();
  for (const int extent : header.size) {
    data *= extent;
  }
  context.ranks().on_root([&] {
    const std::uint64_t end = header.length + static_cast<std::uint64_t>(std::min(data, 0x1p62));
    const std::uint64_t size = io::InputFile(path).size(end);
    if (size != end) {
      throw DamagedFile(fmt::format(
          "{}: {}: its header describes {:.0f} bytes of data ({}, {} rows, {}-bit), and {} follow "
          "it",
          path, size < end ? "truncated" : "too long", data, comm::to_string(header.size),
          header.rows(), 8 * header.real_bytes(), size - header.length));
    }
  });
}

LoadedFile read_nersc(const comm::Context& context, const std::string& path,
                      const NerscHeader& header, const comm::Decomposition& lattice) {
  LoadedFile file{.format = "nersc", .configuration = read_data(context, path, header, lattice)};
  if (header.checksum) {
    file.checksum = fmt::format("{:08x}", *header.checksum);
  } else {
    file.notices.push_back(path + ": the header has no CHECKSUM to verify");
  }
  file.observables = measure(context, file.configuration);
  if (!std::isfinite(file.observables.unitarity_deviation)) {
    throw DamagedFile(path + ": a link holds NaN, infinity or an absurdly large number");
  }
  verify_mean(path, "PLAQUETTE", header.plaquette, file.observables.plaquette, kPlaquetteTolerance,
              file.notices);
  verify_mean(path, "LINK_TRACE", header.link_trace, file.observables.link_trace,
              kLinkTraceTolerance, file.notices);
  return file;
}

reduce::Digest write_nersc(const comm::Context& context, const std::string& path,
                           const Configuration& configuration, const NerscOptions& options) {
  require_whole(context, configuration);
  require_room_to_measure(context, configuration.group, configuration.lattice, 2);
  if (options.compact) {
    require_group_elements(context, configuration, path + ": cannot leave out the last row");
  }
  NerscHeader header{.group = configuration.group,
                     .size = configuration.lattice.global(),
                     .compact = options.compact,
                     .precision = options.precision,
                     .labels = configuration.labels};
  // Some readers insist on these.
  header.labels.insert({{"ENSEMBLE_ID", "lockstep"}, {"SEQUENCE_NUMBER", "0"}});
  Payload payload(context, header, configuration.lattice);
  payload.fill(configuration);

  const Configuration stored = payload.configuration();
  const Observables observables = measure(context, stored);
  header.checksum = payload.checksum();
  header.plaquette = observables.plaquette;
  header.link_trace = observables.link_trace;
  io::write_blocks(context.ranks(), path, to_text(header), payload.block(), payload.bytes());
  return stored.digest(context);
}

}  // namespace lockstep::gauge
