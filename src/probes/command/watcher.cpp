#include "probes/command/watcher.hpp"

#include "util/json.hpp"

namespace doctor::probes {
void CommandWatcher::look() {
  if (seen_.made_context && !next_collection_.passed()) return;
  const std::set<std::string> alive = family_.look(seen_);
  if (!next_collection_.passed()) return;
  logs_.collect_finished(alive, seen_);
  family_.collect_finished(alive, seen_);
  next_collection_ = Deadline(Milliseconds(1000));
}

std::string CommandWatcher::finish(bool looked_often) {
  logs_.collect_all(seen_);
  family_.collect_finished({}, seen_);
  seen_.saw_every_process = looked_often && files_.exists("/proc/self/maps");
  return encode(seen_);
}

}  // namespace doctor::probes
