/// The extension `lockstep._core`. It knows no command by name: see python/lockstep/_core.pyi.
#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>

#include "comm/launcher.hpp"
#include "io/memory/checksum.hpp"
#include "listener.hpp"
#include "lockstep/error.hpp"
#include "lockstep/version.hpp"
#include "minimizer.hpp"
#include "requests.hpp"
#include "runtime.hpp"
#include "tensors.hpp"

namespace lockstep::python {
namespace {

/// Raises the package's exception of this name.
void raise(const char* name, const std::exception& error) {
  const std::string message = error.what();
  const nb::object text = bytes_of(message).attr("decode")("utf-8", "backslashreplace");
  PyErr_SetObject(nb::module_::import_("lockstep.errors").attr(name).ptr(), text.ptr());
}

void translate(const std::exception_ptr& thrown, void* /*unused*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const DamagedFile& error) {
    raise("DamagedFile", error);
  } catch (const InputError& error) {
    raise("InputError", error);
  } catch (const Stopped& error) {
    raise("Stopped", error);
  } catch (const ContactLost& error) {
    raise("ContactLost", error);
  } catch (const Error& error) {
    raise("Error", error);
  }
}

nb::dict dictionary_of(const Reply& reply) {
  const nb::dict data;
  for (const auto& [key, value] : reply.data) {
    data[key.c_str()] = value ? nb::object(lend(*value, *reply.device)) : nb::none();
  }
  nb::dict parts;
  parts["json"] = bytes_of(reply.json);
  parts["table"] = bytes_of(reply.table);
  parts["status"] = reply.status;
  parts["simulation"] = reply.simulation;
  parts["data"] = data;
  return parts;
}

nb::dict run(Session& session, nb::handle asked, nb::handle callbacks) {
  Borrowed borrowed;
  const Request request = request_of(session, asked, borrowed);
  Listener listener(callbacks, session.ranks());
  Reply reply;
  bool was_interrupted = false;
  Runtime::instance().run([&] {
    reply = session.run(request, listener.observer());
    was_interrupted = reply.status != 0 && session.ranks().any(listener.was_interrupted());
  });
  nb::dict parts = dictionary_of(reply);
  parts["was_interrupted"] = was_interrupted;
  return parts;
}

nb::dict property(Session& session, std::uint64_t simulation, const std::string& name) {
  Reply reply;
  Runtime::instance().run([&] { reply = session.property(simulation, name); });
  return dictionary_of(reply);
}

Session& adopt(int handle) {
  if (!comm::is_mpi_running()) {
    throw InputError(
        "the communicator belongs to another MPI library than Lockstep's, or MPI isn't running; "
        "build mpi4py against " +
        comm::mpi_library());
  }
  return Runtime::instance().open([=] { return handle; });
}

/// Returns the checksum that a run file holds for an array.
std::string checksum(const std::string& name, nb::handle array) {
  Borrowed borrowed;
  const io::Tensor tensor = borrowed.tensor(array);
  const nb::gil_scoped_release unlocked;
  return io::checksum_of(name, tensor).hex();
}

void bind_sessions(nb::module_& module) {
  constexpr auto kReference = nb::rv_policy::reference;
  nb::class_<Session>(module, "Session")
      .def_static(
          "world", []() -> Session& { return Runtime::instance().open(comm::GuestRanks::world); },
          kReference)
      .def_static(
          "alone", []() -> Session& { return Runtime::instance().open(comm::GuestRanks::self); },
          kReference)
      .def_static("adopt", adopt, kReference)
      .def_prop_ro("rank", [](const Session& self) { return self.ranks().rank(); })
      .def_prop_ro("size", [](const Session& self) { return self.ranks().size(); })
      .def("run", run)
      .def("get", property)
      .def("abstain", [](Session& self) { Runtime::instance().run([&] { self.abstain(); }); })
      .def("drop", [](Session& self, std::uint64_t simulation) {
        Runtime::instance().drop(self, simulation);
      });
}

}  // namespace
}  // namespace lockstep::python

// NOLINTNEXTLINE(performance-unnecessary-value-param)
NB_MODULE(_core, module) {
  using namespace lockstep::python;
  nb::set_leak_warnings(false);  // The sessions outlive the interpreter.
  nb::register_exception_translator(translate);
  module.attr("__version__") = lockstep::build().version;
  module.attr("max_gathered_bytes") = lockstep::io::kMaxGatheredBytes;
  module.def("describe_commands", describe_commands);
  module.def("checksum", checksum);
  module.def("note_failure", [] { Runtime::instance().note_failure(); });
  bind_tensors(module);
  bind_sessions(module);
  bind_minimizer(module);
}
