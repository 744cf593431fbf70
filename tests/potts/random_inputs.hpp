/// Random alignments and models, and conversions from the library's types to the plain reference's.
#pragma once

#include <bit>

#include "lockstep/potts/fit.hpp"
#include "lockstep/random/stream.hpp"
#include "potts/reference.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {

using potts::Alignment;
using potts::Alphabet;

inline Alphabet alphabet_of(std::string_view text) {
  const std::optional<Alphabet> parsed = Alphabet::parse(text);
  REQUIRE(parsed.has_value());
  return parsed.value_or(Alphabet());
}

/// Returns a context of this rank alone on the CPU, whose bits every back end must give.
inline comm::Context lone_cpu() { return {alone().ranks(), {.backend = comm::BackendChoice::cpu}}; }

inline plain::Rows rows_of(const Alignment& alignment) {
  plain::Rows rows;
  for (int n = 0; n < alignment.depth(); ++n) {
    rows.emplace_back(alignment.sequence(n).begin(), alignment.sequence(n).end());
  }
  return rows;
}

/// Returns an alignment of families of near copies, with many gaps.
inline Alignment random_alignment(Alphabet alphabet, int depth, int length,
                                  std::uint64_t seed = 1) {
  const random::Stream stream(seed, "test.alignment");
  const std::uint64_t q = state_count(alphabet);
  std::vector<std::uint8_t> states;
  for (std::uint64_t n = 0; std::cmp_less(n, depth); ++n) {
    const std::uint64_t family = stream.bits({n, 0, 1})[0] % (depth / 4 + 1);
    for (std::uint64_t i = 0; std::cmp_less(i, length); ++i) {
      const random::Block own = stream.bits({i, n, 2});
      const std::uint64_t drawn = own[0] % 8 == 0 ? own[1] : stream.bits({i, family, 3})[0];
      states.push_back(static_cast<std::uint8_t>(std::min(drawn % (q + 3), q - 1)));
    }
  }
  return Alignment::of(alphabet, length, states);
}

/// Returns a model of normal deviates times `size`, which is the same on any ranks.
inline potts::Model random_model(const comm::Context& context, const Alignment& alignment,
                                 double size, std::uint64_t seed = 1) {
  const random::Stream stream(seed, "test.model");
  potts::Model model = potts::Model::zero(context, alignment.alphabet, alignment.length());
  const std::uint64_t q = state_count(alignment.alphabet);
  const auto fill = [&](std::vector<float>& values, std::uint64_t index, std::uint64_t kind) {
    for (float& value : values) {
      value = static_cast<float>(size * stream.normals({index++, kind})[0]);
    }
  };
  fill(model.fields, model.begin * (q - 1), 0);
  fill(model.couplings, model.pairs_before(model.begin) * q * q, 1);
  return model;
}

/// Gathers a distributed model on every rank.
inline plain::Potts plain_model(const comm::Communicator& ranks, const potts::Model& model) {
  const auto gathered = [&](const std::vector<float>& own) {
    const std::vector<std::uint64_t> offsets = ranks.offsets(own.size());
    std::vector<std::uint64_t> bits(offsets.back());
    std::ranges::transform(own, bits.data() + offsets[ranks.rank()],
                           [](double value) { return std::bit_cast<std::uint64_t>(value); });
    ranks.sum(bits);
    return bits;
  };
  const int q = state_count(model.alphabet);
  plain::Potts whole(model.length, q);
  const std::vector<std::uint64_t> fields = gathered(model.fields);
  const std::vector<std::uint64_t> couplings = gathered(model.couplings);
  auto field = fields.begin();
  auto coupling = couplings.begin();
  for (int i = 0; i < model.length; ++i) {
    for (int a = 0; a + 1 < q; ++a) {
      whole.v(i, a) = std::bit_cast<double>(*field++);
    }
    for (int k = i + 1; k < model.length; ++k) {
      for (int ab = 0; ab < q * q; ++ab) {
        whole.j(i, ab / q, k, ab % q) = whole.j(k, ab % q, i, ab / q) =
            std::bit_cast<double>(*coupling++);
      }
    }
  }
  return whole;
}

}  // namespace lockstep::test
