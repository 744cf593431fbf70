/// A view of OpenMM's XML whose errors name their line. Names match in any letter case.
#pragma once

#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "lockstep/md/box.hpp"
#include "md/formats/input_text.hpp"

namespace lockstep::md {

/// One element, which is valid for as long as its `XmlFile` is.
class XmlElement {
 public:
  XmlElement(const InputText& file, pugi::xml_node node) : file_(&file), node_(node) {}

  [[nodiscard]] std::string_view name() const { return node_.name(); }
  [[nodiscard]] bool is(std::string_view name) const;

  /// These functions return an attribute. Unless `otherwise` is given, the attribute must be
  /// present.
  [[nodiscard]] std::string_view text(std::string_view attribute) const;
  [[nodiscard]] double real(std::string_view attribute, std::optional<double> otherwise = {}) const;
  [[nodiscard]] int whole(std::string_view attribute, std::optional<int> otherwise = {}) const;

  [[nodiscard]] bool has(std::string_view attribute) const { return !find(attribute).empty(); }
  [[nodiscard]] std::map<std::string, std::string> attributes() const;

  [[nodiscard]] std::vector<XmlElement> children() const;
  /// Returns the named child. A missing child acts as an element with no attributes or children.
  [[nodiscard]] XmlElement child(std::string_view name) const;
  /// Returns the `item` elements in the child `list`, or none if that child is missing.
  [[nodiscard]] std::vector<XmlElement> items(std::string_view list, std::string_view item) const;
  /// Refuses a child that isn't among `lists`, a child that comes twice, and a version newer than
  /// `newest`.
  void expect(std::initializer_list<std::string_view> lists, int newest) const;

  /// Runs `work`, and puts the file and the line before the message of any `InputError`.
  void within(const std::function<void()>& work) const;

  /// Throws an `InputError` that starts with the file and the line.
  [[noreturn]] void refuse(std::string_view reason) const;

 private:
  [[nodiscard]] pugi::xml_attribute find(std::string_view attribute) const;

  const InputText* file_;
  pugi::xml_node node_;
};

/// A parsed XML document. The text must outlive this object.
class XmlFile {
 public:
  /// Throws an `InputError` unless the text is well formed, and holds an OpenMM object of this
  /// type.
  XmlFile(const InputText& file, std::string_view type);

  [[nodiscard]] XmlElement root() const { return {*file_, document_.document_element()}; }

 private:
  const InputText* file_;
  pugi::xml_document document_;
};

/// OpenMM's box for a system or a state that was given none.
inline constexpr Box kOpenMmBox{{{{2, 0, 0}, {0, 2, 0}, {0, 0, 2}}}};

/// Returns the box of a System or a State.
Box box_in(const XmlElement& root);

/// Compares two names without regard to letter case.
bool same_name(std::string_view left, std::string_view right);

}  // namespace lockstep::md
