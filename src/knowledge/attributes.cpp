#include "knowledge/attributes.hpp"

#include "knowledge/table.hpp"
#include "util/format.hpp"

namespace doctor::knowledge {
namespace {

struct AttributeName {
  int id = 0;
  std::string name;
};
BOOST_DESCRIBE_STRUCT(AttributeName, (), (id, name))

struct AttributeRange {
  int first = 0;
  int last = 0;
  Version since;
};
BOOST_DESCRIBE_STRUCT(AttributeRange, (), (first, last, since))

}  // namespace

std::string attribute_name(int id) {
  const auto* known = row_with(rows_of<AttributeName>("attribute-names"), &AttributeName::id, id);
  if (known == nullptr) return formatted("attribute {}", id);
  return formatted("CU_DEVICE_ATTRIBUTE_{} ({})", known->name, id);
}

std::optional<Version> attribute_known_since(int id) {
  for (const AttributeRange& range : rows_of<AttributeRange>("attribute-releases")) {
    if (id >= range.first && id <= range.last) return range.since;
  }
  return std::nullopt;
}

}  // namespace doctor::knowledge
