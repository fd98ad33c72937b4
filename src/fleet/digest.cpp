#include "fleet/digest.hpp"

#include <set>

#include "fleet/json_view.hpp"
#include "model/report.hpp"
#include "util/credentials.hpp"
#include "util/error.hpp"

namespace doctor::fleet {
namespace {

std::string text_of(const JsonView& value) {
  if (value.flag) return *value.flag ? "on" : "off";
  return value.number ? formatted("{}", *value.number) : shortened(value.text.value_or(""), 300);
}

void add_traits(const JsonView& report, NodeDigest& node) {
  const auto fact = [&](std::string_view name) -> const JsonView& {
    return report["facts"][name]["value"];
  };
  const auto add = [&](std::string_view trait, std::string value) {
    if (!value.empty()) node.traits.emplace_back(trait, std::move(value));
  };
  const auto add_of_gpus = [&](std::string_view trait, const JsonView& gpus, std::string_view key,
                               std::string_view otherwise) {
    std::set<std::string> values;
    for (const JsonView& gpu : gpus.elements()) {
      const std::string value = text_of(gpu[key]);
      values.emplace(value.empty() ? otherwise : std::string_view(value));
    }
    values.erase("");
    add(trait, join({values.begin(), values.end()}, " + "));
  };
  const std::string driver = text_of(fact("gpu_status")["driver_version"]);
  add("driver", driver.empty() ? text_of(fact("kernel_module")["version"]) : driver);
  add("kernel", text_of(fact("platform")["kernel"]));
  if (!node.gpus.empty()) add("GPU count", std::to_string(node.gpus.size()));
  add_of_gpus("GPU model", report["gpus"], "name", "");
  const JsonView& managed = fact("gpu_status")["gpus"];
  add_of_gpus("VBIOS", managed, "vbios", "");
  add_of_gpus("persistence mode", managed, "persistence", "");
  add_of_gpus("ECC mode", managed, "ecc", "");
  add_of_gpus("compute mode", managed, "compute_mode", "");
  add_of_gpus("MIG instances", managed, "mig_instances", "off");
}

}  // namespace

std::optional<NodeDigest> digest_report(std::string& json) {
  const std::vector<JsonView> values = JsonView::parse(json);
  const JsonView& report = values.front();
  if (report["schema_version"].number > current_schema_version)
    throw InputError("its schema is newer than this cuda-doctor reads");
  const auto verdict = enum_named<NodeVerdict>(text_of(report["status"]));
  if (!verdict) throw InputError("it is not a cuda-doctor report");
  if (!is_one_of(text_of(report["kind"]), {"validate", "check", ""})) return std::nullopt;

  NodeDigest node{text_of(report["host"]), text_of(report["created"]), *verdict};
  if (node.host == "host" && report["redacted"].flag == true) node.host.clear();
  for (const JsonView& finding : report["findings"].elements()) {
    const Severity severity =
        enum_named<Severity>(text_of(finding["severity"])).value_or(Severity::error);
    if (severity != Severity::note)
      node.faults.push_back(
          {text_of(finding["cause"]), severity, without_credentials(text_of(finding["summary"]))});
  }
  for (const JsonView& gpu : report["gpus"].elements()) {
    GpuDigest& digest = node.gpus.emplace_back(
        GpuDigest{leading_int(text_of(gpu["index"])).value_or(0), text_of(gpu["name"])});
    for (std::size_t i = 0; i < compared_rates.size(); ++i) {
      digest.rates.at(i) = gpu["measurements"][compared_rates.at(i).field].number.value_or(0);
    }
  }
  add_traits(report, node);
  return node;
}

}  // namespace doctor::fleet
