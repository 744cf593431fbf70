/// Lets data in memory stand in for input files.
#include <fmt/format.h>

#include <utility>

#include "lockstep/error.hpp"
#include "lockstep/io/data.hpp"

namespace lockstep::io {

const Tensor& Data::array(const std::string& name, const std::string& subject) const {
  const auto found = arrays.find(name);
  if (found == arrays.end()) {
    throw InputError(fmt::format("{}: has no array named {}", subject, name));
  }
  return found->second;
}

InputsInMemory::InputsInMemory(const comm::Communicator& ranks,
                               const std::map<std::string, Data>& inputs)
    : stand_ins_(&ranks.stand_ins()),
      earlier_(std::exchange(*stand_ins_, {inputs.begin(), inputs.end()})) {}

InputsInMemory::~InputsInMemory() { stand_ins_->swap(earlier_); }

const Data* in_memory(const comm::Communicator& ranks, const std::string& path) {
  const auto found = ranks.stand_ins().find(path);
  return found != ranks.stand_ins().end() ? std::any_cast<Data>(&found->second) : nullptr;
}

const std::string* text_in_memory(const comm::Communicator& ranks, const std::string& path) {
  const Data* data = in_memory(ranks, path);
  return data != nullptr && data->texts.contains("text") ? &data->texts.at("text") : nullptr;
}

}  // namespace lockstep::io
