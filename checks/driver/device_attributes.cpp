#include "knowledge/attributes.hpp"

#include "checks/driver/failures.hpp"
#include "checks/fixes/fixes.hpp"
#include "checks/rules.hpp"
#include "knowledge/error_codes.hpp"
#include "knowledge/releases.hpp"

namespace doctor::checks {
namespace {

bool is_unknown_to_driver(const AttributeError& error) {
  return error.code == knowledge::invalid_value || error.code == knowledge::not_found;
}

bool should_know(const DriverApi& driver, int attribute) {
  const auto since = knowledge::attribute_known_since(attribute);
  return since && *since <= driver.cuda_version.value_or(Version{9, 0});
}

Verdict judge_device(const DriverApi& driver, const Device& device) {
  if (device.failure) return judge_failure(*device.failure, driver, &device);
  std::vector<AttributeError> errors = device.attribute_errors;
  std::erase_if(errors,
                [&](const AttributeError& error) { return !should_know(driver, error.id); });
  if (errors.empty()) return pass("");
  const bool unknown = is_unknown_to_driver(errors.front());
  Finding finding(
      unknown ? Cause::driver_symbol_missing : Cause::driver_error_unknown,
      formatted("the driver fails to give {}{}", knowledge::attribute_name(errors.front().id),
                errors.size() > 1 ? formatted(" and {} more", errors.size() - 1) : ""));
  finding.about(SubjectKind::gpu, gpu_id(device));
  constexpr std::size_t most_listed = 8;
  for (std::size_t i = 0; i < std::min(errors.size(), most_listed); ++i) {
    finding.because(formatted(
        "{}: cuDeviceGetAttribute of {} returned {}; drivers for CUDA {} know it", gpu_name(device),
        knowledge::attribute_name(errors[i].id), knowledge::describe_cuda_error(errors[i].code),
        knowledge::attribute_known_since(errors[i].id).value_or(Version{})));
  }
  return found(
      finding.fix(advise("Reinstall the driver: programs that list a GPU's attributes, as PyCUDA "
                         "does, fail with this one.")));
}

std::optional<Finding> newer_attributes(const DriverApi& driver,
                                        const DeclaredAttributes& declared) {
  const auto& errors = driver.devices.front().attribute_errors;
  Strings unknown;
  for (const DeclaredAttribute& attribute : declared.attributes) {
    const auto* error =
        first_where(errors, [&](const AttributeError& e) { return e.id == attribute.id; });
    if (error != nullptr && is_unknown_to_driver(*error) && !should_know(driver, attribute.id))
      unknown.push_back(attribute.name);
  }
  if (unknown.empty()) return std::nullopt;
  return Finding(Cause::driver_symbol_missing,
                 formatted("cuda.h declares {} that this driver does not know; only programs that "
                           "ask for them fail",
                           counted(unknown.size(), "device attribute")))
      .as(Severity::note)
      .about(SubjectKind::file, declared.header)
      .because(join(unknown, ", "))
      .fix(advise("If a program needs them, install a driver as new as the toolkit."));
}

}  // namespace

Verdict device_attributes(const DriverApi& driver, const Observed<DeclaredAttributes>& declared) {
  if (driver.devices.empty()) return skip("not checked: needs a GPU");
  const Device& first = driver.devices.front();
  Verdict verdict =
      pass("{} attributes answered{}", first.attributes_asked - std::ssize(first.attribute_errors),
           driver.devices.size() > 1 ? formatted(" by each of {} GPUs", driver.devices.size())
                                     : ", " + byte_size(first.memory_bytes) + " of memory");
  for (const Device& device : driver.devices)
    add_gpu_verdict(verdict, judge_device(driver, device));
  if (const auto note = declared ? newer_attributes(driver, *declared) : std::nullopt)
    verdict.with(*note);
  return verdict;
}

}  // namespace doctor::checks
