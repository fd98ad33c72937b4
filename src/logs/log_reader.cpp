#include "logs/log_reader.hpp"

#include <utility>

#include "logs/passage_reader.hpp"
#include "logs/scanner.hpp"
#include "util/error.hpp"
#include "util/format.hpp"

namespace doctor::logs {
namespace {

void refuse_binary(std::string_view start) {
  using namespace std::string_view_literals;
  if (starts_with_any(start,
                      {"\x1f\x8b", "PK\x03\x04", "\x28\xb5\x2f\xfd", "\3757zXZ", "BZh91AY"})) {
    throw InputError(
        "the input is compressed; unpack it first, as in: zcat LOG.gz | cuda-doctor explain");
  }
  if (starts_with_any(start, {"\x89PNG", "\xff\xd8\xff", "%PDF-"})) {
    throw InputError("the input is a picture or a PDF; copy the error as text");
  }
  if (starts_with_any(start, {"\177ELF", "MZ\x90\x00"sv})) {
    throw InputError(
        "the input is a program or a library, not a log; try: cuda-doctor inspect FILE");
  }
}

}  // namespace

std::vector<MatchGroup> read_log(const NextPiece& next) {
  MatchGroups groups;
  Scanner scanner(signature_phrases(),
                  [&](const Passage& passage) { read_passage(passage, groups); });
  bool first = true;
  decode_text(next, [&](std::string_view text) {
    if (std::exchange(first, false)) refuse_binary(text);
    scanner.feed(text);
  });
  scanner.finish();
  if (!scanner.saw_text()) {
    throw InputError(
        "the log is empty; errors go to standard error, so try: COMMAND 2>&1 | cuda-doctor "
        "explain");
  }
  if (scanner.skipped_repeats() > 0) {
    groups.add_remark(
        formatted("Not read again: {} that differ from earlier ones only in times and counters.",
                  counted(scanner.skipped_repeats(), "line")));
  }
  for (const std::string& regex : knowledge::causes::Regex::given_up()) {
    groups.add_remark("A rule's regular expression was too slow for this log, and was given up: " +
                      regex);
  }
  return groups.finish();
}

std::vector<MatchGroup> match_groups_in(std::string_view text) {
  return read_log([&] { return std::exchange(text, {}); });
}

}  // namespace doctor::logs
