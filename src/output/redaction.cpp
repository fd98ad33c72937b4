#include "output/redaction.hpp"

#include "model/facts/all.hpp"
#include "util/credentials.hpp"
#include "util/lists.hpp"
#include "util/path.hpp"
#include "util/unicode.hpp"

#include <functional>

namespace doctor::output {
namespace {

// The facts keep the shape of a real machine's, so that they can be judged again.
constexpr std::string_view stand_in_home = "/home/username";
constexpr std::string_view windows_stand_in_home = R"(C:\Users\username)";

/// Where a text stands, which decides how the home folder is written in it.
enum class Field { prose, command, environment, fact, host };

/// Passes all the text of a report through one function. A field's type says what it holds.
class TextRewriter {
 public:
  using Rewrite = std::function<std::string(const std::string&, Field)>;
  explicit TextRewriter(Rewrite rewrite) : rewrite_(std::move(rewrite)) {}

  Report rewritten(Report report) const {
    visit(report, Field::prose);
    visit(report.record.facts);
    for (Trial& trial : report.record.trials) {
      visit(trial.change, Field::fact);
      visit(trial.facts);
    }
    return report;
  }

 private:
  // These hold only the doctor's own words.
  void visit(Keyword&, Field) const {}
  void visit(ManualPage&, Field) const {}
  void visit(CatalogueEntry&, Field) const {}

  void visit(HostName& name, Field) const { name = rewrite_(name, Field::host); }
  // Only facts keep the bytes that are not UTF-8.
  void visit(std::string& text, Field field) const {
    text = rewrite_(field == Field::fact ? text : valid_utf8(text), field);
  }
  void visit(Fix& fix, Field) const {
    visit(fix.description, Field::prose);
    visit(fix.commands, Field::command);
    visit(fix.environment, Field::environment);
    visit(fix.proof, Field::prose);
  }
  void visit(Facts& facts) const {
    for_each_fact_type([&]<class T>(std::type_identity<T>) {
      Facts::Slot& slot = facts.slot(fact_id<T>);
      visit(slot.why, Field::fact);
      if (!slot.value) return;
      const auto copy = std::make_shared<T>(*facts.find<T>());
      visit(*copy, Field::fact);
      slot.value = copy;
    });
  }

  template <class T>
  void visit(T& value, Field field) const {
    if constexpr (is_a<T, std::optional>) {
      if (value) visit(*value, field);
    } else if constexpr (is_a<T, std::vector>) {
      for (auto& element : value) visit(element, field);
    } else if constexpr (is_a<T, std::map>) {
      for (auto& [key, element] : value) visit(element, field);
    } else if constexpr (Described<T>) {
      for_each_field(value, [&](const char*, auto& member) { visit(member, field); });
    }
  }

  Rewrite rewrite_;
};

// Such names point to nobody, and replacing them would garble commands and messages.
bool is_generic(std::string_view name) {
  return name.size() < 2 ||
         is_one_of(lowercase(name), {"root",   "user",   "host",   "nobody", "admin",   "ubuntu",
                                     "debian", "fedora", "nvidia", "cuda",   "gpu",     "localhost",
                                     "test",   "python", "conda",  "docker", "video",   "linux",
                                     "build",  "app",    "public", "shared", "default", "runner",
                                     "driver", "local",  "home",   "bin",    "lib",     "torch"});
}

std::string_view leading_name(std::string_view text) {
  return text.substr(0, static_cast<std::size_t>(std::find_if_not(text.begin(), text.end(),
                                                                  [](char c) {
                                                                    return is_word_char(c) ||
                                                                           c == '-' || c == '.' ||
                                                                           (c & 0x80) != 0;
                                                                  }) -
                                                 text.begin()));
}

class Redactor {
 public:
  explicit Redactor(const Report& report) {
    const Session session = report.record.facts.get<Session>().value_or({});
    shell_ = session.shell;
    windows_ = path::is_windows(session.home);
    add_home(session.home);
    add_name(users_, session.user);
    add_name(users_, session.value("SUDO_USER"));
    for (const std::string& host :
         {report.host, report.record.facts.get<Platform>().value_or({}).host}) {
      add_name(hosts_, host);
      add_name(hosts_, before(host, "."));
    }
  }

