#include "knowledge/attributes.hpp"

#include "checks/driver/failures.hpp"
#include "checks/fixes/fixes.hpp"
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
  if (device.attributes_asked == 0) return skip("not checked: GPU {} was not asked", device.index);
  std::vector<AttributeError> errors = device.attribute_errors;
  std::erase_if(errors,
                [&](const AttributeError& error) { return !should_know(driver, error.id); });
  if (errors.empty()) return pass("it answers");
  const bool unknown = is_unknown_to_driver(errors.front());
  Finding finding(
      unknown ? Cause::driver_symbol_missing : Cause::driver_error_unknown,
      formatted("the driver fails to give {}{}", knowledge::attribute_name(errors.front().id),
                and_more(errors.size() - 1)));
  finding.about(device.id());
  constexpr std::size_t most_listed = 8;
  for (const AttributeError& error :
       std::span(errors).first(std::min(errors.size(), most_listed))) {
    finding.because(formatted(
        "{}: cuDeviceGetAttribute of {} returned {}; drivers for CUDA {} know it", gpu_name(device),
        knowledge::attribute_name(error.id), knowledge::describe_cuda_error(error.code),
        knowledge::attribute_known_since(error.id).value_or(Version{})));
  }
  if (errors.size() > most_listed) {
    finding.because(
        formatted("{}: {} more fail too", gpu_name(device), errors.size() - most_listed));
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
    if (error != nullptr && is_unknown_to_driver(*error) && !should_know(driver, attribute.id)) {
      unknown.push_back(attribute.name);
    }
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

Verdict judge_device_attributes(const DriverApi& driver, const Hint<DeclaredAttributes>& declared) {
  if (driver.devices.empty()) return skip("not checked: needs a GPU");
  Verdict verdict;
  for (const Device& device : driver.devices) {
    add_gpu_verdict(verdict, judge_device(driver, device));
  }
  if (declared) {
    if (const auto note = newer_attributes(driver, *declared)) verdict.with(*note);
  }
  const Device& first = driver.devices.front();
  const std::string answered = formatted(
      "{} attributes answered", first.attributes_asked - std::ssize(first.attribute_errors));
  if (driver.devices.size() > 1) {
    return verdict.summed_up(formatted("{} by each of {} GPUs", answered, driver.devices.size()));
  }
  return verdict.summed_up(formatted("{}, {} of memory", answered, byte_size(first.memory_bytes)));
}

}  // namespace

Check device_attributes() {
  return {.question = "Does each device answer every attribute its driver should know?",
          .rule = judge_device_attributes,
          .after = {CheckId::driver_init},
          .explained_by = {CheckId::health_faults}};
}

}  // namespace doctor::checks
