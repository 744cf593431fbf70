/// Checks and measures a configuration whose links pass through the host in batches.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "gauge/measure/full_matrix_field.hpp"

namespace lockstep::gauge {

/// What a `LinkStream` is to do beside finding the boundary and the observables.
struct StreamOptions {
  bool digests = false;       ///< Whether `digest` will be called.
  bool checks_group = false;  ///< Whether `require_group_elements` will be called.
  /// Unless this is empty, it is filled as `Configuration::links`.
  std::span<double> copy;
};

/// How far a fixed end's links may be from their values, which single precision rounds.
inline constexpr double kEndTolerance = 1e-6;

using DiagonalAngles = std::array<std::array<double, kMaxColours>, kSpatialDirections>;

/// Each rank adds all of its links once, in any order and without communication. Then every rank
/// makes the same other calls. Only the device holds the whole field.
class LinkStream {
 public:
  /// Writes the links of a range into `links`, from the range's link number `offset` on.
  using Fill = std::function<void(std::int64_t offset, std::span<double> links)>;

  /// Every rank makes the call.
  LinkStream(const comm::Context& context, Group group, const comm::Decomposition& lattice,
             const StreamOptions& options = {});

  void add(const LinkBatch& batch);
  /// Adds `count` consecutive links, from number `first` on, a batch at a time. A batch begins a
  /// whole number of sites after `first`.
  void add_range(std::int64_t first, std::int64_t count, const Fill& fill);
  /// Adds consecutive links that are in memory, from number `first` on.
  void add_range(std::int64_t first, std::span<const double> links);

  /// Whether the time links of the last slice are all zero, as they are on an open lattice.
  [[nodiscard]] bool is_open() const;
  /// If the spatial links of the first slice are constant and diagonal, as on a fixed end, returns
  /// the angle of each entry for each direction.
  [[nodiscard]] std::optional<DiagonalAngles> first_slice(int dimensions) const;
  /// Whether no spatial link of another slice is diagonal, as in any simulation.
  [[nodiscard]] bool is_rough_elsewhere(int dimensions) const;
  [[nodiscard]] Observables observables(const Geometry& geometry);
  /// The same as `Configuration::digest`.
  [[nodiscard]] reduce::Digest digest() const;
  /// The same as the function for a `Configuration`.
  void require_group_elements(const Geometry& geometry, const std::string& subject) const;

 private:
  /// Which links exist is known only once all have passed. So the largest squared deviations are
  /// kept for each direction, and in the last place for the time links of the last slice.
  using Deviations = std::array<double, kDirections + 1>;

  struct Findings {
    Deviations from_unitary{};
    Deviations from_group{};
    bool has_last_time_links = false;
    std::uint64_t digest = 0;
    /// For the spatial links of the first slice: the directions with one that isn't diagonal, and
    /// the largest angle and the largest negated angle of each entry, plus pi.
    int rough_directions = 0;
    std::array<DiagonalAngles, 2> extremes{};
    int diagonal_elsewhere = 0;  ///< The directions with a diagonal link on another slice.

    void merge(const Findings& other);
  };

  template <class G>
  [[nodiscard]] Findings examine(const LinkBatch& batch, std::int64_t begin,
                                 std::int64_t end) const;
  /// The largest deviation on any rank, among the links that exist.
  [[nodiscard]] double largest(const Deviations& deviations, const Geometry& geometry) const;

  const comm::Context* context_;
  Group group_;
  Layout layout_;
  StreamOptions options_;
  std::unique_ptr<FullMatrixField> field_;
  LinkBatch range_batch_;
  Findings findings_;
};

}  // namespace lockstep::gauge
