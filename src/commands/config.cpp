#include "commands/config.hpp"

#include "checks/check.hpp"
#include "os/streams.hpp"
#include "util/error.hpp"
#include "util/lists.hpp"
#include "util/toml.hpp"

namespace doctor::commands {
namespace {

[[noreturn]] void refuse(const toml::source_region& where, const std::string& what) {
  throw InputError(formatted("line {}: {}", where.begin.line, what));
}

/// Remembers the keys that were asked for, so that any other is known to be a mistake.
class Section {
 public:
  explicit Section(const toml::node* node) : table_(node != nullptr ? node->as_table() : nullptr) {
    if (node != nullptr && table_ == nullptr) refuse(node->source(), "a table is expected here");
  }

  const toml::node* node(std::string_view key) {
    known_.emplace_back(key);
    return table_ != nullptr ? table_->get(key) : nullptr;
  }

  template <class T>
  void read(std::string_view key, std::optional<T>& into) {
    const toml::node* value = node(key);
    if (value == nullptr) return;
    constexpr bool numeric = std::is_arithmetic_v<T> && !std::is_same_v<T, bool>;
    into = value->is_number() == numeric ? value->value<T>() : std::nullopt;
    if constexpr (numeric) {
      if (!into || !(value->value_or(-1.0) >= 0))
        refuse(value->source(), formatted("{} takes a {}number, 0 or more", key,
                                          std::is_integral_v<T> ? "whole " : ""));
    } else if (!into) {
      refuse(value->source(),
             formatted("{} takes {}", key,
                       std::is_same_v<T, bool> ? "true or false" : "text in quotes"));
    }
  }

  template <class T>
  void read(std::string_view key, T& into) {
    std::optional<T> value;
    read(key, value);
    into = value.value_or(into);
  }

  void refuse_other_keys() const {
    if (table_ == nullptr) return;
    for (const auto& [key, value] : *table_) {
      if (!has(known_, key.str()))
        refuse(key.source(),
               formatted("unknown key '{}'{}", key.str(), suggestion(key.str(), known_)));
    }
  }

 private:
  const toml::table* table_;
  Strings known_;
};

Waiver read_waiver(const toml::node& node) {
  Waiver waiver;
  Section section(&node);
  for_each_field(waiver, [&](std::string_view name, auto& field) { section.read(name, field); });
  section.refuse_other_keys();
  Strings ids;
  for (const checks::Check& check : checks::all_checks()) {
    if (starts_with_any(check.id, {"health.", "stress."})) ids.emplace_back(check.id);
  }
  if (!has(ids, waiver.check))
    refuse(node.source(),
           formatted("a waiver needs a check of the health or stress area, not '{}'{}",
                     waiver.check, suggestion(waiver.check, ids)));
  if (trim(waiver.reason).empty()) refuse(node.source(), "a waiver needs a reason");
  waiver.gpu = lowercase(waiver.gpu);
  return waiver;
}

Expectations read_config(const toml::table& document) {
  Expectations expect;
  Section top(&document);
  Section node(top.node("expect"));
  node.read("gpus", expect.gpus);
  node.read("model", expect.model);
  node.read("driver", expect.driver);
  node.read("persistence", expect.persistence);
  node.read("ecc", expect.ecc);
  node.read("mig", expect.mig);
  const toml::node* limits_node = top.node("thresholds");
  Section limits(limits_node);
  for_each_field(expect.least, [&](std::string_view name, auto& field) {
    if (name.ends_with("_s")) limits.read(name, field);
  });
  limits.read("share_of_siblings", expect.share_of_siblings);
  limits.read("share_of_baseline", expect.share_of_baseline);
  limits.read("temperature_c", expect.temperature_c);
  limits.read("pcie_replays", expect.pcie_replays);
  if (std::max(expect.share_of_siblings, expect.share_of_baseline) > 1)
    refuse(limits_node->source(), "a share is at most 1, such as 0.9");
  if (const toml::node* waivers = top.node("waiver")) {
    if (!waivers->is_array()) refuse(waivers->source(), "each waiver is a [[waiver]] table");
    for (const toml::node& each : *waivers->as_array()) expect.waivers.push_back(read_waiver(each));
  }
  for (const Section* section : {&top, &node, &limits}) section->refuse_other_keys();
  return expect;
}

}  // namespace

Expectations load_config(const std::string& path) {
  constexpr std::size_t largest_config = 1U << 20;
  const std::string text = decoded_text(os::read_whole(path, largest_config));
  try {
    return read_config(toml::parse(text));
  } catch (const toml::parse_error& error) {
    throw InputError(formatted("can't read {}: line {}: {}", path, error.source().begin.line,
                               error.description()));
  } catch (const InputError& error) {
    throw InputError(formatted("can't read {}: {}", path, error.what()));
  }
}

}  // namespace doctor::commands
