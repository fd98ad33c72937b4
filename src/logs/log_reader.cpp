#include "logs/log_reader.hpp"

#include "logs/signatures/echoed_source.hpp"
#include "util/error.hpp"
#include "util/format.hpp"
#include "util/lists.hpp"
#include "util/unicode.hpp"

namespace doctor::logs {
namespace {

namespace rules = logs::signatures;

constexpr std::size_t most_quotes = 3;
constexpr std::size_t most_subjects_of_one_meaning = 8;
constexpr std::size_t longest_quote = 280;

struct SignatureIndex {
  std::vector<std::string_view> phrases;
  std::vector<const rules::Signature*> owners;  ///< One for each phrase.

  SignatureIndex() {
    for (const rules::Signature* signature : rules::all_signatures()) {
      for (std::string_view rest = signature->says; !rest.empty();) {
        phrases.push_back(rules::take_part(rest, '|'));
        owners.push_back(signature);
      }
    }
  }
};

const SignatureIndex& signature_index() {
  static const SignatureIndex index;
  return index;
}

const logs::PhraseSet& signature_phrases() {
  static const logs::PhraseSet phrases(signature_index().phrases);
  return phrases;
}

/// Cuts only between words: half a path or half a secret would slip past redaction.
std::string excerpt(std::string_view line, std::size_t place) {
  std::size_t begin = 0;
  if (line.size() > longest_quote && place > longest_quote / 2) {
    begin = std::min(place - longest_quote / 2, line.size() - longest_quote);
    begin = std::min(line.find(' ', begin), place);
  }
  std::size_t end = line.size();
  if (end - begin > longest_quote) {
    const std::size_t space = line.rfind(' ', begin + longest_quote);
    end = space != std::string_view::npos && space > begin ? space : begin + longest_quote;
  }
  return formatted("{}{}{}", begin > 0 ? "[...] " : "",
                   valid_utf8(trim(line.substr(begin, end - begin))),
                   end < line.size() ? " [...]" : "");
}

std::optional<rules::Match> meaning_of(std::string_view line, std::string_view surroundings) {
  std::vector<const rules::Signature*> candidates;
  for (const std::size_t phrase : signature_phrases().found_in(line))
    add_once(candidates, signature_index().owners[phrase]);
  return rules::read_line({rules::MatchText(line), rules::MatchText(surroundings)}, candidates);
}

bool same_meaning(const rules::Match& a, const rules::Match& b) {
  return a.weight == b.weight && a.causes == b.causes && a.severity == b.severity;
}

void refuse_binary(std::string_view start) {
  using namespace std::string_view_literals;
  constexpr std::string_view packed =
      "is compressed; unpack it first, as in: zcat LOG.gz | cuda-doctor explain";
  constexpr std::string_view picture = "is a picture or a PDF; copy the error as text";
  constexpr std::string_view program =
      "is a program or a library, not a log; try: cuda-doctor inspect FILE";
  constexpr std::pair<std::string_view, std::string_view> kinds[] = {
      {"\x1f\x8b", packed},      {"PK\x03\x04", packed}, {"\x28\xb5\x2f\xfd", packed},
      {"\3757zXZ", packed},      {"BZh91AY", packed},    {"\x89PNG", picture},
      {"\xff\xd8\xff", picture}, {"%PDF-", picture},     {"\177ELF", program},
      {"MZ\x90\x00"sv, program},
  };
  for (const auto& [magic, what] : kinds) {
    if (start.starts_with(magic)) throw InputError(formatted("the input {}", what));
  }
}

}  // namespace

LogReader::LogReader()
    : scanner_(signature_phrases(), [this](const logs::Passage& passage) { read(passage); }) {}

void LogReader::read(const logs::Passage& passage) {
  if (rules::is_echoed_source(passage.line, passage.surroundings)) return;
  std::string_view line = passage.line;
  auto match = meaning_of(line, passage.surroundings);
  // That rows were wrapped is a guess, so it is tried only where the row alone names no cause.
  if (!passage.paragraph.empty() && (!match || match->causes.empty())) {
    auto wider = meaning_of(passage.paragraph, passage.surroundings);
    if (wider && (!match || wider->weight > match->weight)) {
      match = std::move(wider);
      line = passage.paragraph;
    }
  }
  if (!match) return;
  // The line's own meaning would outweigh that.
  if (match->summary != rules::from_macos && !shows_macos_ &&
      rules::MatchText(line).has(rules::signs_of_macos)) {
    shows_macos_ = true;
    groups_.push_back(
        {{.weight = rules::Weight::noise, .summary = std::string(rules::from_macos)}, {}});
  }

  // Two GPUs with faults are two findings; two missing libraries are one.
  const bool about_gpu =
      !match->subjects.empty() && match->subjects.front().kind == SubjectKind::gpu;
  MatchGroup* known = nullptr;
  std::size_t alike = 0;
  for (MatchGroup& group : groups_) {
    if (!same_meaning(group.match, *match)) continue;
    ++alike;
    const bool apart = about_gpu ? group.match.subjects != match->subjects
                                 : match->causes.empty() && group.match.summary != match->summary;
    if (!apart && known == nullptr) known = &group;
  }
  if (known == nullptr && alike == most_subjects_of_one_meaning) return;
  if (known == nullptr) known = &groups_.emplace_back(MatchGroup{*match, {}});
  if (known->quotes.size() == most_quotes) return;
  const std::string quote = excerpt(line, match->place);
  if (std::ranges::any_of(known->quotes,
                          [&](const std::string& earlier) { return earlier.ends_with(quote); }))
    return;
  known->quotes.push_back(formatted("line {}: {}", passage.line_number, quote));
  for (const Subject& subject : match->subjects) add_once(known->match.subjects, subject);
}

std::vector<MatchGroup> LogReader::finish() {
  scanner_.finish();
  if (!scanner_.saw_text())
    throw InputError(
        "the log is empty; errors go to standard error, so try: COMMAND 2>&1 | cuda-doctor "
        "explain");
  return std::move(groups_);
}

std::vector<MatchGroup> read_log(const NextPiece& next) {
  LogReader reader;
  bool first = true;
  decode_text(next, [&](std::string_view text) {
    if (std::exchange(first, false)) refuse_binary(text);
    reader.feed(text);
  });
  return reader.finish();
}

std::vector<MatchGroup> match_groups_in(std::string_view text) {
  return read_log([&] { return std::exchange(text, {}); });
}

}  // namespace doctor::logs