  /// Learns the names in text from another machine: its home folders and its shell prompts.
  void learn_from(std::string_view text) {
    for (const std::string_view parent : {"/home/", "/Users/", "\\Users\\"}) {
      for (auto at = text.find(parent); at != std::string_view::npos;
           at = text.find(parent, at + 1)) {
        const std::string_view name = trim(leading_name(text.substr(at + parent.size())), ".");
        add_name(users_, name);
        const bool starts_path = at == 0 || !is_word_char(text[at - 1]);
        if (parent[0] == '/' && starts_path && !name.empty())
          add_home(text.substr(at, parent.size() + name.size()));
      }
    }
    for (const std::string& word : words_of(text)) {
      const std::string_view user = leading_name(trim(word, "[("));
      const std::string_view rest = after(word, "@");
      const std::string_view host = leading_name(rest);
      const bool is_prompt =
          word.starts_with('[') || starts_with_any(rest.substr(host.size()), {":~", ":/"});
      if (!is_prompt || host.empty() || user.empty()) continue;
      add_name(users_, user);
      add_name(hosts_, host);
    }
  }

  std::string rewrite(std::string_view text, Field field) {
    std::string result;
    bool in_quotes = false;
    const bool powershell = field == Field::command && shell_ == Shell::powershell;
    std::size_t quotes_start = 0;
    for (std::size_t at = 0; at < text.size();) {
      const std::string_view rest = text.substr(at);
      const bool at_boundary = at == 0 || !is_alphanumeric(text[at - 1]);
      // "-I/home/alice" starts a path too.
      const bool after_option = at >= 2 && text[at - 2] == '-';
      std::size_t taken = 0;
      if ((at_boundary || after_option) && (taken = match(homes_, rest, true)) != 0) {
        result += home_text(field, in_quotes);
      } else if (at_boundary && (taken = match(hosts_, rest, false)) != 0) {
        result += "host";
      } else if (at_boundary && (taken = match(users_, rest, false)) != 0) {
        result += field == Field::command ? variable_text("USER", in_quotes) : "username";
      } else if (!at_boundary || ((taken = hide_uuid(rest, result)) == 0 &&
                                  (taken = hide_serial(rest, result)) == 0)) {
        taken = (powershell ? in_quotes && rest.starts_with("''")
                            : !in_quotes && rest.starts_with("\\'"))
                    ? 2
                    : 1;
        const bool is_quote = taken == 1 && rest[0] == '\'';
        if (is_quote && !in_quotes) quotes_start = result.size();
        in_quotes ^= is_quote;
        result += rest.substr(0, taken);
        // In PowerShell a sum of strings is one argument only in brackets.
        if (powershell && is_quote && !in_quotes &&
            contains(result.substr(quotes_start), " + $env:"))
          result.insert(quotes_start, "(") += ")";
      }
      at += taken;
    }
    return result;
  }

 private:
  static bool is_alphanumeric(char c) { return is_letter(c) || is_digit(c); }

  static void add_longest_first(Strings& list, std::string_view entry) {
    // As a command or a readable field spells it, too.
    for (const std::string& form :
         {valid_utf8(entry), std::string(entry), replace_all(entry, "'", "'\\''")})
      add_once(list, form);
    std::stable_sort(list.begin(), list.end(), [](const std::string& a, const std::string& b) {
      return a.size() > b.size();
    });
  }
  static void add_name(Strings& list, std::string_view name) {
    if (!is_generic(name) && !all_digits(name)) add_longest_first(list, name);
  }
  void add_home(std::string_view home) {
    if (path::is_absolute(home) &&
        !is_one_of(path::tidy(home), {"/", "/tmp", "/usr", "/opt", "/var", "/home"}))
      add_longest_first(homes_, path::tidy(home));
  }

