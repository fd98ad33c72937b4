#include <regex>

#include "cli/manual_pages.hpp"
#include "output/report_json.hpp"

/// Each line of an `sh` block runs beside the fake driver, unless it has a comment "# needs ...".
/// A `text` or `markdown` block right below is the output of those lines. A `toml` block whose
/// first line is "# NAME.toml" is written to that file first.
///
/// A comment `<!-- machine: FILE -->` right above an `sh` block names another machine: a script
/// that sets it up, or a report from a real GPU, which is judged again in the command's place.
namespace doctor::testing {
namespace {

struct ManualExample {
  std::string machine;
  Strings commands;
  std::optional<std::string> output;

  bool is_from_report() const { return machine.ends_with(".json"); }
};

ManualExample example_in(const manual::Block& block, const manual::Block& next) {
  ManualExample example;
  const std::string_view machine = before(after(block.prose, "<!-- machine: "), " -->");
  if (!machine.empty()) example.machine = source_path(std::string(machine));
  if (trim(next.prose).empty() && is_one_of(next.language, {"text", "markdown"})) {
    example.output = next.text;
  }
  for (const std::string_view line : lines_of(block.text)) {
    // CI itself runs ./dev.
    const bool can_run = !contains(line, "# needs") && !line.starts_with("./dev ");
    if (can_run || example.is_from_report()) example.commands.emplace_back(line);
  }
  return example;
}

/// "fleet run" for "cuda-doctor fleet run --via local". Empty for a line without the doctor.
std::string doctor_command_in(const std::string& line) {
  static const std::regex call("cuda-doctor(?: (fleet [a-z]+|[a-z]+)| |$)");
  std::smatch found;
  if (!std::regex_search(line, found, call)) return "";
  return or_else(found.str(1), "check");
}

/// Without what differs from run to run: durations, measured rates and scratch folders.
Strings steady_lines(std::string_view output) {
  static const std::regex measured(R"([\d.]+ (m?s|GB/s|TFLOP/s|TOP/s)\b)");
  static const std::regex scratch(R"(/tmp/[^/\s]+)");
  std::string text(trim(output, "\n"));
  text = std::regex_replace(text, measured, "N $1");
  return split(std::regex_replace(text, scratch, "/tmp/scratch"), '\n');
}

bool shows_output(std::string_view shown, std::string_view real) {
  return manual::lines_match(steady_lines(shown), steady_lines(real));
}

Variables example_variables() {
  return fake_gpu() + Variables{{"PATH", build_path("") + ":/usr/bin:/bin"}, {"LANG", "C.UTF-8"}};
}

void check_against_report(const ManualExample& example) {
  REQUIRE(example.commands.size() == 1);
  REQUIRE(example.output.has_value());
  const Report saved = output::report_from_json(file_text(example.machine));
  CHECK(name_of(saved.kind) == doctor_command_in(example.commands.front()));
  const Outcome real = run_doctor({"show", "--rejudge", example.machine}, example_variables());
  // `show` starts with lines of its own.
  CHECK_MESSAGE(shows_output("...\n" + example.output.value_or(""), real.output), real.output);
}

void check_by_running(const ManualExample& example, const TempDir& dir) {
  std::string start = formatted("cd {}\n", dir.path());
  if (!example.machine.empty()) start += formatted("source {}\n", example.machine);
  if (example.output) start += "exec 2>&1\n";
  std::string real;
  for (const std::string& command : example.commands) {
    const Outcome outcome = run_in_bash(start + command, example_variables());
    real += replace_all(outcome.output, dir.path(), "/tmp/scratch");
    if (example.output) continue;
    CHECK_MESSAGE((outcome.code <= 1 && outcome.errors.empty()),
                  formatted("{}: {}", command, outcome.errors));
  }
  if (example.output) CHECK_MESSAGE(shows_output(*example.output, real), real);
}

TEST_CASE("each command in the docs runs, and prints what its page shows") {
  for (const std::string& page : manual::pages()) {
    INFO(page);
    const TempDir dir;
    dir.file("train.log", "CUDA error: no kernel image is available for execution on the device\n");
    const std::vector<manual::Block> blocks = manual::blocks_of(page);
    for (std::size_t i = 0; i + 1 < blocks.size(); ++i) {
      const manual::Block& block = blocks[i];
      INFO(block.text);
      const std::string_view first_line = before(block.text, "\n");
      if (block.language == "toml" && first_line.ends_with(".toml")) {
        dir.file(std::string(trim(first_line, "# /")), block.text);
      }
      if (block.language != "sh") continue;
      const ManualExample example = example_in(block, blocks[i + 1]);
      if (example.is_from_report()) {
        check_against_report(example);
      } else {
        check_by_running(example, dir);
      }
    }
  }
}

TEST_CASE("each command has an example with its output in docs/") {
  Strings shown;
  for (const std::string& page : manual::pages_in("docs")) {
    const std::vector<manual::Block> blocks = manual::blocks_of(page);
    for (std::size_t i = 0; i + 1 < blocks.size(); ++i) {
      const ManualExample example = example_in(blocks[i], blocks[i + 1]);
      if (blocks[i].language != "sh" || !example.output) continue;
      for (const std::string& line : example.commands) shown.push_back(doctor_command_in(line));
    }
  }
  const std::string reference = file_text(source_path("docs/reference/commands.md"));
  for (auto rest = after(reference, "\n## "); !rest.empty(); rest = after(rest, "\n## ")) {
    const std::string command(before(rest, "\n"));
    const bool is_group = contains(reference, formatted("\n## {} ", command));
    CHECK_MESSAGE((is_group || has(shown, command)), command);
  }
}

TEST_CASE(
    "a shown output may differ only in durations, rates, scratch folders and lines left out") {
  CHECK(shows_output("a\n  ...\nd, 1.2 s.\n", "a\nb\nc\nd, 10.9 s.\n"));
  CHECK(shows_output("/tmp/one/a.so: 4.5 GB/s", "/tmp/two/a.so: 12.0 GB/s"));
  const std::map<std::string, std::string> different{{"/tmp/one/a.so", "/tmp/one/b.so"},
                                                     {"2 switches", "3 switches"},
                                                     {"first", "first\nlast"},
                                                     {"last", "first\nlast"},
                                                     {"b\n...\na", "a\nb"},
                                                     {"a", ""}};
  for (const auto& pair : different) {
    CHECK_MESSAGE(!shows_output(pair.first, pair.second), pair.first);
  }
}

TEST_CASE("each link between the Markdown files leads to a file, and to a heading in it") {
  std::size_t links = 0;
  for (const char* folder : {".", "docs", "docs/reference"}) {
    for (const std::string& page : manual::pages_in(folder)) {
      for (const std::string& link : manual::links_of(page)) {
        INFO(formatted("{}: {}", page, link));
        const std::string file = or_else(before(link, "#"), path::name(page));
        const std::string target = path::join(path::parent(page), file);
        CHECK(os::real_files().exists(target));
        const std::string anchor(after(link, "#"));
        if (!anchor.empty()) CHECK(has(manual::anchors_of(target), anchor));
        ++links;
      }
    }
  }
  CHECK(links > 100);
}

TEST_CASE("the options and ./dev commands that the docs name exist") {
  const std::string usage = file_text(source_path("docs/reference/commands.md"));
  const std::string dev_usage =
      run_program({source_path("dev"), "help"}, {{"PATH", "/usr/bin:/bin"}, {"HOME", "/"}}).output;
  for (const std::string& page : manual::pages()) {
    INFO(page);
    const std::string text = file_text(page);
    for (std::string_view rest = after(text, "`cuda-doctor "); !rest.empty();
         rest = after(rest, "`cuda-doctor ")) {
      for (const std::string& word : words_of(before(rest, "`"))) {
        if (word.starts_with("--")) CHECK_CONTAINS(usage, word);
      }
    }
    for (std::string_view rest = after(text, "`./dev "); !rest.empty();
         rest = after(rest, "`./dev ")) {
      CHECK_CONTAINS(dev_usage + "./dev help", "./dev " + words_of(before(rest, "`")).at(0));
    }
  }
}

TEST_CASE("the man page formats without a warning") {
  const std::string groff = program_path("groff");
  const Outcome outcome = run_program(
      {groff, "-man", "-ww", "-Tascii", "-P-cbou", source_path("packaging/man/cuda-doctor.1")});
  CHECK(outcome.errors.empty());
  CHECK_CONTAINS(outcome.output, "driver-stub-loaded");
}

// The completions of the line's last word. zsh's own matching needs a terminal, so two functions
// stand in for it.
std::string completions(const std::string& shell, const std::string& line) {
  const std::string script = source_path("packaging/completions/cuda-doctor." + path::name(shell));
  const std::map<std::string, std::string> code{
      {"bash",
       "source {0}; COMP_WORDS=({1}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _cuda_doctor; echo "
       "${{COMPREPLY[*]}}"},
      {"zsh",
       "compset() {{ PREFIX=${{PREFIX##*,}} }}; compadd() {{ echo ${{(M)@:#$PREFIX*}} }}; "
       "words=({1}); CURRENT=$#words; PREFIX=$words[-1]; () {{ source {0} }}"},
      {"fish", "source {0}; complete -C '{1}'"}};
  const TempDir home;
  return run_program(
             {shell, "-c", formatted(fmt::runtime(code.at(path::name(shell))), script, line)},
             {{"PATH", "/usr/bin:/bin"}, {"HOME", home.path()}})
      .output;
}

TEST_CASE("real shells complete commands, options, and the ids of checks and causes") {
  for (const std::string& name : words_of("bash zsh fish")) {
    const std::string shell = program_path(name);
    INFO(name);
    CHECK_CONTAINS(completions(shell, "cuda-doctor val"), "validate");
    CHECK_CONTAINS(completions(shell, "cuda-doctor --skip toolkit,driver.i"), "driver.init");
    CHECK_CONTAINS(completions(shell, "cuda-doctor explain --cause driver-st"),
                   "driver-stub-loaded");
    CHECK_CONTAINS(completions(shell, "cuda-doctor fleet su"), "summarize");
    CHECK_CONTAINS(completions(shell, "cuda-doctor fleet run --via cl"), "clush");
    CHECK_CONTAINS(completions(shell, "cuda-doctor list ca"), "causes");
    CHECK_LACKS(completions(shell, "cuda-doctor diff --l"), "--level");
  }
}

}  // namespace
}  // namespace doctor::testing
