#include "checks/node/waivers.hpp"

#include <span>

#include "model/facts/all.hpp"

namespace doctor::checks {
namespace {

std::span<const Waiver> waivers_in(const Facts& facts) {
  const auto* request = facts.find<Request>();
  if (request == nullptr || !request->validation) return {};
  return request->validation->expect.waivers;
}

std::optional<GpuId> gpu_of_waiver(const Waiver& waiver, const Facts& facts) {
  const auto* status = facts.find<GpuStatus>();
  if (status == nullptr) return std::nullopt;
  const ManagedGpu* gpu =
      first_where(status->gpus, [&](const ManagedGpu& each) { return each.is_named(waiver.gpu); });
  return gpu != nullptr ? std::optional(gpu->id()) : std::nullopt;
}

// A GPU that NVML has lost is still named by its address.
bool covers(const Waiver& waiver, const Subject& part, const Facts& facts) {
  if (!waiver.port.empty()) return part.kind == SubjectKind::port && names_port(waiver, part.id);
  if (waiver.gpu.empty()) return true;
  const GpuId gpu = gpu_of_waiver(waiver, facts).value_or(GpuId::from_text(waiver.gpu));
  return part.kind == SubjectKind::gpu && gpu.is_same_gpu(part.gpu_id());
}

/// Its GPUs and ports. A blank subject for a finding that is about none.
std::vector<Subject> parts_blamed_by(const Finding& finding) {
  std::vector<Subject> parts = finding.subjects;
  std::erase_if(parts, [](const Subject& subject) {
    return subject.kind != SubjectKind::gpu && subject.kind != SubjectKind::port;
  });
  if (parts.empty()) parts.emplace_back();
  return parts;
}

const Waiver* waiver_for(std::string_view check, const Subject& part, const Facts& facts) {
  const auto waivers = waivers_in(facts);
  return first_where(waivers, [&](const Waiver& each) {
    return each.check == check && covers(each, part, facts);
  });
}

std::string waived_for(const Waiver& waiver) { return "waived: " + waiver.reason; }

std::string scope_of(const Waiver& waiver) {
  if (!waiver.port.empty()) return "port " + waiver.port;
  if (!waiver.gpu.empty()) return "GPU " + waiver.gpu;
  return waiver.check.starts_with("network.") ? "this node" : "all GPUs";
}

std::string why_unused(const Waiver& waiver, const Facts& facts) {
  if (!waiver.gpu.empty() && !gpu_of_waiver(waiver, facts)) return "matches no GPU of this node";
  const auto* network = facts.find<NetworkPorts>();
  const auto is_named = [&](const NetworkPort& port) { return names_port(waiver, port.name()); };
  if (!waiver.port.empty() && network != nullptr &&
      std::ranges::none_of(network->ports, is_named)) {
    return "matches no port of this node";
  }
  return "matches no finding";
}

}  // namespace

bool names_port(const Waiver& waiver, std::string_view port) {
  return waiver.port == port || waiver.port == before(port, ":");
}

bool is_waived(std::string_view check, const GpuId& gpu, const Facts& facts) {
  return waiver_for(check, Subject::of(gpu), facts) != nullptr;
}

void apply_waivers(Verdict& verdict, std::string_view check, const Facts& facts) {
  for (Finding& finding : verdict.findings) {
    const std::vector<Subject> parts = parts_blamed_by(finding);
    const auto waiver_of = [&](const Subject& part) { return waiver_for(check, part, facts); };
    if (!std::ranges::all_of(parts, waiver_of)) continue;
    for (const Subject& part : parts) finding.because(waived_for(*waiver_of(part)));
    finding.as(Severity::note).needs(Action::none);
    verdict.passes.insert(verdict.passes.begin(), "waived: " + finding.summary);
  }
}

Strings unused_waivers(const std::vector<Finding>& findings, const Facts& facts) {
  Strings remarks;
  for (const Waiver& waiver : waivers_in(facts)) {
    const auto is_covered = [&](const Subject& part) { return covers(waiver, part, facts); };
    const auto took_it = [&](const Finding& finding) {
      return has(finding.checks, waiver.check) && has(finding.evidence, waived_for(waiver)) &&
             std::ranges::any_of(parts_blamed_by(finding), is_covered);
    };
    if (std::ranges::any_of(findings, took_it)) continue;
    remarks.push_back(formatted("The waiver of {} for {} is unused: it {}.", waiver.check,
                                scope_of(waiver), why_unused(waiver, facts)));
  }
  return remarks;
}

}  // namespace doctor::checks