  static std::size_t match(const Strings& names, std::string_view text, bool is_path) {
    const auto* name = first_where(names, [&](const std::string& candidate) {
      if (!text.starts_with(candidate)) return false;
      const char next = text.size() > candidate.size() ? text[candidate.size()] : ' ';
      return !is_alphanumeric(next) && !(is_path && (next == '_' || next == '-'));
    });
    return name != nullptr ? name->size() : 0;
  }

  std::string variable_text(std::string_view name, bool in_quotes) const {
    if (windows_ || shell_ == Shell::cmd) name = name == "HOME" ? "USERPROFILE" : "USERNAME";
    if (shell_ == Shell::cmd) return formatted("%{}%", name);
    if (shell_ == Shell::powershell)
      return in_quotes ? formatted("' + $env:{} + '", name) : formatted("${{env:{}}}", name);
    return in_quotes ? formatted("'\"${}\"'", name) : formatted("\"${}\"", name);
  }

  std::string home_text(Field field, bool in_quotes) const {
    if (field == Field::command) return variable_text("HOME", in_quotes);
    if (field == Field::fact) return std::string(windows_ ? windows_stand_in_home : stand_in_home);
    return field == Field::environment ? (windows_ ? "%USERPROFILE%" : "$HOME") : "~";
  }

  // A UUID may be cut short wherever it is unambiguous, so its first eight digits decide which GPU
  // it is.
  std::size_t hide_uuid(std::string_view text, std::string& result) {
    if (!starts_with_any(text, {"GPU-", "MIG-"})) return 0;
    const std::string_view digits = text.substr(
        4, std::min(text.find_first_not_of("0123456789abcdefABCDEF-", 4), text.size()) - 4);
    if (before(digits, "-").size() != 8 || digits.starts_with("00000")) return 0;
    const std::string key = lowercase(digits.substr(0, 8));
    add_once(uuids_, key);
    result += formatted("{}{:08}", text.substr(0, 4),
                        std::ranges::find(uuids_, key) - uuids_.begin() + 1);
    for (const char c : digits.substr(8)) result += c == '-' ? '-' : '0';
    return 4 + digits.size();
  }

  std::size_t hide_serial(std::string_view text, std::string& result) {
    if (!starts_with_any(text, {"Serial", "serial"})) return 0;
    const std::size_t start = text.substr(0, 64).find_first_not_of("SNserialnumbo_:=\"' .");
    if (start == std::string_view::npos) return 0;
    const std::string_view number = text.substr(
        start, std::min(text.find_first_not_of("0123456789", start), text.size()) - start);
    constexpr std::size_t shortest_serial = 8;
    if (number.size() < shortest_serial) return 0;
    add_once(serials_, std::string(number));
    result += formatted("{}{}", text.substr(0, start),
                        std::ranges::find(serials_, number) - serials_.begin() + 1);
    return start + number.size();
  }

  Shell shell_ = Shell::bash;
  bool windows_ = false;
  Strings homes_;
  Strings users_;
  Strings hosts_;
  Strings uuids_;
  Strings serials_;
};

}  // namespace

Report without_secrets(const Report& report) {
  const auto hide_secrets = [](const std::string& text, Field) {
    return without_credentials(text);
  };
  return TextRewriter(hide_secrets).rewritten(report);
}

Report redacted(const Report& report) {
  Redactor redactor(report);
  const auto learn_names = [&](const std::string& text, Field) {
    redactor.learn_from(text);
    return text;
  };
  const auto hide_names = [&](const std::string& text, Field field) -> std::string {
    if (field == Field::host) return text.empty() ? "" : "host";
    return redactor.rewrite(without_credentials(text), field);
  };
  Report result = TextRewriter(hide_names).rewritten(TextRewriter(learn_names).rewritten(report));
  result.redacted = true;
  return result;
}

}  // namespace doctor::output
