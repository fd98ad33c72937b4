#include "output/report_json.hpp"

#include "model/facts/all.hpp"
#include "output/repeats.hpp"
#include "util/json.hpp"

namespace doctor::output {
namespace {

/// All that depends on a fact's type. The rest is compiled once, for all facts.
struct FactCodec {
  Json (*write)(const void* value);
  std::shared_ptr<const void> (*read)(const Json& entry);  ///< Null where it holds no value.
};

template <class T>
Json write_fact_value(const void* value) {
  return as_json(*static_cast<const T*>(value));
}

template <class T>
std::shared_ptr<const void> read_fact_value(const Json& entry) {
  std::optional<T> value;
  read_member(entry, "value", value);
  if (!value) return nullptr;
  return shared_value(std::move(*value));
}

#define DOCTOR_FACT_CODEC(Type, key) FactCodec{write_fact_value<Type>, read_fact_value<Type>},
constexpr std::array fact_codecs{DOCTOR_FACT_LIST(DOCTOR_FACT_CODEC)};
#undef DOCTOR_FACT_CODEC

Json facts_as_json(const Facts& facts) {
  Json object = Json::object();
  for (FactId id = 0; id < fact_keys.size(); ++id) {
    const Facts::Slot& slot = facts.slot(id);
    if (!slot.requested()) continue;
    Json& entry = object[std::string(fact_keys.at(id))];
    if (slot.value) {
      entry["value"] = fact_codecs.at(id).write(slot.value.get());
    } else {
      entry["missing"] = as_json(slot.why);
    }
    entry["duration_ms"] = slot.duration_ms;
  }
  return object;
}

Facts::Slot read_fact(const Json& entry, FactId id) {
  try {
    Facts::Slot slot{fact_codecs.at(id).read(entry)};
    if (!slot.value) {
      slot.why = {Reason::not_recorded, "the report holds no value for it"};
      read_member(entry, "missing", slot.why);
    }
    read_member(entry, "duration_ms", slot.duration_ms);
    return slot;
  } catch (const InputError& error) {
    const std::string why =
        formatted("the report's {} can't be read: {}", fact_keys.at(id), error.what());
    return {nullptr, {Reason::not_recorded, why}};
  }
}

Facts read_facts(const Json& object) {
  expect_type(object, object.is_object(), "an object of facts");
  Facts facts;
  for (FactId id = 0; id < fact_keys.size(); ++id) {
    const auto entry = object.find(std::string(fact_keys.at(id)));
    if (entry != object.end()) facts.slot(id) = read_fact(*entry, id);
  }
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

}  // namespace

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

std::string report_to_json(const Report& report) {
  // That release left no member out, and its reports must come back whole.
  std::optional<WithDefaults> whole;
  if (report.tool.version == "0.1.0") whole.emplace();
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
  unfold_repeats(json);
  read_json(json, report);
  if (json.contains("facts")) {
    report.record = read_record(with_strings(std::move(json["facts"]), unescape_bytes));
  }
  return report;
}

}  // namespace doctor::output
