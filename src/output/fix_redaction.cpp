#include "output/fix_redaction.hpp"

#include <algorithm>

#include "knowledge/credentials.hpp"
#include "knowledge/variables.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"
#include "util/unicode.hpp"

namespace doctor::output {
namespace {

void add_sentence(std::string& words, std::string_view sentence) {
  if (!contains(words, sentence)) words.append(words.empty() ? "" : " ").append(sentence);
}

/// The entries that the old list has and the new one lacks. None where it differs in other ways.
Strings entries_removed(const Strings& old, const Strings& now) {
  Strings kept;
  Strings removed;
  for (const std::string& entry : old) {
    if (has(now, entry)) {
      kept.push_back(entry);
    } else {
      add_once(removed, entry);
    }
  }
  return kept == now ? removed : Strings{};
}

}  // namespace

FixRedactor::FixRedactor(const Report& report, Strings secrets, NameHider* hider)
    : session_(report.record.facts.get<Session>().value_or({})),
      shell_(report.log ? report.log->shell : session_.shell),
      secrets_(std::move(secrets)),
      hider_(hider) {}

std::vector<WordPart> FixRedactor::word_parts(const std::string& text, std::size_t start,
                                              Loss& loss) const {
  if (hider_ == nullptr) return {{text.substr(start)}};
  const bool windows = path::is_windows(session_.home) || shell_ == Shell::cmd;
  std::vector<WordPart> parts;
  for (const HiddenPart& part : hider_->parts_of(text, start)) {
    using enum HiddenPart::Kind;
    if (part.kind == own_home) {
      parts.push_back({windows ? "USERPROFILE" : "HOME", true});
    } else if (part.kind == own_user && !session_.lacks_user_variable) {
      parts.push_back({windows ? "USERNAME" : "USER", true});
    } else {
      parts.push_back({or_else(part.text, "username")});
      if (part.kind != HiddenPart::Kind::text) loss = std::max(loss, Loss::name);
    }
  }
  return parts;
}

FixRedactor::Loss FixRedactor::loss_in(const std::string& value) const {
  if (contains(knowledge::without_credentials(value, secrets_), knowledge::secret_mark)) {
    return Loss::secret;
  }
  Loss loss = Loss::none;
  word_parts(value, 0, loss);
  return loss;
}

FixRedactor::Redacted FixRedactor::redacted_command(const std::string& command) const {
  Loss loss = loss_in(command) == Loss::secret ? Loss::secret : Loss::none;
  const auto rewrite = [&](const std::string& literal, std::string_view before) {
    if (loss_in(literal) == Loss::secret) loss = Loss::secret;
    // A space keeps the literal from being a part of the word before.
    std::vector<WordPart> parts =
        word_parts(std::string(before) + " " + literal, before.size() + 1, loss);
    if (parts.size() == 1 && !parts[0].is_variable && parts[0].text == literal) parts.clear();
    return parts;
  };
  std::string text = with_literals_rewritten(shell_, command, rewrite);
  if (hider_ == nullptr) return {std::move(text), loss};
  // What spans several words, or is quoted in a way that is not known here.
  std::string hidden = hider_->hide(text, Field::prose);
  if (hidden != text) loss = std::max(loss, Loss::name);
  return {std::move(hidden), loss};
}

// It names only what goes, and so none of the private entries that stay.
std::string FixRedactor::removal_command(const std::string& variable, const std::string& value,
                                         const std::vector<Setting>& culprits) const {
  const std::string old = session_.value(variable);
  const bool is_options = knowledge::has_role(variable, knowledge::VariableRole::options);
  const char separator = is_options ? ' ' : ':';
  Strings entries;
  for (const Setting& culprit : culprits) {
    if (culprit.variable != variable) continue;
    if (culprit.kind != SettingKind::entry) return {};
    entries.push_back(culprit.value);
  }
  if (entries.empty()) entries = entries_removed(split(old, separator), split(value, separator));
  if (entries.empty() || contains(old + value, '\n') || path::is_windows(session_.home)) return {};
  Strings words;
  for (const std::string& entry : entries) {
    Loss loss = loss_in(entry);
    words.push_back(shell_word(shell_, word_parts(entry, 0, loss)));
    if (loss != Loss::none) return {};
  }
  return remove_entries_command(shell_, variable, separator, words);
}

FixRedactor::Loss FixRedactor::redact_commands(Strings& commands, std::string& words) const {
  Loss worst = Loss::none;
  for (std::string& command : commands) {
    Redacted redacted = redacted_command(command);
    command = std::move(redacted.text);
    worst = std::max(worst, redacted.loss);
  }
  if (worst == Loss::secret) {
    commands.clear();
    add_sentence(words, "Its command holds a secret and can't be shown, so do this by hand.");
  } else if (worst == Loss::name) {
    add_sentence(words, "It can't run as shown, as a name in it is redacted: see --no-redact.");
  }
  return worst;
}

void FixRedactor::redact(Fix& fix, const std::vector<Setting>& culprits) const {
  bool would_damage_variable = false;
  for (auto setting = fix.environment.begin(); setting != fix.environment.end();) {
    auto& [name, value] = *setting;
    const Loss loss = loss_in(value.value_or(""));
    const auto command = std::ranges::find(
        fix.commands, set_variable_command(shell_, name, value, session_.value(name)));
    if (command != fix.commands.end() && redacted_command(*command).loss != Loss::none) {
      const std::string removal = removal_command(name, value.value_or(""), culprits);
      would_damage_variable |= removal.empty();
      *command = or_else(removal, *command);
    }
    // JSON can't hold every byte.
    const bool is_lost = loss == Loss::secret || (value && valid_utf8(*value) != *value);
    if (is_lost || loss != Loss::none) fix.redacted = true;
    if (value && hider_ != nullptr) value = hider_->hide(*value, Field::environment);
    setting = is_lost ? fix.environment.erase(setting) : std::next(setting);
  }
  std::string words = fix.description;
  const Loss loss = redact_commands(fix.commands, words);
  if (loss == Loss::name && would_damage_variable) {
    fix.commands.clear();
    add_sentence(fix.description, "Its command can't run once redacted: --no-redact shows it.");
  } else {
    fix.description = words;
  }
  if (loss == Loss::none) return;
  fix.redacted = true;
  fix.verified = false;
}

void FixRedactor::redact(Recommendation& advice) const {
  redact_commands(advice.commands, advice.reason);
}

}  // namespace doctor::output
