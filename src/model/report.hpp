#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/facts/command.hpp"
#include "model/facts/request.hpp"
#include "model/facts/trial.hpp"
#include "model/finding.hpp"
#include "model/fleet.hpp"
#include "model/inspected_file.hpp"
#include "model/log_summary.hpp"
#include "model/peer_rate.hpp"
#include "model/private_text.hpp"
#include "model/verdict.hpp"
#include "util/text_kinds.hpp"

namespace doctor {

inline constexpr int current_schema_version = 1;

BOOST_DEFINE_ENUM_CLASS(ReportKind, check, explain, inspect, diff, validate, fleet, list, run,
                        advise)
BOOST_DEFINE_ENUM_CLASS(ReportStatus, healthy, warnings, broken, incomplete)
BOOST_DEFINE_ENUM_CLASS(Works, yes, no, unknown)

/// `ran`: the thing itself was done just now. `inspected`: only files were read.
BOOST_DEFINE_ENUM_CLASS(Basis, ran, inspected)

struct CapabilityResult {
  bool needed = false;
  Works works = Works::unknown;
  std::optional<Basis> basis;  ///< Reports of 0.1.0 have none.
};
BOOST_DESCRIBE_STRUCT(CapabilityResult, (), (needed, works, basis))

struct CheckResult {
  Keyword id;
  CheckStatus status = CheckStatus::skip;
  std::string summary;
  std::int64_t duration_ms = 0;
};
BOOST_DESCRIBE_STRUCT(CheckResult, (), (id, status, summary, duration_ms))

struct Tool {
  Keyword name = "cuda-doctor";
  Keyword version = DOCTOR_VERSION;
};
BOOST_DESCRIBE_STRUCT(Tool, (), (name, version))

struct CatalogueEntry {
  std::string id;
  std::string summary;
};
BOOST_DESCRIBE_STRUCT(CatalogueEntry, (), (id, summary))

struct GpuResult {
  int index = 0;
  std::string uuid;
  std::string pci;
  std::string name;
  Serial serial;  ///< Empty where the GPU has none, or NVML does not tell it.
  ReportStatus status = ReportStatus::healthy;  ///< `incomplete` for one that was not tested.
  Measurements measurements;
  std::optional<std::vector<PeerRate>> peers;  ///< Its row of the peer matrix.
};
BOOST_DESCRIBE_STRUCT(GpuResult, (), (index, uuid, pci, serial, name, status, measurements, peers))

struct Difference {
  std::string what;
  std::string a;
  std::string b;
  bool likely_culprit = false;
};
BOOST_DESCRIBE_STRUCT(Difference, (), (what, a, b, likely_culprit))

struct ManualPage {
  std::string cause;
  std::string title;
  std::string explanation;
  std::string remedy;
  Strings commands;
};
BOOST_DESCRIBE_STRUCT(ManualPage, (), (cause, title, explanation, remedy, commands))

struct CommandResult {
  int exit_code = 0;
  int runs = 1;
  GpuUse used_gpu = GpuUse::unknown;
  Strings libraries;
};
BOOST_DESCRIBE_STRUCT(CommandResult, (), (exit_code, runs, used_gpu, libraries))

struct Recommendation {
  std::string target;
  bool possible = true;
  Strings commands;
  std::string reason;
};
BOOST_DESCRIBE_STRUCT(Recommendation, (), (target, possible, commands, reason))

/// What every command produces. The optional parts belong to one command each.
struct Report {
  int schema_version = current_schema_version;
  ReportKind kind = ReportKind::check;
  Tool tool;
  Keyword created;
  HostName host;
  ReportStatus status = ReportStatus::healthy;
  std::int64_t duration_ms = 0;
  bool redacted = false;
  std::map<std::string, CapabilityResult> capabilities;
  std::vector<CheckResult> checks;
  std::vector<Finding> findings;
  std::optional<Strings> remarks;  ///< Plain statements that are no findings.
  std::optional<std::vector<CatalogueEntry>> entries;
  std::optional<ManualPage> manual;
  std::optional<std::vector<InspectedFile>> files;
  std::optional<std::vector<Difference>> differences;
  std::optional<std::vector<GpuResult>> gpus;
  std::optional<FleetSummary> fleet;
  std::optional<CommandResult> command;
  std::optional<LogSummary> log;
  std::optional<std::vector<Recommendation>> recommendations;
  /// Only in a ticket that was too long: how many items were dropped or cut, by their field.
  std::optional<std::map<std::string, std::uint64_t>> left_out;

  Record record;                    ///< Saved as "facts".
  EnvironmentChange proven_change;  ///< Every verified fix together, for `env`.
  PrivateText private_text;  ///< What was seen beside the report, such as in a log's other lines.
};
BOOST_DESCRIBE_STRUCT(Report, (),
                      (schema_version, kind, tool, created, host, status, duration_ms, redacted,
                       capabilities, checks, findings, remarks, entries, manual, files, differences,
                       gpus, fleet, command, log, recommendations, left_out))

}  // namespace doctor
