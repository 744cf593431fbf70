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

/// The value of a parameter or of a run file's attribute.
using Value = std::variant<std::uint64_t, double, std::string>;

/// The shortest text that reads back as the same value.
std::string to_text(const Value& value);

/// A reference to a variable, with the rules for parsing and printing its value. The variable must
/// outlive the binding.
struct Binding {
  std::string expected;  ///< The valid values, in words.
  /// Parses a text into the variable. Returns false, and changes nothing, for an invalid text.
  std::function<bool(std::string_view)> read;
  std::function<Value()> value;
  bool is_switch = false;
  /// Returns whether the user gave the variable. If this is null, the variable counts as given.
  std::function<bool()> is_given;
  /// Marks the variable as given. This is null unless the variable is a `Setting`.
  std::function<void()> mark_given;
  /// The type of the value, as `--help` shows it.
  std::string type = "TEXT";
  /// For an input file, the `Data::kind` that may stand in for it. Otherwise this is empty.
  std::string holds;
  /// The names of a choice's values, without their synonyms.
  std::vector<std::string> choices;
};

/// The valid values of a number, with both ends included.
template <class T>
struct Range {
  T min;
  T max;
};

/// Names for values, which are read in any letter case. A value is printed by its first name.
template <class T>
using Words = std::vector<std::pair<std::string, T>>;

/// Binds a non-negative integer.
Binding whole(std::uint64_t& variable, Range<std::uint64_t> range);
Binding whole(int& variable, Range<int> range);
/// Binds a real number. The text may also be a fraction such as 5/3, or the name of a preset.
Binding real(double& variable, Range<double> range, const Words<double>& presets = {});
/// Binds an optional integer. The text "auto" leaves it empty.
Binding whole(std::optional<std::uint64_t>& variable, Range<std::uint64_t> range);
/// Binds an optional real number. The text "auto" leaves it empty.
Binding real(std::optional<double>& variable, Range<double> range);
/// Binds a list of real numbers, separated by commas or spaces. The text "auto" is the empty list.
Binding reals(std::vector<double>& variable, Range<double> range);
/// Binds a time in seconds, written as 90s, 30m, 2h or 1d, or as SLURM prints times: MM:SS, H:MM:SS
/// or D-HH:MM:SS. "none" is 0. A bare number is refused, since `sbatch` would read it as minutes.
Binding duration(double& seconds);
/// Binds an amount of memory, written with a unit as in 500MB, 40GB or 8GiB. As in SLURM, K, M, G
/// and T alone are powers of 1,024. "all" is 0. A bare number is refused, since its unit is
/// unclear.
Binding memory_size(std::uint64_t& bytes);
/// Binds four extents, written X,Y,Z,T. If `all_zero` isn't empty, that word stands for four zeros.
Binding extents(exec::Coords& variable, const std::string& all_zero = {});
/// Binds two to four extents, of which the last is the time extent. The omitted axes, first z and
/// then y, get extent 1. `axes` receives the number of extents.
Binding extents(exec::Coords& variable, int& axes);
/// Binds two to four extents without recording their number. The text "auto" stands for zeros.
Binding extents_or_auto(exec::Coords& variable);
/// Binds a text. An empty variable means that no text was given, so an empty text is refused.
Binding text(std::string& variable, std::string expected);
/// Binds the name of a file, with the rules of `text`.
Binding file_name(std::string& variable, std::string expected = "a file's name");
/// Returns the binding of an input file's name, for which `Data` of this kind may stand in.
Binding holding(std::string kind, Binding binding);
/// The words that a switch takes, such as "true" and "off".
Words<bool> switch_words();
/// Binds a switch, which needs no value on the command line.
Binding on_off(bool& variable);
/// Binds a choice among words, through functions that get and set the chosen word's number.
Binding choice(const Words<int>& words, std::function<int()> get, std::function<void(int)> set);

/// Binds an enumerator that is chosen by name.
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

/// Binds an optional choice among words. The text "auto" leaves it empty.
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

/// Extends a binding of `setting.storage()`, so that the binding tracks whether the setting is
/// given.
template <class T>
Binding tracked(Setting<T>& setting, Binding binding) {
  binding.is_given = [&setting] { return setting.is_given(); };
  binding.mark_given = [&setting] { setting = Setting<T>(*setting); };
  return binding;
}

/// This overload and the following ones bind a `Setting` as the functions above bind a plain
/// variable.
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

/// Whether a run file stores a parameter, and whether a resumed run may change it.
enum class Role : std::uint8_t {
  physics,  ///< Stored in the run file, and fixed for the life of the run.
  control,  ///< Stored, and free to change on resuming.
  local     ///< Not stored, since it belongs to one invocation.
};

/// A named variable that serves as a flag, a TOML key and a run file's attribute.
struct Parameter {
  std::string name;  ///< Lower case, with hyphens.
  std::string help;  ///< The help text, with the unit if there is one.
  Binding binding;
  Role role = Role::local;
  char letter = 0;  ///< The letter of a short flag, or 0.
  /// The value that a run file implies by not holding the parameter. This is empty if every run
  /// file holds the parameter.
  std::string implied;
  /// The heading under which `--help` lists the parameter: see `in_group`.
  std::string group;

  /// Parses `text` into the variable. Throws an `InputError` that starts with `where` if the text
  /// is invalid.
  void set(std::string_view text, std::string_view where) const;
  /// Like `set`, for a value that comes from the user: also marks the parameter as given.
  void give(std::string_view text, std::string_view where) const;
  /// Whether the user gave the parameter. A `Setting` records the answer. A plain optional, text or
  /// list counts as given unless it is empty, and any other plain variable always counts as given.
  [[nodiscard]] bool is_given() const { return !binding.is_given || binding.is_given(); }
};

using Parameters = std::vector<Parameter>;
using Names = std::set<std::string>;

/// Concatenates lists of parameters.
Parameters joined(Parameters first, Parameters second, Parameters third = {});

/// Puts the parameters that have no group yet under this heading of `--help`, such as "Lattice".
Parameters in_group(const std::string& heading, Parameters parameters);

/// Declares `seed`, in the same way for every command.
Parameter seed_parameter(std::uint64_t& seed);
Parameter seed_parameter(Setting<std::uint64_t>& seed);
/// Declares `overwrite`, in the same way for every command.
Parameter overwrite_parameter(bool& overwrite);

/// Throws an `InputError` for the first variable whose value is out of its range.
void validate(const Parameters& parameters);

/// Returns the names of the parameters that are not given.
Names left_out(const Parameters& parameters);

/// Throws an `InputError` if one of the named parameters is given. The message is "--NAME has no
/// effect", and then `reason`, such as "with HMC".
void refuse_unused(const Parameters& parameters, const Names& names, std::string_view reason);

}  // namespace lockstep::io
