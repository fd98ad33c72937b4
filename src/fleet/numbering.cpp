#include "fleet/numbering.hpp"

#include "fleet/network/record_file.hpp"
#include "knowledge/private_names.hpp"
#include "output/name_hider.hpp"
#include "util/format.hpp"

namespace doctor::fleet {
namespace {

class Numbers {
 public:
  explicit Numbers(std::string_view prefix) : prefix_(prefix) {}

  void replace(std::string& name) {
    if (name.empty()) return;
    name = given_.emplace(name, formatted("{}{}", prefix_, given_.size() + 1)).first->second;
  }

 private:
  std::string_view prefix_;
  std::map<std::string, std::string> given_;
};

void number_serial(NodeDigest& node, Serial& serial, Numbers& serials) {
  const std::string real = serial;
  serials.replace(serial);
  // A shorter one could be any other number in a sentence.
  if (real.size() < 6) return;
  for (NodeFault& fault : node.faults) fault.summary = replace_all(fault.summary, real, serial);
  node.doubt = replace_all(node.doubt, real, serial);
}

// A finding's own words may name the host, a serial or a UUID.
void hide_names_in(NodeDigest& node, Numbers& serials) {
  for (GpuDigest& gpu : node.gpus) number_serial(node, gpu.serial, serials);
  if (node.faults.empty() && node.doubt.empty()) return;
  PrivateText names;
  for (const NodeFault& fault : node.faults) knowledge::learn_names(fault.summary, names);
  knowledge::learn_names(node.doubt, names);
  output::NameHider hider({.hosts = {node.host}}, names);
  for (NodeFault& fault : node.faults) {
    for (FleetPart& gpu : fault.absent_gpus) number_serial(node, gpu.serial, serials);
    fault.summary = hider.hide(fault.summary, output::Field::prose);
  }
  node.doubt = hider.hide(node.doubt, output::Field::prose);
}

}  // namespace

void number_nodes_and_gpus(Collection& collection) {
  Numbers serials("");
  for (NodeDigest& node : collection.nodes) hide_names_in(node, serials);
  use_expected_names(collection);
  Numbers hosts("node");
  for (NodeDigest& node : collection.nodes) hosts.replace(node.host);
  for (std::string& name : collection.expected) hosts.replace(name);
  for (NetworkRecord& record : collection.networks) {
    redact_network_record(record, [&](std::string& name) { hosts.replace(name); });
  }
  collection.silence_reasons.clear();
  for (std::string& complaint : collection.unreadable) complaint = "can't read a file";
}

}  // namespace doctor::fleet
