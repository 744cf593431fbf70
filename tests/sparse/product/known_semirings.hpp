/// The built-in semirings, each with its two operations for the serial reference.
#pragma once

#include <cmath>
#include <vector>

#include "lockstep/sparse/product.hpp"
#include "sparse/reference.hpp"

namespace lockstep::test {

inline const plain::Operation kPlus = std::plus<>();
inline const plain::Operation kTimes = std::multiplies<>();
inline const plain::Operation kMin = [](double x, double y) { return std::fmin(x, y); };
inline const plain::Operation kMax = [](double x, double y) { return std::fmax(x, y); };
inline const plain::Operation kFirst = [](double x, double) { return x; };
inline const plain::Operation kSecond = [](double, double y) { return y; };
inline const plain::Operation kOne = [](double, double) { return 1.0; };

struct Known {
  sparse::BuiltIn semiring;
  plain::Operation add;
  plain::Operation multiply;
};

inline const std::vector<Known> kKnown{
    {sparse::BuiltIn::plus_times, kPlus, kTimes},
    {sparse::BuiltIn::plus_pair, kPlus, kOne},
    {sparse::BuiltIn::plus_first, kPlus, kFirst},
    {sparse::BuiltIn::plus_second, kPlus, kSecond},
    {sparse::BuiltIn::min_plus, kMin, kPlus},
    {sparse::BuiltIn::max_plus, kMax, kPlus},
    {sparse::BuiltIn::max_min, kMax, kMin},
    {sparse::BuiltIn::min_max, kMin, kMax},
    {sparse::BuiltIn::or_and, std::logical_or<>(), std::logical_and<>()},
    {sparse::BuiltIn::any_pair, kFirst, kOne}};

}  // namespace lockstep::test
