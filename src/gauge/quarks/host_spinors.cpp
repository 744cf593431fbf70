/// Reorders quark fields on the host.
#include "gauge/quarks/host_spinors.hpp"

#include <fmt/format.h>

namespace lockstep::gauge {
namespace {

using Number = std::complex<double>;

std::size_t host_length(const QuarkLattice& lattice) {
  return exec::volume(lattice.setup().lattice.extent()) * lattice.space().width / 2;
}

/// The numbers of a device's vector. In double precision, each is one word.
std::span<Number> words_of(const VectorsView& vector) {
  return {vector.numbers<Number>(), vector.column_bytes / sizeof(Number)};
}

/// Calls `visit(host, word)` with both places of each number that a parity's sites hold.
template <class Visit>
void each_number(const QuarkLattice& lattice, Parity parity, const Visit& visit) {
  const Checkerboard board = lattice.sites(parity).board;
  const int entries = lattice.space().width / 2;
  exec::visit_rows(board.region(), 0, exec::row_count(board.region()), [&](const Coords& cell) {
    if (const QuarkSite s = board.site(cell, parity); !board.is_empty(s)) {
      const std::int64_t group = s.index / comm::kSitesPerGroup;
      for (int i = 0; i < entries; ++i) {
        visit(exec::position(s.x, board.extent) * entries + i,
              (group * entries + i) * comm::kSitesPerGroup + s.index % comm::kSitesPerGroup);
      }
    }
  });
}

}  // namespace

QuarkField uploaded(const QuarkLattice& lattice, const HostSpinors& psi) {
  lattice.context().ranks().together([&] {
    if (psi.size() != host_length(lattice)) {
      throw InputError(fmt::format("a quark field has {} numbers on this rank's sites, not {}",
                                   host_length(lattice), psi.size()));
    }
  });
  QuarkField field = lattice.make_field();
  for (const Parity parity : kParities) {
    std::vector<Number> words(words_of(field[parity]).size());
    each_number(lattice, parity,
                [&](std::int64_t host, std::int64_t word) { words[word] = psi[host]; });
    exec::upload(lattice.device(), words_of(field[parity]), words.data());
  }
  return field;
}

HostSpinors downloaded(const QuarkLattice& lattice, const QuarkField& field) {
  HostSpinors psi(host_length(lattice));
  for (const Parity parity : kParities) {
    const std::vector<Number> words = exec::download(lattice.device(), words_of(field[parity]));
    each_number(lattice, parity,
                [&](std::int64_t host, std::int64_t word) { psi[host] = words[word]; });
  }
  return psi;
}

reduce::Digest digest_of(const QuarkLattice& lattice, const QuarkField& field) {
  const HostSpinors psi = downloaded(lattice, field);
  const comm::Decomposition& boxes = lattice.setup().lattice;
  reduce::Block block;
  for (int axis = kTime; axis >= 0; --axis) {
    block.shape.push_back(boxes.global()[axis]);
    block.start.push_back(boxes.origin()[axis]);
    block.count.push_back(boxes.extent()[axis]);
  }
  block.shape.push_back(lattice.space().width);
  block.start.push_back(0);
  block.count.push_back(lattice.space().width);
  return reduce::Digest::of(lattice.context(), "spinors", block,
                            {reinterpret_cast<const double*>(psi.data()), 2 * psi.size()});
}

}  // namespace lockstep::gauge
