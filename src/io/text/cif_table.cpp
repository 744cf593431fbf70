/// This source is compiled as C++17, because Clang rejects the headers of gemmi 0.5 as C++20.
#include "io/text/cif_table.hpp"

#include <gemmi/cif.hpp>
#include <utility>

namespace lockstep::io {

struct CifBlock::Parsed {
  gemmi::cif::Block block;
};

CifBlock::CifBlock(std::string_view text, const std::string& tag) {
  gemmi::cif::Document document = gemmi::cif::read_memory(text.data(), text.size(), "line");
  for (gemmi::cif::Block& block : document.blocks) {
    if (block.has_tag(tag)) {
      parsed_ = std::make_shared<Parsed>(Parsed{std::move(block)});
      return;
    }
  }
}

void CifBlock::each_row(const std::string& category, const std::vector<std::string>& columns,
                        const std::function<bool(const CifRow&)>& visit) const {
  CifRow values(columns.size());
  for (const gemmi::cif::Table::Row row : parsed_->block.find(category, columns)) {
    for (int column = 0; column < static_cast<int>(columns.size()); ++column) {
      values[column] = row.has2(column) ? row.str(column) : "";
    }
    if (!visit(values)) {
      return;
    }
  }
}

}  // namespace lockstep::io
