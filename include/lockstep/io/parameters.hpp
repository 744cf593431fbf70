/// Parameters, each declared once and then usable as a flag, a TOML key and a run-file attribute.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "lockstep/comm/communicator.hpp"
#include "lockstep/exec/region.hpp"
#include "lockstep/io/setting.hpp"

namespace lockstep::io {

using Value = std::variant<std::uint64_t, double, std::string>;

/// The shortest text that reads back as the same value.
std::string to_text(const Value& value);

/// A variable, with the rules for its text. The variable must outlive it.
struct Binding {
  std::string expected;                        ///< The range, in words.
  std::function<bool(std::string_view)> read;  ///< False, and no change, for text out of range.
  std::function<Value()> value;
  bool is_switch = false;
  /// Whether the user gave the variable. Null: it can't tell, and so counts as given.
  std::function<bool()> is_given;
  /// Null unless the variable is a `Setting`.
  std::function<void()> mark_given;
  /// The type of the value, as `--help` shows it.
  std::string type = "TEXT";
};

template <class T>
struct Range {
  T least;
  T most;
};

/// Words for a value, in any letter case. The first word for a value is its name.
template <class T>
using Words = std::vector<std::pair<std::string, T>>;

Binding whole(std::uint64_t& variable, Range<std::uint64_t> range);
Binding whole(int& variable, Range<int> range);
/// Also reads a fraction such as 5/3, and the presets' names.
Binding real(double& variable, Range<double> range, const Words<double>& presets = {});
/// These two also take "auto", for none.
Binding whole(std::optional<std::uint64_t>& variable, Range<std::uint64_t> range);
Binding real(std::optional<double>& variable, Range<double> range);
/// A list, with commas or spaces between its numbers. "auto" is the empty one.
Binding reals(std::vector<double>& variable, Range<double> range);
/// Seconds, written as 90s, 30m, 2h or 1d, or as SLURM prints them: MM:SS, H:MM:SS or D-HH:MM:SS.
/// "none" is 0. A bare number is refused, since `sbatch` would read it as minutes.
Binding duration(double& seconds);
/// X,Y,Z,T. With `all_zero`, that word stands for zeros.
Binding extents(exec::Coords& variable, const std::string& all_zero = {});
/// Two to four extents, of which the last is time's. The axes left out, z and then y, get 1. `axes`
/// holds how many there are.
Binding extents(exec::Coords& variable, int& axes);
/// The same, where their number doesn't matter. "auto" stands for zeros.
Binding extents_or_auto(exec::Coords& variable);
/// An empty variable means that none was given, so it can't be set to that.
Binding text(std::string& variable, std::string expected);
/// The same for the name of a file.
Binding file_name(std::string& variable, std::string expected = "a file's name");
/// The words that a switch takes, such as "true" and "off".
Words<bool> switch_words();
Binding on_off(bool& variable);
Binding choice(const Words<int>& words, std::function<int()> get, std::function<void(int)> set);

template <class Enum>
  requires std::is_scalar_v<Enum>
Binding choice(Enum& variable, const Words<Enum>& words) {
  Words<int> numbered;
  for (const auto& [word, value] : words) {
    numbered.emplace_back(word, static_cast<int>(value));
  }
  return choice(
      numbered, [&variable] { return static_cast<int>(variable); },
      [&variable](int value) { variable = static_cast<Enum>(value); });
}

/// A choice among words, with "auto" for none.
template <class T>
Binding choice_or_auto(std::optional<T>& variable, const Words<T>& words) {
  Words<int> numbered{{"auto", -1}};
  for (const auto& [word, value] : words) {
    numbered.emplace_back(word, static_cast<int>(value));
  }
  Binding binding = choice(
      numbered, [&variable] { return variable ? static_cast<int>(*variable) : -1; },
      [&variable](int value) {
        variable = value < 0 ? std::nullopt : std::optional(static_cast<T>(value));
      });
  binding.is_given = [&variable] { return variable.has_value(); };
  return binding;
}

/// Makes a binding of `setting.storage()` that of the setting itself.
template <class T>
Binding tracked(Setting<T>& setting, Binding binding) {
  binding.is_given = [&setting] { return setting.is_given(); };
  binding.mark_given = [&setting] { setting = Setting<T>(*setting); };
  return binding;
}

/// The bindings above, for settings.
template <class T>
Binding whole(Setting<T>& setting,
              Range<std::conditional_t<std::is_same_v<T, int>, int, std::uint64_t>> range) {
  return tracked(setting, whole(setting.storage(), range));
}
template <class T>
Binding real(Setting<T>& setting, Range<double> range) {
  return tracked(setting, real(setting.storage(), range));
}
inline Binding real(Setting<double>& setting, Range<double> range, const Words<double>& presets) {
  return tracked(setting, real(setting.storage(), range, presets));
}
inline Binding text(Setting<std::string>& setting, std::string expected) {
  return tracked(setting, text(setting.storage(), std::move(expected)));
}
inline Binding file_name(Setting<std::string>& setting, std::string expected = "a file's name") {
  return tracked(setting, file_name(setting.storage(), std::move(expected)));
}
inline Binding on_off(Setting<bool>& setting) {
  return tracked(setting, on_off(setting.storage()));
}
template <class Enum>
Binding choice(Setting<Enum>& setting, const Words<Enum>& words) {
  return tracked(setting, choice(setting.storage(), words));
}
template <class T>
Binding choice_or_auto(Setting<std::optional<T>>& setting, const Words<T>& words) {
  return tracked(setting, choice_or_auto(setting.storage(), words));
}

enum class Role : std::uint8_t {
  physics,  ///< Stored in the run file, and fixed for the life of the run.
  control,  ///< Stored, and free to change on resuming.
  local     ///< Belongs to one invocation.
};

struct Parameter {
  std::string name;  ///< Lower case, with hyphens.
  std::string help;  ///< With the unit, if there is one.
  Binding binding;
  Role role = Role::local;
  char letter = 0;  ///< A short flag for it, if any.
  /// What a run file means by not holding it. Empty: every run file holds it.
  std::string implied;
  /// The heading under which `--help` lists it: see `in_group`.
  std::string group;

  /// Throws an `InputError` that starts with `where`, if the text is out of range.
  void set(std::string_view text, std::string_view where) const;
  /// The same, for a value that comes from the user.
  void give(std::string_view text, std::string_view where) const;
  /// A `Setting` knows. A plain optional, text or list is given unless it is empty, and any other
  /// plain variable always is.
  [[nodiscard]] bool is_given() const { return !binding.is_given || binding.is_given(); }
};

using Parameters = std::vector<Parameter>;
using Names = std::set<std::string>;

/// One list after the other.
Parameters joined(Parameters first, Parameters second, Parameters third = {});

/// Puts those that have no group yet under this heading of `--help`, such as "Lattice".
Parameters in_group(const std::string& heading, Parameters parameters);

/// `seed` and `overwrite`, as all commands have them.
Parameter seed_parameter(std::uint64_t& seed);
Parameter seed_parameter(Setting<std::uint64_t>& seed);
Parameter overwrite_parameter(bool& overwrite);

/// Throws an `InputError` for the first variable whose value is out of its range.
void validate(const Parameters& parameters);

/// The names of those that are not given.
Names left_out(const Parameters& parameters);

/// Throws an `InputError` if one of the named parameters is given. The message is "--NAME has no
/// effect", and then `reason`, such as "with HMC".
void refuse_idle(const Parameters& parameters, const Names& names, std::string_view reason);

}  // namespace lockstep::io
