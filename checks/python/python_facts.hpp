#pragma once

#include <string>
#include <tuple>

#include "checks/facts.hpp"
#include "knowledge/packages.hpp"

namespace doctor::checks {

struct PythonFacts : Machine {
  const Interpreter& python;
  const PythonPackages& packages;
  Hint<DriverApi> driver;
  using Parts = std::tuple<Machine, Interpreter, PythonPackages, Hint<DriverApi>>;
};

const knowledge::PackageFile& file_of(const GpuPackage& package);
/// "torch 2.11.0+cu130"
std::string package_name(const GpuPackage& package);
/// "torch, CuPy and JAX"
std::string listed_in_words(Strings names);

Finding about_package(Cause cause, const GpuPackage& package, std::string summary);
/// Where there is nothing to judge the package by.
Verdict not_judged(const GpuPackage& package, std::string_view why);
/// A doubt for each of these files of the package, which could not be read.
Verdict unread_files(const GpuPackage& package, const Strings& files);

/// Where the Python is not the one on PATH, tells that in the first fault of its packages.
void say_which_python(std::vector<Finding>& findings, const Facts& facts);

using PackageRule = Verdict (*)(const PythonFacts&, const GpuPackage&);
/// Adds up a verdict for each package. `sentence` stands for those that pass.
Verdict judge_each_package(const PythonFacts& facts, PackageRule rule, const std::string& sentence);

}  // namespace doctor::checks
