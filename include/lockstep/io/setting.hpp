/// A setting that knows whether its user gave it.
#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace lockstep::io {

/// What a `Setting` holds until somebody gives it.
template <class T>
struct Default {
  explicit constexpr Default(T value) : value(std::move(value)) {}

  T value;
};

/// Assigning a value gives the setting, as a flag does, even if the value is the default. A run
/// takes a setting that is left out from its run file or its start, or chooses one that suits its
/// inputs. A setting reads like the value itself; where a template needs that, write `*setting`.
template <class T>
class Setting {
 public:
  constexpr Setting() = default;

  // NOLINTBEGIN(google-explicit-constructor): it stands in for a plain value.
  template <class U>
  constexpr Setting(Default<U> usual) : value_(static_cast<T>(std::move(usual.value))) {}

  constexpr Setting(T value) : value_(std::move(value)), is_given_(true) {}

  /// For a text from its literal, or an optional from its number.
  template <class U>
    requires(std::is_class_v<T> && !std::same_as<U, Setting> && std::convertible_to<U, T>)
  constexpr Setting(U value) : value_(std::move(value)), is_given_(true) {}

  /// For an array from its elements.
  template <class... Elements>
    requires(sizeof...(Elements) > 1)
  constexpr Setting(Elements... elements) : value_{elements...}, is_given_(true) {}

  constexpr operator const T&() const { return value_; }
  // NOLINTEND(google-explicit-constructor)

  constexpr const T& operator*() const { return value_; }
  constexpr const T* operator->() const { return &value_; }
  constexpr const auto& operator[](std::size_t index) const { return value_[index]; }

  /// Numbers and enumerators compare by conversion.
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

  /// Writing here doesn't change `is_given`.
  constexpr T& storage() { return value_; }

 private:
  T value_{};
  bool is_given_ = false;
};

}  // namespace lockstep::io
