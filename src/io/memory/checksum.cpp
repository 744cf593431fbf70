/// Hashes a tensor a batch at a time, as doubles or as integers.
#include "io/memory/checksum.hpp"

#include <algorithm>

#include "lockstep/error.hpp"
#include "reduce/digest_terms.hpp"

namespace lockstep::io {

reduce::Digest checksum_of(const std::string& name, const Tensor& tensor) {
  const reduce::DigestTerms terms(name);
  if (tensor.element == Element::float64) {
    return {terms.of(0, {static_cast<const double*>(tensor.values), tensor.size()})};
  }
  if (tensor.element == Element::int64) {
    return {terms.of_integers(0, {static_cast<const std::int64_t*>(tensor.values), tensor.size()})};
  }
  if (tensor.element != Element::float32) {
    throw DamagedFile(name + " has a type that no run file's array has");
  }
  constexpr std::uint64_t kBatch = 1 << 14;
  const std::span floats(static_cast<const float*>(tensor.values), tensor.size());
  reduce::Digest digest;
  std::vector<double> doubles;
  for (std::uint64_t first = 0; first < floats.size(); first += kBatch) {
    const std::span batch = floats.subspan(first, std::min(kBatch, floats.size() - first));
    doubles.assign(batch.begin(), batch.end());
    digest.value += terms.of(first, doubles);
  }
  return digest;
}

}  // namespace lockstep::io
