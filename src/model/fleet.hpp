#pragma once

#include <array>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/finding.hpp"
#include "util/text_kinds.hpp"

namespace doctor {

/// The first four are a report's own; a `silent` node gave none.
BOOST_DEFINE_ENUM_CLASS(NodeVerdict, healthy, warnings, broken, incomplete, silent)

struct ComparedRate {
  std::string_view field;
  std::string_view label;
  /// An outlier is at least this share below the median. Host copies vary much between runs on a
  /// healthy node.
  double least_gap;
};

inline constexpr std::array compared_rates{
    ComparedRate{"memory_copy_gb_s", "memory copy, GB/s", 0.055},
    ComparedRate{"tensor_tflop_s", "tensor compute, TFLOP/s", 0.055},
    ComparedRate{"host_to_device_gb_s", "host to device, GB/s", 0.2},
    ComparedRate{"device_to_host_gb_s", "device to host, GB/s", 0.2}};

struct GpuDigest {
  int index = 0;
  std::string model;
  std::array<double, compared_rates.size()> rates{};  ///< 0 where not measured.
  std::array<bool, compared_rates.size()> outlier{};
};

struct NodeFault {
  std::string cause;
  Severity severity = Severity::error;
  std::string summary;
};

struct NodeTrait {
  std::string_view name;
  std::string value;
  bool per_model = false;  ///< A fleet may mix GPU models, each with its own firmware and settings.
};

/// The little of a node's report that a summary needs.
struct NodeDigest {
  std::string host;
  std::string created;
  NodeVerdict verdict = NodeVerdict::silent;
  std::vector<NodeFault> faults;
  std::vector<GpuDigest> gpus;
  std::vector<NodeTrait> traits;
  std::set<std::string> unknown_values;  ///< Those from a newer release that bear on its verdict.
};

struct NodeGroup {
  std::string what;  ///< A cause, a verdict, or why nodes were not heard from.
  std::string nodes;
  int count = 0;
};
BOOST_DESCRIBE_STRUCT(NodeGroup, (), (what, nodes, count))

struct Drift {
  std::string trait;
  std::string usual;
  std::string value;
  std::string nodes;
};
BOOST_DESCRIBE_STRUCT(Drift, (), (trait, usual, value, nodes))

struct Outlier {
  HostName host;
  int gpu = 0;
  std::string measurement;
  double value = 0;
  double median = 0;
};
BOOST_DESCRIBE_STRUCT(Outlier, (), (host, gpu, measurement, value, median))

struct FleetSummary {
  int nodes = 0;
  std::vector<NodeGroup> verdicts;
  std::vector<NodeGroup> causes;
  std::vector<NodeGroup> not_heard_from;
  std::vector<Drift> drift;
  std::vector<Outlier> outliers;
  Strings unreadable;
  Strings drain_commands;
};
BOOST_DESCRIBE_STRUCT(FleetSummary, (),
                      (nodes, verdicts, causes, not_heard_from, drift, outliers, unreadable,
                       drain_commands))

}  // namespace doctor
