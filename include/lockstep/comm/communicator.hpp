/// A group of MPI ranks, and collectives on host values. Every rank makes every call.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace lockstep::comm {

struct Meter;

class Communicator {
 public:
  /// A private copy of the communicator with this Fortran handle (`MPI_Comm_c2f`).
  static Communicator duplicate(int fortran_handle);

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_root() const { return rank_ == 0; }
  [[nodiscard]] int fortran_handle() const { return *handle_; }

  /// The ranks that give the same non-negative colour.
  [[nodiscard]] Communicator split(int colour) const;
  /// The ranks on this node.
  [[nodiscard]] Communicator node() const;

  void barrier() const;

  /// Sums modulo 2^64, in place. There is no floating-point sum: see `reduce`.
  void sum(std::span<std::uint64_t> values) const;
  [[nodiscard]] std::uint64_t sum(std::uint64_t value) const;
  [[nodiscard]] std::int64_t min(std::int64_t value) const;
  /// Each value's largest, in place.
  void max_each(std::span<std::int64_t> values) const;
  [[nodiscard]] double max(double value) const;
  [[nodiscard]] std::uint64_t max_whole(std::uint64_t value) const;
  [[nodiscard]] bool any(bool value) const { return min(value ? 0 : 1) == 0; }

  [[nodiscard]] std::string broadcast(std::string text, int root = 0) const;
  /// Each rank's text, on every rank.
  [[nodiscard]] std::vector<std::string> gather(const std::string& text) const;

  /// Where each rank's items begin when all are laid end to end, and then their total.
  [[nodiscard]] std::vector<std::uint64_t> offsets(std::uint64_t own_items) const;
  /// Sends word r to rank r, and returns the words that the ranks sent here.
  [[nodiscard]] std::vector<std::uint64_t> all_to_all(std::span<const std::uint64_t> words) const;

  /// Runs `work`, which may fail on some ranks only. If it does, every rank throws the lowest
  /// failing rank's error.
  void together(const std::function<void()>& work) const;

  /// Runs `work` on the root alone, and gives every rank its answer or its error.
  std::string ask_root(const std::function<std::string()>& work) const;
  void on_root(const std::function<void()>& work) const;

 private:
  friend Meter;

  Communicator(int owned_handle, std::shared_ptr<Meter> meter);

  std::shared_ptr<const int> handle_;
  std::shared_ptr<Meter> meter_;
  int rank_ = 0;
  int size_ = 0;
};

}  // namespace lockstep::comm
