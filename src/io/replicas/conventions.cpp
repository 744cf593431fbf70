/// What sets have in common: the names of replicas and their files, their options, and the packing
/// of their results.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "io/replicas/set_file.hpp"
#include "lockstep/error.hpp"
#include "lockstep/io/replica_set.hpp"

namespace lockstep::io {
namespace {

constexpr std::string_view kPlaceholder = "{}";
constexpr const char* kHeading = "Replicas";

}  // namespace

std::string replica_name(std::uint64_t index) { return fmt::format("r{:03}", index); }

std::string fill_in(std::string pattern, const std::string& name) {
  for (std::size_t at = 0; (at = pattern.find(kPlaceholder, at)) != std::string::npos;
       at += name.size()) {
    pattern.replace(at, kPlaceholder.size(), name);
  }
  return pattern;
}

std::string with_name(const std::string& path, const std::string& name) {
  std::filesystem::path named = path;
  return named.replace_filename(named.stem().string() + '.' + name + named.extension().string());
}

std::string replica_path(const std::string& path, const std::string& name) {
  return path.empty() || path.find(kPlaceholder) != std::string::npos ? fill_in(path, name)
                                                                      : with_name(path, name);
}

std::string input_of_replica(const comm::Context& context, const std::string& path,
                             const Setting<std::uint64_t>& index) {
  return index.is_given() ? fill_in(as_replica_pattern(context, path), replica_name(index)) : path;
}

void refuse_replica_index(const Setting<std::uint64_t>& index) {
  if (index.is_given()) {
    throw InputError(
        "--replica-index makes a single run; to repeat one replica of a set, leave out --replicas "
        "and the set's --output, and give at most one beta");
  }
}

reduce::Digest digest_of_replicas(std::span<const reduce::Digest> digests) {
  std::vector<double> halves;
  for (const reduce::Digest digest : digests) {
    halves.push_back(static_cast<double>(digest.value >> 32));
    halves.push_back(static_cast<std::uint32_t>(digest.value));
  }
  return reduce::Digest::of("replicas", halves);
}

nlohmann::json packed(std::span<const double> values) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(values.data());
  return nlohmann::json::binary(std::vector(first, first + values.size_bytes()));
}

std::vector<double> unpacked(const nlohmann::json& values) {
  const std::vector<std::uint8_t>& bytes = values.get_binary();
  std::vector<double> numbers(bytes.size() / sizeof(double));
  std::ranges::copy(bytes, reinterpret_cast<std::uint8_t*>(numbers.data()));
  return numbers;
}

nlohmann::json packed(const Parameters& parameters) {
  nlohmann::json values;
  for (const Parameter& parameter : parameters) {
    values[parameter.name] = to_text(parameter.binding.value());
  }
  return values;
}

void unpack(const nlohmann::json& values, const Parameters& parameters) {
  for (const Parameter& parameter : parameters) {
    if (const std::string text = values.at(parameter.name); !text.empty()) {
      parameter.set(text, parameter.name);
    }
  }
}

Parameter replicas_parameter(Setting<std::uint64_t>& count) {
  return {.name = "replicas",
          .help =
              "Make a set of this many independent runs, which differ in their random numbers; "
              "even a set of 1 may grow when it is resumed",
          .binding = whole(count, {1, kMaxReplicas}),
          .role = Role::control,
          .group = kHeading};
}

Parameter replica_index_parameter(Setting<std::uint64_t>& index) {
  return {.name = "replica-index",
          .help = "Make only this replica of a set, counted from 0, as a single run",
          .binding = whole(index, {0, kMaxReplicas - 1}),
          .role = Role::physics,
          .implied = "0",
          .group = kHeading};
}

Parameter concurrent_parameter(Setting<int>& concurrent) {
  constexpr int kMaxConcurrent = 256;
  return {.name = "concurrent",
          .help =
              "The most replicas that share a rank at a time; 0 is up to 32 small ones on a GPU, "
              "and one on the CPU",
          .binding = whole(concurrent, {0, kMaxConcurrent}),
          .group = kHeading};
}

}  // namespace lockstep::io
