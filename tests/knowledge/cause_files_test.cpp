#include "checks/check.hpp"
#include "knowledge/causes.hpp"
#include "knowledge/causes/store.hpp"
#include "knowledge/causes/templates.hpp"
#include "knowledge/causes/validation.hpp"
#include "support/support.hpp"
#include "util/error.hpp"

namespace doctor::testing {
namespace {

namespace causes = knowledge::causes;

std::string refusal_of(const std::string& path, const std::string& text) {
  try {
    knowledge::add_site_cause(path, text);
  } catch (const InputError& error) {
    return error.what();
  }
  return "it was taken";
}

bool phrase_is_in(const std::string& phrase, std::string_view line) {
  const auto file =
      causes::read_cause_file("a.toml", "[[signature]]\nphrases = [" + phrase + "]", true);
  return causes::MatchText(line).has(file.signature.at(0).phrases);
}

TEST_CASE("every cause's file is valid, and has a whole manual page") {
  for (const std::string& id : knowledge::cause_ids()) {
    INFO(id);
    const causes::CauseFile& file = *causes::cause_file(id);
    CHECK_NOTHROW(causes::validate(file));
    const ManualPage page = knowledge::manual_page(id).value_or(ManualPage{});
    CHECK(!page.title.empty());
    CHECK(!page.explanation.empty());
    CHECK(!page.remedy.empty());
    if (!file.test) continue;
    CHECK(!file.test->sign.empty());
    for (const std::string& check : file.test->checks) {
      CHECK_MESSAGE(checks::check_with_id(check) != nullptr, check);
    }
  }
}

TEST_CASE("every table of log signatures is valid") {
  REQUIRE(!causes::log_tables().empty());
  for (const causes::LogTable* table : causes::log_tables()) {
    CHECK_NOTHROW(causes::validate(*table));
  }
}

TEST_CASE("a cause's constant is named after its file") {
  CHECK(name_of(Cause::no_gpu) == "no-gpu");
  CHECK(name_of(Cause::uvm_unavailable) == "uvm-unavailable");
  CHECK(knowledge::fix_order("driver-stub-loaded") < knowledge::fix_order("nvcc-not-found"));
  CHECK(knowledge::fix_order("nvcc-not-found") < knowledge::fix_order("from-a-later-release"));
}

TEST_CASE("a malformed site file is refused with its name and line, and adds nothing") {
  const std::string start = "title = 'x'\n[[signature]]\n";
  const std::string good = start + "phrases = ['boom']\n";
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"title = 'x'\n[[signature\n", "line 2: "},
      {good + "phrase = ['a']", "line 4: unknown key 'phrase'; did you mean phrases?"},
      {start + "phrases = 'boom'", "line 3: phrases takes a list"},
      {start + "phrases = [\n3]", "line 4: phrases takes text"},
      {start + "phrases = ['a',\n' - ']", "line 4: a phrase can't be empty"},
      {start + "phrases = [{ word = '' }]", "line 3: a phrase can't be empty"},
      {start + "phrases = ['" + std::string(201, 'a') + "']", "line 3: a phrase takes at most"},
      {start + "phrases = []", "line 2: a signature needs phrases"},
      {good + "weight = 'heavy'", "line 4: weight takes one of"},
      {good + "capture = '(?<a>'", "line 4: bad regular expression"},
      {good + "capture = '" + std::string(999, '(') + "'", "line 4: bad regular expression"},
      {good + "when.matches.a = '['", "line 4: bad regular expression"},
      {good + "summary = '{what}'", "line 2: no capture has a group 'what'"},
      {good + "causes = ['no-gpus']", "line 2: there is no built-in cause named 'no-gpus'"},
      {good + "must_match = ['bang']", "line 2: this does not match its must_match 'bang'"},
      {good + "[[fix]]\ncommands = ['ls']", "line 4: a fix needs a text"},
      {good + "capture = '(?<a>.)'\n[[signature.fix]]\ntext = 'x'\ncommands = ['\"$(ls {a})\"']",
       "line 5: a command with a {name} can't have"},
      {"[[fix]]\ntext = 'x'", "line 1: 'mine' is a new cause, so it needs a title"},
  };
  for (const auto& mistake : mistakes) {
    CHECK_CONTAINS(refusal_of("rules/mine.toml", mistake.first),
                   "rules/mine.toml: " + mistake.second);
  }
  CHECK_CONTAINS(refusal_of("rules/My Cause.toml", good), "My Cause.toml: line 1: the file's name");
  CHECK(causes::site_files().empty());
}

TEST_CASE("a phrase ignores case, marks and spacing, and asks for a word's edge only if told") {
  CHECK(phrase_is_in("'no such GPU'", "NO_SUCH-gpu"));
  CHECK(phrase_is_in("' hang '", "changes"));
  CHECK_FALSE(phrase_is_in("{ word = 'hang' }", "hangs"));
  CHECK(phrase_is_in("{ word_start = 'hang' }", "it hangs"));
  CHECK_FALSE(phrase_is_in("{ word_start = 'hang' }", "changes"));
  CHECK(phrase_is_in("{ word_end = 'hang' }", "overhang."));
  CHECK_FALSE(phrase_is_in("'cicc:'", "ciccone"));
  CHECK(phrase_is_in("'\"__name\"'", "error: \"__name\" is undefined"));
  CHECK(phrase_is_in("'\xd0\xbd\xd0\xb5\xd1\x82 GPU'", "job: \xd0\xbd\xd0\xb5\xd1\x82 GPU"));
  CHECK_FALSE(phrase_is_in("'\xd0\xbd\xd0\xb5\xd1\x82 GPU'", "job: one GPU"));
}

TEST_CASE("a value stays one word of text, also inside a command's own quotes") {
  const auto command = [](const std::string& text, const std::string& value) {
    return causes::filled(causes::FixTemplate{.commands = {text}}, {{"x", value}}).commands.at(0);
  };
  CHECK(command("find '{x}*' ${x} {}", "a.so") == "find 'a.so*' ${x} {}");
  CHECK(command("ls {x}", "$(id) {x}") == "ls '$(id) {x}'");
  CHECK(command("ls 'a {x}*'", "$(id)") == "ls 'a ''$(id)''*'");
  CHECK(command("ls \"a {x}\" {x}", "`id`") == "ls \"a \"'`id`'\"\" '`id`'");
}

}  // namespace
}  // namespace doctor::testing
