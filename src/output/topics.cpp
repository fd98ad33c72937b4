#include "output/topics.hpp"

#include "util/lists.hpp"

namespace doctor::output {
namespace {

struct TopicRule {
  std::string_view name;
  std::string_view areas;
  std::string_view headline;  ///< Empty for a topic that is shown only where it has bad news.
};

constexpr TopicRule topic_rules[] = {
    {"GPU", "gpu health", "gpu.present"},
    {"Driver", "driver module", "driver.init"},
    {"Devices", "device", "device.attributes"},
    {"Compiler", "compiler", "compiler.supported"},
    {"Toolkit", "toolkit libraries", "toolkit.nvcc-on-path"},
    {"Kernel", "kernel", "kernel.run-ptx"},
    {"Python", "python", "python.packages"},
    {"Setup", "container environment", ""},
};

using Results = std::vector<const CheckResult*>;

const CheckResult* first_with(const Results& results, CheckStatus status) {
  const auto* found =
      first_where(results, [&](const CheckResult* result) { return result->status == status; });
  return found != nullptr ? *found : nullptr;
}

Topic kernel_topic(const Results& results) {
  Strings compiled;
  Strings ran;
  for (const CheckResult* result : results) {
    if (result->status != CheckStatus::pass) continue;
    const std::string form =
        result->id.ends_with("nvcc") ? "nvcc" : (result->id.ends_with("ptx") ? "PTX" : "NVRTC");
    (contains(result->id, "compile") ? compiled : ran).push_back(form);
  }
  if (!ran.empty())
    return {"Kernel", CheckStatus::pass,
            formatted("runs and gives the right answer ({})", join(ran, ", "))};
  Strings parts;
  if (!compiled.empty()) parts.push_back(formatted("compiles ({})", join(compiled, ", ")));
  const auto* run =
      first_where(results, [](const CheckResult* result) { return contains(result->id, "run"); });
  if (run != nullptr || parts.empty())
    parts.push_back(
        replace_all((run != nullptr ? *run : results.front())->summary, "not checked", "not run"));
  return {"Kernel", run == nullptr && !compiled.empty() ? CheckStatus::pass : CheckStatus::skip,
          join(parts, "; ")};
}

}  // namespace

std::vector<Topic> topics_of(const Report& report) {
  std::vector<Topic> topics;
  for (const TopicRule& rule : topic_rules) {
    Results results;
    for (const CheckResult& check : report.checks) {
      if (has(words_of(rule.areas), before(check.id, "."))) results.push_back(&check);
    }
    if (results.empty()) continue;
    const CheckResult* shown = nullptr;
    for (const CheckStatus status : {CheckStatus::fail, CheckStatus::error, CheckStatus::warn}) {
      if (shown == nullptr) shown = first_with(results, status);
    }
    if (rule.headline.empty() && !topics.empty() &&
        (shown == nullptr || std::ranges::any_of(topics, [&](const Topic& topic) {
           return topic.summary == shown->summary;
         }))) {
      continue;
    }
    if (shown == nullptr && rule.name == "Kernel") {
      topics.push_back(kernel_topic(results));
      continue;
    }
    if (shown == nullptr) {
      const auto* headline = first_where(
          results, [&](const CheckResult* result) { return result->id == rule.headline; });
      shown = headline != nullptr ? *headline : results.front();
    }
    topics.push_back({std::string(rule.name), shown->status, shown->summary});
  }
  return topics;
}

std::string capability_line(const Report& report) {
  if (report.gpus) return formatted("Node {}: {}.", report.host, report.status);
  Strings answers;
  for (const auto& [name, label] :
       {std::pair{"run", "Run CUDA programs"}, {"build", "Build them"}, {"python", "Python"}}) {
    const auto found = report.capabilities.find(name);
    if (found == report.capabilities.end() ||
        (!found->second.needed && found->second.works == Works::unknown))
      continue;
    answers.push_back(formatted(
        "{}: {}.", answers.empty() && found->first == "build" ? "Build CUDA programs" : label,
        found->second.works));
  }
  return join(answers, "  ");
}

std::string tally(const Report& report) {
  Strings counts;
  for (const auto& [severity, noun] : {std::pair{Severity::error, "problem"},
                                       {Severity::warning, "warning"},
                                       {Severity::note, "note"}}) {
    const auto count = std::ranges::count(report.findings, severity, &Finding::severity);
    if (count > 0) counts.push_back(counted(static_cast<std::size_t>(count), noun));
  }
  if (report.status == ReportStatus::incomplete) counts.insert(counts.begin(), "No verdict");
  return counts.empty() ? "No problems" : join(counts, ", ");
}

std::string fix_heading(const Fix& fix, bool first, bool live) {
  const std::string_view word = first ? "Fix" : "Or";
  if (!fix.proof.empty())
    return formatted("{} (tried{}: {})", word, live ? " just now" : "", fix.proof);
  const bool by_sudo = std::ranges::any_of(
      fix.commands, [](const std::string& command) { return command.starts_with("sudo "); });
  return formatted("{}{}", word,
                   !fix.needs_root
                       ? ""
                       : (by_sudo ? " (needs root; if you have no sudo, send this to your admin)"
                                  : " (needs admin rights)"));
}

}  // namespace doctor::output
