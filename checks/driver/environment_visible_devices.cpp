#include "checks/driver/failures.hpp"
#include "checks/fixes/fixes.hpp"
#include "checks/rules.hpp"
#include "knowledge/error_codes.hpp"

namespace doctor::checks {
namespace {

const std::string visible_devices = "CUDA_VISIBLE_DEVICES";

// 0 where unknown. Device files come first: a container sees the host's whole PCI bus.
std::size_t gpus_to_choose_from(const DriverFacts& facts) {
  const auto nodes = std::ranges::count_if(
      facts.or_empty<DeviceNodes>().nodes,
      [](const DeviceNode& node) { return node.is_gpu() && node.access != NodeAccess::forbidden; });
  return nodes != 0 ? static_cast<std::size_t>(nodes) : facts.or_empty<PciBus>().gpus.size();
}

struct Reading {
  std::string fault;  ///< Empty where the value looks right.
  Strings meant;      ///< The entries that name a GPU, cleaned.
  bool certain = true;
};

// The driver reads the list up to the first entry that names no GPU, and refuses a list that names
// one twice.
Reading read_list(const DriverFacts& facts, const std::string& value) {
  if (trim(value).empty()) return {"is empty, which hides every GPU"};
  const std::size_t count = gpus_to_choose_from(facts);
  const Strings& uuids = facts.or_empty<KernelModule>().gpu_uuids;
  Reading reading;
  for (const std::string& raw : split(value, ',')) {
    const std::string entry(trim(raw, " \t\"'[]"));
    const bool by_uuid = starts_with_any(entry, {"GPU-", "MIG-"});
    const bool exists =
        by_uuid ? std::ranges::any_of(
                      uuids, [&](const std::string& uuid) { return uuid.starts_with(entry); })
                : all_digits(entry) && leading_number(entry).value_or(-1) >= 0 &&
                      leading_number(entry) <
                          static_cast<std::int64_t>(std::max<std::size_t>(count, 1));
    std::string fault;
    if (has(reading.meant, entry)) {
      fault = formatted("names GPU {} twice", entry);
    } else if (reading.meant.empty() && (by_uuid || all_digits(entry)) && !exists) {
      fault = count != 0 && !by_uuid
                  ? formatted("names GPU {}, and there {} only {}, counted from 0", entry,
                              count == 1 ? "is" : "are", counted(count, "GPU"))
                  : formatted("names {}{}, which the driver does not find", by_uuid ? "" : "GPU ",
                              entry);
      reading.certain = !by_uuid;
    } else if (reading.meant.empty() && (!exists || entry != trim(raw))) {
      fault = entry == "-1"
                  ? "is -1, which hides every GPU"
                  : formatted("starts with {}, which is neither a GPU's number nor its UUID", raw);
    }
    if (reading.fault.empty()) reading.fault = fault;
    if (exists) add_once(reading.meant, entry);
  }
  return reading;
}

std::optional<Finding> job_without_gpu(const DriverFacts& facts, const Session& session) {
  const bool granted = session.is_set("SLURM_JOB_GPUS") || session.is_set("SLURM_STEP_GPUS") ||
                       session.is_set("SLURM_GPUS_ON_NODE");
  const bool fenced = std::ranges::any_of(
      facts.or_empty<DeviceNodes>().nodes,
      [](const DeviceNode& node) { return node.access == NodeAccess::forbidden; });
  const bool hidden = session.is_set(visible_devices)
                          ? is_one_of(session.value(visible_devices), {"", "NoDevFiles"})
                          : fenced || module_in_sight(facts);
  if (!session.is_set("SLURM_JOB_ID") || granted || !hidden) return std::nullopt;
  return Finding(Cause::devices_hidden, "this Slurm job asked for no GPU, so it gets none")
      .about(SubjectKind::variable, "SLURM_JOB_GPUS")
      .because(formatted("job {} has no SLURM_JOB_GPUS", session.value("SLURM_JOB_ID")))
      .fix(advise("Ask for one: add --gpus=1 to srun, salloc or the #SBATCH lines.",
                  {"srun --gpus=1 cuda-doctor"}));
}

}  // namespace

Verdict environment_visible_devices(const DriverFacts& facts, const Session& session,
                                    const DriverApi& driver) {
  const std::string value = session.value(visible_devices);
  const std::string setting = session.is_set(visible_devices)
                                  ? formatted("{} is '{}'", visible_devices, value)
                                  : visible_devices + " is not set";
  if (driver.works()) return pass("{}", setting);
  const bool finds_none = driver.returned(knowledge::no_device) ||
                          driver.returned(knowledge::invalid_device) ||
                          (driver.loaded() && !driver.failure);
  if (!finds_none) return skip("not checked: needs the driver");
  if (const auto finding = job_without_gpu(facts, session)) return found(*finding);
  const Reading reading = session.is_set(visible_devices) ? read_list(facts, value) : Reading{};
  if (reading.fault.empty()) return pass("{}", setting);

  Finding finding(Cause::devices_hidden, formatted("{} {}", visible_devices, reading.fault));
  finding.about(SubjectKind::variable, visible_devices)
      .because(setting)
      .because(driver.failure ? describe(*driver.failure) : "");
  finding.as(reading.certain && gpu_in_sight(facts) ? Confidence::confirmed : Confidence::likely);
  if (session.in_scheduled_job()) {
    // Dropping repeats shows no GPU that was not named already. Anything else could show someone
    // else's.
    if (contains(reading.fault, "twice") && value.starts_with(join(reading.meant, ",") + ",")) {
      return found(finding.fix(
          set_variable("Name each GPU once.", visible_devices, join(reading.meant, ","))));
    }
    return found(
        finding.fix(advise("The scheduler sets this variable for the job. Remove the line in your "
                           "job script or start-up files that overrides it.")));
  }
  return found(finding.fix(
      reading.meant.empty()
          ? set_variable("Unset it, so that programs see every GPU.", visible_devices, std::nullopt)
          : set_variable("Name each GPU that exists, once.", visible_devices,
                         join(reading.meant, ","))));
}

}  // namespace doctor::checks
