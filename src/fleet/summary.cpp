#include "fleet/summary.hpp"

#include <cmath>
#include <set>

#include "knowledge/causes.hpp"
#include "util/lists.hpp"
#include "util/node_set.hpp"
#include "util/shell.hpp"

namespace doctor::fleet {
namespace {

void keep_newest_and_add_silent(Collection& collection) {
  auto& nodes = collection.nodes;
  for (const std::string& name : collection.expected) nodes.push_back({.host = name});
  // A report may give the node's full name where the node set has its short one.
  const std::set<std::string_view> expected(collection.expected.begin(), collection.expected.end());
  for (NodeDigest& node : nodes) {
    if (!expected.contains(node.host) && expected.contains(before(node.host, ".")))
      node.host = std::string(before(node.host, "."));
  }
  // Of equals the later stays: JSON Lines are appended to.
  std::reverse(nodes.begin(), nodes.end());
  std::stable_sort(nodes.begin(), nodes.end(), [](const NodeDigest& a, const NodeDigest& b) {
    if (a.host != b.host)
      return a.host.size() != b.host.size() ? a.host.size() < b.host.size() : a.host < b.host;
    if ((a.verdict == NodeVerdict::silent) != (b.verdict == NodeVerdict::silent))
      return b.verdict == NodeVerdict::silent;
    return a.created > b.created;
  });
  nodes.erase(
      std::unique(nodes.begin(), nodes.end(),
                  [](const NodeDigest& a, const NodeDigest& b) { return a.host == b.host; }),
      nodes.end());
}

double median_of(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

struct Norm {
  double median = 0;
  double floor = 0;
};

// The median absolute deviation gives the spread, which a few bad GPUs can't inflate.
Norm norm_of(std::vector<double> rates, double least_gap) {
  constexpr double mad_to_sigma = 1.4826;
  if (rates.size() < 3) return {};
  const double median = median_of(rates);
  for (double& rate : rates) rate = std::abs(rate - median);
  // Many GPUs give more chances of a stray value; few give a rough estimate of the spread.
  const double sigmas = rates.size() >= 100 ? 5 : 3.5;
  return {median, median - std::max(least_gap * median, sigmas * mad_to_sigma * median_of(rates))};
}

void mark_outliers(std::vector<NodeDigest>& nodes, std::size_t rate, FleetSummary& summary) {
  const ComparedRate& compared = compared_rates.at(rate);
  std::map<std::string_view, std::vector<double>> by_model;
  for (const NodeDigest& node : nodes) {
    for (const GpuDigest& gpu : node.gpus) {
      if (gpu.rates.at(rate) > 0) by_model[gpu.model].push_back(gpu.rates.at(rate));
    }
  }
  std::map<std::string_view, Norm> norms;
  for (auto& [model, rates] : by_model)
    norms[model] = norm_of(std::move(rates), compared.least_gap);
  for (NodeDigest& node : nodes) {
    for (GpuDigest& gpu : node.gpus) {
      const double value = gpu.rates.at(rate);
      const Norm norm = norms[gpu.model];
      if (value <= 0 || value >= norm.floor) continue;
      gpu.outlier.at(rate) = true;
      summary.outliers.push_back(
          {node.host, gpu.index, std::string(compared.field), value, norm.median});
      // A node that has condemned its slow GPU itself stays in that one group.
      const auto* own = first_where(node.faults, [](const NodeFault& fault) {
        return fault.cause == name_of(Cause::gpu_degraded);
      });
      node.faults.push_back(
          {name_of(Cause::gpu_degraded), own != nullptr ? own->severity : Severity::warning,
           formatted("GPU {} is {:.0f}% below its peers ({}: {:.0f} against {:.0f})", gpu.index,
                     100 * (1 - value / norm.median), compared.label, value, norm.median)});
      if (node.verdict == NodeVerdict::healthy) node.verdict = NodeVerdict::warnings;
    }
  }
}

std::vector<Drift> find_drift(const std::vector<NodeDigest>& nodes) {
  std::map<std::pair<std::string_view, std::string_view>, std::map<std::string_view, Strings>>
      holders;
  for (const NodeDigest& node : nodes) {
    // A fleet may mix GPU models, each with firmware and settings of its own.
    const std::string_view model = node.gpus.empty() ? std::string_view() : node.gpus.front().model;
    for (const auto& [trait, value] : node.traits)
      holders[{trait, is_one_of(trait, {"driver", "kernel"}) ? "" : model}][value].push_back(
          node.host);
  }
  std::vector<Drift> drift;
  for (const auto& [key, values] : holders) {
    const std::string_view trait = key.first;
    const auto usual =
        std::ranges::max_element(values, {}, [](const auto& value) { return value.second.size(); });
    for (const auto& [value, hosts] : values) {
      if (value != usual->first)
        drift.push_back({std::string(trait), std::string(usual->first), std::string(value),
                         fold_node_set(hosts)});
    }
  }
  return drift;
}

NodeGroup group_of(const std::string& what, const Strings& hosts) {
  return {what, fold_node_set(hosts), static_cast<int>(hosts.size())};
}

struct AffectedNodes {
  Strings hosts;
  Strings examples;
};

void group_by_cause(const std::vector<NodeDigest>& nodes, Report& report, FleetSummary& summary) {
  constexpr std::size_t most_examples = 3;
  std::map<std::pair<Severity, std::string>, AffectedNodes> groups;
  std::map<std::string, Strings> to_drain;
  for (const NodeDigest& node : nodes) {
    for (const NodeFault& fault : node.faults) {
      AffectedNodes& group = groups[{fault.severity, fault.cause}];
      if (!group.hosts.empty() && group.hosts.back() == node.host) continue;
      group.hosts.push_back(node.host);
      if (group.examples.size() < most_examples)
        group.examples.push_back(node.host + ": " + fault.summary);
    }
    // A name that is none could turn the command on other nodes.
    if (node.verdict == NodeVerdict::broken && is_node_name(node.host) &&
        lowercase(node.host) != "all")
      to_drain[node.faults.empty() ? "broken" : node.faults.front().cause].push_back(node.host);
  }
  for (const auto& [key, group] : groups) {
    const NodeGroup& folded = summary.causes.emplace_back(group_of(key.second, group.hosts));
    Finding& finding = report.findings.emplace_back();
    finding.cause = key.second;
    finding.as(key.first).summary =
        formatted("{} ({})", folded.nodes, counted(group.hosts.size(), "node"));
    finding.evidence = group.examples;
    if (const auto page = knowledge::manual_page(key.second)) finding.fix(Fix{page->remedy});
  }
  for (const auto& [cause, hosts] : to_drain) {
    summary.drain_commands.push_back(formatted("scontrol update NodeName={} State=DRAIN Reason={}",
                                               shell_word(Shell::bash, fold_node_set(hosts)),
                                               shell_word(Shell::bash, "cuda-doctor: " + cause)));
  }
}

}  // namespace

Report summarize(Collection& collection) {
  keep_newest_and_add_silent(collection);
  Report report{.kind = ReportKind::fleet};
  FleetSummary& summary = report.fleet.emplace(FleetSummary{
      .nodes = static_cast<int>(collection.nodes.size()), .unreadable = collection.unreadable});
  for (std::size_t rate = 0; rate < compared_rates.size(); ++rate)
    mark_outliers(collection.nodes, rate, summary);
  summary.drift = find_drift(collection.nodes);
  group_by_cause(collection.nodes, report, summary);

  std::map<NodeVerdict, Strings> by_verdict;
  std::map<std::string, Strings> by_excuse;
  for (NodeDigest& node : collection.nodes) {
    by_verdict[node.verdict].push_back(node.host);
    if (node.verdict != NodeVerdict::silent) continue;
    const std::string excuse =
        collection.excuses.contains(node.host) ? collection.excuses.at(node.host) : "no report";
    by_excuse[excuse].push_back(node.host);
    node.faults.push_back({"", Severity::error, excuse});
  }
  for (const auto& [verdict, hosts] : by_verdict)
    summary.verdicts.push_back(group_of(name_of(verdict), hosts));
  for (const auto& [excuse, hosts] : by_excuse)
    summary.not_heard_from.push_back(group_of(excuse, hosts));
  if (by_verdict.contains(NodeVerdict::warnings) || !summary.drift.empty())
    report.status = ReportStatus::warnings;
  if (by_verdict.contains(NodeVerdict::incomplete) || !summary.unreadable.empty())
    report.status = ReportStatus::incomplete;
  if (by_verdict.contains(NodeVerdict::broken) || by_verdict.contains(NodeVerdict::silent))
    report.status = ReportStatus::broken;
  return report;
}

}  // namespace doctor::fleet
