#pragma once

#include <string>

#include "knowledge/packages.hpp"
#include "model/facts/driver.hpp"
#include "model/facts/python.hpp"
#include "probes/context.hpp"

namespace doctor::probes {

struct ExerciseJob {
  std::string python;
  Keyword framework;
  Keyword exercise;
  bool import_only = false;
  std::string scratch;
  std::string module;
};

/// The Python program that imports the package and runs the exercise.
std::string exercise_script(const knowledge::Exercise& exercise);
/// With the context's settings, but with caches and temporary files of its own.
ImportRun run_exercise(const Context& context, const ExerciseJob& job);
/// How many programs that use the GPU this machine can bear side by side.
std::size_t runs_at_once(const Observed<DriverApi>& driver);

}  // namespace doctor::probes
