/// Builds plmc's binary model byte by byte, as its format is documented.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace lockstep::test {

template <class T>
std::string plmc_array(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

/// Returns a model of two kept sequences and a rejected one, with the residue numbers 11, 12, 15
/// and so on. Its field number k is k + 1, and its coupling number k is (k + 1) / 64.
template <class Real = float>
std::string plmc_bytes(const std::string& alphabet, const std::string& focus) {
  const auto length = static_cast<std::int32_t>(focus.size());
  const auto q = static_cast<std::int32_t>(alphabet.size());
  std::vector<std::int32_t> numbers(length);
  for (int i = 0; i < length; ++i) {
    numbers[i] = 11 + i * i;
  }
  std::string bytes = plmc_array<std::int32_t>({length, q, 2, 1, 100}) +
                      plmc_array<Real>({0.25, 0.5, 16, 0, 1}) + alphabet +
                      plmc_array<Real>({2, 0, 2}) + focus + plmc_array(numbers);
  for (const auto& [count, unit] :
       {std::pair{length * q, 1}, {length * (length - 1) / 2 * q * q, 64}}) {
    std::vector<Real> values(2 * static_cast<std::size_t>(count), 0.125);
    for (int k = 0; k < count; ++k) {
      values[count + k] = static_cast<Real>(k + 1) / static_cast<Real>(unit);
    }
    bytes += plmc_array(values);
  }
  return bytes;
}

}  // namespace lockstep::test
