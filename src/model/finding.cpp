#include "model/finding.hpp"

#include "util/lists.hpp"

namespace doctor {

bool Subject::operator==(const Subject& other) const {
  if (kind != other.kind) return false;
  return id == other.id || (kind == SubjectKind::gpu && gpu_id().is_same_gpu(other.gpu_id()));
}

Finding& Finding::about(const GpuId& gpu) {
  if (!gpu.str().empty()) add_once(subjects, Subject::of(gpu));
  return *this;
}

bool Finding::is_about(const GpuId& gpu) const { return has(subjects, Subject::of(gpu)); }

Finding& Finding::about(SubjectKind kind, std::string id) {
  if (!id.empty()) add_once(subjects, Subject{kind, std::move(id)});
  return *this;
}

Finding& Finding::because(std::string line) {
  if (!line.empty()) add_once(evidence, std::move(line));
  return *this;
}

Finding& Finding::fix(Fix remedy) {
  fixes.push_back(std::move(remedy));
  return *this;
}

Finding& Finding::fix(const std::vector<Fix>& remedies) {
  append(fixes, remedies);
  return *this;
}

Finding& Finding::as(Severity level) {
  severity = level;
  return *this;
}

Finding& Finding::as(Confidence level) {
  confidence = level;
  return *this;
}

Finding& Finding::as_warning_if(bool is_mild) {
  if (is_mild) severity = Severity::warning;
  return *this;
}

Finding& Finding::as_symptom() {
  symptom = true;
  return *this;
}

void Finding::merge(Finding other) {
  if (other.severity < severity) std::swap(*this, other);
  if (other.summary != summary) because("also: " + other.summary);
  for (const Subject& subject : other.subjects) add_once(subjects, subject);
  for (std::string& line : other.evidence) because(std::move(line));
  for (const Keyword& check : other.checks) add_once(checks, check);
  for (const Fix& remedy : other.fixes) {
    const auto is_same = [&](const Fix& known) {
      return known.description == remedy.description && known.commands == remedy.commands &&
             known.change() == remedy.change();
    };
    if (std::ranges::none_of(fixes, is_same)) fixes.push_back(remedy);
  }
  only_if_needed = only_if_needed && other.only_if_needed;
}

}  // namespace doctor
