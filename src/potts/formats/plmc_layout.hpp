/// plmc's binary model, which EVcouplings reads. It is little-endian, unpadded, and has no
/// signature. With L columns, q states and N sequences, it holds in this order:
///
///   5 integers               `PlmcCounts`
///   5 reals                  1 - identity, the field, pair and group penalties, and Neff
///   q letters                the gap and then the residues, or only those if gaps are ignored
///   N reals                  each sequence's number of neighbours, or 0 if it was rejected
///   L letters, L integers    the focus sequence, and the residue numbers
///   2 L q reals              the frequencies, and then the fields
///   L (L - 1) q q reals      the frequencies of the pairs i < j, and then their couplings
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string>

#include "lockstep/potts/saved_model.hpp"

namespace lockstep::potts {

static_assert(std::endian::native == std::endian::little);

struct PlmcCounts {
  std::int32_t length;
  std::int32_t states;
  std::int32_t kept;
  std::int32_t rejected;
  std::int32_t iterations;
};

inline constexpr std::string_view kPlmcAminoAcids = "ACDEFGHIKLMNPQRSTVWY";

/// Throws an `InputError` unless the file can hold the alignment's residue numbers.
void require_plmc_numbers(const Alignment& alignment);
/// Returns the host memory that this rank needs to write an alignment's model, beside the model.
double plmc_model_bytes(const comm::Communicator& ranks, const Alignment& alignment);

/// Returns whether a file begins as plmc's model does. Every rank makes this call and the next two.
bool is_plmc_model(const comm::Communicator& ranks, const std::string& path);
/// Returns the settings that the file records, under the names of a fit's parameters.
StoredSettings read_plmc_settings(const comm::Communicator& ranks, const std::string& path);
/// Reads the model, in single or double precision. Its states take the order of `order` if given,
/// which must have the file's letters.
SavedModel read_plmc_model(const comm::Context& context, const std::string& path,
                           const std::optional<Alphabet>& order = {});

}  // namespace lockstep::potts
