#include "engine/needed_record.hpp"

#include <functional>
#include <map>

#include "engine/assessment.hpp"
#include "knowledge/variables.hpp"
#include "model/facts/all.hpp"
#include "util/json.hpp"

namespace doctor::engine {
namespace {

/// Says whether a private piece of the record stays. Equal pieces share their fate, so that a trial
/// still fits the facts.
using Stays = std::function<bool(const std::string& piece)>;

void sift_list(Strings& list, const Stays& stays) {
  std::erase_if(list, [&](const std::string& entry) { return !stays(entry); });
}

void sift_lines(std::string& text, const Stays& stays) {
  std::string kept;
  std::size_t left_out = 0;
  const auto count_left_out = [&] {
    if (left_out > 0) kept += formatted("[{} left out]\n", counted(left_out, "line"));
    left_out = 0;
  };
  for (const std::string_view line : lines_of(text)) {
    if (!stays(std::string(line))) {
      ++left_out;
      continue;
    }
    count_left_out();
    kept.append(line) += '\n';
  }
  if (kept.empty() && left_out == 0) return;
  count_left_out();
  if (!text.ends_with('\n')) kept.pop_back();
  text = kept;
}

void sift_value(const std::string& name, std::string& value, bool on_windows, const Stays& stays) {
  if (value.empty() || knowledge::has_role(name, knowledge::VariableRole::compared)) return;
  knowledge::ValueParts list = knowledge::parts_of(name, value, on_windows);
  if (list.parts.empty()) list.parts = {value};
  Strings kept;
  for (const std::string& part : list.parts) {
    if (stays(formatted("{}={}", name, part))) {
      kept.push_back(part);
    } else if (kept.empty() || kept.back() != not_needed_mark) {
      kept.emplace_back(not_needed_mark);
    }
  }
  if (kept != list.parts) value = join(kept, list.separator);
}

template <class Fact, class Change>
void change_fact(Facts& facts, const Change& change) {
  Facts::Slot& slot = facts.slot(fact_id<Fact>);
  if (!slot.value) return;
  const auto copy = shared_value(*facts.find<Fact>());
  change(*copy);
  slot.value = copy;
}

void sift_facts(Facts& facts, bool on_windows, const Stays& stays) {
  change_fact<Session>(facts, [&](Session& session) {
    for (auto& [name, value] : session.variables) sift_value(name, value, on_windows, stays);
    sift_list(session.groups, stays);
  });
  change_fact<Interpreter>(facts,
                           [&](Interpreter& python) { sift_list(python.module_folders, stays); });
  change_fact<WatchedCommand>(facts, [&](WatchedCommand& command) {
    for (std::string* log : {&command.output, &command.driver_log, &command.nccl_log}) {
      sift_lines(*log, stays);
    }
  });
  // Where a build fails, its fix sends the reader to the whole output.
  const auto sift_build = [&](auto& build) {
    if (build.result.succeeded) sift_lines(build.result.output, stays);
  };
  change_fact<NvccBuild>(facts, sift_build);
  change_fact<CmakeBuild>(facts, sift_build);
}

Record sifted(Record record, const Stays& stays) {
  const bool on_windows = record.facts.get<Platform>().value_or({}).os == System::windows;
  std::erase_if(record.trials, [&](const Trial& trial) { return !stays(encode(trial.change)); });
  sift_facts(record.facts, on_windows, stays);
  for (Trial& trial : record.trials) sift_facts(trial.facts, on_windows, stays);
  for (Search& search : record.searches) {
    sift_lines(search.error, stays);
    for (Setting& culprit : search.culprits) {
      if (culprit.kind != SettingKind::known) continue;
      sift_value(culprit.variable, culprit.value, on_windows, stays);
    }
    if (search.end == SearchEnd::found) continue;
    search.fix = {};
    if (!stays(encode(search.on_top_of))) search.on_top_of = {};
  }
  return record;
}

class Sifter {
 public:
  Sifter(const Record& record, const Deadline& deadline) : record_(record), deadline_(deadline) {
    sifted(record, [&](const std::string& piece) {
      if (stays_.emplace(piece, true).second) pieces_.push_back(piece);
      return true;
    });
  }

  Record needed_part() {
    if (pieces_.empty()) return record_;
    judgement_ = judgement_of(record_);
    leave_out(0, pieces_.size());
    return present();
  }

 private:
  static std::string judgement_of(const Record& record) {
    const Facts& facts = record.facts;
    // Such a report is never judged again.
    if (facts.find<Request>() == nullptr && facts.find<WatchedCommand>() == nullptr) return {};
    return encode(assess(record));
  }

  Record present() const {
    return sifted(record_, [&](const std::string& piece) { return stays_.at(piece); });
  }

  void mark(std::size_t begin, std::size_t end, bool stays) {
    for (std::size_t i = begin; i < end; ++i) stays_[pieces_[i]] = stays;
  }

  // Few pieces are needed, so halving finds them in few steps. The earlier half goes first: of two
  // lines that say the same, the later is nearer to the failure.
  void leave_out(std::size_t begin, std::size_t end) {
    mark(begin, end, false);
    if (deadline_.passed() || judgement_of(present()) == judgement_) return;
    mark(begin, end, true);
    if (end - begin == 1) return;
    const std::size_t middle = begin + (end - begin) / 2;
    leave_out(begin, middle);
    leave_out(middle, end);
  }

  const Record& record_;
  const Deadline& deadline_;
  Strings pieces_;
  std::map<std::string, bool> stays_;
  std::string judgement_;
};

}  // namespace

Record needed_part_of(const Record& record, const Deadline& deadline) {
  return Sifter(record, deadline).needed_part();
}

}  // namespace doctor::engine
