#include "commands/dispatch.hpp"
#include "os/lifetime.hpp"
#include "os/system.hpp"

int DOCTOR_MAIN(int argc, doctor::os::ArgumentChar** argv) {
  doctor::os::exit_now(doctor::commands::run(doctor::os::command_line(argc, argv)));
}
