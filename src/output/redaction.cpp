#include "output/redaction.hpp"

#include <functional>
#include <memory>

#include "knowledge/credentials.hpp"
#include "knowledge/private_names.hpp"
#include "model/facts/all.hpp"
#include "output/fix_redaction.hpp"
#include "output/name_hider.hpp"
#include "util/lists.hpp"
#include "util/unicode.hpp"

namespace doctor::output {
namespace {

/// What a field holds.
enum class Holds { prose, fact, own_user, own_host, host, serial };

/// Passes all the text of a report through one function. A field's type says what it holds.
class TextRewriter {
 public:
  using Rewrite = std::function<std::string(const std::string&, Holds)>;
  /// Without a redactor, commands are text like any other.
  explicit TextRewriter(Rewrite rewrite, const FixRedactor* fixes = nullptr)
      : rewrite_(std::move(rewrite)), fixes_(fixes) {}

  Report rewritten(Report report) const {
    // Before all else, while their values are as they were.
    for (Finding& finding : report.findings) {
      for (Fix& fix : finding.fixes) {
        if (fixes_ != nullptr) fixes_->redact(fix, finding.culprits);
      }
    }
    visit(report, Holds::prose);
    visit(report.record.facts);
    for (Trial& trial : report.record.trials) {
      visit(trial.change, Holds::fact);
      visit(trial.facts);
    }
    visit(report.record.searches, Holds::fact);
    return report;
  }

 private:
  // These hold only the doctor's own words.
  void visit(Keyword&, Holds) const {}
  void visit(ManualPage&, Holds) const {}
  void visit(CatalogueEntry&, Holds) const {}

  void visit(UserName& name, Holds) const { name = rewrite_(name, Holds::own_user); }
  void visit(HostName& name, Holds) const { name = rewrite_(name, Holds::own_host); }
  void visit(Serial& serial, Holds) const { serial = rewrite_(serial, Holds::serial); }
  // Only facts keep the bytes that are not UTF-8.
  void visit(std::string& text, Holds holds) const {
    text = rewrite_(text, holds);
    if (holds != Holds::fact) text = valid_utf8(text);
  }
  void visit(Subject& subject, Holds holds) const {
    visit(subject.id, subject.kind == SubjectKind::host ? Holds::host : holds);
    visit(subject.serial, holds);
  }
  void visit(LogSummary& log, Holds holds) const {
    visit(log.hosts, Holds::host);
    visit(log.files, holds);
    visit(log.machine, holds);
    for (FailedProcesses& failure : log.failures) {
      visit(failure.host, Holds::host);
      visit(failure.file, holds);
      visit(failure.summary, holds);
    }
  }
  void visit(Fix& fix, Holds holds) const {
    visit(fix.description, holds);
    visit(fix.proof, holds);
    visit(fix.lasting, holds);
    if (fixes_ != nullptr) return;
    visit(fix.commands, holds);
    visit(fix.environment, holds);
  }
  void visit(Recommendation& advice, Holds holds) const {
    if (fixes_ != nullptr) fixes_->redact(advice);
    if (fixes_ == nullptr) visit(advice.commands, holds);
    visit(advice.target, holds);
    visit(advice.reason, holds);
  }
  void visit(Facts& facts) const {
    for_each_fact_type([&]<class T>(std::type_identity<T>) {
      Facts::Slot& slot = facts.slot(fact_id<T>);
      visit(slot.why, Holds::fact);
      if (!slot.value) return;
      const auto copy = shared_value(*facts.find<T>());
      visit(*copy, Holds::fact);
      slot.value = copy;
    });
  }

  template <class T>
  void visit(T& value, Holds holds) const {
    if constexpr (is_a<T, std::optional>) {
      if (value) visit(*value, holds);
    } else if constexpr (is_a<T, std::vector>) {
      for (auto& element : value) visit(element, holds);
    } else if constexpr (is_a<T, std::map>) {
      for (auto& [key, element] : value) visit(element, holds);
    } else if constexpr (Described<T>) {
      for_each_field(value, [&](const char*, auto& member) { visit(member, holds); });
    }
  }

  Rewrite rewrite_;
  const FixRedactor* fixes_;
};

void for_each_text(const Report& report,
                   const std::function<void(const std::string&, Holds)>& see) {
  TextRewriter([&](const std::string& text, Holds holds) {
    see(text, holds);
    return text;
  }).rewritten(report);
}

Strings secrets_in(const Report& report) {
  Strings secrets = report.private_text.secrets;
  for_each_text(report, [&](const std::string& text, Holds) {
    for (const std::string& secret : knowledge::credentials_in(text)) add_once(secrets, secret);
  });
  // One may be a part of another.
  std::ranges::sort(secrets, std::greater(), [](const std::string& s) { return s.size(); });
  return secrets;
}

NameHider hider_for(const Report& report, const PrivateText& names) {
  const Session session = report.record.facts.get<Session>().value_or({});
  const Platform platform = report.record.facts.get<Platform>().value_or({});
  Strings serials;
  for (const GpuResult& gpu : report.gpus.value_or(std::vector<GpuResult>{})) {
    serials.push_back(gpu.serial);
  }
  return {{session.user, session.home, {report.host, platform.host}}, names, serials};
}

}  // namespace

PrivateText private_text_in(const Report& report) {
  PrivateText found = report.private_text;
  found.secrets = secrets_in(report);
  for_each_text(report, [&](const std::string& text, Holds holds) {
    if (holds == Holds::host) found.hosts.insert(text);
    knowledge::learn_names(text, found);
  });
  const Session session = report.record.facts.get<Session>().value_or({});
  found.users.insert({session.value("SUDO_USER"), session.other_name});
  // A fleet's summary has numbered its nodes, and keeps that.
  if (report.fleet) found.hosts.clear();
  return found;
}

Report without_secrets(const Report& report) {
  const Strings secrets = secrets_in(report);
  const FixRedactor fixes(report, secrets, nullptr);
  const auto hide_secrets = [&](const std::string& text, Holds) {
    return knowledge::without_credentials(text, secrets);
  };
  return TextRewriter(hide_secrets, &fixes).rewritten(report);
}

Report redacted(const Report& report) {
  const PrivateText found = private_text_in(report);
  NameHider hider = hider_for(report, found);
  const FixRedactor fixes(report, found.secrets, &hider);
  const auto hide = [&](const std::string& text, Holds holds) -> std::string {
    if (text.empty()) return text;
    if (holds == Holds::own_host) return "host";
    if (holds == Holds::own_user) return hider.hide("~" + text, Field::fact).substr(1);
    if (holds == Holds::host) return hider.hide_host(text);
    if (holds == Holds::serial) return hider.hide_serial(text);
    return hider.hide(knowledge::without_credentials(text, found.secrets),
                      holds == Holds::fact ? Field::fact : Field::prose);
  };
  Report result = TextRewriter(hide, &fixes).rewritten(report);
  result.redacted = true;
  return result;
}

}  // namespace doctor::output
