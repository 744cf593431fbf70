/// Converts between exceptions and `Failure`.

#include "comm/faults/failure.hpp"

#include <new>

#include "lockstep/error.hpp"

namespace lockstep::comm {

Failure Failure::current() {
  try {
    throw;
  } catch (const DamagedFile& error) {
    return {Kind::damaged_file, error.what()};
  } catch (const InputError& error) {
    return {Kind::input, error.what()};
  } catch (const Stopped& stop) {
    return {Kind::stopped, stop.what()};
  } catch (const ContactLost& error) {
    return {Kind::contact_lost, error.what()};
  } catch (const std::bad_alloc&) {
    return {Kind::other, "out of host memory"};
  } catch (const std::exception& error) {
    return {Kind::other, error.what()};
  } catch (...) {
    return {Kind::other, "an exception of unknown type"};
  }
}

Failure Failure::decode(const std::string& text) {
  return {static_cast<Kind>(text.front()), text.substr(1)};
}

int Failure::exit_status() const {
  if (kind == Kind::stopped) {
    return 3;
  }
  if (kind == Kind::contact_lost) {
    return kContactLostStatus;
  }
  return kind == Kind::other ? 1 : 2;
}

void Failure::raise() const {
  if (kind == Kind::stopped) {
    throw Stopped(message);
  }
  if (kind == Kind::damaged_file) {
    throw DamagedFile(message);
  }
  if (kind == Kind::input) {
    throw InputError(message);
  }
  if (kind == Kind::contact_lost) {
    throw ContactLost(message);
  }
  throw Error(message);
}

}  // namespace lockstep::comm
