#include "checks/python/install_fixes.hpp"

#include <algorithm>
#include <optional>

#include "checks/fixes/distribution.hpp"
#include "knowledge/frameworks.hpp"

namespace doctor::checks {
namespace {

using knowledge::InstallRecipe;
using knowledge::PackageValues;

std::string as_words(const Machine& machine, Strings texts) {
  for (std::string& text : texts) text = word(machine, text);
  return join(texts, " ");
}

Strings installed_among(const PythonFacts& facts, const Strings& patterns) {
  Strings names;
  for (const Distribution& each : facts.packages.distributions) {
    if (knowledge::fits_any(each.name, patterns)) names.push_back(each.name);
  }
  return names;
}

knowledge::InstallTarget install_target(const PythonFacts& facts) {
  knowledge::InstallTarget target{.python = facts.python.version};
  if (!facts.driver) return target;
  target.driver = facts.driver->cuda_version;
  for (const Device& device : facts.driver->devices) {
    if (device.sm == 0) continue;
    target.oldest_sm = std::min(device.sm, target.oldest_sm.value_or(device.sm));
    target.newest_sm = std::max(device.sm, target.newest_sm.value_or(device.sm));
  }
  return target;
}

// The values that describe the build to install. None where no build fits.
std::optional<PackageValues> choose_build(const PythonFacts& facts, const GpuPackage& package,
                                          knowledge::BuildChoice choice) {
  const Distribution& installed = package.distribution;
  PackageValues values{{"version", installed.version}, {"installer", installed.installer}};
  if (choice == knowledge::BuildChoice::torch_build) {
    const auto build =
        knowledge::fitting_torch_build(install_target(facts), Version::parse(installed.version));
    if (!build) return std::nullopt;
    values["release"] = build->torch.str();
    knowledge::set_cuda(values, build->cuda);
    return values;
  }
  const auto major = knowledge::fitting_cuda_major(install_target(facts), 11);
  if (!major) return std::nullopt;
  values["cuda_major"] = std::to_string(*major);
  return values;
}

Fix follow_recipe(const PythonFacts& facts, const InstallRecipe& recipe,
                  const PackageValues& values) {
  const auto filled = [&](const std::string& text) {
    return knowledge::with_values(text, values).value_or(text);
  };
  Strings specs = knowledge::each_with_values(recipe.specs, values);
  append(specs, installed_among(facts, recipe.with_installed));
  Fix fix = advise("Install the build that fits this driver and GPU.");
  if (recipe.when.installer == "conda") {
    fix = conda_install(
        facts, filled("Install its build for CUDA {cuda_major}, which fits this driver and GPU."),
        as_words(facts, specs), facts.python.prefix);
  } else {
    const Strings rivals = installed_among(facts, recipe.remove);
    if (!rivals.empty()) fix.commands.push_back(pip_uninstall(facts, rivals));
    std::string command =
        pip_install(facts, specs, recipe.force ? "--force-reinstall" : "--upgrade");
    if (!recipe.index_url.empty()) command += " --index-url " + filled(recipe.index_url);
    fix.commands.push_back(command);
  }
  if (!recipe.text.empty()) fix.description = filled(recipe.text);
  return fix;
}

}  // namespace

std::string pip_install(const PythonFacts& facts, const Strings& packages,
                        const std::string& options) {
  std::string command = program_word(facts, facts.python.path) + " -m pip install";
  if (facts.python.made_by_uv) {
    command = "uv pip install --python " + word(facts, facts.python.path);
  }
  if (!options.empty()) command += " " + options;
  return command + " " + as_words(facts, packages);
}

std::string pip_uninstall(const PythonFacts& facts, const Strings& packages) {
  const std::string& python = facts.python.path;
  const std::string names = as_words(facts, packages);
  if (facts.python.made_by_uv) {
    return formatted("uv pip uninstall --python {} {}", word(facts, python), names);
  }
  return formatted("{} -m pip uninstall -y {}", program_word(facts, python), names);
}

Fix install_module(const PythonFacts& facts, const std::string& description,
                   const std::string& requirement) {
  return advise(description, {pip_install(facts, {requirement})});
}

Fix install_fitting_build(const PythonFacts& facts, const GpuPackage& package,
                          knowledge::PackageFiles known) {
  const auto& recipes = knowledge::package_file(package.framework, known).install;
  if (recipes.empty()) {
    return advise(formatted("Install a build of {} that fits this driver and GPU.",
                            package.distribution.name));
  }
  for (const InstallRecipe& recipe : recipes) {
    const auto values = choose_build(facts, package, recipe.choose);
    if (values && recipe.when.holds(*values)) return follow_recipe(facts, recipe, *values);
  }
  return advise(
      formatted("No known build of {} fits this driver, GPU and Python together. A newer driver is "
                "the usual way out; a GPU that is too old needs an older Python and release.",
                package.framework));
}

Fix reinstall(const PythonFacts& facts, const GpuPackage& package) {
  std::string name = package.distribution.name;
  const std::string description = formatted("Reinstall {} for this interpreter.", name);
  if (package.distribution.installer != "conda") {
    return advise(description,
                  {pip_install(facts, {name}, "--force-reinstall --no-cache-dir --no-deps")});
  }
  if (!file_of(package).conda_name.empty()) name = file_of(package).conda_name;
  return conda_install(facts, description, "--force-reinstall " + word(facts, name),
                       facts.python.prefix);
}

}  // namespace doctor::checks
