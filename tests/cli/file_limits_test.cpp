#include "formats/cdi.hpp"
#include "support/support.hpp"
#include "util/json.hpp"
#include "util/over_limit.hpp"
#include "util/toml.hpp"

// The limits on the size and nesting of configs and rules.
namespace doctor::testing {
namespace {

void check_short_refusal(const Strings& arguments, const std::string& file, std::string_view why) {
  const Outcome outcome = run_doctor(arguments);
  CHECK(outcome.code == 2);
  CHECK_CONTAINS(outcome.errors, file);
  CHECK_CONTAINS(outcome.errors, why);
  CHECK(outcome.errors.size() < 600);
}

TEST_CASE("TOML that is nested too deep is refused, however it is spelt") {
  const TempDir dir;
  const std::string key = many_times("a.", 200000) + "a";
  for (const std::string& text :
       {key + " = 1", "[" + key + "]", "[[" + key + "]]", "x = {" + key + " = 1}",
        many_times("'a' . \"b\" .", 50000) + "a = 1", "x = " + many_times("[", 200000),
        "x = " + many_times("{a=", 200000), R"(x = {a = """\"""""", )" + key + " = 1}",
        "x = 'a\\' # it's\n" + key + " = 1"}) {
    INFO(text.substr(0, 40));
    const std::string file = dir.file("causes/a.toml", text);
    check_short_refusal({"validate", "--config", file}, file, "limit of 64 levels");
    check_short_refusal({"list", "causes", "--rules", dir.path()}, file, "limit of 64 levels");
  }
}

TEST_CASE("TOML that its parser does not expect is an error, not a crash") {
  for (const char* text : {"[.]", "[=", "[ #", "[\n", "a = [}"}) {
    CHECK_THROWS_AS(parse_toml(text), InputError);
  }
}

TEST_CASE("a site's regular expression that explodes is given up, and its cause still named") {
  const TempDir dir;
  dir.file("causes/slow.toml",
           "title = 'slow'\n[[signature]]\nphrases = ['no module']\n"
           "capture = '(?<name>(a|a?)+)+b(?!x)\\1c'\n");
  const Outcome outcome = run_doctor({"explain", "--offline", "--rules", dir.path(), "-"}, {},
                                     many_times("no module " + std::string(60, 'a') + "\n", 100));
  CHECK(outcome.code == 1);
  CHECK_CONTAINS(outcome.output, "too slow");
}

TEST_CASE("dots and brackets in TOML's strings, comments and numbers are no nesting") {
  const std::string noise = many_times(".[{", 100);
  const toml::table table = parse_toml(
      formatted("# {0}\na = \"\\\"{0}\"\nb = '''\n'{0}''''\n\"{0}\" = [{1}]\n{2}a = \"\"", noise,
                many_times("1.5, [2.5],", 100), many_times("c.", 60)));
  CHECK(table.size() == 4);
}

TEST_CASE("an endless or huge config, baseline or rules folder is refused") {
  const TempDir dir;
  check_short_refusal({"validate", "--config", "/dev/zero"}, "/dev/zero", "limit of 1");
  check_short_refusal({"validate", "--baseline", "/dev/zero"}, "/dev/zero", "limit of 16");
  const std::string deep = dir.file("deep.json", many_times("{\"a\":", 100000));
  check_short_refusal({"validate", "--baseline", deep}, deep, "limit of 64 levels");
  const std::string wide = dir.file("wide.toml", std::string(500000, 'a') + " = 1");
  check_short_refusal({"validate", "--config", wide}, wide, "unknown key");
  const std::string tables = dir.file("tables.toml", many_times("[[a]]\n", 30000));
  check_short_refusal({"validate", "--config", tables}, tables, "limit of 50000");

  for (int i = 0; i <= 1000; ++i) dir.file(formatted("many/causes/a{}.toml", i), "");
  check_short_refusal({"list", "causes", "--rules", dir.path() + "/many"}, "/many", "1000 files");
  const std::string rule = "title = 'a'\n[[signature]]\nphrases = ['no module']\n#";
  for (int i = 0; i < 5; ++i) {
    dir.file(formatted("large/causes/a{}.toml", i), rule + std::string(900000, ' '));
  }
  check_short_refusal({"list", "causes", "--rules", dir.path() + "/large"}, "/large", "limit of 4");
}

TEST_CASE("a CDI spec may have 12 levels") {
  const auto with_levels = [](std::size_t levels) {
    return formatted("cdiVersion: 0.5.0\nkind: a/b\ndevices:\n- name: c\nmore: {}{}",
                     many_times("[", levels - 1), many_times("]", levels - 1));
  };
  CHECK(formats::parse_cdi_file(with_levels(12)).kind == "a/b");
  CHECK_THROWS_AS(formats::parse_cdi_file(with_levels(13)), OverLimit);
}

TEST_CASE("JSON and YAML that are too deep, or multiply by aliases, are over the limit") {
  CHECK_THROWS_AS(parse_json(many_times("[", 100000)), OverLimit);
  for (const std::string& text : {many_times("[", 1000000), many_times("- ", 100000) + "a",
                                  "a: &a [b]\ndevices: [" + many_times("*a,", 1000) + "]"}) {
    CHECK_THROWS_AS(formats::parse_cdi_file(text), OverLimit);
  }
}

}  // namespace
}  // namespace doctor::testing
