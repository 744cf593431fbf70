/// A setting that knows whether its user gave it.
#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace lockstep::io {

/// Wraps a `Setting`'s default value, which doesn't count as given.
template <class T>
struct Default {
  explicit constexpr Default(T value) : value(std::move(value)) {}

  T value;
};

/// A value that records whether the user gave it. Assigning a value marks the setting as given, as
/// a flag does, even if the value equals the default. For a setting that is left out, a run takes
/// the value from its run file or its starting state, or chooses a value that suits its inputs.
///
/// A setting converts implicitly to its value. Where a template needs the value's own type, write
/// `*setting`.
template <class T>
class Setting {
 public:
  constexpr Setting() = default;

  // NOLINTBEGIN(google-explicit-constructor): it stands in for a plain value.
  template <class U>
  constexpr Setting(Default<U> usual) : value_(static_cast<T>(std::move(usual.value))) {}

  constexpr Setting(T value) : value_(std::move(value)), is_given_(true) {}

  /// Converts to `T`, as from a literal to a string or from a number to an optional.
  template <class U>
    requires(std::is_class_v<T> && !std::same_as<U, Setting> && std::convertible_to<U, T>)
  constexpr Setting(U value) : value_(std::move(value)), is_given_(true) {}

  /// Builds an array from its elements.
  template <class... Elements>
    requires(sizeof...(Elements) > 1)
  constexpr Setting(Elements... elements) : value_{elements...}, is_given_(true) {}

  constexpr operator const T&() const { return value_; }
  // NOLINTEND(google-explicit-constructor)

  constexpr const T& operator*() const { return value_; }
  constexpr const T* operator->() const { return &value_; }
  constexpr const auto& operator[](std::size_t index) const { return value_[index]; }

  /// Compares values of class type. Numbers and enumerators compare through the implicit
  /// conversion.
  template <class U>
    requires std::is_class_v<T>
  constexpr bool operator==(const U& other) const {
    if constexpr (std::same_as<U, Setting>) {
      return value_ == *other;
    } else {
      return value_ == other;
    }
  }

  [[nodiscard]] constexpr bool is_given() const { return is_given_; }

  /// Changes the value, unless it was given.
  constexpr void set_default(T value) {
    if (!is_given_) {
      value_ = std::move(value);
    }
  }

  /// Gives write access to the value without changing `is_given`.
  constexpr T& storage() { return value_; }

 private:
  T value_{};
  bool is_given_ = false;
};

}  // namespace lockstep::io
