/// OpenMM's XML, read with errors that name their line. Names match in any letter case.
#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "md/readers.hpp"

namespace lockstep::md {

/// Valid while its `XmlFile` is.
class Element {
 public:
  Element(const Text& file, pugi::xml_node node) : file_(&file), node_(node) {}

  [[nodiscard]] std::string_view name() const { return node_.name(); }
  [[nodiscard]] bool is(std::string_view name) const;

  /// An attribute. Without `otherwise`, it must be there.
  [[nodiscard]] std::string_view text(std::string_view attribute) const;
  [[nodiscard]] double real(std::string_view attribute, std::optional<double> otherwise = {}) const;
  [[nodiscard]] int whole(std::string_view attribute, std::optional<int> otherwise = {}) const;

  [[nodiscard]] bool has(std::string_view attribute) const { return !find(attribute).empty(); }
  [[nodiscard]] std::map<std::string, std::string> attributes() const;

  [[nodiscard]] std::vector<Element> children() const;
  /// One with no attributes or children, if it is missing.
  [[nodiscard]] Element child(std::string_view name) const;
  /// The `item` elements in child `list`. None if that is missing.
  [[nodiscard]] std::vector<Element> items(std::string_view list, std::string_view item) const;
  /// Refuses any other child, any of these twice, and a version newer than `newest`.
  void expect(std::initializer_list<std::string_view> lists, int newest) const;

  /// Throws an `InputError` that starts with the file and the line.
  [[noreturn]] void refuse(std::string_view reason) const;

 private:
  [[nodiscard]] pugi::xml_attribute find(std::string_view attribute) const;

  const Text* file_;
  pugi::xml_node node_;
};

/// The text must outlive it.
class XmlFile {
 public:
  /// Throws an `InputError` unless it is well formed, and holds this type of OpenMM object.
  XmlFile(const Text& file, std::string_view type);

  [[nodiscard]] Element root() const { return {*file_, document_.document_element()}; }

 private:
  const Text* file_;
  pugi::xml_document document_;
};

bool same_name(std::string_view left, std::string_view right);

}  // namespace lockstep::md
