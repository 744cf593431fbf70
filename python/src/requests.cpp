/// Copies a request's texts, and borrows its arrays.
#include "requests.hpp"

#include <nanobind/stl/string.h>

#include "lockstep/error.hpp"
#include "runtime.hpp"

namespace lockstep::python {

Request request_of(Session& session, nb::handle asked, Borrowed& borrowed) {
  Request request{.name = nb::cast<std::string>(asked.attr("name")),
                  .starts_simulation = nb::cast<bool>(asked.attr("starts_simulation")),
                  .simulation = nb::cast<std::uint64_t>(asked.attr("simulation")),
                  .input = text_of(asked.attr("input"))};
  for (const nb::handle texts : asked.attr("arguments")) {
    std::vector<std::string>& own = request.arguments.emplace_back();
    for (const nb::handle text : texts) {
      own.push_back(text_of(text));
    }
  }
  for (const nb::handle flag : asked.attr("flags")) {
    request.flags.emplace_back(nb::cast<std::string>(flag[0]), text_of(flag[1]));
  }
  for (const auto [key, parts] : nb::cast<nb::dict>(asked.attr("inputs"))) {
    const auto name = nb::cast<std::string>(key);
    try {
      request.inputs[name] = borrowed.data(parts);
    } catch (const InputError& error) {
      Runtime::instance().run([&] { session.abstain(); });
      throw InputError(name + ": " + error.what());
    }
  }
  request.gpus = borrowed.gpus();
  return request;
}

}  // namespace lockstep::python
