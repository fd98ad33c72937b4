#include "knowledge/causes/signature.hpp"

#include "util/lists.hpp"

namespace doctor::knowledge::causes {

LogLine::LogLine(std::string_view text, std::string_view around, Place place)
    : line(text),
      surroundings(around),
      above(around.substr(0, place.begin)),
      below(around.substr(place.end)) {}

bool When::holds(const Values& values) const {
  for (const std::string& name : captured) {
    if (!values.contains(name)) return false;
  }
  for (const std::string& name : missing) {
    if (values.contains(name)) return false;
  }
  for (const auto& [name, choices] : is) {
    if (!values.contains(name) || !has(choices, values.at(name))) return false;
  }
  for (const auto& [name, regex] : matches) {
    Values unused;
    if (!values.contains(name) || !regex.search(values.at(name), unused)) return false;
  }
  return true;
}

bool Rule::has_its_words(const MatchText& text, const MatchText& surroundings) const {
  if (!text.has_each(with) || text.has(unless)) return false;
  return surroundings.has_each(nearby) && !surroundings.has(unless_nearby);
}

std::vector<const Rule*> Signature::rules() const {
  std::vector<const Rule*> all;
  all.reserve(variant.size() + 1);
  for (const Rule& rule : variant) all.push_back(&rule);
  all.push_back(this);
  return all;
}

std::optional<Place> Signature::find_in(const LogLine& log) const {
  if (!has_its_words(log.line, log.surroundings)) return std::nullopt;
  return log.line.find(phrases);
}

Values Signature::captured_in(const LogLine& log) const {
  Values values;
  for (const Regex& regex : capture) regex.search(log.line.text(), values);
  for (const Regex& regex : capture_below) {
    regex.search(std::string(log.line.text()).append(log.below), values);
  }
  for (const Regex& regex : capture_nearby) regex.search(log.surroundings.text(), values);
  return values;
}

bool names_a_cause(Weight weight) {
  return weight == Weight::consequence || weight >= Weight::symptom;
}

}  // namespace doctor::knowledge::causes
