/// Writes a minimiser's state to a run file, and reads it back.
#pragma once

#include <fmt/format.h>

#include "lockstep/error.hpp"
#include "optimize/direction_rule.hpp"

namespace lockstep::optimize {

inline std::string stored_name(const std::string& name) { return "minimizer/" + name; }

template <class Real>
class StateWriter final : public StateArchive<Real> {
 public:
  StateWriter(io::RunFileWriter& file, reduce::Block own) : file_(&file), own_(std::move(own)) {}

  void count(const std::string& name, std::uint64_t& value, std::uint64_t /*max_value*/) override {
    file_->set(stored_name(name), value);
  }

  void numbers(const std::string& name, std::span<double> values) override {
    file_->write(stored_name(name), values);
  }

  void vector(const std::string& name, Vector<Real>& values) override {
    values.download(on_host_);
    if constexpr (std::is_same_v<Real, float>) {
      file_->write_floats(stored_name(name), own_, on_host_);
    } else {
      file_->write(stored_name(name), own_, on_host_);
    }
  }

 private:
  io::RunFileWriter* file_;
  reduce::Block own_;
  std::vector<Real> on_host_;
};

template <class Real>
class StateReader final : public StateArchive<Real> {
 public:
  StateReader(const io::RunFileReader& file, reduce::Block own)
      : file_(&file), own_(std::move(own)) {}

  void count(const std::string& name, std::uint64_t& value, std::uint64_t max_value) override {
    const std::uint64_t found = file_->whole(stored_name(name));
    require(found <= max_value, name);
    value = found;
  }

  void numbers(const std::string& name, std::span<double> values) override {
    const std::vector<double> found = file_->read(stored_name(name));
    require(found.size() == values.size(), name);
    std::ranges::copy(found, values.begin());
  }

  void vector(const std::string& name, Vector<Real>& values) override {
    if constexpr (std::is_same_v<Real, float>) {
      values.upload(file_->read_floats(stored_name(name), own_));
    } else {
      values.upload(file_->read(stored_name(name), own_));
    }
  }

 private:
  void require(bool fits, const std::string& name) const {
    if (!fits) {
      throw DamagedFile(
          fmt::format("{}: damaged: {} has the wrong size", file_->path(), stored_name(name)));
    }
  }

  const io::RunFileReader* file_;
  reduce::Block own_;
};

}  // namespace lockstep::optimize
