#include "output/report_json.hpp"

#include "model/facts/all.hpp"
#include "util/json.hpp"

namespace doctor::output {
namespace {

Json facts_as_json(const Facts& facts) {
  Json object = Json::object();
  for_each_fact_type([&]<class T>(std::type_identity<T>) {
    const Facts::Slot& slot = facts.slot(fact_id<T>);
    if (!slot.requested()) return;
    Json& entry = object[std::string(fact_keys[fact_id<T>])];
    if (const T* value = facts.find<T>()) {
      entry["value"] = as_json(*value);
    } else {
      entry["missing"] = as_json(slot.why);
    }
    entry["duration_ms"] = slot.duration_ms;
  });
  return object;
}

template <class T>
void read_fact(const Json& entry, Facts& facts) {
  Facts::Slot& slot = facts.slot(fact_id<T>);
  try {
    std::optional<T> value;
    read_member(entry, "value", value);
    if (value) {
      facts.set(std::move(*value));
    } else {
      slot.why = {Reason::not_recorded, "the report holds no value for it"};
      read_member(entry, "missing", slot.why);
    }
    read_member(entry, "duration_ms", slot.duration_ms);
  } catch (const InputError& error) {
    const std::string why =
        formatted("the report's {} can't be read: {}", fact_keys[fact_id<T>], error.what());
    slot = {nullptr, {Reason::not_recorded, why}};
  }
}

Facts read_facts(const Json& object) {
  expect_type(object, object.is_object(), "an object of facts");
  Facts facts;
  for_each_fact_type([&]<class T>(std::type_identity<T>) {
    const auto entry = object.find(std::string(fact_keys[fact_id<T>]));
    if (entry != object.end()) read_fact<T>(*entry, facts);
  });
  return facts;
}

Record read_record(const Json& object) {
  Record record{read_facts(object), {}};
  for (const Json& entry : object.value("trials", Json::array())) {
    Trial& trial = record.trials.emplace_back();
    read_member(entry, "change", trial.change);
    trial.facts = read_facts(entry.value("facts", Json()));
  }
  read_member(object, "searches", record.searches);
  return record;
}

Json report_as_json(const Report& report) {
  Json record = facts_as_json(report.record.facts);
  for (const Trial& trial : report.record.trials) {
    record["trials"].push_back(
        {{"change", as_json(trial.change)}, {"facts", facts_as_json(trial.facts)}});
  }
  if (!report.record.searches.empty()) record["searches"] = as_json(report.record.searches);
  Json json = as_json(report);
  // Facts keep every byte of a path, so that they are judged the same when read back.
  json["facts"] = with_strings(std::move(record), escape_bytes);
  return json;
}

}  // namespace

std::string report_to_json(const Report& report) {
  return json_text(report_as_json(report), true) + "\n";
}

std::string report_to_json_line(const Report& report) { return json_text(report_as_json(report)); }

Report report_from_json(std::string_view text) {
  Json json = parse_json(text);
  if (!json.contains("schema_version") || !json.contains("kind") || !json.contains("status")) {
    throw InputError(
        "it is JSON, but not a cuda-doctor report: it lacks schema_version, kind or status");
  }
  Report report;
  read_member(json, "schema_version", report.schema_version);
  if (report.schema_version > current_schema_version) {
    throw NewerSchemaError(formatted(
        "its schema version is {}, and this cuda-doctor reads up to {}: use a newer cuda-doctor",
        report.schema_version, current_schema_version));
  }
  if (report.schema_version < 1) {
    throw InputError(formatted("there is no schema version {}", report.schema_version));
  }
  read_json(json, report);
  if (json.contains("facts")) {
    report.record = read_record(with_strings(std::move(json["facts"]), unescape_bytes));
  }
  return report;
}

}  // namespace doctor::output
