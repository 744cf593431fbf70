# Defines Gemmi::Gemmi, for gemmi's CIF parser alone, which is headers only.
find_path(Gemmi_INCLUDE_DIR gemmi/cif.hpp)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Gemmi REQUIRED_VARS Gemmi_INCLUDE_DIR)
if(Gemmi_FOUND AND NOT TARGET Gemmi::Gemmi)
  add_library(Gemmi::Gemmi INTERFACE IMPORTED)
  target_include_directories(Gemmi::Gemmi INTERFACE ${Gemmi_INCLUDE_DIR})
endif()
