/// Checked access to the elements and attributes that pugixml has parsed.
#include "md/formats/openmm/xml.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/strings.hpp"
#include "lockstep/error.hpp"

namespace lockstep::md {

bool same_name(std::string_view left, std::string_view right) {
  return left == right ||
         (left.size() == right.size() && io::lower_case(left) == io::lower_case(right));
}

bool XmlElement::is(std::string_view name) const { return same_name(node_.name(), name); }

pugi::xml_attribute XmlElement::find(std::string_view attribute) const {
  return node_.find_attribute(
      [&](pugi::xml_attribute found) { return same_name(found.name(), attribute); });
}

std::string_view XmlElement::text(std::string_view attribute) const {
  const pugi::xml_attribute found = find(attribute);
  if (!found) {
    refuse(fmt::format("{} has no attribute {}", name(), attribute));
  }
  return found.value();
}

double XmlElement::real(std::string_view attribute, std::optional<double> otherwise) const {
  if (otherwise && !find(attribute)) {
    return *otherwise;
  }
  const std::optional<double> value = io::parse_real(text(attribute));
  if (!value || !std::isfinite(*value)) {
    refuse(fmt::format("{} of {} is {}, expected a finite number", attribute, name(),
                       io::in_quotes(text(attribute))));
  }
  return *value;
}

int XmlElement::whole(std::string_view attribute, std::optional<int> otherwise) const {
  const double value = real(attribute, otherwise);
  if (value != std::floor(value) || std::abs(value) > std::numeric_limits<int>::max()) {
    refuse(fmt::format("{} of {} is {}, expected a whole number under 2^31", attribute, name(),
                       io::in_quotes(text(attribute))));
  }
  return static_cast<int>(value);
}

std::map<std::string, std::string> XmlElement::attributes() const {
  std::map<std::string, std::string> found;
  for (const pugi::xml_attribute attribute : node_.attributes()) {
    found.emplace(attribute.name(), attribute.value());
  }
  return found;
}

XmlElement XmlElement::child(std::string_view name) const {
  return {*file_,
          node_.find_child([&](pugi::xml_node node) { return same_name(node.name(), name); })};
}

std::vector<XmlElement> XmlElement::children() const {
  std::vector<XmlElement> found;
  for (const pugi::xml_node child : node_.children()) {
    if (child.type() != pugi::node_element) {
      XmlElement(*file_, child)
          .refuse(fmt::format("stray text {} in {}", io::in_quotes(io::trimmed(child.value())),
                              name()));
    }
    found.emplace_back(*file_, child);
  }
  return found;
}

std::vector<XmlElement> XmlElement::items(std::string_view list, std::string_view item) const {
  std::vector<XmlElement> found = child(list).children();
  for (const XmlElement& element : found) {
    if (!element.is(item)) {
      element.refuse(fmt::format("{} in {} is not supported, expected {}",
                                 io::in_quotes(element.name()), list, item));
    }
  }
  return found;
}

void XmlElement::expect(std::initializer_list<std::string_view> lists, int newest) const {
  const std::string_view type = find("type").as_string(node_.name());
  if (const int version = whole("version", 1); version < 1 || version > newest) {
    refuse(fmt::format("version {} of {} is not supported, only 1 to {}", version, type, newest));
  }
  std::vector<std::string_view> seen;
  for (const XmlElement& child : children()) {
    const auto is_it = [&](std::string_view list) { return child.is(list); };
    if (std::ranges::none_of(lists, is_it)) {
      child.refuse(fmt::format("{} in {} is not supported", io::in_quotes(child.name()), type));
    }
    if (std::ranges::any_of(seen, is_it)) {
      child.refuse(fmt::format("{} has {} twice", type, child.name()));
    }
    seen.push_back(child.name());
  }
}

void XmlElement::within(const std::function<void()>& work) const {
  try {
    work();
  } catch (const InputError& error) {
    if (std::string_view(error.what()).starts_with(file_->path + ": ")) {
      throw;
    }
    refuse(error.what());
  }
}

Box box_in(const XmlElement& root) {
  Box box = kOpenMmBox;
  for (std::size_t k = 0; k < 9; ++k) {
    double& component = box.vectors.at(k / 3).at(k % 3);
    component = root.child("PeriodicBoxVectors")
                    .child(std::string_view("ABC").substr(k / 3, 1))
                    .real(std::string_view("xyz").substr(k % 3, 1), component);
  }
  return box;
}

void XmlElement::refuse(std::string_view reason) const {
  file_->refuse_at(node_.offset_debug(), reason);
}

XmlFile::XmlFile(const InputText& file, std::string_view type) : file_(&file) {
  const pugi::xml_parse_result parsed = document_.load_buffer(
      file.content.data(), file.content.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed) {
    file.refuse_at(parsed.offset,
                   fmt::format("not well-formed XML, or cut short ({})", parsed.description()));
  }
  const pugi::xml_node top = document_.document_element();
  const std::string_view found = top.attribute("type").as_string(top.name());
  if (!same_name(found, type)) {
    const bool is_swapped = found == "State" || found == "System";
    root().refuse(fmt::format("holds {}, expected an OpenMM {}{}", io::in_quotes(found), type,
                              is_swapped ? "; give the system first and then the coordinates"
                                         : ", as XmlSerializer writes it"));
  }
  if (const pugi::xml_node second = top.next_sibling(); !second.empty()) {
    XmlElement(file, second).refuse(fmt::format("more follows the {}", type));
  }
}

}  // namespace lockstep::md
