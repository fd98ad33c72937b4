#include "formats/cdi.hpp"

#include <yaml.h>

#include <span>

#include "formats/bytes.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/over_limit.hpp"

namespace doctor::formats {
namespace {

// LibYAML's time grows with the square of the depth, and each alias multiplies ours. A mistake in
// the text is left for the real reading to name.
void refuse_outsize_yaml(std::string_view text) {
  constexpr std::size_t most_levels = 12;
  constexpr int most_values = 100000;
  constexpr int most_aliases = 100;
  yaml_parser_t parser;
  yaml_parser_initialize(&parser);
  yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char*>(text.data()),
                               text.size());
  std::size_t depth = 0;
  int values = 0;
  int aliases = 0;
  std::string excess;
  yaml_event_t event;
  while (excess.empty() && yaml_parser_parse(&parser, &event) != 0) {
    const yaml_event_type_t type = event.type;
    yaml_event_delete(&event);
    if (type == YAML_STREAM_END_EVENT) break;
    if (type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT) ++depth;
    if (type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT) --depth;
    if (type == YAML_ALIAS_EVENT) ++aliases;
    if (depth > most_levels) excess = formatted("{} levels of nesting", most_levels);
    if (aliases > most_aliases) excess = formatted("{} aliases", most_aliases);
    if (++values > most_values) excess = formatted("{} values", most_values);
  }
  yaml_parser_delete(&parser);
  if (!excess.empty()) throw OverLimit("it has more than the limit of " + excess);
}

/// Each call takes null, or a node of another type, for an empty one.
class YamlDocument {
 public:
  using Node = const yaml_node_t*;

  explicit YamlDocument(std::string_view text) {
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char*>(text.data()),
                                 text.size());
    const bool is_read = yaml_parser_load(&parser, &document_) != 0;
    const std::string problem = formatted("line {}: {}", parser.problem_mark.line + 1,
                                          parser.problem != nullptr ? parser.problem : "");
    yaml_parser_delete(&parser);
    if (!is_read) throw FormatError(problem);
  }
  YamlDocument(const YamlDocument&) = delete;
  YamlDocument& operator=(const YamlDocument&) = delete;
  ~YamlDocument() { yaml_document_delete(&document_); }

  Node root() { return yaml_document_get_root_node(&document_); }

  Node member(Node mapping, std::string_view key) {
    if (mapping == nullptr || mapping->type != YAML_MAPPING_NODE) return nullptr;
    const auto& pairs = mapping->data.mapping.pairs;
    for (const yaml_node_pair_t& pair : std::span(pairs.start, pairs.top)) {
      if (text_of(node(pair.key)) == key) return node(pair.value);
    }
    return nullptr;
  }

  std::vector<Node> list(Node mapping, std::string_view key) {
    std::vector<Node> all;
    const Node sequence = member(mapping, key);
    if (sequence == nullptr || sequence->type != YAML_SEQUENCE_NODE) return all;
    const auto& items = sequence->data.sequence.items;
    for (const int index : std::span(items.start, items.top)) all.push_back(node(index));
    return all;
  }

  std::string text(Node mapping, std::string_view key) { return text_of(member(mapping, key)); }

 private:
  Node node(int index) { return yaml_document_get_node(&document_, index); }

  static std::string text_of(Node scalar) {
    if (scalar == nullptr || scalar->type != YAML_SCALAR_NODE) return {};
    return {reinterpret_cast<const char*>(scalar->data.scalar.value), scalar->data.scalar.length};
  }

  yaml_document_t document_{};
};

void add_edits(YamlDocument& yaml, YamlDocument::Node owner, CdiFile& file) {
  const auto* edits = yaml.member(owner, "containerEdits");
  for (const auto* mount : yaml.list(edits, "mounts")) {
    add_once(file.host_files, yaml.text(mount, "hostPath"));
  }
  for (const auto* hook : yaml.list(edits, "hooks")) {
    add_once(file.host_files, yaml.text(hook, "path"));
  }
  for (const auto* device : yaml.list(edits, "deviceNodes")) {
    const std::string path = or_else(yaml.text(device, "hostPath"), yaml.text(device, "path"));
    file.device_nodes[path] = yaml.text(device, "major");
  }
}

}  // namespace

CdiFile parse_cdi_file(std::string_view text) {
  if (trim(text).empty()) throw FormatError("it is empty");
  refuse_outsize_yaml(text);
  YamlDocument yaml(text);
  CdiFile file{yaml.text(yaml.root(), "cdiVersion"), yaml.text(yaml.root(), "kind")};
  add_edits(yaml, yaml.root(), file);
  for (const auto* device : yaml.list(yaml.root(), "devices")) {
    file.devices.push_back(yaml.text(device, "name"));
    add_edits(yaml, device, file);
  }
  if (file.version.empty() || file.kind.empty() || file.devices.empty()) {
    throw FormatError("it lacks cdiVersion, kind or devices");
  }
  return file;
}

}  // namespace doctor::formats
