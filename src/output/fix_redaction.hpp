#pragma once

#include "model/facts/machine.hpp"
#include "model/report.hpp"
#include "output/name_hider.hpp"
#include "util/shell_literals.hpp"

namespace doctor::output {

/// Takes secrets and names out of commands. Each still runs in its shell, or its words say that it
/// can't.
class FixRedactor {
 public:
  /// Without a hider, only secrets go.
  FixRedactor(const Report& report, Strings secrets, NameHider* hider);

  /// Changes the commands and the environment. The words may grow by a sentence.
  void redact(Fix& fix, const std::vector<Setting>& culprits) const;
  void redact(Recommendation& advice) const;

 private:
  /// From the best to the worst.
  enum class Loss { none, name, secret };
  struct Redacted {
    std::string text;
    Loss loss = Loss::none;
  };

  Redacted redacted_command(const std::string& command) const;
  std::vector<WordPart> word_parts(const std::string& text, std::size_t start, Loss& loss) const;
  Loss loss_in(const std::string& value) const;
  std::string removal_command(const std::string& variable, const std::string& value,
                              const std::vector<Setting>& culprits) const;
  Loss redact_commands(Strings& commands, std::string& words) const;

  Session session_;
  Shell shell_;
  Strings secrets_;
  NameHider* hider_;
};

}  // namespace doctor::output
