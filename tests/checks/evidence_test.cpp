#include "checks/cases.hpp"
#include "checks/check.hpp"
#include "engine/assessment.hpp"
#include "os/files.hpp"
#include "output/report_json.hpp"

/// No pass without evidence, and no blame without it. Each test takes one fact away from a machine.
namespace doctor::testing {
namespace {

constexpr std::array losses{Reason::denied, Reason::timed_out, Reason::crashed};

struct Sample {
  std::string name;
  Record record;
};

std::vector<Sample> recorded_machines() {
  std::vector<Sample> samples;
  for (const std::string folder : {"hopper", "windows", "schema-1"}) {
    for (const std::string& file :
         os::real_files().matching(source_path("tests/scenarios/" + folder), "*.json")) {
      const Record record = output::report_from_json(file_text(file)).record;
      if (record.facts.find<Request>() != nullptr) samples.push_back({file, record});
    }
  }
  REQUIRE(samples.size() > 20);
  return samples;
}

std::vector<Sample> made_up_machines() {
  std::vector<Sample> samples;
  const auto add = [&](const std::vector<Case>& cases, const World& start) {
    for (const Case& each : cases) {
      World world = start;
      each.change(world);
      samples.push_back({each.name, {world.facts}});
    }
  };
  add(all_cases(), World());
  add(node_cases(), sound_node());
  return samples;
}

// The request is the caller's own words, so it can't be lost.
std::vector<FactId> facts_of(const Record& record) {
  std::vector<FactId> ids;
  for (FactId id = 0; id < fact_keys.size(); ++id) {
    if (id != fact_id<Request> && record.facts.slot(id).requested()) ids.push_back(id);
  }
  return ids;
}

Record without(Record record, FactId id, Reason reason) {
  record.facts.slot(id) = {nullptr, {reason, "it was lost"}};
  return record;
}

// A driver that fails still fails where the user can't read why. These name that symptom alone.
bool names_no_culprit(const Finding& finding) {
  return finding.is(Cause::driver_error_unknown) || finding.is(Cause::kernel_module_not_loaded);
}

void check_no_new_blame(const Report& whole, const Report& partial, bool recorded) {
  for (const Finding& finding : partial.findings) {
    if (finding.severity == Severity::note) continue;
    const bool known = std::ranges::any_of(whole.findings, [&](const Finding& earlier) {
      return earlier.cause == finding.cause && earlier.severity != Severity::note;
    });
    const bool less_exact = !recorded && !faults(whole).empty() && names_no_culprit(finding);
    CHECK_MESSAGE((known || less_exact), finding.cause);
  }
}

// What the user may not read is skipped, and the report says so. Any other loss leaves it open.
void check_fault_is_not_lost(const Report& whole, const Report& partial, Reason reason) {
  if (whole.status != ReportStatus::broken || partial.status != ReportStatus::healthy) return;
  CHECK(reason == Reason::denied);
  for (const CheckResult& result : whole.checks) {
    if (result.status != CheckStatus::fail) continue;
    CHECK(status_of(partial, result.id) == CheckStatus::skip);
  }
}

TEST_CASE("a fact that is lost from a recorded machine brings no new fault") {
  for (const Sample& sample : recorded_machines()) {
    const Report whole = engine::assess(sample.record);
    for (const FactId id : facts_of(sample.record)) {
      for (const Reason reason : losses) {
        INFO(sample.name, ": ", fact_keys.at(id), " ", reason);
        const Report partial = engine::assess(without(sample.record, id, reason));
        check_no_new_blame(whole, partial, true);
        if (whole.status == ReportStatus::broken) CHECK(partial.status != ReportStatus::healthy);
      }
    }
  }
}

TEST_CASE("a fact that is lost from a made-up machine brings no new fault") {
  for (const Sample& sample : made_up_machines()) {
    const Report whole = engine::assess(sample.record);
    for (const FactId id : facts_of(sample.record)) {
      for (const Reason reason : losses) {
        INFO(sample.name, ": ", fact_keys.at(id), " ", reason);
        const Report partial = engine::assess(without(sample.record, id, reason));
        check_no_new_blame(whole, partial, false);
        check_fault_is_not_lost(whole, partial, reason);
      }
    }
  }
}

std::vector<Facts::Slot> values_seen(FactId id, const std::vector<Sample>& samples) {
  std::vector<Facts::Slot> values;
  for (const Sample& sample : samples) {
    const Facts::Slot& slot = sample.record.facts.slot(id);
    if (slot.value && std::ranges::count(values, slot.value, &Facts::Slot::value) == 0) {
      values.push_back(slot);
    }
  }
  return values;
}

// It may pass without a fact only where it would pass whatever that fact says.
void check_pass_needs_no(FactId id, const checks::Check& check, Facts facts,
                         const std::vector<Facts::Slot>& values) {
  CHECK(!check.rule.inputs.required[id]);
  CHECK(!check.rule.inputs.evidence[id]);
  for (const Facts::Slot& value : values) {
    facts.slot(id) = value;
    const Verdict verdict = check.judge(facts);
    CHECK_MESSAGE(verdict.status() == CheckStatus::pass, verdict.summary());
  }
}

TEST_CASE("no check passes because a fact is missing") {
  std::vector<Sample> samples = recorded_machines();
  append(samples, made_up_machines());
  for (const Sample& sample : samples) {
    for (const FactId id : facts_of(sample.record)) {
      const auto values = values_seen(id, samples);
      for (const Reason reason : losses) {
        const Facts facts = without(sample.record, id, reason).facts;
        for (const checks::Check& check : checks::all_checks()) {
          if (!check.rule.inputs.all()[id] || check.judge(facts).status() != CheckStatus::pass) {
            continue;
          }
          INFO(sample.name, ": ", check.id, " without ", fact_keys.at(id), ", ", reason);
          check_pass_needs_no(id, check, facts, values);
        }
      }
    }
  }
}

}  // namespace
}  // namespace doctor::testing
